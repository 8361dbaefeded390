package bench

import (
	"os"
	"regexp"
	"runtime"
	"slices"
)

// Report is all that a run measured. Its JSON form is a stable interface: see docs/reference/szspec.md.
type Report struct {
	Version int    `json:"version"`
	CPU     string `json:"cpu"`
	Cores   int    `json:"cores"`
	LLVM    string `json:"llvm"`
	Rounds  int    `json:"rounds"`
	// Sides are SPECs, the peers first.
	Sides       []string     `json:"sides"`
	Hybrid      *Hybrid      `json:"hybrid,omitempty"`
	Programs    []*Program   `json:"programs"`
	Comparisons []Comparison `json:"comparisons"`
	Figures     []Figure     `json:"figures,omitempty"`
}

// Hybrid says what was mixed into the executables of the last side.
type Hybrid struct {
	Good    string   `json:"good"`
	Include []string `json:"include,omitempty"`
	Exclude []string `json:"exclude,omitempty"`
}

// Program holds a result for each side, or else the reason why it has no module.
type Program struct {
	Name    string    `json:"name"`
	Module  string    `json:"module,omitempty"`
	Target  string    `json:"target,omitempty"`
	Reason  string    `json:"reason,omitempty"`
	Results []*Result `json:"results"`
}

// Outcome says how far a side got with a program.
type Outcome string

// The outcomes.
const (
	Built   Outcome = "built" // and not run
	Passed  Outcome = "passed"
	Wrong   Outcome = "wrong"
	Unbuilt Outcome = "unbuilt"
)

// Result is one side's work on one program. Each list has a value a round.
type Result struct {
	Side    string  `json:"side"`
	Outcome Outcome `json:"outcome"`
	Reason  string  `json:"reason,omitempty"`
	// Bisect is a shell command that finds the function at fault.
	Bisect string `json:"bisect,omitempty"`

	TranslationSeconds []float64 `json:"translation_seconds,omitempty"`
	PeakBytes          []float64 `json:"peak_bytes,omitempty"`
	CodeBytes          float64   `json:"code_bytes,omitempty"`
	RunSeconds         []float64 `json:"run_seconds,omitempty"`
}

// Comparison holds one metric's ratios between two sides, for the programs that both have it for.
type Comparison struct {
	Metric string            `json:"metric"`
	Side   string            `json:"side"`
	Peer   string            `json:"peer"`
	Ratios map[string]Spread `json:"ratios"`
	Mean   Spread            `json:"geometric_mean"`
}

var cpuName = regexp.MustCompile(`(?m)^model name\s*: (.*)`)

func newReport(llvm string, rounds int) *Report {
	r := &Report{
		Version:     1,
		Cores:       runtime.NumCPU(),
		LLVM:        llvm,
		Rounds:      rounds,
		Programs:    []*Program{},
		Comparisons: []Comparison{},
	}
	info, _ := os.ReadFile("/proc/cpuinfo")
	if match := cpuName.FindSubmatch(info); match != nil {
		r.CPU = string(match[1])
	}
	return r
}

// compare adds the ratios of a side to a peer.
func (r *Report) compare(side, peer int) {
	for _, m := range metrics {
		c := Comparison{Metric: m.name, Side: r.Sides[side], Peer: r.Sides[peer], Ratios: map[string]Spread{}}
		var all [][]float64
		for _, p := range r.Programs {
			a, b := m.of(p, side), m.of(p, peer)
			if m.isSpeed {
				a, b = b, a
			}
			if ratios := divide(a, b); ratios != nil {
				c.Ratios[p.Name] = summarize(ratios)
				all = append(all, ratios)
			}
		}
		if all != nil {
			c.Mean = summarize(geometricMeans(all))
			r.Comparisons = append(r.Comparisons, c)
		}
	}
}

func (r *Report) comparisons(m *metric) []Comparison {
	return slices.DeleteFunc(slices.Clone(r.Comparisons), func(c Comparison) bool { return c.Metric != m.name })
}

// Failed reports whether anything could not be built or measured, or ran wrongly.
func (r *Report) Failed() bool {
	figureFailed := func(f Figure) bool { return f.Reason != "" }
	return slices.ContainsFunc(r.Figures, figureFailed) || slices.ContainsFunc(r.Programs, (*Program).failed)
}

func (p *Program) failed() bool {
	return p.Reason != "" || slices.ContainsFunc(p.Results, func(r *Result) bool { return r.Reason != "" })
}
