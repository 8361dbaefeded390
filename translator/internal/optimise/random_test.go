package optimise_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/optimise"
)

var (
	seeds     = flag.Uint64("seeds", 1000, "how many random functions each property is checked on")
	firstSeed = flag.Uint64("first-seed", 0, "the seed of the first of those")
)

// TestRandomArithmetic checks folding and combining against exact evaluation.
func TestRandomArithmetic(t *testing.T) {
	for seed := range *seeds {
		checkRandom(t, *firstSeed+seed, 3, 0, []string{"sroa", "instcombine", "reassociate", "sccp", "gvn"})
	}
}

// TestRandomOrders checks every pass, in any order, on functions with branches, loops and memory.
func TestRandomOrders(t *testing.T) {
	for seed := range *seeds {
		order := slices.Concat(optimise.Names(), optimise.Names())
		rng := rand.New(rand.NewPCG(*firstSeed+seed, 2))
		rng.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		if seed%4 == 0 {
			order = []string{"default"}
		}
		checkRandom(t, *firstSeed+seed, 6, 2, order)
	}
}

func printed(f *ir.Func) string {
	var text strings.Builder
	f.Print(&text, true, false)
	return text.String()
}

func checkRandom(t *testing.T, seed uint64, statements, depth int, passes []string) {
	t.Helper()
	recipe, err := optimise.ParseRecipe(passes, nil)
	if err != nil {
		t.Fatal(err)
	}
	original := generate(seed, statements, depth)
	rng := rand.New(rand.NewPCG(seed, 3))
	var calls, traces [][]uint64
	for range 4 {
		args := []uint64{memoryStart + 8*rng.Uint64N(2), memoryStart + 4*rng.Uint64N(4)}
		args = append(args, interesting(rng), interesting(rng), interesting(rng))
		if trace, sawPoison := execute(original, args); !sawPoison {
			calls, traces = append(calls, args), append(traces, trace)
		}
	}
	differs := func(f *ir.Func) (problem string) {
		defer func() {
			if trap := recover(); trap != nil {
				problem = fmt.Sprint(trap)
			}
		}()
		for i, args := range calls {
			if trace, _ := execute(f, args); !slices.Equal(trace, traces[i]) {
				return fmt.Sprintf("with %#x, got %#x, want %#x", args, trace, traces[i])
			}
		}
		return ""
	}
	f, o := generate(seed, statements, depth), optimise.Optimiser{Verify: true}
	if err := ir.Catch(func() { o.Run(f, recipe) }); err != nil {
		t.Fatalf("seed %d, %v: %v", seed, passes, err)
	}
	if differs(f) == "" {
		return
	}
	before := printed(original)
	o.Observe = func(f *ir.Func, pass string) {
		if problem := differs(f); problem != "" {
			t.Fatalf("seed %d, %s: %s\n%s\nbecame\n%s", seed, pass, problem, before, printed(f))
		}
		before = printed(f)
	}
	o.Run(generate(seed, statements, depth), recipe)
	t.Fatalf("seed %d: %s", seed, differs(f))
}

// A compiler in memory optimises many small functions, so the passes must reuse their buffers.
func TestWarmOptimiserAllocatesNothing(t *testing.T) {
	passes := "sroa,early-cse,instcombine,simplifycfg,sccp,reassociate,gvn,licm,dse,adce"
	recipe, err := optimise.ParseRecipe(strings.Split(passes, ","), nil)
	if err != nil {
		t.Fatal(err)
	}
	var f ir.Func
	var o optimise.Optimiser
	for seed := range uint64(20) {
		original := generate(seed, 6, 2)
		run := func() {
			f.CopyFrom(original)
			o.Run(&f, recipe)
		}
		run()
		if n := testing.AllocsPerRun(4, run); n != 0 {
			t.Errorf("seed %d: %v allocations", seed, n)
		}
	}
}
