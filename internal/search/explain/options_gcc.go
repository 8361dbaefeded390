package explain

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"example.com/sz/internal/program"
	"example.com/sz/internal/support/words"
)

// An -f option is what a user puts in a build to get round a fault, and it reaches what no -fdisable flag does:
// inlining, the register allocator's tricks, and parts of passes.

var (
	enabledOption = regexp.MustCompile(`(?m)^ +-f([\w-]+)\s+\[enabled\]`)
	// changesMeaning matches the options that -O sets, and that are pardons or licences rather than optimisations.
	changesMeaning = regexp.MustCompile(`math|strict-aliasing|^cx-|data-races|finite-loops|null-pointer`)
)

// optimisationPrefixes start the options that are optimisations although they are on even at -O0, where they have
// no effect, or although the user gave them.
var optimisationPrefixes = []string{
	"tree-", "loop-", "unroll-", "unswitch-", "peel-", "split-loops", "split-paths", "ipa-pta", "ipa-cp", "gcse",
	"graphite", "ssa-", "ivopts", "dce", "peephole", "stdarg-opt", "jump-tables", "bit-tests", "early-inlining",
	"allocation-dce", "printf-return-value", "auto-inc-dec", "tracer", "web", "rename-registers", "schedule-insns",
	"ipa-stack-alignment", "predictive-commoning",
}

// gccLanguage is the value of -x for the culprit's file.
func (d *diagnosis) gccLanguage() string {
	names := map[*program.Language]string{program.CXX: "c++", program.Fortran: "f95"}
	return cmp.Or(names[d.workbench.Language()], "c")
}

// gccOptions returns the flags that each turn off one optimisation that the bad side has.
func (d *diagnosis) gccOptions(ctx context.Context) (flags []string, _ error) {
	var enabled [2][]string
	for i, level := range [][]string{nil, {"-O0"}} {
		help, err := d.workbench.Query(ctx, append(level, "-Q", "--help=optimizers")...)
		if err != nil {
			return nil, err
		}
		for _, match := range enabledOption.FindAllSubmatch(help.Data, -1) {
			enabled[i] = append(enabled[i], string(match[1]))
		}
	}
	for _, name := range enabled[0] {
		comesWithLevel := !slices.Contains(enabled[1], name) && !changesMeaning.MatchString(name)
		if comesWithLevel || words.HasAnyPrefix(name, optimisationPrefixes...) {
			flags = append(flags, "-fno-"+name)
		}
	}
	return flags, nil
}

// searchGCCOptions returns options that together cure the failure, if there are any. Those named after the guilty
// pass come first, since any other may only keep the code from reaching it.
func (d *diagnosis) searchGCCOptions(ctx context.Context) ([]string, error) {
	options, err := d.gccOptions(ctx)
	if err != nil {
		return nil, err
	}
	var curing []string
	for _, option := range namesakes(options, d.result.Pass) {
		cured, err := d.cures(ctx, option)
		if err != nil {
			return nil, err
		}
		if cured {
			curing = append(curing, option)
		}
	}
	if len(curing) > 0 {
		d.remedies = append(d.remedies, curing...)
		return curing[:1], nil
	}
	cures := func(flags []string) (bool, error) { return d.cures(ctx, flags...) }
	if cured, err := cures(options); !cured || len(options) == 0 {
		return nil, err
	}
	curing, err = curingHalf(nil, options, cures)
	if err == nil && d.guilty == nil { // beside a pass, several options are not worth their runs
		curing, err = minimalCure(nil, curing, cures)
	}
	if len(curing) == 1 {
		d.remedies = append(d.remedies, curing...)
	}
	return curing, err
}

// optionWords has the word in an option's name for each pass that is called otherwise.
var optionWords = map[string]string{
	"vect": "loop-vectorize", "slp": "slp-vectorize", "evrp": "vrp", "esra": "sra", "cddce": "dce", "dom": "dominator",
	"ethread": "thread", "threadfull": "thread", "copyprop": "copy-prop", "lim": "loop-im", "sccp": "scev-cprop",
	"ldist": "distribute", "lsplit": "split-loops", "pcom": "predictive", "tailc": "sibling", "tailr": "sibling",
	"fnsplit": "partial-inlining", "einline": "early-inlining", "switchconv": "switch-conversion",
	"ce": "if-conversion", "fwprop": "forward-propagate", "sched": "schedule", "peephole": "peephole2",
	"local-pure-const": "pure-const", "isolate-paths": "isolate", "unrolljam": "unroll-and-jam",
}

// namesakes returns the options that have a pass's name as a word, the most specific first.
func namesakes(options []string, pass string) []string {
	_, name, _ := strings.Cut(stemOf(pass), "-")
	word := "-" + cmp.Or(optionWords[name], name) + "-"
	related := slices.DeleteFunc(slices.Clone(options), func(o string) bool { return !strings.Contains(o+"-", word) })
	slices.SortStableFunc(related, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return related
}

// curingHalf halves the flags for as long as one half cures, together with those that are kept.
func curingHalf(kept, flags []string, cures func([]string) (bool, error)) ([]string, error) {
	if len(flags) == 1 {
		return flags, nil
	}
	for _, half := range [][]string{flags[:len(flags)/2], flags[len(flags)/2:]} {
		cured, err := cures(slices.Concat(kept, half))
		if err != nil {
			return nil, err
		}
		if cured {
			return curingHalf(kept, half, cures)
		}
	}
	return flags, nil
}

// minimalCure returns a minimal part of the flags that cures together with those that are kept. All of them do,
// and the kept ones alone do not.
func minimalCure(kept, flags []string, cures func([]string) (bool, error)) ([]string, error) {
	flags, err := curingHalf(kept, flags, cures)
	if err != nil || len(flags) == 1 {
		return flags, err
	}
	left, right := flags[:len(flags)/2], flags[len(flags)/2:]
	left, err = minimalCure(slices.Concat(kept, right), left, cures)
	if err != nil {
		return nil, err
	}
	right, err = minimalCure(slices.Concat(kept, left), right, cures)
	return slices.Concat(left, right), err
}
