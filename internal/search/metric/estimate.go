package metric

import (
	"math"
	"slices"
)

// An Estimate is a difference between two hybrids' numbers.
type Estimate struct {
	// Error is half of the 95% confidence interval. It is 0 if the metric is exact.
	Value, Error float64
	// margin is the same for 99.9%.
	margin float64
}

// Quantiles of the normal distribution, for two tails. z95 would be 1.96, but runs stop as soon as their
// spread looks small, which makes it look smaller than it is. The simulations check this value.
const (
	z95  = 2.4
	z999 = 3.29
)

// IsClear reports whether noise is very unlikely to have made the difference.
func (e Estimate) IsClear() bool { return e.size() > e.margin }

// ShareOf divides by an estimate from other runs, and allows for the errors of both.
func (e Estimate) ShareOf(whole Estimate) Estimate {
	share := Clamp(e.Value / whole.Value)
	return Estimate{
		Value:  share,
		Error:  Clamp(math.Hypot(e.Error, share*whole.Error) / whole.size()),
		margin: math.Hypot(e.margin, share*whole.margin) / whole.size(),
	}
}

// Clamp keeps a wild number small enough for sums of many to be finite.
func Clamp(value float64) float64 {
	const largest = 1e300
	return min(max(value, -largest), largest)
}

func (e Estimate) size() float64 { return math.Abs(e.Value) }

// Minus subtracts an estimate from other runs.
func (e Estimate) Minus(other Estimate) Estimate {
	return Estimate{e.Value - other.Value, math.Hypot(e.Error, other.Error), math.Hypot(e.margin, other.margin)}
}

// Exceeds reports whether the estimate is further from 0 than a tolerance, even allowing for its error.
func (e Estimate) Exceeds(tolerance float64) bool { return e.size() > tolerance+e.Error }

// trimmedMean leaves out a fifth of the samples at each end, since a busy machine makes a few runs far
// slower. Its error comes from the winsorized variance. A number that moves in steps, as a coarse clock
// does, may show no variance, so the deviation counts as at least half a step.
func trimmedMean(samples []float64, step float64) Estimate {
	sorted := slices.Sorted(slices.Values(samples))
	trimmed := len(sorted) / 5
	kept := sorted[trimmed : len(sorted)-trimmed]
	winsorized := make([]float64, len(sorted))
	for i, sample := range sorted {
		winsorized[i] = min(max(sample, kept[0]), kept[len(kept)-1])
	}
	centre := mean(winsorized)
	norm := 0.0
	for _, sample := range winsorized {
		norm = math.Hypot(norm, sample-centre)
	}
	freedom := len(kept) - 1
	deviation := max(norm/math.Sqrt(float64(freedom)), step/2)
	standardError := deviation / math.Sqrt(float64(len(kept)))
	return Estimate{mean(kept), student(z95, freedom) * standardError, student(z999, freedom) * standardError}
}

func mean(samples []float64) float64 {
	sum := 0.0
	for _, sample := range samples {
		sum += sample
	}
	return sum / float64(len(samples))
}

// student turns a quantile of the normal distribution into that of Student's t. From three degrees of
// freedom on, it is within a few percent.
func student(z float64, freedom int) float64 {
	n := float64(freedom)
	return math.Sqrt(n * math.Expm1(z*z*(n-1.5)/((n-1)*(n-1))))
}
