package translator

import (
	"bytes"
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func command(t testing.TB, input []byte, args ...string) []byte {
	t.Helper()
	var messages bytes.Buffer
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &messages
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", args, err, &messages)
	}
	return output
}

func assemble(t testing.TB, version int, text string) []byte {
	t.Helper()
	return command(t, []byte(text), fmt.Sprint("llvm-as-", version), "-o", "-")
}

func assembleText(t *testing.T, target string, text []byte) []byte {
	t.Helper()
	return command(t, text, "llvm-mc-19", "-triple="+triples[target], "-filetype=obj", "-o", "-")
}

func readText(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func translate(t *testing.T, module []byte, options Options) []byte {
	t.Helper()
	options.Verify = true
	result, err := Translate(t.Context(), module, options)
	if err != nil {
		t.Fatal(err)
	}
	return result.Output
}

// levelsAndTargets is every way to make code. The plainest comes first.
var levelsAndTargets = []Options{
	{Target: "x8664", Level: Om1}, {Target: "x8664", Level: O2}, {Target: "x8632", Level: Om1}, {Target: "x8632", Level: O2},
}

var triples = map[string]string{"x8664": "x86_64-linux-gnu", "x8632": "i686-linux-gnu"}

func nameOf(options Options) string {
	return options.Target + map[Level]string{Om1: "-Om1", O2: "-O2"}[options.Level]
}

// linkAndRun expects the program to exit with 0, and gives what it prints.
func linkAndRun(t *testing.T, target string, object []byte, linkFlags ...string) []byte {
	t.Helper()
	exe := filepath.Join(t.TempDir(), "program")
	if err := os.WriteFile(exe+".o", object, 0o666); err != nil {
		t.Fatal(err)
	}
	if target == "x8632" {
		linkFlags = append(linkFlags, "--target="+triples[target], "-static", "-fuse-ld=lld")
	}
	command(t, nil, append([]string{"clang-19", exe + ".o", "-o", exe, "-lm"}, linkFlags...)...)
	return command(t, nil, exe)
}

// Each file in testdata/run is a program that checks itself. One that names no target is for all.
func TestPrograms(t *testing.T) {
	paths, err := filepath.Glob("testdata/run/*.ll")
	if err != nil || len(paths) == 0 {
		t.Fatal("no programs", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			source := readText(t, path)
			modules := [][]byte{assemble(t, 22, source)}
			if !strings.Contains(source, "Needs LLVM 22") {
				modules = append(modules, assemble(t, 19, source))
			}
			for _, options := range waysToTranslate(modules[0]) {
				t.Run(nameOf(options), func(t *testing.T) { checkProgram(t, modules, options) })
			}
		})
	}
}

// waysToTranslate is both levels, for the target that a module names or else for both.
func waysToTranslate(module []byte) []Options {
	named, _, _ := strings.Cut(Triple(module), "-")
	return slices.DeleteFunc(slices.Clone(levelsAndTargets), func(o Options) bool { return !strings.HasPrefix(triples[o.Target], named) })
}

// checkProgram runs the first module as an object, and the last through assembly text.
func checkProgram(t *testing.T, modules [][]byte, options Options) {
	asObject, asText := options, options
	asObject.FunctionSections, asObject.DataSections, asText.FileType = true, true, Assembly
	linkAndRun(t, options.Target, translate(t, modules[0], asObject))
	text := translate(t, modules[len(modules)-1], asText)
	linkAndRun(t, options.Target, assembleText(t, options.Target, text))
}

func TestConstantExpressionsAreExpandedInPlace(t *testing.T) {
	after := func(version int, text, function string) string {
		var log strings.Builder
		translate(t, assemble(t, version, text), Options{Log: &log, Verbose: "inst", VerboseFocus: function})
		_, expanded, _ := strings.Cut(log.String(), "after expand constants\n")
		expanded, _, _ = strings.Cut(expanded, "***")
		return expanded
	}
	expanded := after(19, readText(t, "testdata/run/constant-expressions.ll"), "throughSwitch")
	entry, rest, _ := strings.Cut(expanded, "b1:")
	other, join, _ := strings.Cut(rest, "b2:")
	if strings.Count(entry, "= xor") != 1 || strings.Count(entry, "= add") != 1 || strings.Count(other, "= sub") != 1 || strings.Count(join, "=") != 1 {
		t.Errorf("want each expression once, in the predecessor:\n%s", expanded)
	}

	// The clauses stay constants, though the same expression is expanded where code uses it.
	const pad = `
@info = external global i32
declare void @throws(i64)
declare i32 @personality(...)
define void @f() personality i32 (...)* @personality {
  invoke void @throws(i64 xor (i64 ptrtoint (i32* @info to i64), i64 1)) to label %fine unwind label %pad
fine:
  ret void
pad:
  %e = landingpad { i8*, i32 } catch i8* bitcast (i32* @info to i8*) filter [1 x i8*] [i8* bitcast (i32* @info to i8*)]
  ret void
}`
	expanded = after(14, pad, "f")
	if _, padBlock, _ := strings.Cut(expanded, "b2:\n"); !strings.Contains(strings.Split(padBlock, "\n")[0], "landingpad") || !strings.Contains(expanded, "= xor") {
		t.Errorf("want the landing pad first in its block:\n%s", expanded)
	}
}

// manyFunctions is a program whose functions each call a library routine and the next function.
func manyFunctions(n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "define internal double @f%d(double %%x) {\n  %%y = call double @llvm.%s.f64(double %%x)\n", i, []string{"floor", "ceil", "trunc"}[i%3])
		fmt.Fprintf(&text, "  %%z = call double @f%d(double %%y)\n  ret double %%z\n}\n", min(i+1+i%1000*n, n))
	}
	fmt.Fprintf(&text, "define double @f%d(double %%x) {\n  ret double %%x\n}\n", n)
	fmt.Fprintf(&text, "define i32 @main() {\n  %%x = call double @f%d(double 0.0)\n  %%r = fptosi double %%x to i32\n  ret i32 %%r\n}\n", n-1)
	return text.String()
}

func TestOutputIsTheSameForAnyThreadCount(t *testing.T) {
	module := assemble(t, 19, readText(t, "testdata/everyday.ll")+manyFunctions(3000))
	for _, fileType := range []FileType{Object, Assembly} {
		sequential := translate(t, module, Options{Threads: 1, FileType: fileType})
		for _, threads := range []int{2, 3, 16} {
			if !bytes.Equal(translate(t, module, Options{Threads: threads, FileType: fileType}), sequential) {
				t.Errorf("%d threads give other bytes than one", threads)
			}
		}
	}
}

func TestMoreSectionsThanSixteenBitsCount(t *testing.T) {
	object := translate(t, assemble(t, 19, manyFunctions(70_000)), Options{FunctionSections: true})
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil || len(file.Sections) < 140_000 {
		t.Fatalf("reading the object back: %v", err)
	}
	linkAndRun(t, "x8664", object, "-fuse-ld=lld")
}
