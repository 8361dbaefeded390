package explain

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// findPass names the pass that breaks the culprit, in the way that its compiler allows.
func (d *diagnosis) findPass(ctx context.Context) error {
	if err := d.openWorkbench(ctx, d.Functions[0].File); err != nil {
		return err
	}
	switch c := d.compiler; {
	case c.GCC:
		return d.searchGCC(ctx)
	case c.Rustc:
		return d.searchRustc(ctx)
	case c.Clang && d.workbench.UsesLTO():
		return d.searchLTO(ctx)
	case c.Path != "" && !d.usesLLVM() && !c.Translator:
		return errors.New("the compiler is neither gcc nor clang")
	}
	// A set may span files, of which only one has anything wrong in it.
	for i, file := range d.workbench.Files() {
		if i > 0 && d.result.Stage != frontEnd {
			break
		}
		if err := d.openWorkbench(ctx, file); err != nil {
			return err
		}
		if err := d.searchStages(ctx); err != nil {
			return err
		}
	}
	return nil
}

// searchBackEnd bisects the back end's passes.
func (d *diagnosis) searchBackEnd(ctx context.Context) error {
	d.locate(backEnd, "")
	if d.compiler.Translator {
		return d.searchTranslator(ctx)
	}
	if !d.usesLLVM() {
		return nil
	}
	spec, optimised := d.Build.Bad.Words(), d.before
	output, err := d.workbench.Generate(ctx, spec, optimised, limitOption(-1))
	if err != nil {
		return err
	}
	steps := stepsIn(output.Log)
	fails := func(what string, options ...string) (bool, error) {
		return d.fails(ctx, what, spec, optimised, options...)
	}
	pass, limit, err := d.bisectLLVM(llvmBackEndPass, steps, "the back end's", fails)
	if err == nil && limit == 0 {
		d.locate(backEnd, inMandatoryPass)
	}
	if err != nil || pass == nil {
		return err
	}
	d.blame(backEnd, pass)
	d.guilty.link = func(ctx context.Context, switches []string, output string) error {
		return d.linkIR(ctx, spec, optimised, switches, output)
	}
	d.guilty.objects = func(ctx context.Context, switches []string) ([]byte, error) {
		return d.generateWithLines(ctx, spec, switches)
	}
	if match := legacyFunction.FindStringSubmatch(steps[limit-1].target); match != nil {
		d.setChanged([]string{match[1]})
	}
	return nil
}

const inMandatoryPass = ", in a pass that cannot be turned off, such as instruction selection"

// searchOptimiser bisects the optimiser's passes. The referee generates the code: if it can, one at -O0,
// to keep the back end out of it.
func (d *diagnosis) searchOptimiser(ctx context.Context, input []byte, steps []step) error {
	// A coroutine that has been kept cannot be compiled until the pipeline has got as far as splitting it.
	lastUnsplit := -1
	limit, err := firstFailing(len(steps), func(limit int) (bool, error) {
		bitcode, err := d.workbench.Optimise(ctx, input, limitOption(limit))
		if err != nil {
			return false, err
		}
		what := fmt.Sprintf("%d of the optimiser's %d passes", limit, len(steps))
		fails, err := d.fails(ctx, what, d.referee, bitcode.Data)
		if fails {
			d.after = bitcode.Data
		}
		if err != nil && strings.Contains(err.Error(), "llvm.coro.") {
			lastUnsplit = limit
			return false, nil
		}
		return fails, err
	})
	if err == nil && limit > 0 && limit-1 == lastUnsplit {
		err = errors.New("it fails as soon as the optimiser has split the file's coroutines")
	}
	if err != nil {
		d.after = nil
		return err
	}
	if d.after == nil {
		d.after = d.before
	}
	if limit == 0 {
		d.before = d.after
		d.after = nil
		d.failsWithoutPasses()
		return nil
	}
	before, err := d.workbench.Optimise(ctx, input, limitOption(limit-1))
	if err != nil {
		return err
	}
	d.before = before.Data
	d.blame(optimiser, llvmPass(llvmOptimiserPass, steps, limit))
	d.useClassName(ctx)
	d.guilty.link = func(ctx context.Context, switches []string, output string) error {
		bitcode, err := d.workbench.Optimise(ctx, input, switches...)
		if err != nil {
			return err
		}
		return d.linkIR(ctx, d.referee, bitcode.Data, nil, output)
	}
	d.guilty.snapshots = func(context.Context) (snapshot, snapshot, error) {
		return snapshot{true, d.before}, snapshot{true, d.after}, nil
	}
	return d.findChanged(ctx)
}

func (d *diagnosis) failsWithoutPasses() {
	d.result.Stage = frontEnd
	d.result.Summary = fmt.Sprintf("It fails before %s runs any pass, "+
		"so the fault is in the front end or in the program.", d.compilerName())
}

// llvmPass describes the last of so many passes.
func llvmPass(kind passKind, steps []step, limit int) *guiltyPass {
	return &guiltyPass{
		kind:    kind,
		name:    steps[limit-1].pass,
		with:    []string{limitOption(limit)},
		without: []string{limitOption(limit - 1)},
	}
}

// locate records the stage at which the failure arises, where no pass is named.
func (d *diagnosis) locate(stage, detail string) {
	d.result.Stage = stage
	d.place = fmt.Sprintf("the %s of %s%s", stage, d.compilerName(), detail)
	d.result.Summary = "The failure arises in " + d.place + "."
}

// blame records the guilty pass.
func (d *diagnosis) blame(stage string, pass *guiltyPass) {
	d.guilty = pass
	d.place = ""
	d.result.Stage = stage
	d.result.Pass = pass.name
	d.sumUp(pass.name)
}

func (d *diagnosis) sumUp(pass string) {
	d.result.Summary = fmt.Sprintf("The first pass that breaks it is %s, in the %s of %s.",
		pass, d.result.Stage, d.compilerName())
}

// limitOption makes LLVM run only so many optional passes, or all for -1, and log each.
func limitOption(passes int) string { return fmt.Sprint("-opt-bisect-limit=", passes) }

// A step is one run of one of LLVM's passes, on a function, a loop or a module.
type step struct{ pass, target string }

var (
	stepLine       = regexp.MustCompile(`(?m)^BISECT: running pass \(\d+\) (.*?) on (.*)`)
	legacyFunction = regexp.MustCompile(`^function \((.*)\)$`)
)

// stepsIn lists those that ran, from what -opt-bisect-limit prints.
func stepsIn(log string) (steps []step) {
	for _, match := range stepLine.FindAllStringSubmatch(log, -1) {
		steps = append(steps, step{match[1], match[2]})
	}
	return steps
}

// stage goes by the form of the log. The back end still has LLVM's old pass manager, whose passes are named in prose.
func (s step) stage() string {
	isProse := strings.Contains(s.pass, " ") && !strings.Contains(s.pass, "<")
	if isProse || legacyFunction.MatchString(s.target) {
		return backEnd
	}
	return optimiser
}

// passesIn lists the names of the passes that ran.
func passesIn(log string) (names []string) {
	for _, s := range stepsIn(log) {
		names = append(names, s.pass)
	}
	return names
}
