package search

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"example.com/sz/bisect"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/hybrid/inspect"
	"example.com/sz/internal/hybrid/selection"
	"example.com/sz/internal/search/report"
)

// numbered gives the files of each culprit but the first a suffix.
func numbered(name string, culprit int) string {
	if culprit == 0 {
		return name
	}
	return fmt.Sprint(name, "-", culprit+1)
}

// gatherEvidence leaves each culprit's hybrid and the good one in -out, and compares them.
func (d *driver) gatherEvidence(ctx context.Context, found answer) ([]report.Evidence, error) {
	if err := d.saveHybrid(ctx, goodHybridName, found.goodHybrid, found.good); err != nil {
		return nil, err
	}
	var all []report.Evidence
	for i, c := range found.culprits {
		e := report.Evidence{
			GoodFile:   goodHybridName,
			BadFile:    numbered(badHybridName, i),
			GoodEnding: cmp.Or(found.good.reason, found.good.Ending()),
			BadEnding:  cmp.Or(c.run.reason, c.run.Ending()),
			Stdout:     report.CompareOutput(found.good.Stdout, c.run.Stdout),
			Stderr:     report.CompareOutput(found.good.Stderr, c.run.Stderr),
			Code:       d.stage.compareCode(ctx, c.groups),
		}
		if err := d.saveHybrid(ctx, e.BadFile, c.hybrid, c.run); err != nil {
			return nil, err
		}
		all = append(all, e)
	}
	return all, ctx.Err()
}

func (d *driver) saveHybrid(ctx context.Context, name string, p probe, run result) error {
	if err := p.link(ctx, d.work.path(name)); err != nil {
		return err
	}
	return errors.Join(os.Rename(d.work.path(name), d.work.outPath(name)), d.saveOutput(name, run))
}

func (d *driver) saveOutput(name string, run result) error {
	return errors.Join(d.work.save(name+".stdout", run.Stdout), d.work.save(name+".stderr", run.Stderr))
}

// maxListings bounds the functions of a culprit that are disassembled, since a whole file can be one.
const maxListings = 20

// compareCode disassembles the first functions of groups that differ.
func (s *stage) compareCode(ctx context.Context, groups []int) (listings []report.Code) {
	for _, i := range s.members(groups) {
		if item := s.items[i]; !item.Data && !item.Same && len(listings) < maxListings {
			listings = append(listings, s.compareFunction(ctx, i))
		}
	}
	return listings
}

func (s *stage) compareFunction(ctx context.Context, item int) report.Code {
	code := report.Code{Name: selection.Name(s.items[item])}
	good, bad := s.pairing.Definitions(item)
	var listings [2][]inspect.Instruction
	for side, definition := range []hybrid.Definition{good, bad} {
		var err error
		listings[side], err = inspect.Disassemble(ctx, definition.Object(), definition.Symbols)
		if err != nil {
			code.Problem = "There is no disassembly: " + err.Error()
			return code
		}
	}
	code.Comparison = report.CompareCode(listings[0], listings[1])
	return code
}

// saveReports writes the report to -out, as JSON and as a page.
func (d *driver) saveReports(result *bisect.Report, evidence []report.Evidence) error {
	o := d.subject.options
	page := report.Page{Report: result, Good: o.Build.Good, Bad: o.Build.Bad, Test: o.Test.Command, Evidence: evidence}
	page.IsJIT = o.JIT
	for _, r := range d.tester.history {
		page.Steps = append(page.Steps, report.Step{
			What:     r.what,
			Verdict:  r.verdict,
			Reason:   r.reason,
			Duration: r.Duration,
			Resumed:  r.resumed,
			Bad:      r.badIntervals,
			Pictured: r.badIntervals != nil,
		})
	}
	var html bytes.Buffer
	if err := page.Write(&html); err != nil {
		return err
	}
	text, err := json.MarshalIndent(result, "", "  ")
	if err != nil {
		return err
	}
	return errors.Join(d.work.save(reportName, append(text, '\n')), d.work.save(PageName, html.Bytes()))
}

// badIntervalsOf places a probe's bad groups among the suspects. It returns nil if that means nothing.
func badIntervalsOf(p probe) []report.Interval {
	if p.plan != nil {
		return p.intervals
	}
	if p.method == prebuilt {
		return map[string][]report.Interval{"good": {}, "bad": {{From: 0, To: 1}}}[filepath.Base(p.path)]
	}
	isBad := make([]bool, len(p.stage.items))
	for _, group := range p.bad {
		isBad[group] = true
	}
	return intervalsOf(len(p.stage.suspects), func(i int) bool { return isBad[p.stage.suspects[i]] })
}

// intervalsOf joins the bad ones among n suspects.
func intervalsOf(n int, isBad func(suspect int) bool) []report.Interval {
	const resolution = 300
	var cells [resolution + 1]bool // the last stays clear, to end an interval
	for i := range n {
		for cell := i * resolution / n; isBad(i) && cell*n < (i+1)*resolution; cell++ {
			cells[cell] = true
		}
	}
	intervals := []report.Interval{}
	for from := 0; from < resolution; from++ {
		if length := slices.Index(cells[from:], false); length > 0 {
			to := from + length
			interval := report.Interval{From: float64(from) / resolution, To: float64(to) / resolution}
			intervals = append(intervals, interval)
			from = to
		}
	}
	return intervals
}
