package explain

import (
	"context"
	"errors"
	"fmt"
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

// stopAfter returns the switches that limit it to so many passes.
func (p pipeline) stopAfter(limit int) []string { return p.switches(limitOption(limit)) }

// searchPipeline blames a pass, if the failure goes without them all.
func (d *diagnosis) searchPipeline(ctx context.Context, p pipeline) error {
	log, err := d.logOf(ctx, p.variant(p.stopAfter(-1)), p.kind == ltoPass)
	if err != nil {
		return err
	}
	steps := stepsIn(log)
	limit, err := firstFailing(len(steps), func(limit int) (bool, error) {
		what := fmt.Sprintf("%d of LLVM's %d passes", limit, len(steps))
		return d.variantFails(ctx, what, p.variant(p.stopAfter(limit)))
	})
	if err != nil || limit == 0 {
		return err
	}
	if limit == len(steps) { // the bisection has taken that on trust, and one thread may make other code than many
		fails, err := d.variantFails(ctx, "all of LLVM's passes", p.variant(p.stopAfter(limit)))
		if err != nil || !fails {
			return errors.Join(err, errors.New("the failure goes when LLVM's passes are counted"))
		}
	}
	d.blame(steps[limit-1].stage(), &guiltyPass{
		kind:    p.kind,
		name:    steps[limit-1].pass,
		with:    p.stopAfter(limit),
		without: p.stopAfter(limit - 1),
		link: func(ctx context.Context, switches []string, output string) error {
			return d.linkVariant(ctx, p.variant(switches), output)
		},
	})
	if d.result.Stage == optimiser {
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
	if err := d.searchPipeline(ctx, p); err != nil || d.guilty != nil {
		return err
	}
	const withoutMIRPasses = "-Zmir-opt-level=0"
	cured, err := d.cures(ctx, append(p.stopAfter(0), withoutMIRPasses)...)
	if !cured {
		d.result.Summary = "No pass is named: it fails without any that rustc can turn off."
		return err
	}
	d.locate(frontEnd, ", among its passes on MIR")
	cured, err = d.cures(ctx, withoutMIRPasses)
	if cured {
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
	if d.guilty != nil {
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
		if d.guilty != nil {
			d.note("That is in the compilation of %s, before link-time optimisation.", file)
			return nil
		}
	}
	d.result.Summary = "No pass is named: it fails without those of the link, and without those of any one file."
	return nil
}
