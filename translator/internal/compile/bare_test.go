package compile

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/legalize"
	"example.com/sz/translator/internal/target"
	"example.com/sz/translator/internal/x86"
)

// bareTarget is x86 with only the operations that legalize.Target says are needed. It has no floats, vectors,
// multiplication, selects or unaligned accesses, and one atomic instruction. With extras, it has a few registers
// that can do almost nothing.
func bareTarget(machine *target.Target, extras bool) *target.Target {
	set := legalize.Types
	word := set(machine.Layout.Word)
	inMemory := word | set(ir.I8, ir.I16, ir.I32)
	integers := inMemory | set(ir.I1)
	legal := &legalize.Target{
		Registers: integers,
		Atomics:   legalize.Atomics{NeedFences: true},
		Passing:   legalize.Passing{CanReturn: machine.Legal.Passing.CanReturn},
		Library:   legalize.Library{LongDouble: ir.F80, Renamed: map[string]string{"__divdf3": "renamed_division"}},
	}
	legal.AllowEach(word, ir.Add, ir.Sub, ir.And, ir.Or, ir.Xor, ir.Shl, ir.LShr, ir.AShr, ir.VAArg)
	legal.Allow(integers, integers, ir.Trunc, ir.ZExt, ir.SExt)
	legal.Allow(set(ir.I1), word, ir.ICmp)
	legal.Allow(set(ir.Void), word, ir.Switch)
	legal.Allow(set(ir.I32), word, ir.CompareSwap)
	if extras {
		floats := set(ir.F32, ir.F64)
		intVectors := set(ir.V16I8, ir.V8I16, ir.V4I32, ir.V2I64)
		vectors := intVectors | set(ir.V4F32, ir.V2F64)
		legal.Registers |= floats | vectors
		legal.Passing.AsWords = floats
		legal.Allow(vectors, vectors, ir.Bitcast)
		legal.Allow(inMemory|floats, vectors, ir.ExtractLane)
		legal.AllowEach(vectors, ir.InsertLane, ir.Shuffle)
		legal.AllowEach(intVectors, ir.And, ir.Or, ir.Xor)
		inMemory |= floats | vectors
	}
	legal.Allow(inMemory, word, ir.Load)
	legal.Allow(set(ir.Void), inMemory, ir.Store)
	bare := *machine
	bare.Legal = legal
	return &bare
}

// forBareTargets runs a test for both widths, with the bitcode of some sources in C or C++.
func forBareTargets(t *testing.T, sources []string, test func(*testing.T, *Options, []byte)) {
	for _, machine := range []*target.Target{x86.Target64(), x86.Target32()} {
		for _, source := range sources {
			command := []string{"clang-19", "--target=" + machine.Triple, "-msse2", "-O2", "-w", "-c", "-emit-llvm"}
			if filepath.Ext(source) == ".cpp" {
				command = append(command, "-std=c++14")
			}
			module := tool(t, nil, append(command, source, "-o", "-")...)
			for name, extras := range map[string]bool{"words": false, "extras": true} {
				t.Run(machine.Name+"/"+name+"/"+source, func(t *testing.T) {
					// The two levels differ in whether they divide by multiplying, and in the simplifier.
					for _, optimize := range []bool{false, true} {
						targets := []*target.Target{bareTarget(machine, extras)}
						test(t, &Options{Targets: targets, Optimize: optimize, Verify: true}, module)
					}
				})
			}
		}
	}
}

// openForLegalizing opens a job whose recipe ends before the selector.
func openForLegalizing(t *testing.T, options *Options, module []byte) *job {
	j := &job{ctx: t.Context(), options: options}
	j.open(module)
	j.recipe = j.recipe[:slices.IndexFunc(j.recipe, func(p pass) bool { return p.leaves == machineCode })]
	return j
}

func TestBareTargetLegalizesTheProofsPrograms(t *testing.T) {
	sources, err := filepath.Glob("../../../proof/testdata/programs/*/main.c*")
	if err != nil || len(sources) == 0 {
		t.Fatal("no programs", err)
	}
	// The operands of inline asm need the registers that they name, and ARM's programs do not compile for x86.
	sources = slices.DeleteFunc(sources, func(path string) bool {
		return strings.Contains(path, "/asm/") || strings.Contains(path, "-arm32/")
	})
	forBareTargets(t, sources, func(t *testing.T, options *Options, module []byte) {
		j := openForLegalizing(t, options, module)
		j.compileAll(func(*function) bool { return true })
		if err := j.firstFailure(); err != nil {
			t.Error(err)
		}
	})
}

// x86's selector takes all that is legal for the bare target, so the expansions can run.
func TestBareTargetComputesTheSame(t *testing.T) {
	const source = "testdata/bare.c"
	want := map[string][]byte{}
	forBareTargets(t, []string{source}, func(t *testing.T, options *Options, module []byte) {
		triple := options.Targets[0].Triple
		run := func(inputs ...string) []byte {
			exe := filepath.Join(t.TempDir(), "exe")
			flags := []string{"--target=" + triple, "-msse2", "-w", "-static", "-fuse-ld=lld", "-latomic", "-o", exe}
			tool(t, nil, slices.Concat([]string{"clang-19", "testdata/bare_library.c"}, inputs, flags)...)
			return tool(t, nil, exe)
		}
		if want[triple] == nil {
			want[triple] = run(source)
		}
		object, _, err := Run(t.Context(), module, options)
		if err != nil {
			t.Fatal(err)
		}
		path := filepath.Join(t.TempDir(), "bare.o")
		if err := os.WriteFile(path, object, 0o666); err != nil {
			t.Fatal(err)
		}
		if got := run(path, "-DTRANSLATED"); !bytes.Equal(got, want[triple]) {
			t.Errorf("got\n%s\nwant\n%s", got, want[triple])
		}
	})
}
