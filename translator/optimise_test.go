package translator

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

// Package optimise has the tests of each pass, and the proofs have the large programs.

// unoptimised is a source file as clang's front end leaves it for the optimiser.
func unoptimised(t *testing.T, version int, target, path string, flags ...string) []byte {
	clang := []string{fmt.Sprint("clang-", version), "--target=" + triples[target], "-c", "-emit-llvm", "-o", "-"}
	clang = append(clang, "-w", "-O2", "-Xclang", "-disable-llvm-passes", path)
	return command(t, nil, append(clang, flags...)...)
}

func TestProgramsSurviveTheOptimiser(t *testing.T) {
	for _, path := range glob(t, "testdata/run/*.ll") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			module := assemble(t, 22, readText(t, path))
			options := waysToTranslate(module)[1]
			options.Passes = "default"
			linkAndRun(t, options.Target, translate(t, module, options))
		})
	}
}

func TestInlinedCodeKeepsItsMeaning(t *testing.T) {
	const want = "rdrdi 10\nrdi 110\nrdrdi 112\n-1 2\n7 43 5000 23\n3ff00007 3 -1 5050\n"
	for _, version := range []int{14, 22} {
		module := unoptimised(t, version, "x8664", "testdata/optimise/inlined.cpp")
		for _, passes := range []string{"default", "inline,inline,share-slots", "sroa,always-inline,globaldce"} {
			object := translate(t, module, Options{Passes: passes})
			if got := string(linkAndRun(t, "x8664", object, "-lstdc++")); got != want {
				t.Errorf("clang %d, %s: got\n%s", version, passes, got)
			}
		}
	}
}

func TestLoopsKeepTheirResults(t *testing.T) {
	for target := range triples {
		module := unoptimised(t, 19, target, "testdata/optimise/loops.c", "-ffp-contract=off")
		want := linkAndRun(t, target, translate(t, module, Options{Passes: "sroa"}))
		if got := linkAndRun(t, target, translate(t, module, Options{Passes: "default"})); !bytes.Equal(got, want) {
			t.Errorf("%s: got\n%s\nwant\n%s", target, got, want)
		}
	}
}

func TestOptimiserKeepsLinesAndFrames(t *testing.T) {
	module := unoptimised(t, 22, "x8664", "testdata/optimise/inlined.cpp", "-g")
	stripped := command(t, module, "opt-22", "-strip-debug", "-o", "-")
	options := Options{Passes: "default"}
	checkDebugInformation(t, module, stripped, options)
	dump := string(command(t, translate(t, module, options), "llvm-dwarfdump-22", "--debug-info", "-"))
	// One call is inlined on line 35, into a function that is itself inlined on line 107.
	nested := regexp.MustCompile(`(?s)catchesInti"\).*?call_line\t\(107\).*?catchesDoublei"\).*?call_line\t\(35\)`)
	if !nested.MatchString(dump) {
		t.Errorf("want %s in\n%s", nested, dump)
	}
}

func TestOptimisedOutputIsTheSameForAnyThreadCount(t *testing.T) {
	module := assemble(t, 19, readText(t, "testdata/everyday.ll")+manyFunctions(t, 3000))
	sequential := translate(t, module, Options{Threads: 1, Passes: "default"})
	for _, threads := range []int{2, 16} {
		if !bytes.Equal(translate(t, module, Options{Threads: threads, Passes: "default"}), sequential) {
			t.Errorf("%d threads give other bytes than one", threads)
		}
	}
}

// Each function calls the one before it twice, so inlining them all would double the code each time.
func TestInliningStaysLinear(t *testing.T) {
	const functions, bytesForEach = 200, 200
	callees := make([]struct{ Caller int }, functions)
	for i := range callees {
		callees[i].Caller = i + 1
	}
	module := assemble(t, 19, render(t, "doubling-calls", fields{"Callees": callees}))
	if size := len(codeOf(t, translate(t, module, Options{Passes: "default"}))); size > functions*bytesForEach {
		t.Errorf("the code takes %d bytes", size)
	}
}

// Each call becomes another input of the phis for the parameters.
func TestGrowingPhisTakeLinearMemory(t *testing.T) {
	allocated := func(calls int) uint64 {
		steps := make([]int, calls)
		for i := range steps {
			steps[i] = i + 1
		}
		module := assemble(t, 19, render(t, "many-recursions", fields{"Steps": steps}))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		translate(t, module, Options{Passes: "tail-recursion", Threads: 1})
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	if few, many := allocated(500), allocated(2000); many > 8*few {
		t.Errorf("four times the calls take %d bytes in place of %d", many, few)
	}
}

func TestPassesAreListedAndDisabledByName(t *testing.T) {
	var log strings.Builder
	options := Options{Passes: "sroa,inline,sroa,adce", DisabledPasses: "inline,adce", ListPasses: true, Log: &log}
	translate(t, assemble(t, 19, readText(t, "testdata/everyday.ll")), options)
	const want = "optional pass: sroa (optimiser)\noptional pass: always-inline (optimiser)\noptional pass: read-"
	if !strings.HasPrefix(log.String(), want) {
		t.Errorf("got\n%s", &log)
	}
	options = Options{Passes: "sroa,vectorise"}
	if err := options.Validate(); err == nil || !strings.Contains(err.Error(), `unknown pass "vectorise"`) {
		t.Errorf("got %v", err)
	}
}
