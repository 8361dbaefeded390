package translator

import (
	"bytes"
	"context"
	"debug/elf"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/sz/internal/program/irt"
	"example.com/sz/internal/testutil/pexetest"
	"example.com/sz/translator/internal/compile"
	"example.com/sz/translator/internal/pexe"
)

// pexeSources gives the programs in testdata/pexe by name. Each checks itself.
func pexeSources(t testing.TB) map[string]string {
	sources := map[string]string{}
	for _, path := range glob(t, "testdata/pexe/*.pasm") {
		sources[filepath.Base(path)] = readText(t, path) + readText(t, "testdata/pexe/check.txt")
	}
	return sources
}

func pexeText(t *testing.T, program []byte, target string) []byte {
	t.Helper()
	text, err := PexeTextFor(program, triples[target])
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// pexeObjects compiles a pexe with each llc, and with the translator at both levels.
func pexeObjects(t *testing.T, program []byte, target string) map[string][]byte {
	objects := map[string][]byte{}
	for _, llc := range []string{"llc-14 -O0", "llc-19 -O2", "llc-22 -O2"} {
		if target == "mips32" && llc == "llc-14 -O0" {
			continue // it calls routines for wide atomics that no library has
		}
		args := strings.Fields(llc + " -filetype=obj -relocation-model=pic")
		objects[llc] = command(t, pexeText(t, program, target), args...)
	}
	objects["sz -Om1"] = translate(t, program, Options{Target: target, Level: Om1})
	objects["sz -O2"] = translate(t, program, Options{Target: target, Level: O2})
	return objects
}

// pexeRunner gives a function that links an object with the runtime, and runs it.
func pexeRunner(t *testing.T, target string) func(object []byte) ([]byte, error) {
	dir := t.TempDir()
	runtime := filepath.Join(dir, "irt.o")
	exe := filepath.Join(dir, "program")
	command(t, irt.Source(), "clang-19", "--target="+triples[target], irt.Flag, "-c", "-xc", "-", "-o", runtime)
	link := []string{"clang-19", "--target=" + triples[target], "-static", "-fuse-ld=lld"}
	return func(object []byte) ([]byte, error) {
		if err := os.WriteFile(exe+".o", object, 0o666); err != nil {
			t.Fatal(err)
		}
		command(t, nil, slices.Concat(link, []string{exe + ".o", runtime, "-lm", "-latomic", "-o", exe})...)
		args := runner(target, exe)
		return exec.Command(args[0], args[1:]...).Output()
	}
}

func definedSymbols(t *testing.T, object []byte) (names []string) {
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		t.Fatal(err)
	}
	symbols, err := file.Symbols()
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range symbols {
		kind := elf.ST_TYPE(s.Info)
		isDefinition := (kind == elf.STT_FUNC || kind == elf.STT_OBJECT) && s.Section != elf.SHN_UNDEF
		if isDefinition && !strings.HasPrefix(s.Name, "__x86.") {
			names = append(names, s.Name)
		}
	}
	slices.Sort(names)
	return names
}

func TestPexePrograms(t *testing.T) {
	for _, target := range []string{"x8632", "arm32", "mips32"} {
		t.Run(target, func(t *testing.T) { checkPexePrograms(t, target) })
	}
}

func checkPexePrograms(t *testing.T, target string) {
	run := pexeRunner(t, target)
	for name, source := range pexeSources(t) {
		objects := pexeObjects(t, pexetest.Assemble(source), target)
		want := definedSymbols(t, objects["llc-19 -O2"])
		for generator, object := range objects {
			if output, err := run(object); err != nil || string(output) != "passed\n" {
				t.Errorf("%s from %s: %q, %v", name, generator, output, err)
			}
			if got := definedSymbols(t, object); !slices.Equal(got, want) {
				t.Errorf("%s from %s defines %v, want %v", name, generator, got, want)
			}
		}
	}
}

func TestPexeDivisionByZeroTraps(t *testing.T) {
	run := pexeRunner(t, "x8632")
	program := pexetest.Assemble(readText(t, "testdata/divide-by-zero.pasm"))
	for generator, object := range pexeObjects(t, program, "x8632") {
		if _, err := run(object); err == nil || !strings.Contains(err.Error(), "illegal instruction") {
			t.Errorf("from %s: %v", generator, err)
		}
	}
}

func TestPexeAbbreviationsChangeNothing(t *testing.T) {
	for name, source := range pexeSources(t) {
		plain := pexeText(t, pexetest.Assemble(source), "x8632")
		abbreviated := pexeText(t, pexetest.Assemble(source+"abbreviate"), "x8632")
		if !bytes.Equal(plain, abbreviated) {
			t.Errorf("%s reads differently", name)
		}
	}
}

func TestPexeSymbols(t *testing.T) {
	source := readText(t, "testdata/symbols.pasm")
	for directive, want := range map[string][]string{
		"":      {".str", `a"\é`, "pexe_Global0", "pexe_memset", "pexe_pexe_memset", "pexe_start"},
		"strip": {"Function2", "Function3", "Function4", "Global0", "Global1", "pexe_start"},
	} {
		for generator, object := range pexeObjects(t, pexetest.Assemble(source+directive), "x8632") {
			if got := definedSymbols(t, object); !slices.Equal(got, want) {
				t.Errorf("%s from %s: got %q, want %q", directive, generator, got, want)
			}
		}
	}
}

func TestPexeIsNotForX8664(t *testing.T) {
	_, err := Translate(t.Context(), pexetest.Assemble("func void _start\n ret"), Options{Target: "x8664"})
	if err == nil || !strings.Contains(err.Error(), "it needs x8632") {
		t.Error(err)
	}
}

func TestMalformedPexes(t *testing.T) {
	for want, source := range readArchive(t, "testdata/malformed-pexes.txtar") {
		if _, err := PexeText(pexetest.Assemble(source)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	program := pexetest.Assemble("")
	program[12] = 1
	if _, err := PexeText(program); err == nil || !strings.Contains(err.Error(), "a pexe of version 1") {
		t.Error(err)
	}
}

// translateDamagedPexe prints and translates any bytes that start like a pexe. It may refuse them,
// but never with an internal error.
func translateDamagedPexe(t *testing.T, input []byte, options Options) (text []byte, err error) {
	text, err = PexeText(input)
	failures := []error{err}
	if pexe.IsPexe(input) {
		resolved, err := options.resolve()
		if err != nil {
			t.Fatal(err)
		}
		_, _, err = compile.Run(context.Background(), input, resolved)
		failures = append(failures, err)
	}
	for _, err := range failures {
		if err != nil && strings.Contains(err.Error(), "internal error") {
			t.Fatalf("%v\nfor %x", err, input)
		}
	}
	return text, err
}

func seedPexes(t testing.TB) (programs [][]byte) {
	for _, source := range pexeSources(t) {
		programs = append(programs, pexetest.Assemble(source+"strip"), pexetest.Assemble(source+"abbreviate"))
	}
	slices.SortFunc(programs, bytes.Compare)
	return programs
}

func FuzzPexe(f *testing.F) {
	for i, program := range seedPexes(f) {
		f.Add(program, i%2 == 0)
	}
	f.Fuzz(func(t *testing.T, input []byte, verify bool) {
		options := Options{Threads: 1, Verify: verify, SkipUnimplemented: true}
		_, _ = translateDamagedPexe(t, input, options) // any refusal will do
	})
}

func TestEveryTruncatedPexeIsAnError(t *testing.T) {
	program := seedPexes(t)[0]
	for n := range len(program) {
		if _, err := translateDamagedPexe(t, program[:n], Options{Threads: 1}); !refusesTruncation(err, n) {
			t.Fatalf("cut to %d of %d bytes: %v", n, len(program), err)
		}
	}
}

// What the reader lets through, LLVM must take.
func TestDamagedPexeIsRefusedOrSound(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, program := range seedPexes(t) {
		const (
			tries        = 1000
			maxAssembled = 10
		)
		accepted := 0
		for i := range tries {
			damaged := flipBits(random, program, 1+i%3)
			if text, err := translateDamagedPexe(t, damaged, Options{Threads: 1, Verify: i%2 == 0}); err == nil {
				accepted++
				if accepted <= maxAssembled {
					assemble(t, 19, string(text))
				}
			}
		}
		if accepted == 0 || accepted == tries {
			t.Errorf("%d of %d damaged programs were accepted", accepted, tries)
		}
	}
}
