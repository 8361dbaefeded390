package explain

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/sz/internal/support/driverargs"
)

var optionalPassLine = regexp.MustCompile(`(?m)^optional pass: (\S+)( \(optimiser\))?$`)

// searchTranslator bisects the optional passes of our own translator.
func (d *diagnosis) searchTranslator(ctx context.Context) error {
	spec, bitcode := d.Build.Bad.Words(), d.before
	output, err := d.workbench.Generate(ctx, spec, bitcode, d.translatorFlag("-list-passes"))
	if err != nil {
		return err
	}
	var passes, stages []string
	for _, match := range optionalPassLine.FindAllStringSubmatch(output.Log, -1) {
		stage := backEnd
		if match[2] != "" {
			stage = optimiser
		}
		passes, stages = append(passes, match[1]), append(stages, stage)
	}
	disabling := func(passes []string) []string {
		return []string{d.translatorFlag("-disable-pass=" + strings.Join(passes, ","))}
	}
	limit, err := firstFailing(len(passes), func(limit int) (bool, error) {
		what := fmt.Sprintf("%d of the translator's %d optional passes", limit, len(passes))
		return d.fails(ctx, what, spec, bitcode, disabling(passes[limit:])...)
	})
	if err != nil {
		return err
	}
	if limit == 0 {
		d.locate(backEnd, inMandatoryPass)
		return nil
	}
	d.blame(stages[limit-1], &guiltyPass{
		kind:    translatorPass,
		name:    passes[limit-1],
		with:    disabling(passes[limit:]),
		without: disabling(passes[limit-1:]),
		link: func(ctx context.Context, switches []string, output string) error {
			return d.linkIR(ctx, spec, bitcode, switches, output)
		},
	})
	d.guilty.snapshots = func(ctx context.Context) (before, after snapshot, _ error) {
		output, err := d.workbench.Generate(ctx, spec, bitcode, d.translatorFlag("-verbose=inst"))
		before.data, after.data = dumpsAround(output.Log, passes[limit-1], d.symbols)
		return before, after, err
	}
	d.guilty.objects = func(ctx context.Context, switches []string) ([]byte, error) {
		return d.generateWithLines(ctx, spec, switches)
	}
	alone := disabling(passes[limit-1 : limit])
	fails, err := d.fails(ctx, "the translator with "+alone[0], spec, bitcode, alone...)
	if err == nil && !fails {
		d.guilty.with = nil
		d.guilty.without = alone
		d.remedies = append(d.remedies, alone...)
	}
	return onlyFatal(ctx, err)
}

// translatorFlag spells one of szc's flags for the bad side, which is szcc if it is a program.
func (d *diagnosis) translatorFlag(flag string) string {
	if d.compiler.Path != "" {
		return driverargs.SzccPrefix + flag
	}
	return flag
}

// translatorHeading opens each dump of -verbose, as in "*** f after lay out".
const translatorHeading = "*** "

// dumpsAround picks from the log of -verbose the functions' dumps just before and after a pass.
func dumpsAround(log, pass string, symbols []string) (before, after []byte) {
	var previous string
	for dump := range strings.SplitSeq("\n"+log, "\n"+translatorHeading) {
		heading, code, _ := strings.Cut(dump, "\n")
		symbol, last, _ := strings.Cut(heading, " after ")
		if slices.Contains(symbols, symbol) && strings.ReplaceAll(last, " ", "-") == pass {
			before = fmt.Appendf(before, "%s%s\n%s\n", translatorHeading, symbol, previous)
			after = fmt.Appendf(after, "%s%s\n%s\n", translatorHeading, symbol, code)
		}
		previous = code
	}
	return before, after
}
