package metric

// Under noise a bisection would repeat its runs at every level, for every culprit. A screen lets each run
// speak of all the suspects at once. A row is a random half of them bad, run beside the other half bad:
//
//	change = ±effect(0) ± effect(1) ± ... + noise
//
// Few effects are large, so a forward stepwise regression finds them from far fewer rows than there are
// suspects. Opposite effects do not hide each other, and what two suspects do only together is shared
// between them. Rows are added until the gap is explained, or nothing worth naming can have been missed.

import (
	"context"
	"math"
	"math/bits"
	"slices"
)

// A row is one pair of runs. Its signs, by unit, are 1 or -1.
type row struct {
	signs  []int8
	change float64
}

// A model explains rows by the effects of a few units.
type model struct {
	rows      []row
	residuals []float64
	terms     []term
	// leastClip is the smallest residual that may count as an outlier.
	leastClip float64
	// bound is about the largest effect that another unit can have.
	bound float64
}

type term struct {
	unit   int
	effect float64
}

// screen finds the candidates of a noisy metric. It leaves half of the runs to assess them.
func (r *ranker) screen(ctx context.Context) error {
	fewestRows := bits.Len(uint(len(r.units))) + fewestPairs // so that no two units have the same signs
	mostRows := max(fewestRows, r.Probed.left/4)
	var rows []row
	var m *model
	for m == nil || !r.isScreened(m) && len(rows) < mostRows {
		next, err := r.runRow(ctx)
		if err != nil {
			return err
		}
		rows = append(rows, next)
		if len(rows) >= fewestRows {
			m = r.fit(rows)
		}
	}
	r.Bound = m.bound
	r.IsCutShort = !r.isScreened(m)
	for i, t := range m.terms {
		if i == 0 || r.canAfford(i+1) {
			r.propose(r.units[t.unit], t.effect)
		} else {
			r.Bound = max(r.Bound, math.Abs(t.effect))
			r.IsCutShort = true
		}
	}
	return nil
}

func (r *ranker) runRow(ctx context.Context) (next row, err error) {
	var halves [2][]int
	for _, unit := range r.units {
		half := r.Probed.random.IntN(2)
		halves[half] = append(halves[half], unit...)
		next.signs = append(next.signs, int8(2*half-1))
	}
	next.change, err = r.Probed.runPair(ctx, halves[0], halves[1])
	return next, err
}

// isScreened reports whether more rows would show little more.
func (r *ranker) isScreened(m *model) bool {
	// The shares that may go unseen: in any case, and once the gap is explained.
	const negligible, minor = 0.04, 0.2
	left := r.Gap
	for _, t := range m.terms {
		left.Value -= t.effect
	}
	if !r.All && !left.Exceeds(r.tolerance) {
		return m.bound <= minor*r.Gap.size()
	}
	return m.bound <= negligible*r.Gap.size() || len(m.terms) == r.most
}

// fit takes in the unit that best explains the residuals, for as long as chance is unlikely to have made it so.
func (r *ranker) fit(rows []row) *model {
	m := &model{rows: rows, leastClip: r.Gap.size() / 2}
	for _, each := range rows {
		m.residuals = append(m.residuals, each.change)
	}
	const falseAlarms = 0.02 // among all the units
	z := math.Sqrt2 * math.Erfinv(1-falseAlarms/float64(len(r.units)))
	n := float64(len(rows))
	for {
		clipped := m.clipped()
		best := m.bestTerm(clipped)
		norm := 0.0
		for i, residual := range clipped {
			norm = math.Hypot(norm, residual-best.effect*float64(rows[i].signs[best.unit]))
		}
		freedom := len(rows) - len(m.terms) - 1
		standardError := max(norm/math.Sqrt(float64(freedom)), r.Probed.step/2) / math.Sqrt(n)
		size := math.Abs(best.effect)
		m.bound = size + z95*standardError
		isFull := len(m.terms) == min(r.most, len(rows)/2)
		if isFull || size <= max(student(z, freedom)*standardError, r.least) {
			return m
		}
		m.terms = append(m.terms, term{unit: best.unit})
		m.refit()
	}
}

// clipped returns the residuals with the outliers drawn in, as in Huber's regression.
func (m *model) clipped() []float64 {
	sizes := make([]float64, len(m.residuals))
	for i, residual := range m.residuals {
		sizes[i] = math.Abs(residual)
	}
	slices.Sort(sizes)
	const spread = 1.5 // times the upper quartile
	limit := max(spread*sizes[len(sizes)*3/4], m.leastClip)
	clipped := make([]float64, len(m.residuals))
	for i, residual := range m.residuals {
		clipped[i] = min(max(residual, -limit), limit)
	}
	return clipped
}

// slope is a unit's effect on the residuals.
func (m *model) slope(unit int, residuals []float64) float64 {
	sum := 0.0
	for i, residual := range residuals {
		sum += residual * float64(m.rows[i].signs[unit])
	}
	return sum / float64(len(residuals))
}

// bestTerm returns the unit outside the model with the steepest slope. If there is none, its effect is 0.
func (m *model) bestTerm(residuals []float64) (best term) {
	for unit := range m.rows[0].signs {
		slope := m.slope(unit, residuals)
		isSteeper := math.Abs(slope) > math.Abs(best.effect)
		if isSteeper && !slices.ContainsFunc(m.terms, func(t term) bool { return t.unit == unit }) {
			best = term{unit, slope}
		}
	}
	return best
}

// refit adjusts the effects in turn, since random signs are not quite orthogonal.
func (m *model) refit() {
	const sweeps = 8
	for range sweeps {
		for k := range m.terms {
			t := &m.terms[k]
			slope := m.slope(t.unit, m.clipped())
			t.effect += slope
			for i := range m.residuals {
				m.residuals[i] -= slope * float64(m.rows[i].signs[t.unit])
			}
		}
	}
}
