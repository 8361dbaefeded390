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
func (s *Session) addHeadlines(ctx context.Context, r *Report) {
	for _, c := range r.comparisons(translation) {
		r.Figures = append(r.Figures, meanFigure(translation, c))
	}
	for _, c := range r.comparisons(runTime) {
		r.Figures = append(r.Figures, meanFigure(runTime, c), worstRunTime(r.Programs, c))
	}
	largest := slices.MaxFunc(r.Programs, func(a, b *Program) int {
		return cmp.Compare(fileSize(a.Module), fileSize(b.Module))
	})
	if largest.Module == "" {
		return
	}
	for _, spec := range s.subjects {
		f := Figure{Name: "two_threads", Side: spec, On: largest.Name, Unit: "times as fast as one"}
		one := workload{spec: spec, module: largest.Module}
		two := workload{spec: spec + " -threads 2", module: largest.Module}
		r.Figures = append(r.Figures, s.timeRatio(ctx, f, one, two))
	}
	for i, spec := range s.subjects {
		var megabytes []float64
		for _, peak := range memory.of(largest, len(s.peers)+i) {
			megabytes = append(megabytes, peak*memory.scale)
		}
		if megabytes != nil {
			f := Figure{Name: memory.name, Side: spec, On: largest.Name, Unit: memory.unit}
			f.Value = new(summarize(megabytes))
			r.Figures = append(r.Figures, f)
		}
	}
}

func meanFigure(m *metric, c Comparison) Figure {
	return Figure{
		Name:  m.name,
		Side:  c.Side,
		On:    fmt.Sprint("geometric mean of ", len(c.Ratios)),
		Value: &c.Mean,
		Unit:  m.relation() + " " + c.Peer,
	}
}

func worstRunTime(programs []*Program, c Comparison) Figure {
	worst := slices.MaxFunc(programs, func(a, b *Program) int {
		return cmp.Compare(c.Ratios[a.Name].Median, c.Ratios[b.Name].Median)
	})
	return Figure{
		Name:  "worst_run_time",
		Side:  c.Side,
		On:    worst.Name,
		Value: new(c.Ratios[worst.Name]),
		Unit:  runTime.relation() + " " + c.Peer,
	}
}

func fileSize(path string) int64 {
	if info, err := os.Stat(path); err == nil {
		return info.Size()
	}
	return 0
}

// translationLimit is the default time-out for the translations of a figure, which may scale badly.
const translationLimit = 30 * time.Second

// workload is a module, and the SPEC that translates it.
type workload struct{ spec, module string }

// timeRatio sets a figure's value to the translation time of a divided by that of b.
func (s *Session) timeRatio(ctx context.Context, f Figure, a, b workload) Figure {
	var pair []*candidate
	for _, w := range []workload{a, b} {
		o := s.options.Build
		o.Inputs.Files = []string{w.module}
		pair = append(pair, s.newCandidate(ctx, o, w.spec, s.scratch))
	}
	timeTranslations(ctx, s.options.Repeat, cmp.Or(s.options.Timeout, translationLimit), pair)
	f.Reason = cmp.Or(pair[0].Reason, pair[1].Reason)
	if f.Reason == "" {
		f.Value = new(summarize(divide(pair[0].TranslationSeconds, pair[1].TranslationSeconds)))
	}
	return f
}

// addScaling looks for superlinear time. It times each generated module of shapes.go against the same
// at a tenth of the size.
func (s *Session) addScaling(ctx context.Context, r *Report) {
	s.events.Notef("scaling")
	for _, shape := range shapes {
		large, err := s.generate(ctx, shape, 10*shape.count)
		small, smallErr := s.generate(ctx, shape, shape.count)
		for _, spec := range s.subjects {
			f := Figure{Name: "scaling", Side: spec, On: shape.name, Unit: "times the time for 10 times the size"}
			if err := cmp.Or(err, smallErr); err != nil {
				f.Reason = err.Error()
			} else {
				f = s.timeRatio(ctx, f, workload{spec: spec, module: large}, workload{spec: spec, module: small})
			}
			r.Figures = append(r.Figures, f)
		}
	}
}

// generate returns a shape's module. It stays in the store, for whoever wants to profile it.
func (s *Session) generate(ctx context.Context, sh shape, count int) (string, error) {
	o := s.options.Build
	o.Inputs.Files = []string{filepath.Join(s.scratch, "shape.ll")}
	if err := os.WriteFile(o.Inputs.Files[0], sh.text(count), 0o666); err != nil {
		return "", err
	}
	b, err := build.New(ctx, o, s.events)
	if err != nil {
		return "", err
	}
	merged, err := build.Merge(ctx, b, s.scratch)
	if err != nil {
		return "", err
	}
	return s.store.Keep(fmt.Sprint(sh.name, "-", count, ".bc"), merged.Bitcode)
}
