package mir

// Odds is the probability that a branch is taken, in fixed point: from 1 to Certain-1, or zero if it is unknown.
type Odds int32

const (
	// Certain stands for a probability of one.
	Certain Odds = 1 << 16
	// Explicit is a flag on odds that come from the source, which no heuristic overrides.
	Explicit Odds = 1 << 17
)

// OddsOf rounds a probability.
func OddsOf(probability float32) Odds {
	return min(max(Odds(probability*float32(Certain)), 1), Certain-1)
}

// Probability is between zero and one. Unknown odds are even.
func (o Odds) Probability() float32 {
	if o == 0 {
		return 0.5
	}
	return float32(o&^Explicit) / float32(Certain)
}

// Inverse is the odds of the opposite branch.
func (o Odds) Inverse() Odds { return -o&(Certain-1) | o&Explicit }
