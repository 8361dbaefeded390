package search

import (
	"context"
	"slices"
	"strings"

	"example.com/sz/bisect"
	"example.com/sz/internal/build"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/hybrid/selection"
	"example.com/sz/internal/program"
	"example.com/sz/internal/search/blame"
	"example.com/sz/internal/search/report"
	"example.com/sz/internal/search/runner"
)

// conclude fills in the report, and with -out leaves the evidence there.
func (d *driver) conclude(ctx context.Context, found answer, result *bisect.Report) (err error) {
	for _, c := range found.culprits {
		result.Culprits = append(result.Culprits, d.describe(found, c))
	}
	if found.ranker != nil {
		found.ranker.annotate(result)
	}
	result.Partners = d.describePartners(found)
	findSources(ctx, d.stage.pairing, result.Culprits)
	var evidence []report.Evidence
	if d.options.Out != "" && len(found.culprits) > 0 {
		evidence, err = d.gatherEvidence(ctx, found)
		if err == nil && d.options.Explain {
			err = d.explain(ctx, found, result)
		}
		if err != nil {
			return err
		}
	}
	result.Rest = found.rest
	result.Trace = d.stage.describeTrace()
	d.countRuns(result)
	if d.options.Out == "" {
		return nil
	}
	if err := d.saveReports(result, evidence); err != nil || !d.options.Reduce {
		return err
	}
	return d.reduce(ctx, result, evidence)
}

func (d *driver) countRuns(result *bisect.Report) {
	result.Runs = d.subject.earlyRuns + len(d.tester.history)
	if d.explainer != nil {
		result.Runs += d.explainer.Runs
	}
	for _, r := range d.tester.history {
		if r.resumed {
			result.Resumed++
		}
	}
}

// describe makes a culprit's entry in the report.
func (d *driver) describe(all answer, found culprit) bisect.Culprit {
	s := d.stage
	isSame := func(run *runner.Run) bool {
		return run != nil && d.tester.baseline().Likeness(run, d.tester.bad) == blame.Same
	}
	c := bisect.Culprit{
		Kind:        s.kindOf(found),
		Confirmed:   true,
		Cures:       all.cures,
		SameSymptom: isSame(found.run.Run) || isSame(found.bisectionRun),
		Hang:        found.run.TimedOut,
		Functions:   s.functions(found.groups),
		Binaries:    s.pairing.Binaries(found.groups),
		Confidence:  found.confidence,
		Reproduce:   d.subject.reproduction(s.pairing.Scope, s.selectionFlags(found.hybrid.bad)),
	}
	for _, change := range found.changes {
		if change.Kind != build.OtherCompiler {
			c.Flags = append(c.Flags, strings.Join(change.Words, " "))
		}
		if change.Kind == build.RemovedFlag {
			c.AbsentFlags = append(c.AbsentFlags, strings.Join(change.Words, " "))
		}
	}
	if c.Kind != bisect.KindLink {
		c.LTOFiles = s.pairing.LTOFiles
	}
	if unpaired := s.unpaired(found.groups, program.Bad); s.isMostlyUnpaired() && len(unpaired) > 0 {
		c.Kind = bisect.KindGroup // the fault may be in any of them
		for _, symbol := range unpaired {
			c.Functions = append(c.Functions, newFunction(symbol, c.Functions[0].File))
		}
	}
	c.Notes = d.notes(all, found, c)
	return c
}

func newFunction(symbol, file string) bisect.Function {
	return bisect.Function{Symbol: symbol, Name: selection.Name(hybrid.Item{Symbol: symbol}), File: file}
}

// functions lists the members of groups. Of data it lists only those that differ, and it names a
// file's constructors by their first function.
func (s *stage) functions(groups []int) []bisect.Function {
	functions := []bisect.Function{}
	for _, i := range s.members(groups) {
		item := s.items[i]
		if item.Data && item.Same {
			continue
		}
		good, bad := s.pairing.Definitions(i)
		if symbols := slices.Concat(bad.Symbols, good.Symbols); isInitialiser(item) && len(symbols) > 0 {
			item.Symbol = symbols[0]
		}
		f := newFunction(item.Symbol, item.File)
		f.GoodSize, f.BadSize = good.Size, bad.Size
		functions = append(functions, f)
	}
	return functions
}

func isInitialiser(item hybrid.Item) bool { return item.Symbol == hybrid.ConstructorsSymbol }

// unpaired lists the functions that one side's code for the groups brings with it, for lack of a counterpart.
func (s *stage) unpaired(groups []int, role program.Role) (symbols []string) {
	for _, i := range s.members(groups) {
		good, bad := s.pairing.Definitions(i)
		symbols = append(symbols, [...]hybrid.Definition{program.Good: good, program.Bad: bad}[role].Unpaired...)
	}
	slices.Sort(symbols)
	return slices.Compact(symbols)
}

// describePartners gives a whole file as a member that has only a name.
func (d *driver) describePartners(found answer) (sets [][]bisect.Function) {
	for _, files := range d.fileResult.partners {
		var set []bisect.Function
		for _, file := range files {
			set = append(set, bisect.Function{Name: file, File: file})
		}
		sets = append(sets, set)
	}
	for _, groups := range found.partners {
		sets = append(sets, d.stage.functions(groups))
	}
	return withoutSubsets(sets)
}

// withoutSubsets drops each set that a larger one holds.
func withoutSubsets(sets [][]bisect.Function) [][]bisect.Function {
	return slices.DeleteFunc(slices.Clone(sets), func(set []bisect.Function) bool {
		return slices.ContainsFunc(sets, func(other []bisect.Function) bool {
			isMissing := func(f bisect.Function) bool { return !slices.Contains(other, f) }
			return len(other) > len(set) && !slices.ContainsFunc(set, isMissing)
		})
	})
}

func (s *stage) hasFunction(groups []int) bool {
	return slices.ContainsFunc(groups, func(i int) bool { return !s.items[i].Data })
}

func (s *stage) kindOf(c culprit) bisect.Kind {
	switch {
	case len(c.changes) > 0:
		return bisect.KindLink
	case !s.hasFunction(c.groups):
		return bisect.KindData
	case c.isInseparable:
		return bisect.KindGroup
	case len(c.groups) > 1:
		return bisect.KindSet
	case s.items[c.groups[0]].WholeFile:
		return bisect.KindFile
	case len(s.members(c.groups)) > 1:
		return bisect.KindGroup
	}
	return bisect.KindFunction
}

// selectionFlags returns szbuild's flags for the hybrid in which just those groups are bad.
func (s *stage) selectionFlags(groups []int) (flags []string) {
	if !s.hasFunction(groups) {
		flags = append(flags, "-include", "0:0") // an empty range, since no pattern would mean all functions
	}
	for _, i := range groups {
		flag := "-include"
		if s.items[i].Data {
			flag = "-include-data"
		}
		flags = append(flags, flag, selection.Pattern(s.items, i))
	}
	return flags
}
