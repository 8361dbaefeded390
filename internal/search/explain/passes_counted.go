package explain

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/sz/internal/build"
	"example.com/sz/internal/search/runner"
)

// rustc and a linker run LLVM's optimiser and back end in one process, with no place to take the IR out and put it
// back. So their passes are bisected by one count through both. Where that stops within the optimiser, the back
// end runs as at -O0, and only a fault that it has even then can be laid on the wrong stage.

// A pipeline is one run of LLVM within a compiler or a linker.
type pipeline struct {
	kind passKind
	// switches are the flags that give it one of LLVM's options, and variant is the compilation that has such flags.
	switches func(option string) []string
	variant  func(switches []string) build.Variant
	// lineTables is the flag that marks each instruction with its line.
	lineTables string
}

// giving returns the switches for some of LLVM's options.
func (p pipeline) giving(options ...string) (switches []string) {
	for _, option := range options {
		switches = append(switches, p.switches(option)...)
	}
	return switches
}

// stopAfter returns the switches that limit it to so many passes.
func (p pipeline) stopAfter(limit int) []string { return p.switches(limitOption(limit)) }

// searchPipeline blames a pass, if the failure goes without them all.
func (d *diagnosis) searchPipeline(ctx context.Context, p pipeline) error {
	log, err := d.logOf(ctx, p.variant(p.stopAfter(-1)), p.kind == ltoPass)
	if err != nil {
		return err
	}
	steps := stepsIn(log)
	pass, limit, err := d.bisectLLVM(p.kind, steps, "LLVM's", func(what string, options ...string) (bool, error) {
		return d.variantFails(ctx, what, p.variant(p.giving(options...)))
	})
	if err != nil || pass == nil {
		return err
	}
	if limit == len(steps) { // the bisection has taken that on trust, and one thread may make other code than many
		fails, err := d.variantFails(ctx, "all of LLVM's passes", p.variant(p.stopAfter(limit)))
		if err != nil || !fails {
			return errors.Join(err, errors.New("the failure goes when LLVM's passes are counted"))
		}
	}
	pass.with, pass.without = p.giving(pass.with...), p.giving(pass.without...)
	pass.link = func(ctx context.Context, switches []string, output string) error {
		return d.linkVariant(ctx, p.variant(switches), output)
	}
	d.blame(steps[limit-1].stage(), pass)
	if d.result.Stage == backEnd {
		d.describeBackEndPass(p, steps[:limit])
	} else {
		d.useClassName(ctx)
		d.guilty.snapshots = func(ctx context.Context) (before, after snapshot, err error) {
			before, err = d.moduleAfter(ctx, p, steps[:limit-1])
			if err == nil {
				after, err = d.moduleAfter(ctx, p, steps[:limit])
			}
			return before, after, err
		}
	}
	return nil
}

// describeBackEndPass says how to get the code around the last of the steps.
func (d *diagnosis) describeBackEndPass(p pipeline, steps []step) {
	g := d.guilty
	withLines := func(switches []string) build.Variant {
		v := p.variant(switches)
		v.Flags = append(slices.Clone(v.Flags), p.lineTables)
		return v
	}
	g.log = func(ctx context.Context) (string, error) { return d.logOf(ctx, p.variant(g.with), p.kind == ltoPass) }
	// Only the optimiser prints its module, at a pass that it skips. Its last is no more than a report.
	g.backEndInput = func(ctx context.Context) (snapshot, error) {
		last := len(steps) - 1
		for last > 0 && steps[last].stage() == backEnd {
			last--
		}
		return d.moduleAfter(ctx, p, steps[:last])
	}
	g.snapshots = func(ctx context.Context) (snapshot, snapshot, error) {
		symbols := d.symbols
		if match := legacyFunction.FindStringSubmatch(steps[len(steps)-1].target); match != nil {
			symbols = match[1:]
		}
		llc, _, err := d.tool("llc")
		if err != nil {
			return snapshot{}, snapshot{}, err
		}
		return d.dumpBackEndPass(ctx, []string{llc, "-O3"}, symbols, func(options []string) (string, error) {
			return d.logOf(ctx, withLines(slices.Concat(g.with, p.giving(options...))), p.kind == ltoPass)
		})
	}
	g.objects = func(ctx context.Context, switches []string) ([]byte, error) {
		return d.codeOf(ctx, withLines(switches))
	}
}

// codeOf returns a variant's object, or under link-time optimisation the binary that holds it.
func (d *diagnosis) codeOf(ctx context.Context, v build.Variant) ([]byte, error) {
	objects, err := d.workbench.Recompile(ctx, v)
	if err != nil {
		return nil, err
	}
	if !d.workbench.UsesLTO() {
		return objects.Object(), nil
	}
	output := filepath.Join(d.Scratch, "explanation-code")
	defer runner.RemoveTree(output)
	if err := objects.Link(ctx, d.symbols, output); err != nil {
		return nil, err
	}
	return os.ReadFile(d.workbench.BinaryIn(output))
}

// moduleAfter has LLVM print its module, with line tables, when it has taken those steps.
func (d *diagnosis) moduleAfter(ctx context.Context, p pipeline, steps []step) (snapshot, error) {
	v := p.variant(append(p.stopAfter(len(steps)), p.switches("-opt-bisect-print-ir-path=/dev/stderr")...))
	v.Flags = append(v.Flags, p.lineTables)
	log, err := d.logOf(ctx, v, p.kind == ltoPass)
	if err != nil {
		return snapshot{}, err
	}
	if !slices.EqualFunc(steps, stepsIn(log), func(a, b step) bool { return a.pass == b.pass }) {
		return snapshot{}, errOtherPipeline
	}
	_, module, isPrinted := strings.Cut(log, "; ModuleID")
	if !isPrinted {
		return snapshot{}, errors.New("LLVM does not print the code around that pass")
	}
	module, _, _ = strings.Cut(module, "\nBISECT: ")
	return snapshot{data: []byte("; ModuleID" + module)}, nil
}

// logOf builds a variant, and returns what its compiler has printed, or else its link.
func (d *diagnosis) logOf(ctx context.Context, v build.Variant, ofLink bool) (string, error) {
	v.Logs = true
	objects, err := d.workbench.Recompile(ctx, v)
	if err != nil {
		return "", err
	}
	if !ofLink {
		return objects.CompilerLog, nil
	}
	executable := filepath.Join(d.Scratch, "explanation-log")
	defer runner.RemoveTree(executable)
	err = objects.Link(ctx, d.symbols, executable)
	return objects.LinkLog, err
}

// searchRustc tries LLVM's passes, and then rustc's own on MIR.
func (d *diagnosis) searchRustc(ctx context.Context) error {
	if err := d.checkBaseline(ctx); err != nil {
		return err
	}
	p := pipeline{
		kind: rustcPass,
		// Several units would be compiled at once, and share the count.
		switches:   func(option string) []string { return []string{"-Ccodegen-units=1", "-Cllvm-args=" + option} },
		variant:    func(switches []string) build.Variant { return build.Variant{Flags: switches} },
		lineTables: "-Cdebuginfo=1",
	}
	if err := d.searchPipeline(ctx, p); err != nil || d.result.Stage != "" {
		d.cure = p.stopAfter(0)
		return err
	}
	const withoutMIRPasses = "-Zmir-opt-level=0"
	cured, err := d.cures(ctx, append(p.stopAfter(0), withoutMIRPasses)...)
	if !cured {
		d.result.Summary = "No pass is named: it fails without any that rustc can turn off."
		return err
	}
	d.locate(frontEnd, ", among its passes on MIR")
	d.cure = append(p.stopAfter(0), withoutMIRPasses)
	cured, err = d.cures(ctx, withoutMIRPasses)
	if cured {
		d.cure = []string{withoutMIRPasses}
		d.remedies = append(d.remedies, withoutMIRPasses)
	}
	return err
}

// searchLTO tries the passes of the link, and then those that each file goes through before it.
func (d *diagnosis) searchLTO(ctx context.Context) error {
	if err := d.checkBaseline(ctx); err != nil {
		return err
	}
	link := pipeline{
		kind: ltoPass,
		// lld and LLVM's plugin for other linkers both take these. ThinLTO's threads would share the count.
		switches:   func(option string) []string { return []string{"-Wl,-plugin-opt=jobs=1,-plugin-opt=" + option} },
		variant:    func(switches []string) build.Variant { return build.Variant{LinkFlags: switches} },
		lineTables: "-gline-tables-only",
	}
	if err := d.searchPipeline(ctx, link); err != nil {
		return err
	}
	if d.result.Stage != "" {
		d.note("That is in link-time optimisation.")
		return nil
	}
	inFile := func(option string) []string { return []string{"-mllvm", option} }
	for _, file := range d.workbench.Files() {
		variant := func(switches []string) build.Variant {
			return build.Variant{FileFlags: map[string][]string{file: switches}, LinkFlags: link.stopAfter(0)}
		}
		if err := d.searchPipeline(ctx, pipeline{ltoFilePass, inFile, variant, link.lineTables}); err != nil {
			return err
		}
		if d.result.Stage != "" {
			d.note("That is in the compilation of %s, before link-time optimisation.", file)
			return nil
		}
	}
	d.result.Summary = "No pass is named: it fails without those of the link, and without those of any one file."
	return nil
}
