package blame

// Where the sides disagree on a type, all its users are partners, and there may be too many to find
// one by one. The bad build has none of that trouble, so this file starts from there instead.

import (
	"context"

	"example.com/sz/bisect"
)

// maxCureRuns bounds the search for a single cure.
const maxCureRuns = 300

// disagree reports whether the sides are known to disagree on a type, asking about the candidates' code too.
func (p *prover) disagree() bool { return p.Disagree != nil && p.Disagree(membersOf(p.candidates)) }

// concludeByCure names a suspect that cures the bad build alone, if it finds one.
func (p *prover) concludeByCure(ctx context.Context) (Result, error) {
	cure, err := p.findCure(ctx, p.rest(), p.runs+maxCureRuns*p.passesNeeded())
	if err != nil {
		return Result{}, err
	}
	if cure == nil {
		return Result{}, ErrOnlyMixing
	}
	alone, err := p.decide(ctx, cure)
	if err != nil {
		return Result{}, err
	}
	found := p.newCandidate(bisect.Set{Members: cure}, nil)
	if alone != bisect.Fail || p.curesByChance(found) {
		return Result{}, ErrOnlyMixing
	}
	p.candidates = nil // they are partners, of which the cure says nothing more
	return p.conclude(ctx, found)
}

// curesByChance reports whether a candidate that cures may be a partner all the same. Parted from the
// other users of a type, it can happen to undo the fault. It then fails alone in a way of its own.
func (p *prover) curesByChance(c candidate) bool {
	hasMixingFailed := p.budget != 0 || len(p.candidates) > 1
	return hasMixingFailed && c.likeness != Same && p.Symptoms.IsTelling() && p.disagree()
}

// findCure takes ever smaller parts of a block from the good side, with all else bad. A part that
// leaves the symptom as it is holds neither the fault nor a partner, and is passed over.
func (p *prover) findCure(ctx context.Context, block []int, budget int) ([]int, error) {
	if len(block) == 0 || p.runs >= budget {
		return nil, nil
	}
	if len(block) == 1 || p.Symptoms.IsTelling() {
		hybrid := without(p.everyone, block)
		verdict, err := p.decide(ctx, hybrid)
		switch {
		case err != nil:
			return nil, err
		case len(block) == 1 && verdict == bisect.Pass:
			return block, nil
		case len(block) == 1, verdict == bisect.Fail && p.Symptoms.Likeness(hybrid) == Same:
			return nil, nil
		}
	}
	cure, err := p.findCure(ctx, block[:len(block)/2], budget)
	if cure != nil || err != nil {
		return cure, err
	}
	return p.findCure(ctx, block[len(block)/2:], budget)
}
