package explain

// This file gathers the evidence that verdict.go weighs. The dearer checks run only while they can change the verdict.

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/sz/bisect"
	"example.com/sz/internal/build"
	"example.com/sz/internal/program"
	"example.com/sz/internal/support/platform"
)

// judge gives the explanation its verdict.
func (d *diagnosis) judge(ctx context.Context) error {
	e := &evidence{
		isLocated: d.guilty != nil || d.place != "" || d.isOptimisation,
		crashes:   d.Bad != nil && (d.Bad.Signal != 0 || d.Bad.Status > 128), // as a shell reports a signal
	}
	d.readFindings(e)
	err := d.tryVariants(ctx, e)
	if err := onlyFatal(ctx, err); err != nil {
		return err
	}
	if err != nil {
		e.gaps = append(e.gaps, "no flag was tried, since "+brief(err))
	}
	if d.Confidence != 0 {
		e.gaps = append(e.gaps, "the failure comes and goes, as a data race does")
	}
	if d.Effect != 0 {
		e.gaps = append(e.gaps, "a number may drift by rounding, in ways that no flag controls")
	}
	if !d.Build.SidesReadAlike() {
		e.gaps = slices.Insert(e.gaps, 0, "the sides' flags give them different source to compile")
	}
	for _, p := range e.pardons.curing {
		d.result.CuredBy = append(d.result.CuredBy, p.flag)
	}
	for _, flag := range d.remedies {
		if !slices.Contains(d.result.CuredBy, flag) {
			d.result.CuredBy = append(d.result.CuredBy, flag)
		}
	}
	d.result.Fault, d.result.Grounds = e.weigh()
	if d.result.Fault == bisect.FaultCompiler && d.place != "" {
		d.result.Summary = "The fault is in " + d.place + "."
	}
	return nil
}

// readFindings sorts what UBSan, ASan and -fcheck say by whether it is about the culprit.
func (d *diagnosis) readFindings(e *evidence) {
	for _, s := range []*sanitizer{ubsan, clangUBSan, asan, fcheck} {
		run, ok := d.findings.runs[s]
		if !ok {
			continue
		}
		own, others := d.sortFindings(run)
		e.own = append(e.own, own...)
		e.others = append(e.others, others...)
		switch {
		case run.problem != "" && d.compiler.Rustc: // checkUnsafe stands for them
		case run.problem != "":
			d.note("%s", run.problem)
		case len(run.findings) == 0:
			d.note("%s reports nothing in the good build.", s.name)
		}
		if run.problem != "" && s != clangUBSan && !d.compiler.Rustc {
			e.gaps = append(e.gaps, s.name+" could not check the program")
		}
		isClangs := s == clangUBSan || s == ubsan && !d.Build.Good.IsGCC()
		e.seesAllOverflow = e.seesAllOverflow || isClangs && run.problem == ""
	}
	d.warn(slices.Concat(e.own, e.others))
}

func (d *diagnosis) sortFindings(run sanitizerRun) (own, others []finding) {
	for _, f := range run.findings {
		depth := 1
		// The culprit may have inlined its callees. TySan and MSan may notice only in those what it has done.
		if d.Pairing.Inherits() || f.by == tysan || f.by == msan {
			depth = 3
		}
		if f.isIn(d.Functions, depth) {
			own = append(own, f)
		} else {
			others = append(others, f)
		}
	}
	return own, others
}

var sourceLine = regexp.MustCompile(`^.*?:\d+:|.*`)

// warn reports the first few findings. Two sanitizers may have found the same line.
func (d *diagnosis) warn(findings []finding) {
	const maxWarnings = 5
	seen := map[string]bool{}
	for _, f := range findings {
		if place := sourceLine.FindString(f.text); !seen[place] && len(seen) < maxWarnings {
			seen[place] = true
			warning := fmt.Sprintf("The fault may be the program's own. %s reports: %s", f.by.name, f.text)
			d.result.Warnings = append(d.result.Warnings, warning)
		}
	}
}

// tryVariants adds the evidence that comes of compiling the culprit in other ways.
func (d *diagnosis) tryVariants(ctx context.Context, e *evidence) error {
	if d.workbench == nil {
		return d.noWorkbench
	}
	reader, err := d.workbench.Reader(ctx)
	if err != nil {
		return err
	}
	s := setting{
		Compiler:        reader,
		language:        d.workbench.Language(),
		target:          d.Build.Target(),
		hasFloatState:   d.Pairing.Mentions(floatStateFunction),
		definesBuiltins: slices.ContainsFunc(d.symbols, builtinFunction.MatchString),
	}
	if !s.isGCCOrClang() && !s.Rustc {
		return fmt.Errorf("%s is neither gcc nor clang", d.compilerName())
	}
	if err := d.checkBaseline(ctx); err != nil {
		return err
	}
	e.pardons, err = d.tryPardons(ctx, s)
	if err != nil {
		return err
	}
	checks := []func(context.Context, setting, *evidence) error{d.checkTypes, d.checkFills, d.checkRival, d.checkMemory}
	if s.Rustc {
		checks = append(checks[:0], d.checkUnsafe)
	} else {
		checks = append(checks, d.checkBlindSpots)
	}
	for _, check := range checks {
		if fault, _ := e.weigh(); fault == bisect.FaultProgram || fault == bisect.FaultAllowed {
			break
		}
		if err := onlyFatal(ctx, check(ctx, s, e)); err != nil {
			return err
		}
	}
	return nil
}

// ask runs a sanitizer that has false alarms, and reports whether it finds something in the culprit.
func (d *diagnosis) ask(ctx context.Context, s *sanitizer) (bool, error) {
	run, err := d.sanitize(ctx, d.findings, s)
	if err != nil {
		return false, err
	}
	own, _ := d.sortFindings(run)
	switch {
	case run.problem != "":
		d.note("%s", run.problem)
	case len(own) == 0:
		d.note("%s reports nothing in the culprit.", s.name)
	}
	d.warn(own)
	return len(own) > 0, nil
}

func (d *diagnosis) checkTypes(ctx context.Context, s setting, e *evidence) (err error) {
	if s.isC() && e.pardons.cure(aliasing) != "" {
		e.mistyped, err = d.ask(ctx, tysan)
	}
	return err
}

// checkMemory asks MSan, which takes all that a library writes for unset. C++ has too much in libraries.
func (d *diagnosis) checkMemory(ctx context.Context, s setting, e *evidence) (err error) {
	fault, _ := e.weigh()
	if s.isC() && (e.pardons.cure(uninitialised) != "" || fault == bisect.FaultCompiler && !s.isCXX()) {
		e.unset, err = d.ask(ctx, msan)
	}
	return err
}

// checkFills has the good side fill the culprit's variables. A correct function does the same whatever they hold.
func (d *diagnosis) checkFills(ctx context.Context, s setting, e *evidence) error {
	fills := []string{"-ftrivial-auto-var-init=pattern", "-ftrivial-auto-var-init=zero"}
	if s.isFortran() {
		fills = []string{"-finit-real=nan", "-finit-integer=-99999", "-finit-local-zero"}
	}
	for _, fill := range fills {
		matters, err := d.failsOnlyWith(ctx, "the good side", build.GoodSide, nil, fill)
		if matters {
			e.fill = fill
		}
		if err := onlyFatal(ctx, err); matters || err != nil {
			return err
		}
	}
	return nil
}

// checkRival gets a second opinion, from a compiler that shares no code with the bad side's.
func (d *diagnosis) checkRival(ctx context.Context, s setting, e *evidence) error {
	if !s.isC() {
		return nil
	}
	name := "clang"
	if s.Clang {
		name = "gcc"
	}
	exact := []string{"-O0", "-ffp-contract=off", "-fno-fast-math"}
	if s.target == platform.X8632 {
		exact = append(exact, "-msse2", "-mfpmath=sse")
	}
	breaks, err := d.failsOnlyWith(ctx, name, build.Rival, exact, "-O2")
	if breaks {
		e.rival = name
	}
	return err
}

// failsOnlyWith reports whether the culprit, from another compiler, fails with one flag more and passes without.
func (d *diagnosis) failsOnlyWith(
	ctx context.Context, name string, by build.Maker, flags []string, more string,
) (bool, error) {
	what := "the culprit from " + name
	changed := build.Variant{By: by, Flags: append(slices.Clone(flags), more)}
	fails, err := d.variantFails(ctx, what+" with "+more, changed)
	if err != nil || !fails {
		return false, err
	}
	fails, err = d.variantFails(ctx, what, build.Variant{By: by, Flags: flags})
	return err == nil && !fails, err
}

// checkUnsafe looks for the only way in which Rust's behaviour can be undefined.
func (d *diagnosis) checkUnsafe(ctx context.Context, s setting, e *evidence) error {
	if s.has("--extern") || !d.Pairing.IsAll(program.Rust) {
		e.gaps = append(e.gaps, "the program has other crates or languages, whose unsafe code was not checked")
		return nil
	}
	// Unlike -F, this overrides --cap-lints.
	objects, err := d.workbench.Recompile(ctx, build.Variant{Flags: []string{"--force-warn=unsafe_code"}, Logs: true})
	if err != nil || strings.Contains(objects.CompilerLog, "unsafe-code") {
		e.gaps = append(e.gaps, "the crate may have unsafe code, which Miri can check")
		return err
	}
	d.note("The crate has no unsafe code and uses no other crate, so it needs no sanitizer.")
	return nil
}

// inlineAsm matches the marks that gcc and clang put round an asm statement that is not empty.
var inlineAsm = regexp.MustCompile(`(?m)(?:#|//|@)APP\n(?:\s*(?:#|//|@) .*\n|\s*\n)*\s*[\w.]`)

// checkBlindSpots looks for what no check sees into.
func (d *diagnosis) checkBlindSpots(ctx context.Context, s setting, e *evidence) error {
	if s.isFortran() { // it has no inline assembly
		return nil
	}
	text, err := d.workbench.Assembly(ctx)
	if err != nil {
		return err
	}
	for _, symbol := range d.symbols {
		_, body, isDefined := bytes.Cut(text, []byte("\n"+symbol+":"))
		body, _, _ = bytes.Cut(body, []byte("\t.size\t"+symbol+","))
		if !isDefined { // it has been inlined
			body = text
		}
		if inlineAsm.Match(body) {
			e.gaps = append(e.gaps, "it has inline assembly, whose constraints nothing checks")
			break
		}
	}
	return nil
}
