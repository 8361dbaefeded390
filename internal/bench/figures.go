package bench

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"example.com/sz/internal/build"
)

// Figure is a headline value, or the reason why it is missing.
type Figure struct {
	Name string `json:"name"`
	Side string `json:"side"`
	// On says what it was measured on.
	On     string  `json:"on"`
	Value  *Spread `json:"value,omitempty"`
	Unit   string  `json:"unit"`
	Reason string  `json:"reason,omitempty"`
}

// addHeadlines adds the figures that come from the programs.
func (n *Session) addHeadlines(ctx context.Context, r *Report) {
	for _, c := range slices.Concat(r.comparisons(translation), r.comparisons(runTime)) {
		m := metrics[slices.IndexFunc(metrics, func(m *metric) bool { return m.name == c.Metric })]
		unit := m.relation() + " " + c.Peer
		r.Figures = append(r.Figures, Figure{m.name, c.Side, fmt.Sprint("geometric mean of ", len(c.Ratios)), &c.Mean, unit, ""})
		if m == runTime {
			worst := slices.MaxFunc(r.Programs, func(a, b *Program) int { return cmp.Compare(c.Ratios[a.Name].Median, c.Ratios[b.Name].Median) })
			r.Figures = append(r.Figures, Figure{"worst_run_time", c.Side, worst.Name, new(c.Ratios[worst.Name]), unit, ""})
		}
	}
	largest := slices.MaxFunc(r.Programs, func(a, b *Program) int { return cmp.Compare(fileSize(a.Module), fileSize(b.Module)) })
	if largest.Module == "" {
		return
	}
	for _, spec := range n.subjects {
		f := Figure{Name: "two_threads", Side: spec, On: largest.Name, Unit: "times as fast as one"}
		r.Figures = append(r.Figures, n.race(ctx, f, [2]string{spec, spec + " -threads 2"}, [2]string{largest.Module, largest.Module}))
	}
	for i, spec := range n.subjects {
		var megabytes []float64
		for _, peak := range memory.of(largest, len(n.peers)+i) {
			megabytes = append(megabytes, peak*memory.scale)
		}
		if megabytes != nil {
			r.Figures = append(r.Figures, Figure{memory.name, spec, largest.Name, new(summarize(megabytes)), memory.unit, ""})
		}
	}
}

func fileSize(path string) int64 {
	if info, err := os.Stat(path); err == nil {
		return info.Size()
	}
	return 0
}

// raceLimit ends a translation whose time has grown out of all proportion.
const raceLimit = 30 * time.Second

// race gives a figure the time of one translation over that of another.
func (n *Session) race(ctx context.Context, f Figure, specs, modules [2]string) Figure {
	var pair []*contender
	for i, spec := range specs {
		s := n.settings.Build
		s.Inputs.Files = []string{modules[i]}
		pair = append(pair, n.enter(ctx, s, spec, n.scratch))
	}
	timeTranslations(ctx, n.settings.Repeat, cmp.Or(n.settings.Timeout, raceLimit), pair)
	f.Reason = cmp.Or(pair[0].Reason, pair[1].Reason)
	if f.Reason == "" {
		f.Value = new(summarize(divide(pair[0].TranslationSeconds, pair[1].TranslationSeconds)))
	}
	return f
}

// addScaling times each shape against itself at a tenth of the size.
func (n *Session) addScaling(ctx context.Context, r *Report) {
	n.events.Notef("scaling")
	for _, shape := range shapes {
		large, err := n.generate(ctx, shape, 10*shape.count)
		small, smallErr := n.generate(ctx, shape, shape.count)
		for _, spec := range n.subjects {
			f := Figure{Name: "scaling", Side: spec, On: shape.name, Unit: "times the time for 10 times the size"}
			if err := cmp.Or(err, smallErr); err != nil {
				f.Reason = err.Error()
			} else {
				f = n.race(ctx, f, [2]string{spec, spec}, [2]string{large, small})
			}
			r.Figures = append(r.Figures, f)
		}
	}
}

// generate returns a shape's module. It stays in the store, for whoever wants to profile it.
func (n *Session) generate(ctx context.Context, s shape, count int) (string, error) {
	settings := n.settings.Build
	settings.Inputs.Files = []string{filepath.Join(n.scratch, "shape.ll")}
	if err := os.WriteFile(settings.Inputs.Files[0], s.text(count), 0o666); err != nil {
		return "", err
	}
	b, err := build.New(ctx, settings, n.events)
	if err != nil {
		return "", err
	}
	merged, err := build.Merge(ctx, b, n.scratch)
	if err != nil {
		return "", err
	}
	return n.store.Keep(fmt.Sprint(s.name, "-", count, ".bc"), merged.Bitcode)
}
