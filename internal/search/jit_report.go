package search

import (
	"bytes"
	"cmp"
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"example.com/sz/bisect"
	"example.com/sz/internal/hybrid/inspect"
	"example.com/sz/internal/jit/plan"
	"example.com/sz/internal/program"
	"example.com/sz/internal/search/blame"
	"example.com/sz/internal/search/explain"
	"example.com/sz/internal/search/report"
	"example.com/sz/internal/support/shell"
)

// conclude fills in the report, and with -out leaves the evidence there.
func (d *jitDriver) conclude(ctx context.Context, found jitAnswer, result *bisect.Report) error {
	var evidence []report.Evidence
	for i, c := range found.culprits {
		routines, err := d.routinesOf(c)
		if err != nil {
			return err
		}
		entry := d.describe(found, c, routines)
		if d.options.Out != "" {
			e, err := d.gatherEvidence(ctx, found, i, routines)
			if err != nil {
				return err
			}
			evidence = append(evidence, e)
			path := filepath.Join(filepath.Dir(d.records), e.BadFile)
			entry.Reproduce = plan.Variable + "=" + shell.Join(path, "sh", "-c", d.options.Test.Command)
		}
		if d.explains(found, i) {
			entry.Explanation, err = d.explain(ctx, c, routines, d.work.outPath(numbered("reproducer", i)))
			if err != nil {
				return err
			}
		}
		result.Culprits = append(result.Culprits, entry)
	}
	if found.ranker != nil {
		found.ranker.annotate(result)
	}
	result.Functions = len(idsOf(d.routines, d.key))
	result.Rest = found.Rest
	for _, set := range found.Partners {
		var functions []bisect.Function
		for _, i := range set {
			functions = append(functions, d.functionOf(d.suspects[i].routines[0]))
		}
		result.Partners = append(result.Partners, functions)
	}
	d.countRuns(result)
	if d.options.Out == "" {
		return nil
	}
	return d.saveReports(result, evidence)
}

// routinesOf lists a culprit's members as its own run has made them. A program that has died may have logged too few.
func (d *jitDriver) routinesOf(c jitCulprit) (routines []plan.Routine, err error) {
	logged, _, err := plan.ReadLog(c.plan.Log)
	for _, i := range slices.Sorted(slices.Values(c.Members)) {
		s := d.suspects[i]
		own := slices.DeleteFunc(slices.Clone(logged), func(r plan.Routine) bool { return r.IDs[d.key] != s.id })
		if len(own) == 0 {
			own = s.routines[:1]
		}
		// Of those with one name, the first stands for all.
		seen := map[string]bool{}
		for _, r := range own {
			if !seen[r.IDs[plan.ByName]] {
				seen[r.IDs[plan.ByName]] = true
				routines = append(routines, r)
			}
		}
	}
	return routines, err
}

func (d *jitDriver) functionOf(r plan.Routine) bisect.Function {
	f := newFunction(r.Name, r.Module)
	f.Source, f.Line = r.Source, r.Line
	f.GoodSize = sizeIn(r.ObjectFile(d.records, plan.Good), r.Symbol)
	f.BadSize = sizeIn(r.ObjectFile(d.records, plan.Bad), r.Symbol)
	return f
}

// sizeIn is zero if the program has kept no such object.
func sizeIn(path, symbol string) uint64 {
	object, _ := os.ReadFile(path)
	f, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		return 0
	}
	symbols, _ := f.Symbols()
	if i := slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == symbol }); i >= 0 {
		return symbols[i].Size
	}
	return 0
}

func (d *jitDriver) describe(all jitAnswer, found jitCulprit, routines []plan.Routine) bisect.Culprit {
	c := bisect.Culprit{
		Kind:        bisect.KindFunction,
		Confirmed:   true,
		Cures:       all.Cures,
		SameSymptom: d.tester.baseline().Likeness(found.run.Run, d.tester.bad) == blame.Same,
		Hang:        found.run.TimedOut,
		Confidence:  found.Confidence,
	}
	switch {
	case len(found.Members) > 1 && !found.IsInseparable:
		c.Kind = bisect.KindSet
	case len(routines) > 1:
		c.Kind = bisect.KindGroup
	}
	note := func(format string, args ...any) { c.Notes = append(c.Notes, fmt.Sprintf(format, args...)) }
	for _, r := range routines {
		c.Functions = append(c.Functions, d.functionOf(r))
		if number, count := d.placeAmongNamesakes(r); count > 1 && d.key == plan.ByNameAndCode {
			note("There are %d routines named %s. This is number %d, in the order in which they were first compiled.",
				count, r.Name, number)
		}
		if d.options.Out != "" {
			note("The module of %s is in %s.", r.Name, r.TextFile(d.work.outPath(recordsName)))
		}
	}
	switch d.key {
	case plan.ByCode:
		note("The names of routines change from run to run, so this stands for all that have its code.")
	case plan.ByName:
		note("The code of routines changes from run to run, so this stands for all that have its name.")
	}
	for _, i := range found.Needs {
		note("To fail as the bad build does, it needs %s from the bad side too.", d.suspects[i].routines[0].Name)
	}
	switch {
	case all.ranker != nil: // the rest is of failures
	case all.IsCureUnknown:
		note("Not proven from both ends: whether the bad build passes without this could not be checked, since %s.",
			testCannotTell)
	case !c.Cures:
		note("Not proven from both ends: the bad build still fails with this taken from the good side. %s",
			d.otherCauses(answer{}))
	}
	return c
}

// placeAmongNamesakes counts from 1.
func (d *jitDriver) placeAmongNamesakes(r plan.Routine) (number, count int) {
	numbers := map[string]int{}
	for _, other := range d.routines {
		if id := other.IDs[plan.ByNameAndCode]; other.IDs[plan.ByName] == r.IDs[plan.ByName] && numbers[id] == 0 {
			numbers[id] = len(numbers) + 1
		}
	}
	return numbers[r.IDs[plan.ByNameAndCode]], len(numbers)
}

// gatherEvidence leaves a culprit's plan and the good one in -out, and compares their runs and their code.
func (d *jitDriver) gatherEvidence(
	ctx context.Context, found jitAnswer, index int, routines []plan.Routine,
) (report.Evidence, error) {
	c := found.culprits[index]
	e := report.Evidence{
		GoodFile:   goodHybridName,
		BadFile:    numbered(badHybridName, index),
		GoodEnding: cmp.Or(found.good.reason, found.good.Ending()),
		BadEnding:  cmp.Or(c.run.reason, c.run.Ending()),
		Stdout:     report.CompareOutput(found.good.Stdout, c.run.Stdout),
		Stderr:     report.CompareOutput(found.good.Stderr, c.run.Stderr),
	}
	for _, r := range routines[:min(len(routines), maxListings)] {
		e.Code = append(e.Code, d.compareCode(ctx, r))
	}
	return e, errors.Join(d.savePlan(e.GoodFile, d.planOf(nil), found.good), d.savePlan(e.BadFile, c.plan, c.run))
}

// savePlan leaves out the paths, which end with the search.
func (d *jitDriver) savePlan(name string, p *plan.Plan, run result) error {
	saved := &plan.Plan{Version: p.Version, Sides: p.Sides, Key: p.Key, Chosen: p.Chosen, Default: p.Default}
	return errors.Join(d.work.save(name, marshal(saved)), d.saveOutput(name, run))
}

func (d *jitDriver) compareCode(ctx context.Context, r plan.Routine) report.Code {
	var listings [2][]inspect.Instruction
	for side := range listings {
		object, err := os.ReadFile(r.ObjectFile(d.records, side))
		if err == nil {
			listings[side], err = inspect.Disassemble(ctx, object, []string{r.Symbol})
		}
		if err != nil {
			return report.Code{Name: r.Name, Problem: "There is no disassembly: " + err.Error()}
		}
	}
	return report.Code{Name: r.Name, Comparison: report.CompareCode(listings[plan.Good], listings[plan.Bad])}
}

// explain changes the passes for the culprit's first member, and leaves its module in the directory reproducer.
func (d *jitDriver) explain(
	ctx context.Context, c jitCulprit, routines []plan.Routine, reproducer string,
) (*bisect.Explanation, error) {
	d.events.Notef("explaining the culprit")
	first, bad := routines[0], d.sides[program.Bad]
	text, err := os.ReadFile(first.TextFile(d.records))
	if err != nil {
		return nil, err
	}
	subject := explain.Routine{Side: bad, OptimiserPasses: first.OptimiserPasses, BackEndPasses: first.BackEndPasses}
	subject.Compile = func(ctx context.Context, switches ...string) (log string, err error) {
		if bad.Command != nil {
			_, log, err = bad.With(switches...).Generate(ctx, text, "")
		}
		return log, err
	}
	subject.Judge = func(ctx context.Context, what string, switches ...string) (bisect.Verdict, error) {
		p := d.newPlan(plan.Good)
		p.Sides = append(p.Sides, bad.With(switches...))
		maps.Copy(p.Chosen, c.plan.Chosen)
		p.Chosen[first.IDs[d.key]] = plan.Variant
		r, err := d.tester.repeat(ctx, d.probeOf(what, p), d.tester.limit(), cureChances)
		return r.verdict, err
	}
	e, err := subject.Explain(ctx)
	if err != nil {
		return nil, err
	}
	e.Reproducer = reproducer
	return e, errors.Join(os.Mkdir(reproducer, 0o777), d.writeReproducer(reproducer, first))
}

// writeReproducer copies the module's text, and its objects if the program has kept them.
func (d *jitDriver) writeReproducer(dir string, r plan.Routine) error {
	files := map[string]string{
		"module.ll": r.TextFile(d.records),
		"good.o":    r.ObjectFile(d.records, plan.Good),
		"bad.o":     r.ObjectFile(d.records, plan.Bad),
	}
	for name, path := range files {
		data, err := os.ReadFile(path)
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), data, 0o666)
		}
		if err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
	}
	return nil
}
