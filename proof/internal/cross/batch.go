package cross

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/sz/proof/internal/rig"
)

// batchSize spreads the cost of starting llc and the linker over many cases.
const batchSize = 200

// Batch is the cases that share a module and a run of the driver.
type Batch struct {
	Cases []Case
	// Reference is the llc to compare with. Its own llvm-as writes the modules.
	Reference rig.LLC
	// Appeals are asked, in turn, about the cases on which szc and the reference differ.
	// If one of them sides with szc, the reference is wrong.
	Appeals []rig.LLC
	Target  rig.Target
}

// Split divides b into batches that can be run.
func (b Batch) Split() []Batch {
	var batches []Batch
	for _, c := range b.Cases {
		last := len(batches) - 1
		if last < 0 || len(batches[last].Cases) == batchSize || batches[last].Cases[0].Clang != c.Clang {
			batches = append(batches, b)
			last++
			batches[last].Cases = nil
		}
		batches[last].Cases = append(batches[last].Cases, c)
	}
	return batches
}

// trial is a case on its way to a verdict.
type trial struct {
	Case
	Function
	index   int
	verdict rig.Verdict
	detail  string
	// ran is set if the failure came from running the code.
	ran bool
	// overruled is a row on which the model sided with szc.
	overruled string
}

func (t *trial) decide(verdict rig.Verdict, detail string) {
	if t.verdict == "" {
		t.verdict, t.detail = verdict, detail
	}
}

func undecided(trials []*trial) []*trial {
	return slices.DeleteFunc(slices.Clone(trials), func(t *trial) bool { return t.verdict != "" })
}

func (b Batch) trials() []*trial {
	trials := make([]*trial, len(b.Cases))
	for i, c := range b.Cases {
		trials[i] = &trial{Case: c, Function: c.Build(), index: i}
	}
	return trials
}

// Prepare fills the cache with all that Run needs of LLVM.
func (b Batch) Prepare() error {
	trials := b.trials()
	if _, err := b.referenceObjects(b.Reference, trials); err != nil {
		return err
	}
	_, err := b.module(undecided(trials), false)
	return err
}

// Run gives a result for each case, in order.
func (b Batch) Run(szc rig.Szc) []rig.Result {
	trials := b.trials()
	err := b.judge(szc, trials)
	results := make([]rig.Result, len(trials))
	for i, t := range trials {
		t.decide(rig.Failed, fmt.Sprint("no verdict: ", err))
		results[i] = rig.Result{Name: t.Name, Verdict: t.verdict, Detail: t.detail}
		if t.verdict == rig.Failed {
			results[i].Files = b.reproduction(t)
		}
	}
	b.retryWithAnother(szc, results)
	return results
}

// retryWithAnother gives the cases that the reference crashed on to the first appeal.
func (b Batch) retryWithAnother(szc rig.Szc, results []rig.Result) {
	if len(b.Appeals) == 0 {
		return
	}
	retry := Batch{Reference: b.Appeals[0], Target: b.Target}
	var places []*rig.Result
	for i := range results {
		if results[i].Verdict == rig.NoVerdict {
			retry.Cases, places = append(retry.Cases, b.Cases[i]), append(places, &results[i])
		}
	}
	for i, result := range retry.Run(szc) {
		if result.Verdict == rig.Passed {
			result.Verdict, result.Detail = rig.PassedAnother, places[i].Detail
		}
		*places[i] = result
	}
}

func (b Batch) judge(szc rig.Szc, trials []*trial) error {
	scratch, err := os.MkdirTemp("", "proof")
	if err != nil {
		return err
	}
	defer rig.Remove(scratch)
	theirs, err := b.referenceObjects(b.Reference, trials)
	if err != nil {
		return err
	}
	ours, err := b.translate(szc, scratch, undecided(trials))
	if err != nil {
		return err
	}
	if err := b.execute(scratch, slices.Concat(theirs, ours), undecided(trials)); err != nil {
		return err
	}
	for _, llc := range b.Appeals {
		if err := b.appeal(llc, scratch, ours, trials); err != nil {
			return err
		}
	}
	return nil
}

func (b Batch) appeal(llc rig.LLC, scratch string, ours []string, trials []*trial) error {
	var retrials []*trial
	for _, t := range trials {
		if t.verdict == rig.Failed && t.ran {
			retrials = append(retrials, &trial{Case: t.Case, Function: t.Function, index: t.index})
		}
	}
	theirs, err := b.referenceObjects(llc, retrials)
	if err != nil {
		return err
	}
	if err := b.execute(scratch, slices.Concat(theirs, ours), undecided(retrials)); err != nil {
		return err
	}
	for _, retrial := range retrials {
		if t := trials[retrial.index]; retrial.verdict == rig.Passed {
			t.verdict, t.detail = rig.LLCWrong, fmt.Sprintf("%s agrees with szc against %s: %s", llc, b.Reference, t.detail)
		}
	}
	return nil
}

// isolate builds the trials together. If the tool fails, it halves them until each culprit
// stands alone and gets the verdict.
func isolate(trials []*trial, verdict rig.Verdict, build func([]*trial) (string, error)) ([]string, error) {
	if len(trials) == 0 {
		return nil, nil
	}
	object, err := build(trials)
	if rig.AsFailure(err) == nil {
		return []string{object}, err
	}
	if len(trials) == 1 {
		trials[0].decide(verdict, err.Error())
		return nil, nil
	}
	first, err := isolate(trials[:len(trials)/2], verdict, build)
	if err != nil {
		return nil, err
	}
	second, err := isolate(trials[len(trials)/2:], verdict, build)
	return append(first, second...), err
}

func (b Batch) referenceObjects(llc rig.LLC, trials []*trial) ([]string, error) {
	return isolate(trials, rig.NoVerdict, func(trials []*trial) (string, error) {
		module, err := b.module(trials, true)
		if err != nil {
			return "", err
		}
		dir, err := rig.Cached("object", []any{module, llc, llc.LLVM.Stamp()}, func(dir string) error {
			return llc.Compile(dir, module, "llc.o")
		})
		return filepath.Join(dir, "llc.o"), err
	})
}

var skippedLine = regexp.MustCompile(`(?m)^szc: skipped (?:sz_)?t(\d+)\b.*`)

func (b Batch) translate(szc rig.Szc, scratch string, trials []*trial) ([]string, error) {
	return isolate(trials, rig.Failed, func(trials []*trial) (string, error) {
		module, err := b.module(trials, false)
		if err != nil {
			return "", err
		}
		object := fmt.Sprintf("sz%d.o", trials[0].index)
		notes, err := szc.Translate(scratch, module, object, "-prefix=sz_", "-skip-unimplemented")
		for _, line := range skippedLine.FindAllStringSubmatch(notes, -1) {
			for _, t := range trials {
				if strconv.Itoa(t.index) == line[1] {
					t.decide(rig.Failed, line[0])
				}
			}
		}
		return object, err
	})
}

func (b Batch) source(trials []*trial, reference bool) (name, text string) {
	var source strings.Builder
	if trials[0].Clang.LLVM != 0 {
		name = "case.c"
		source.WriteString("#include <emmintrin.h>\n")
	} else {
		name = "case.ll"
		source.WriteString(b.Target.Header() + "@proof_in = external global ptr\n@proof_out = external global ptr\n")
	}
	for _, t := range trials {
		text := t.Text
		if reference && t.ReferenceText != "" {
			text = t.ReferenceText
		}
		source.WriteString("\n" + strings.ReplaceAll(text, "FN", fmt.Sprint("t", t.index)))
	}
	return name, source.String()
}

// module returns the path of the trials' bitcode.
func (b Batch) module(trials []*trial, reference bool) (string, error) {
	if len(trials) == 0 {
		return "", nil
	}
	name, text := b.source(trials, reference)
	llvm := b.Reference.LLVM
	args := []string{llvm.Tool("llvm-as"), name}
	if clang := trials[0].Clang; clang.LLVM != 0 {
		llvm, args = clang.LLVM, b.Target.Clang(clang.LLVM, clang.Level, "-c", "-emit-llvm", "-fno-strict-aliasing", name)
	}
	dir, err := rig.Cached("module", []any{text, args, llvm.Stamp()}, func(dir string) error {
		if err := rig.Write(dir, name, text); err != nil {
			return err
		}
		return rig.Run(dir, args...)
	})
	if err != nil {
		// Not wrapped: text that LLVM rejects is our mistake, and no verdict on a case.
		return "", fmt.Errorf("in %s: %s", dir, err.Error())
	}
	return filepath.Join(dir, "case.bc"), nil
}

func (b Batch) reproduction(t *trial) map[string]string {
	name, text := b.source([]*trial{t}, false)
	files := map[string]string{name: text}
	if t.ReferenceText != "" {
		_, files["llc-side.ll"] = b.source([]*trial{t}, true)
	}
	if clang := t.Clang; clang.LLVM != 0 {
		args := b.Target.Clang(clang.LLVM, clang.Level, "-S", "-emit-llvm", "-fno-strict-aliasing", "-o-", "-xc", "-")
		if ir, _, err := (rig.Command{Args: args, Stdin: []byte(text)}).Run(); err == nil {
			files["case.ll"] = ir
		}
	}
	return files
}
