package blame

// A candidate is cleared by any passing hybrid in which it is bad. This file looks for such hybrids.

import (
	"context"
	"iter"
	"slices"

	"example.com/sz/bisect"
)

// tryTogether makes all the candidates bad at once, and then just those with foreign symptoms.
// If that passes they are partners, and stay bad.
func (p *prover) tryTogether(ctx context.Context) error {
	foreign := p.foreign()
	for _, group := range [][]candidate{p.candidates, foreign} {
		if len(group) < 2 {
			continue
		}
		members := membersOf(group)
		verdict, err := p.decide(ctx, union(members, p.kept))
		if err != nil {
			return err
		}
		if verdict == bisect.Pass {
			p.kept = union(p.kept, members)
			p.partners = append(p.partners, members)
			p.dropCandidatesIn(p.kept)
			return nil
		}
	}
	return nil
}

// clearInContext starts from the rest, which pass, and adds candidates for as long as that still passes.
// It tries the likeliest combinations first: one candidate, all but one, two, and so on.
func (p *prover) clearInContext(ctx context.Context) error {
	for {
		cleared, err := p.clearSome(ctx)
		if err != nil || !cleared {
			return err
		}
	}
}

func (p *prover) clearSome(ctx context.Context) (bool, error) {
	if len(p.candidates) < 2 {
		return false, p.regrade(ctx)
	}
	rest := p.rest()
	tries := len(p.candidates) + 1<<p.fewCandidates()
	for group := range p.combinations() {
		if tries == 0 {
			break
		}
		tries--
		hybrid := union(rest, membersOf(group))
		verdict, err := p.decide(ctx, hybrid)
		if err != nil {
			return false, err
		}
		if verdict == bisect.Pass {
			// Only these are cleared for now, so that the rest still pass.
			p.clear(func(c candidate) bool { return contains(hybrid, c.Members) })
			return true, nil
		}
	}
	return false, p.regrade(ctx)
}

// combinations yields the proper subsets of the candidates.
func (p *prover) combinations() iter.Seq[[]candidate] {
	return func(yield func([]candidate) bool) {
		n := len(p.candidates)
		foreign := p.foreign()
		if len(foreign) > 1 && len(foreign) < n && !yield(foreign) {
			return
		}
		for small := 1; small <= n/2; small++ {
			for _, size := range slices.Compact([]int{small, n - small}) {
				if !choose(p.candidates, size, nil, yield) {
					return
				}
			}
		}
	}
}

// choose yields chosen with each way of taking size more from the candidates, until yield says to stop.
func choose(candidates []candidate, size int, chosen []candidate, yield func([]candidate) bool) bool {
	if size == 0 {
		return yield(chosen)
	}
	for i := 0; i+size <= len(candidates); i++ {
		if !choose(candidates[i+1:], size-1, append(slices.Clip(chosen), candidates[i]), yield) {
			return false
		}
	}
	return true
}

// regrade gives each candidate with a foreign symptom a second chance, with all the innocents bad.
// A real fault may also need a partner.
func (p *prover) regrade(ctx context.Context) error {
	rest := p.rest()
	for i, c := range p.candidates {
		if c.likeness != Foreign {
			continue
		}
		verdict, err := p.decide(ctx, union(rest, c.Members))
		if err != nil {
			return err
		}
		if verdict != bisect.Fail {
			continue
		}
		if inContext := p.newCandidate(c.Set, rest); inContext.likeness != Foreign {
			p.candidates[i] = inContext
		}
	}
	return nil
}

// dropCleared clears the candidates that have been bad in any passing hybrid.
func (p *prover) dropCleared() {
	p.clear(func(c candidate) bool { return p.passingWith(c.Members) != nil })
}

func (p *prover) clear(isInnocent func(candidate) bool) {
	var left []candidate
	for _, c := range p.candidates {
		if isInnocent(c) {
			p.cleared = append(p.cleared, c)
		} else {
			left = append(left, c)
		}
	}
	p.candidates = left
}

// passingWith returns the latest passing hybrid in which the suspects were bad, or nil.
func (p *prover) passingWith(members []int) []int {
	for _, hybrid := range slices.Backward(p.passed) {
		if contains(hybrid, members) {
			return hybrid
		}
	}
	return nil
}

// foreign returns the candidates with foreign symptoms.
func (p *prover) foreign() []candidate {
	return slices.DeleteFunc(slices.Clone(p.candidates), func(c candidate) bool { return c.likeness != Foreign })
}

func (p *prover) dropCandidatesIn(set []int) {
	p.candidates = slices.DeleteFunc(p.candidates, func(c candidate) bool { return contains(set, c.Members) })
}

func membersOf(candidates []candidate) (members []int) {
	for _, c := range candidates {
		members = union(members, c.Members)
	}
	return members
}
