// Package blame tells the suspects that are at fault from those that fail only because they are mixed.
//
// # The problem
//
// Package bisect finds a set that fails with all else good. But two functions may each be right in
// both builds and still disagree, as when -DNDEBUG changes a struct that one writes and the other
// reads. Such partners fail whenever they are parted, and no object shows it.
//
// # The method
//
// The bad build is not mixed, so its failure is real. If taking a candidate from the good side cures
// it, the candidate is at fault. That one run ends most searches.
//
// If not, there is a second fault, or the candidate is somebody's partner. The search sets it aside,
// good, and bisects the rest for another. With a writer w, a reader r and a fault f:
//
//	bad        verdict
//	w          fails     a candidate
//	r f        fails     w does not cure
//	r          fails     another candidate
//	w f        fails     r does not cure
//	w r        passes    so these two are partners, and stay bad from here on
//	w r f      fails     a candidate, and the line above shows that it cures
//
// A candidate that is bad in any hybrid that passes is cleared. Once the rest pass, the candidates
// that are left are tried in other combinations (clear.go).
//
// # The limit
//
// By verdicts alone, a hundred faults look like a hundred partners until the last is found. So the
// search has a budget, and then names its best candidate as unproven. Symptoms extend the budget:
// a candidate that goes wrong where the bad build does not is probably a partner, costs nothing of
// it, and is never named unproven.
//
// Symptoms can also end the search. A candidate is named at once if a part of the bad build's symptom
// comes and goes with it. Where runs are slow, it is enough that it shows such a part and nothing else.
//
// Where the sides are known to disagree on a type, no candidate is named unproven. If there are many,
// the search looks for a single cure from the bad end (cure.go), or gives up.
package blame

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"example.com/sz/bisect"
)

// A Likeness says how a hybrid's failure compares with the bad build's. The closest comes first.
type Likeness uint8

// The likenesses.
const (
	// Same failures cannot be told apart.
	Same Likeness = iota
	// Similar ones differ, but the hybrid's may be a part of the bad build's, or hidden by it.
	Similar
	// Foreign means that the hybrid goes wrong where the bad build does not.
	Foreign
)

// Symptoms compares the failures of hybrids that have been probed. Each is known by its bad suspects.
type Symptoms interface {
	Likeness(failed []int) Likeness
	// AreParts reports whether two hybrids each show a separate part of the bad build's symptom.
	AreParts(a, b []int) bool
	// Accounts reports whether some of that symptom shows with a candidate alone, and is gone from its cure.
	Accounts(alone, cure []int) bool
	// IsPart reports whether a hybrid shows some or all of that symptom, and nothing else.
	IsPart(failed []int) bool
	// IsTelling reports whether the bad build's symptom is more than that it fails.
	IsTelling() bool
}

// Search is a [bisect.Search] whose answers are checked from both ends.
type Search struct {
	bisect.Search
	Symptoms Symptoms
	// Effort is how many runs may follow a first candidate that does not cure.
	Effort int
	// Trusted says that mixing seldom fails, so that a foreign symptom is no sign of a partner.
	Trusted bool
	// Cautious says that mixing often fails. Candidates that cannot be told apart are then named as one
	// culprit, where else the first would be named.
	Cautious bool
	// Hasty says that runs are slow, so that a likely fault is worth more than a long search for its partners.
	Hasty bool
	// Disagree, if set, reports whether the sides lay out a type differently, in those suspects' code
	// or in any that it was asked about before.
	Disagree func(members []int) bool
	// OnUnproven, if set, is told of the first candidate that does not cure.
	OnUnproven func(members []int)
}

// A Culprit is a set of suspects that fails, and that no passing hybrid has cleared.
type Culprit struct {
	bisect.Set
	// Needs are innocent suspects that must be bad too, for it to fail as the bad build does.
	Needs    []int
	Likeness Likeness
	// IsInseparable is set if it is several candidates, of which some may be only partners of the others.
	IsInseparable bool
}

// Result is what a search found.
type Result struct {
	Culprits []Culprit
	// Cures means that the hybrid passes in which all but the culprits are bad.
	Cures bool
	// IsCureUnknown means that the test could not tell for that hybrid.
	IsCureUnknown bool
	// Others also fail. Each is another fault, or a culprit's partner.
	Others [][]int
	// Partners are the sets whose members fail when they are parted, and pass when all are bad.
	Partners [][]int
	// IsApparent means that the culprit was named for its symptom, with no more search for other candidates.
	IsApparent bool
	// IsExhausted means that the budget ran out before the rest passed.
	IsExhausted bool
	// Rest is set by [Search.All].
	Rest *bisect.Rest
}

var (
	// ErrAlwaysFails means that the hybrid with no bad suspect fails.
	ErrAlwaysFails = errors.New("every hybrid fails")
	// ErrOnlyMixing means that no hybrid was found to fail as the bad build does.
	ErrOnlyMixing = fmt.Errorf("%w: mixing itself may be what fails", bisect.ErrInconclusive)
)

// maxCandidates bounds the candidates with foreign symptoms, which the budget does not.
const maxCandidates = 64

// fewCandidates is how many are always worth finding and combining, whatever they cost.
func (s Search) fewCandidates() int {
	if s.Trusted {
		return 2
	}
	return 6
}

// First returns one culprit.
func (s Search) First(ctx context.Context) (Result, error) {
	p := newProver(s)
	for {
		found, err := p.nextCandidate(ctx)
		if err != nil {
			return Result{}, err
		}
		cure := without(p.everyone, found.Members)
		verdict, err := p.decide(ctx, cure)
		if err != nil {
			return Result{}, err
		}
		if verdict != bisect.Pass && len(p.candidates)+len(p.kept) == 0 {
			isLate, err := p.followsUnlikelyFault(ctx, found)
			if err != nil {
				return Result{}, err
			}
			if isLate {
				p.Unlikely = nil
				continue
			}
		}
		p.candidates = append(p.candidates, found)
		if verdict == bisect.Pass && p.curesByChance(found) {
			return Result{}, ErrOnlyMixing
		}
		if verdict == bisect.Pass || verdict == bisect.Fail && s.Symptoms.AreParts(found.hybrid, cure) {
			return p.conclude(ctx, found)
		}
		if verdict == bisect.Fail && p.isApparentFault(found, cure) {
			return p.concludeWithApparent(ctx, found)
		}
		if err := p.startSpending(ctx, found); err != nil {
			return Result{}, err
		}
		if err := p.tryTogether(ctx); err != nil {
			return Result{}, err
		}
		goOn, err := p.restFails(ctx)
		if err != nil {
			return Result{}, err
		}
		if !goOn {
			return p.concludeWithBest(ctx)
		}
	}
}

// All returns every culprit.
func (s Search) All(ctx context.Context) (Result, error) {
	p := newProver(s)
	if p.disagree() { // every partner would be a set to find, and one cure is all the culprits there are
		result, err := s.First(ctx)
		if err != nil || !result.Culprits[0].IsInseparable {
			result.Rest = &bisect.Rest{Pass: result.Cures, Complete: result.Cures}
			return result, err
		}
	}
	search := s.Search
	search.Oracle = p.run
	sets, err := search.All(ctx)
	if err != nil {
		return Result{}, err
	}
	for _, set := range sets.Sets {
		p.candidates = append(p.candidates, p.newCandidate(set, nil))
	}
	if err := p.checkSomePass(ctx); err != nil {
		return Result{}, err
	}
	if sets.Rest == bisect.Pass {
		if err := p.clearInContext(ctx); err != nil {
			return Result{}, err
		}
	}
	p.dropCleared()
	credible := slices.DeleteFunc(slices.Clone(p.candidates), p.isSuspectedPartner)
	if len(p.candidates) > 1 && p.disagree() {
		if len(p.candidates) > maxInseparable {
			result, err := p.concludeByCure(ctx)
			result.Rest = &bisect.Rest{Pass: true, Complete: true}
			return result, err
		}
		if len(credible) < len(p.candidates) || !s.Symptoms.IsTelling() {
			credible = nil
		}
	}
	if len(credible) == 0 {
		credible, err = p.asOne(ctx)
		if err != nil {
			return Result{}, err
		}
	}
	result, err := p.conclude(ctx, credible...)
	result.Rest = &bisect.Rest{Pass: sets.Rest == bisect.Pass && result.Cures, Complete: sets.Complete && result.Cures}
	return result, err
}

// A candidate is a set that has failed.
type candidate struct {
	bisect.Set
	// hybrid is the one that showed it: its members, and partners that were bad at the time.
	hybrid   []int
	likeness Likeness
	isJoined bool
}

func (p *prover) newCandidate(set bisect.Set, beside []int) candidate {
	hybrid := union(set.Members, beside)
	return candidate{Set: set, hybrid: hybrid, likeness: p.Symptoms.Likeness(hybrid)}
}

func (p *prover) isSuspectedPartner(c candidate) bool { return c.likeness == Foreign && !p.Trusted }

// isApparentFault reports whether symptoms alone are reason enough to name a candidate whose cure has failed.
// Those of a flaky test vary too much.
func (p *prover) isApparentFault(c candidate, cure []int) bool {
	if p.Flaky {
		return false
	}
	s := p.Symptoms
	isLikely := p.Hasty && !p.Cautious && s.IsPart(c.hybrid) && s.Likeness(cure) != Foreign
	return (isLikely || s.Accounts(c.hybrid, cure)) && !p.disagree()
}

// nextCandidate bisects the suspects that are neither candidates nor kept bad.
func (p *prover) nextCandidate(ctx context.Context) (candidate, error) {
	pool := without(p.rest(), p.kept)
	start := p.runs
	asked := map[*tally]bool{}
	search := p.among(pool, func(ctx context.Context, round [][]int) ([]bisect.Verdict, error) {
		return p.runUnlessKnown(ctx, eachWith(round, p.kept), asked)
	})
	if len(p.candidates) > 0 {
		search.Weights = gallop(pool, slices.Max(p.candidates[len(p.candidates)-1].Members))
	}
	set, err := search.First(ctx)
	if err != nil {
		return candidate{}, err
	}
	set.Members = pick(pool, set.Members)
	found := p.newCandidate(set, p.kept)
	if p.budget != 0 && p.isSuspectedPartner(found) {
		const checks = 3 // its cure, the candidates together, and the rest
		p.budget += p.runs - start + checks
	}
	return found, nil
}

// followsUnlikelyFault reports whether the suspects before a first candidate fail too, as they may if it has
// hidden another fault from the trace. The answer must not depend on which suspects were unlikely.
func (p *prover) followsUnlikelyFault(ctx context.Context, first candidate) (bool, error) {
	last := slices.Max(first.Members)
	if len(p.Unlikely) == 0 || p.Unlikely[0] >= last {
		return false, nil
	}
	verdict, err := p.decide(ctx, p.everyone[:last])
	return verdict == bisect.Fail, err
}

// gallop weighs the suspects for a search that goes on after the last candidate. The prefix before
// that has passed, and where there are many faults the next one is near.
func gallop(pool []int, last int) []float64 {
	const unlikely = 1e-9
	next, _ := slices.BinarySearch(pool, last)
	weights := make([]float64, len(pool))
	for i := range weights {
		weights[i] = unlikely
		if distance := float64(i - next + 1); distance > 0 {
			weights[i] = 1 / (distance * (1 + math.Log2(distance)))
		}
	}
	return weights
}

// startSpending opens the budget, at the first candidate that does not cure.
func (p *prover) startSpending(ctx context.Context, first candidate) error {
	if p.budget != 0 {
		return nil
	}
	if err := p.checkSomePass(ctx); err != nil {
		return err
	}
	if p.OnUnproven != nil {
		p.OnUnproven(first.Members)
	}
	p.budget = p.runs + p.Effort*p.passesNeeded()
	return nil
}

// checkSomePass makes sure that the good end holds, before a search goes on for long.
func (p *prover) checkSomePass(ctx context.Context) error {
	if len(p.passed) > 0 {
		return nil
	}
	verdicts, err := p.run(ctx, [][]int{nil})
	if err == nil && verdicts[0] == bisect.Fail {
		return ErrAlwaysFails
	}
	return err
}

// restFails reports whether there is another candidate to find, and the budget for it. If the rest
// pass, it clears what candidates it can.
func (p *prover) restFails(ctx context.Context) (bool, error) {
	verdict, err := p.decide(ctx, p.rest())
	if err != nil {
		return false, err
	}
	hasBudget := p.runs < p.budget || len(p.candidates) < p.fewCandidates()
	areMany := len(p.candidates) > p.fewCandidates()
	if verdict == bisect.Pass && (!areMany || len(p.foreign()) > 0 || p.disagree()) {
		return false, p.clearInContext(ctx)
	}
	isHopeless := len(p.candidates) == maxCandidates || len(p.candidates) > maxInseparable && p.disagree()
	p.isExhausted = verdict != bisect.Fail || !hasBudget || isHopeless
	return !p.isExhausted, nil
}

// Effort returns a budget for [Search.Effort]. It covers about two more bisections where mixing is
// trusted, and four or more where it is not.
func Effort(suspects, width int, trusted bool) int {
	rounds := int(math.Ceil(math.Log(float64(max(suspects, 2))) / math.Log(float64(width+1))))
	if trusted {
		return rounds*width + 8
	}
	return 3*rounds*width + 24
}
