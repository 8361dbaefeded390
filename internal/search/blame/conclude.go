package blame

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"example.com/sz/bisect"
)

// concludeWithBest names the earliest of the candidates whose symptoms are closest to the bad build's.
func (p *prover) concludeWithBest(ctx context.Context) (Result, error) {
	p.dropCleared()
	if len(p.candidates) == 0 {
		return Result{}, ErrOnlyMixing
	}
	if p.disagree() {
		return p.concludeOnlyIfProven(ctx)
	}
	best := slices.MinFunc(p.candidates, func(a, b candidate) int { return cmp.Compare(a.likeness, b.likeness) })
	if !p.isSuspectedPartner(best) && (!p.Cautious || p.standsOut(best)) {
		return p.conclude(ctx, best)
	}
	joined, err := p.asOne(ctx)
	if err != nil {
		return Result{}, err
	}
	return p.conclude(ctx, joined...)
}

// concludeWithApparent names a candidate for its symptom, unless every hybrid has that symptom.
func (p *prover) concludeWithApparent(ctx context.Context, c candidate) (Result, error) {
	if err := p.checkSomePass(ctx); err != nil {
		return Result{}, err
	}
	result, err := p.conclude(ctx, c)
	result.IsApparent = true
	return result, err
}

// concludeOnlyIfProven names all the candidates as one if they cure together, or else a single cure.
func (p *prover) concludeOnlyIfProven(ctx context.Context) (Result, error) {
	joined, err := p.asOne(ctx)
	if errors.Is(err, ErrOnlyMixing) {
		p.isExhausted = false
		return p.concludeByCure(ctx)
	}
	if err != nil {
		return Result{}, err
	}
	return p.conclude(ctx, joined...)
}

// standsOut reports whether there is reason to blame one candidate and not the others.
func (p *prover) standsOut(best candidate) bool {
	isFurther := func(c candidate) bool { return c.likeness > best.likeness }
	rivals := slices.DeleteFunc(slices.Clone(p.candidates), isFurther)
	return len(p.candidates) == 1 || best.likeness == Same && (len(rivals) == 1 || p.Symptoms.IsTelling())
}

// maxInseparable is the most candidates that are worth naming as one culprit.
const maxInseparable = 8

// asOne joins the candidates: a fault, and perhaps partners that it cannot be parted from. That is an
// answer only if they are few, and together cure the bad build.
func (p *prover) asOne(ctx context.Context) ([]candidate, error) {
	if len(p.candidates) == 0 || len(p.candidates) > maxInseparable {
		return nil, ErrOnlyMixing
	}
	members := membersOf(p.candidates)
	cure, err := p.decide(ctx, p.rest())
	if err != nil || cure != bisect.Pass {
		return nil, cmp.Or(err, ErrOnlyMixing)
	}
	beside := p.kept
	verdict, err := p.decide(ctx, union(members, beside))
	if err != nil {
		return nil, err
	}
	if verdict != bisect.Fail {
		beside = p.rest()
	}
	joined := p.newCandidate(bisect.Set{Members: members, Confidence: p.candidates[0].Confidence}, beside)
	joined.isJoined = len(p.candidates) > 1
	p.candidates = []candidate{joined}
	return p.candidates, nil
}

// conclude makes the result that blames those candidates.
func (p *prover) conclude(ctx context.Context, blamed ...candidate) (Result, error) {
	guilty := membersOf(blamed)
	verdict, err := p.decide(ctx, without(p.everyone, guilty))
	if err != nil {
		return Result{}, err
	}
	result := Result{Cures: verdict == bisect.Pass, IsCureUnknown: verdict == bisect.Skip, IsExhausted: p.isExhausted}
	for _, c := range blamed {
		culprit, err := p.withNeeds(ctx, c, result.Cures && len(blamed) == 1)
		if err != nil {
			return Result{}, err
		}
		result.Culprits = append(result.Culprits, culprit)
	}
	p.dropCandidatesIn(guilty)
	p.dropCleared()
	for _, c := range p.candidates {
		result.Others = append(result.Others, c.Members)
	}
	err = p.findPartners(ctx)
	result.Partners = p.partners
	return result, err
}

// withNeeds finds the fewest innocents that a culprit needs bad, to fail as much like the bad build as it can.
func (p *prover) withNeeds(ctx context.Context, c candidate, curesAlone bool) (Culprit, error) {
	beside, likeness := without(c.hybrid, c.Members), c.likeness
	if likeness == Foreign && curesAlone {
		beside, likeness = without(p.everyone, c.Members), Same // that is the bad build itself
	}
	culprit := Culprit{Set: c.Set, Likeness: likeness, IsInseparable: c.isJoined}
	if len(beside) == 0 {
		return culprit, nil
	}
	showsIt := func(hybrid []int, verdict bisect.Verdict) bool {
		return verdict == bisect.Fail && p.Symptoms.Likeness(hybrid) <= max(likeness, Similar)
	}
	alone, err := p.decide(ctx, c.Members)
	if err != nil {
		return culprit, err
	}
	if !showsIt(c.Members, alone) {
		culprit.Needs, err = p.fewestWith(ctx, c.Members, beside, showsIt)
	}
	culprit.Likeness = p.Symptoms.Likeness(union(c.Members, culprit.Needs))
	return culprit, err
}

// findPartners finds out what the cleared candidates need beside them to pass. That serves only to
// tell the user, so it stops after a few.
func (p *prover) findPartners(ctx context.Context) error {
	const most = 2
	passes := func(_ []int, verdict bisect.Verdict) bool { return verdict == bisect.Pass }
	searches := 0
	for _, c := range p.cleared {
		isKnown := slices.ContainsFunc(p.partners, func(set []int) bool { return contains(set, c.Members) })
		if isKnown || searches == most || p.Flaky {
			continue
		}
		searches++
		needs, err := p.fewestWith(ctx, c.Members, without(p.passingWith(c.Members), c.Members), passes)
		if err != nil {
			return err
		}
		p.partners = append(p.partners, union(c.Members, needs))
	}
	return nil
}

// fewestWith returns a minimal part of the pool that gives a hybrid some property, when it is bad beside
// the members. The whole pool does, and none of it does not. If the test cannot tell, it returns the pool.
func (p *prover) fewestWith(
	ctx context.Context, members, pool []int, holds func(hybrid []int, verdict bisect.Verdict) bool,
) ([]int, error) {
	search := p.among(pool, func(ctx context.Context, round [][]int) ([]bisect.Verdict, error) {
		var answers []bisect.Verdict
		for _, hybrid := range eachWith(round, members) {
			verdict, err := p.decide(ctx, hybrid)
			switch {
			case err != nil:
				return nil, err
			case verdict == bisect.Skip:
				answers = append(answers, bisect.Skip)
			case holds(hybrid, verdict):
				answers = append(answers, bisect.Fail)
			default:
				answers = append(answers, bisect.Pass)
			}
		}
		return answers, nil
	})
	search.Width = 1
	search.Flaky = false // decide has allowed for that
	set, err := search.First(ctx)
	if errors.Is(err, bisect.ErrInconclusive) {
		return pool, nil
	}
	return pick(pool, set.Members), err
}
