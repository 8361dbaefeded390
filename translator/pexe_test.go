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
	paths, err := filepath.Glob("testdata/pexe/*.pasm")
	if err != nil || len(paths) == 0 {
		t.Fatal("no programs", err)
	}
	sources := map[string]string{}
	for _, path := range paths {
		sources[filepath.Base(path)] = readText(t, path) + readText(t, "testdata/pexe/check.txt")
	}
	return sources
}

func pexeText(t *testing.T, program []byte) []byte {
	t.Helper()
	text, err := PexeText(program)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// pexeObjects compiles a pexe with each llc, and with the translator if it has the target.
func pexeObjects(t *testing.T, program []byte) map[string][]byte {
	objects := map[string][]byte{}
	for _, llc := range []string{"llc-14 -O0", "llc-19 -O2", "llc-22 -O2"} {
		objects[llc] = command(t, pexeText(t, program), strings.Fields(llc+" -filetype=obj -relocation-model=pic")...)
	}
	objects["sz -Om1"], objects["sz -O2"] = translate(t, program, Options{Level: Om1}), translate(t, program, Options{Level: O2})
	return objects
}

// pexeRunner gives a function that links an object with the runtime, and runs it.
func pexeRunner(t *testing.T) func(object []byte) ([]byte, error) {
	dir := t.TempDir()
	runtime, exe := filepath.Join(dir, "irt.o"), filepath.Join(dir, "program")
	command(t, irt.Source(), "clang-19", "--target="+pexe.Triple, "-c", "-xc", "-", "-o", runtime)
	return func(object []byte) ([]byte, error) {
		if err := os.WriteFile(exe+".o", object, 0o666); err != nil {
			t.Fatal(err)
		}
		command(t, nil, "clang-19", "--target=i686-linux-gnu", "-static", "-fuse-ld=lld", exe+".o", runtime, "-lm", "-o", exe)
		return exec.Command(exe).Output()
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
		if (kind == elf.STT_FUNC || kind == elf.STT_OBJECT) && s.Section != elf.SHN_UNDEF && !strings.HasPrefix(s.Name, "__x86.") {
			names = append(names, s.Name)
		}
	}
	slices.Sort(names)
	return names
}

func TestPexePrograms(t *testing.T) {
	run := pexeRunner(t)
	for name, source := range pexeSources(t) {
		objects := pexeObjects(t, pexetest.Assemble(source))
		for generator, object := range objects {
			if output, err := run(object); err != nil || string(output) != "passed\n" {
				t.Errorf("%s from %s: %q, %v", name, generator, output, err)
			}
			if got, want := definedSymbols(t, object), definedSymbols(t, objects["llc-19 -O2"]); !slices.Equal(got, want) {
				t.Errorf("%s from %s defines %v, want %v", name, generator, got, want)
			}
		}
	}
}

func TestPexeDivisionByZeroTraps(t *testing.T) {
	run := pexeRunner(t)
	for generator, object := range pexeObjects(t, pexetest.Assemble("func void _start info\n unused = udiv info 0\n ret")) {
		if _, err := run(object); err == nil || !strings.Contains(err.Error(), "illegal instruction") {
			t.Errorf("from %s: %v", generator, err)
		}
	}
}

func TestPexeAbbreviationsChangeNothing(t *testing.T) {
	for name, source := range pexeSources(t) {
		if !bytes.Equal(pexeText(t, pexetest.Assemble(source)), pexeText(t, pexetest.Assemble(source+"abbreviate"))) {
			t.Errorf("%s reads differently", name)
		}
	}
}

func TestPexeSymbols(t *testing.T) {
	const source = `declare i32 llvm.nacl.read.tp
		var .str 1 1
		var Global0 1 1
		func void _start
		  ret
		func void memset
		  ret
		func void pexe_memset
		  ret
		func void a"\é
		  ret
		`
	for directive, want := range map[string][]string{
		"":      {".str", `a"\é`, "pexe_Global0", "pexe_memset", "pexe_pexe_memset", "pexe_start"},
		"strip": {"Function2", "Function3", "Function4", "Global0", "Global1", "pexe_start"},
	} {
		for generator, object := range pexeObjects(t, pexetest.Assemble(source+directive)) {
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
	const f = "func void f a\n"
	for want, source := range map[string]string{
		"cannot have the type i24":               "func i24 f\n ret",
		"cannot have the type <2 x f64>":         "func v2f64 f\n ret",
		"cannot take or give an i8":              "func void f a:i8\n ret",
		"cannot take or give an i16":             f + "icall a 1:i16\n ret",
		"two globals have the name":              "var g 1 1\n var g 1 1",
		"has no body and is no intrinsic":        "declare void __pexe_setjmp",
		"a variable of 2 GiB":                    "var g 1 0x7fffffff 1",
		"lacks an initializer":                   "var g 1",
		"llvm.trap has the wrong signature":      "declare i32 llvm.trap",
		"address of the intrinsic llvm.trap":     "declare void llvm.trap\n var g 4 @llvm.trap",
		"address of the intrinsic __pexe_setjmp": "declare i32 llvm.nacl.setjmp i32\n" + f + "b = icall @llvm.nacl.setjmp a\n ret",
		"llvm.cos.f32, which is not one of":      "declare f32 llvm.cos.f32 f32\n" + f + "b:f32 = call @llvm.cos.f32 1:f32\n ret",
		"operands of llvm.nacl.atomic.fence":     "declare void llvm.nacl.atomic.fence i32\n" + f + "call @llvm.nacl.atomic.fence a\n ret",
		"operands of a call":                     f + "call @f\n ret",
		"operands of a cast":                     f + "b:i8 = zext a\n ret",
		"operands of a comparison":               f + "b:i1 = foeq a a\n ret",
		"operands of a binary":                   f + "b:f32 = xor 1:f32 1:f32\n ret",
		"operands of ret":                        f + "ret a",
		"type i64 stands where i32":              f + "b = add a 1:i64\n ret",
		"type i32 stands where i64":              f + "br two\n one:\n c:i64 = add b b\n ret\n two:\n b:i64 = add a a\n br one",
		"its definition does not reach":          f + "b = add b a\n ret",
		"neither defined nor declared":           f + "record 2 0 0 0\n ret",
		"declared but never defined":             f + "record 43 3 1\n ret\n more:\n ret",
		"cannot be declared ahead":               f + "record 43 4000000000 1\n ret",
		"cannot lead to the entry":               f + "br entry",
		"a phi is not at the start":              f + "br next\n next:\n b = add a a\n c = phi a entry\n ret",
		"has no value for b0":                    f + "br next\n next:\n c = phi a next\n br next",
		"a switch has a case twice":              f + "switch 1:i8 next -1 next 255 next\n next:\n ret",
		"ends within a block":                    f + "ret\n b = add a a",
		"more blocks than it declares":           f + "ret\n ret",
		"unknown instruction record 13":          f + "record 13",
	} {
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

// survivePexe prints and translates any bytes that start like a pexe. They may be refused, but only
// for a stated cause.
func survivePexe(t *testing.T, input []byte, options Options) (text []byte, err error) {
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
		_, _ = survivePexe(t, input, Options{Threads: 1, Verify: verify, SkipUnimplemented: true}) // any refusal will do
	})
}

func TestEveryTruncatedPexeIsAnError(t *testing.T) {
	program := seedPexes(t)[0]
	for n := range len(program) {
		if _, err := survivePexe(t, program[:n], Options{Threads: 1}); err == nil || n >= 4 && !strings.Contains(err.Error(), "truncated") {
			t.Fatalf("cut to %d of %d bytes: %v", n, len(program), err)
		}
	}
}

// What the reader lets through, LLVM must take.
func TestDamagedPexeIsRefusedOrSound(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, program := range seedPexes(t) {
		const tries, assembled = 1000, 10
		accepted := 0
		for i := range tries {
			damaged := slices.Clone(program)
			for range 1 + i%3 {
				damaged[random.IntN(len(damaged))] ^= 1 << random.IntN(8)
			}
			if text, err := survivePexe(t, damaged, Options{Threads: 1, Verify: i%2 == 0}); err == nil {
				accepted++
				if accepted <= assembled {
					assemble(t, 19, string(text))
				}
			}
		}
		if accepted == 0 || accepted == tries {
			t.Errorf("%d of %d damaged programs were accepted", accepted, tries)
		}
	}
}
