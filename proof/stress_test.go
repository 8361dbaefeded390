package proof

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"example.com/sz/proof/internal/rig"
)

// stressModule is random IR that is valid but not fit to run.
type stressModule struct {
	llvm       rig.LLVM
	seed, size int
}

func (m stressModule) name() string { return fmt.Sprintf("%d/llvm%d", m.seed, m.llvm) }

func (m stressModule) generate(target rig.Target) (string, error) {
	return rig.Cached("stress", []any{m, m.llvm.Stamp(), target}, func(dir string) error {
		args := []string{m.llvm.Tool("llvm-stress"), fmt.Sprint("-seed=", m.seed), fmt.Sprint("-size=", m.size)}
		text, _, err := rig.Command{Args: args}.Run()
		if err != nil {
			return err
		}
		if err := rig.Write(dir, "stress.ll", target.Header()+text); err != nil {
			return err
		}
		return rig.Run(dir, m.llvm.Tool("llvm-as"), "stress.ll")
	})
}

func (m stressModule) check(szc rig.Szc) rig.Result {
	dir, err := m.generate(szc.Target)
	if rig.AsFailure(err) != nil {
		return rig.Result{Name: m.name(), Verdict: rig.NoVerdict, Detail: err.Error()}
	}
	if err == nil {
		object := filepath.Join(scratch, fmt.Sprintf("stress%d.o", m.seed))
		defer rig.Remove(object)
		_, err = szc.Translate(dir, "stress.bc", object)
	}
	if err != nil {
		text, _ := os.ReadFile(filepath.Join(dir, "stress.ll")) // The error above says why, if it is missing.
		return rig.Result{
			Name:    m.name(),
			Verdict: rig.Failed,
			Detail:  err.Error(),
			Files:   map[string]string{"stress.ll": string(text)},
		}
	}
	return rig.Result{Name: m.name(), Verdict: rig.Passed}
}

// TestStress checks that szc translates llvm-stress's modules, with no error from its verifier.
func TestStress(t *testing.T) { onTargets(t, proveStress) }

func proveStress(t *testing.T, target rig.Target) {
	sizes := []int{20, 100, 300, 1000}
	modules := make([]stressModule, 1000)
	for i := range modules {
		modules[i] = stressModule{llvm: versions[i%len(versions)], seed: i + 1, size: sizes[i%len(sizes)]}
	}
	p := proof[stressModule]{
		name: "stress",
		prepare: func(m stressModule) error {
			_, err := m.generate(target)
			return err
		},
		check: func(m stressModule, szc rig.Szc) []rig.Result {
			return []rig.Result{m.check(szc)}
		},
	}
	p.run(t, target, choose(target, modules, 24, stressModule.name))
}
