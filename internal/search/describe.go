package search

import (
	"context"
	"slices"

	"example.com/sz/bisect"
	"example.com/sz/internal/hybrid/selection"
	"example.com/sz/internal/search/report"
)

// conclude fills in the report, and with -out leaves the evidence there.
func (d *driver) conclude(ctx context.Context, found answer, result *bisect.Report) (err error) {
	for _, c := range found.culprits {
		result.Culprits = append(result.Culprits, d.describe(c))
	}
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
	result.Runs = len(d.tester.history)
	for _, r := range d.tester.history {
		if r.resumed {
			result.Resumed++
		}
	}
	if d.options.Out == "" {
		return nil
	}
	return d.saveReports(result, evidence)
}

// describe makes a culprit's entry in the report.
func (d *driver) describe(found culprit) bisect.Culprit {
	s := d.stage
	c := bisect.Culprit{
		Kind:       s.kindOf(found.groups),
		Confirmed:  true,
		Hang:       found.run.TimedOut,
		Confidence: found.confidence,
		Reproduce:  d.subject.reproduction(s.pairing.Split, s.selectionFlags(found.groups)),
	}
	for _, i := range s.members(found.groups) {
		item := s.items[i]
		good, bad := s.pairing.Definitions(i)
		c.Functions = append(c.Functions, bisect.Function{
			Symbol:   item.Symbol,
			Name:     selection.Name(item),
			File:     item.File,
			GoodSize: good.Size,
			BadSize:  bad.Size,
		})
	}
	return c
}

func (s *stage) hasFunction(groups []int) bool {
	return slices.ContainsFunc(groups, func(i int) bool { return !s.items[i].Data })
}

func (s *stage) kindOf(groups []int) bisect.Kind {
	switch {
	case !s.hasFunction(groups):
		return bisect.KindData
	case len(groups) > 1:
		return bisect.KindSet
	case s.items[groups[0]].WholeFile:
		return bisect.KindFile
	case len(s.members(groups)) > 1:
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
