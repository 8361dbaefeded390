package bench

// metric is something that is measured for each side and program.
type metric struct {
	name, title string
	// unit is that of the table, and scale converts to it.
	unit  string
	scale float64
	// isSpeed inverts the ratios, so that more is better.
	isSpeed bool
	values  func(*Result) []float64
}

var (
	translation = &metric{
		name:    "translation_speed",
		title:   "Translation",
		unit:    "ms",
		scale:   1e3,
		isSpeed: true,
		values:  func(r *Result) []float64 { return r.TranslationSeconds },
	}
	memory = &metric{
		name:   "peak_memory",
		title:  "Peak memory",
		unit:   "MB",
		scale:  1e-6,
		values: func(r *Result) []float64 { return r.PeakBytes },
	}
	codeSize = &metric{
		name:   "code_size",
		title:  "Code size",
		unit:   "kB",
		scale:  1e-3,
		values: (*Result).codeBytes,
	}
	runTime = &metric{
		name:   "run_time",
		title:  "Run time",
		unit:   "ms",
		scale:  1e3,
		values: func(r *Result) []float64 { return r.RunSeconds },
	}
	metrics = []*metric{translation, memory, codeSize, runTime}
)

func (r *Result) codeBytes() []float64 {
	if r.CodeBytes == 0 {
		return nil
	}
	return []float64{r.CodeBytes}
}

// of returns a side's values for a program, if it has any.
func (m *metric) of(p *Program, side int) []float64 {
	if side >= len(p.Results) {
		return nil
	}
	return m.values(p.Results[side])
}

// relation is how a ratio reads before the peer's name.
func (m *metric) relation() string {
	if m.isSpeed {
		return "times as fast as"
	}
	return "times that of"
}
