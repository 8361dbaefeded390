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
	"regexp"
	"slices"

	"github.com/google/renameio/v2"

	"example.com/sz/bisect"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/hybrid/inspect"
	"example.com/sz/internal/hybrid/selection"
	"example.com/sz/internal/search/report"
)

// PageName is the HTML report's name in -out.
const PageName = "report.html"

// resultNames matches all that a search leaves in -out, but for its journal.
var resultNames = regexp.MustCompile(`^(report\.(html|json)|(hybrid-(good|bad)|reproducer)(-\d+)?(\.stdout|\.stderr)?)$`)

// removeResults keeps an earlier search's answer from being taken for this one's.
func (h *hunt) removeResults() error {
	entries, err := os.ReadDir(h.settings.Out)
	for _, entry := range entries {
		if resultNames.MatchString(entry.Name()) {
			err = errors.Join(err, os.RemoveAll(h.out(entry.Name())))
		}
	}
	return err
}

func (h *hunt) out(name string) string { return filepath.Join(h.settings.Out, name) }

// numbered gives the files of each culprit but the first a suffix.
func numbered(name string, culprit int) string {
	if culprit == 0 {
		return name
	}
	return fmt.Sprint(name, "-", culprit+1)
}

// conclude fills in the report, and with -out leaves the evidence there.
func (h *hunt) conclude(ctx context.Context, found answer, summary *bisect.Report) error {
	for _, c := range found.culprits {
		summary.Culprits = append(summary.Culprits, h.describe(c))
	}
	h.locate(ctx, summary.Culprits)
	p := &report.Page{Report: summary, Good: h.settings.Good, Bad: h.settings.Bad, Test: h.settings.Test}
	if h.settings.Out != "" && len(found.culprits) > 0 {
		good := found.good
		err := h.saveHybrid(ctx, goodFile, nil, good)
		if err == nil {
			p.Evidence, err = h.gatherEvidence(ctx, found.culprits, good)
		}
		if err == nil && h.settings.Explain {
			err = h.explain(ctx, found.culprits, good, summary)
		}
		if err != nil {
			return err
		}
	}
	summary.Rest, summary.Runs = found.rest, len(h.history)
	for _, r := range h.history {
		if r.resumed {
			summary.Resumed++
		}
		p.Steps = append(p.Steps, report.Step{
			What: r.what, Verdict: r.verdict, Reason: r.reason, Duration: r.Duration, Resumed: r.resumed,
			Bad: r.stretches, Pictured: r.stretches != nil,
		})
	}
	if h.settings.Out == "" {
		return nil
	}
	var html bytes.Buffer
	text, err := json.MarshalIndent(summary, "", "  ")
	if err := errors.Join(err, p.Write(&html)); err != nil {
		return err
	}
	return errors.Join(h.save("report.json", append(text, '\n')), h.save(PageName, html.Bytes()))
}

func (h *hunt) save(name string, data []byte) error {
	return renameio.WriteFile(h.out(name), data, 0o666, renameio.WithTempDir(h.dir))
}

const goodFile = "hybrid-good"

// gatherEvidence leaves each culprit's hybrid, and compares it with the good one.
func (h *hunt) gatherEvidence(ctx context.Context, culprits []culprit, good result) ([]report.Evidence, error) {
	var all []report.Evidence
	for i, c := range culprits {
		e := report.Evidence{
			GoodFile: goodFile, BadFile: numbered("hybrid-bad", i),
			GoodEnding: good.Ending(), BadEnding: cmp.Or(c.run.reason, c.run.Ending()),
			Stdout: report.CompareOutput(good.Stdout, c.run.Stdout), Stderr: report.CompareOutput(good.Stderr, c.run.Stderr),
		}
		if err := h.saveHybrid(ctx, e.BadFile, c.groups, c.run); err != nil {
			return nil, err
		}
		const maxListings = 20 // a whole file can be a culprit
		members := slices.DeleteFunc(h.members(c.groups), func(i int) bool { return h.items[i].Data || h.items[i].Same })
		for _, item := range members[:min(len(members), maxListings)] {
			e.Code = append(e.Code, h.compareCode(ctx, item))
		}
		all = append(all, e)
	}
	return all, ctx.Err()
}

func (h *hunt) saveHybrid(ctx context.Context, name string, bad []int, run result) error {
	if err := h.program.Link(ctx, h.driver, bad, h.path(name)); err != nil {
		return err
	}
	return errors.Join(os.Rename(h.path(name), h.out(name)), h.save(name+".stdout", run.Stdout), h.save(name+".stderr", run.Stderr))
}

func (h *hunt) compareCode(ctx context.Context, item int) report.Code {
	code := report.Code{Name: selection.Name(h.items[item])}
	good, bad := h.program.Definitions(item)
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

// stretches places a probe's bad items among the suspects. It returns nil if that means nothing.
func (h *hunt) stretches(p probe) (stretches []report.Stretch) {
	switch {
	case p.path == h.path("bad"):
		return []report.Stretch{{From: 0, To: 1}}
	case p.method == prebuilt && p.path != h.path("good"):
		return nil
	}
	stretches = []report.Stretch{}
	const resolution = 300
	var bad [resolution + 1]bool
	isBad := make([]bool, len(h.items))
	for _, item := range p.bad {
		isBad[item] = true
	}
	for i, item := range h.suspects {
		for at := i * resolution / len(h.suspects); isBad[item] && at*len(h.suspects) < (i+1)*resolution; at++ {
			bad[at] = true
		}
	}
	for from := 0; from < resolution; from++ {
		if length := slices.Index(bad[from:], false); length > 0 {
			stretches = append(stretches, report.Stretch{From: float64(from) / resolution, To: float64(from+length) / resolution})
			from += length
		}
	}
	return stretches
}
