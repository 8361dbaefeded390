package cross

import (
	"fmt"
	"os"
	"slices"

	"example.com/sz/proof/internal/rig"
)

// batchSize spreads the cost of starting llc and the linker over many cases.
const batchSize = 200

// Batch is the cases that share a module and a run of the driver.
type Batch struct {
	Cases []Case
	// Reference is the llc to compare with. Its own llvm-as writes the modules.
	Reference rig.LLC
	// Tiebreakers are tried, in turn, on the cases on which szc and the reference differ.
	// If one of them agrees with szc, the reference is wrong.
	Tiebreakers []rig.LLC
	Target      rig.Target
	// Processor, if set, is the "target-cpu" of the functions in IR.
	Processor string
	// IsUnoptimised gives szc the cases in C as clang's front end leaves them. llc still gets them optimised.
	IsUnoptimised bool
}

// Split divides b into batches that can be run: each is small enough, and its cases agree in [Case.Clang].
func (b Batch) Split() []Batch {
	var batches []Batch
	for _, c := range b.Cases {
		if len(batches) == 0 || !batches[len(batches)-1].canTake(c) {
			empty := b
			empty.Cases = nil
			batches = append(batches, empty)
		}
		last := &batches[len(batches)-1]
		last.Cases = append(last.Cases, c)
	}
	return batches
}

func (b Batch) canTake(c Case) bool {
	return len(b.Cases) < batchSize && b.Cases[0].Clang == c.Clang
}

// caseRun is one run of a case, with its verdict once it has one.
type caseRun struct {
	Case
	Function
	// index is its place in the batch. Its function is named t followed by the index.
	index   int
	verdict rig.Verdict
	detail  string
	// ran is set if the failure came from running the code.
	ran bool
	// llcError describes a row on which szc's result is exact and llc's is not.
	llcError string
}

// decide sets the verdict, unless there already is one.
func (r *caseRun) decide(verdict rig.Verdict, detail string) {
	if r.verdict == "" {
		r.verdict = verdict
		r.detail = detail
	}
}

func undecided(runs []*caseRun) []*caseRun {
	return slices.DeleteFunc(slices.Clone(runs), func(r *caseRun) bool { return r.verdict != "" })
}

func (b Batch) newRuns() []*caseRun {
	runs := make([]*caseRun, len(b.Cases))
	for i, c := range b.Cases {
		runs[i] = &caseRun{Case: c, Function: c.Build(), index: i}
	}
	return runs
}

// Prepare fills the cache with all that Run needs of LLVM.
func (b Batch) Prepare() error {
	runs := b.newRuns()
	if _, err := b.referenceObjects(b.Reference, runs); err != nil {
		return err
	}
	_, err := b.module(undecided(runs), forSzc)
	return err
}

// Run gives a result for each case, in order.
func (b Batch) Run(szc rig.Szc) []rig.Result {
	runs := b.newRuns()
	err := b.judge(szc, runs)
	results := make([]rig.Result, len(runs))
	for i, r := range runs {
		r.decide(rig.Failed, fmt.Sprint("no verdict: ", err))
		results[i] = rig.Result{Name: r.Name, Verdict: r.verdict, Detail: r.detail}
		if r.verdict == rig.Failed {
			results[i].Files = b.reproduction(r)
		}
	}
	b.retryWithAnother(szc, results)
	return results
}

// retryWithAnother runs the cases that the reference crashed on again, against the first tiebreaker.
func (b Batch) retryWithAnother(szc rig.Szc, results []rig.Result) {
	if len(b.Tiebreakers) == 0 {
		return
	}
	retry := b
	retry.Reference = b.Tiebreakers[0]
	retry.Cases, retry.Tiebreakers = nil, nil
	var originals []*rig.Result
	for i := range results {
		if results[i].Verdict == rig.NoVerdict {
			retry.Cases = append(retry.Cases, b.Cases[i])
			originals = append(originals, &results[i])
		}
	}
	for i, result := range retry.Run(szc) {
		if result.Verdict == rig.Passed {
			result.Verdict = rig.PassedAnother
			result.Detail = originals[i].Detail
		}
		*originals[i] = result
	}
}

// judge compiles the cases with both compilers, runs them, and sets their verdicts.
func (b Batch) judge(szc rig.Szc, runs []*caseRun) error {
	scratch, err := os.MkdirTemp("", "proof")
	if err != nil {
		return err
	}
	defer rig.Remove(scratch)
	theirs, err := b.referenceObjects(b.Reference, runs)
	if err != nil {
		return err
	}
	ours, err := b.translate(szc, scratch, undecided(runs))
	if err != nil {
		return err
	}
	if err := b.execute(scratch, slices.Concat(theirs, ours), undecided(runs)); err != nil {
		return err
	}
	for _, llc := range b.Tiebreakers {
		if err := b.breakTies(llc, scratch, ours, runs); err != nil {
			return err
		}
	}
	return nil
}

// breakTies compares the cases that failed when run with another llc, and clears those that then pass.
func (b Batch) breakTies(llc rig.LLC, scratch string, ours []string, runs []*caseRun) error {
	var reruns []*caseRun
	for _, r := range runs {
		if r.verdict == rig.Failed && r.ran {
			reruns = append(reruns, &caseRun{Case: r.Case, Function: r.Function, index: r.index})
		}
	}
	theirs, err := b.referenceObjects(llc, reruns)
	if err != nil {
		return err
	}
	if err := b.execute(scratch, slices.Concat(theirs, ours), undecided(reruns)); err != nil {
		return err
	}
	for _, rerun := range reruns {
		if rerun.verdict == rig.Passed {
			r := runs[rerun.index]
			r.verdict = rig.LLCWrong
			r.detail = fmt.Sprintf("%s agrees with szc against %s: %s", llc, b.Reference, r.detail)
		}
	}
	return nil
}
