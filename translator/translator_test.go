package translator

import (
	"bytes"
	"debug/elf"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Each file in testdata/run is a program that checks itself. One that names no target is for all, or if its name
// says so for both of x86.
func TestPrograms(t *testing.T) {
	for _, path := range glob(t, "testdata/run/*.ll") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			source := readText(t, path)
			modules := [][]byte{assemble(t, 22, source)}
			if !strings.Contains(source, "Needs LLVM 22") {
				modules = append(modules, assemble(t, 19, source))
			}
			for _, options := range waysToTranslate(modules[0]) {
				if !strings.HasSuffix(path, "-x86.ll") || slices.Contains(x86Targets, options.Target) {
					t.Run(nameOf(options), func(t *testing.T) { checkProgram(t, modules, options) })
				}
			}
		})
	}
}

// checkProgram runs the first module as an object, and the last through assembly text.
func checkProgram(t *testing.T, modules [][]byte, options Options) {
	asObject := options
	asObject.FunctionSections, asObject.DataSections = true, true
	linkAndRun(t, options.Target, translate(t, modules[0], asObject))

	asText := options
	asText.FileType = Assembly
	text := translate(t, modules[len(modules)-1], asText)
	linkAndRun(t, options.Target, assembleText(t, options.Target, text))
}

// afterExpansion is a function of a module as -verbose shows it after the pass "expand constants".
func afterExpansion(t *testing.T, version int, path, function string) string {
	var log strings.Builder
	module := assemble(t, version, readText(t, path))
	translate(t, module, Options{Log: &log, Verbose: "inst", VerboseFocus: function})
	_, expanded, _ := strings.Cut(log.String(), "after expand constants\n")
	expanded, _, _ = strings.Cut(expanded, "***")
	return expanded
}

func TestConstantExpressionsAreExpandedInPlace(t *testing.T) {
	expanded := afterExpansion(t, 19, "testdata/run/constant-expressions.ll", "throughSwitch")
	entry, rest, _ := strings.Cut(expanded, "b1:")
	other, join, _ := strings.Cut(rest, "b2:")
	hasOne := func(block, text string) bool { return strings.Count(block, text) == 1 }
	if !hasOne(entry, "= xor") || !hasOne(entry, "= add") || !hasOne(other, "= sub") || !hasOne(join, "=") {
		t.Errorf("want each expression once, in the predecessor:\n%s", expanded)
	}
}

func TestClausesOfLandingPadsStayConstants(t *testing.T) {
	expanded := afterExpansion(t, 14, "testdata/constant-clauses.ll", "f")
	_, padBlock, _ := strings.Cut(expanded, "b2:\n")
	first, _, _ := strings.Cut(padBlock, "\n")
	if !strings.Contains(first, "landingpad") || !strings.Contains(expanded, "= xor") {
		t.Errorf("want the landing pad first in its block:\n%s", expanded)
	}
}

// manyFunctions is a program with n functions, and two more.
func manyFunctions(t *testing.T, n int) string {
	type function struct {
		Routine string
		Callee  int
	}
	routines := []string{"floor", "ceil", "trunc"}
	functions := make([]function, n)
	for i := range functions {
		functions[i] = function{Routine: routines[i%len(routines)], Callee: n}
		if i%1000 == 0 {
			functions[i].Callee = i + 1
		}
	}
	return render(t, "many-functions", fields{"Functions": functions, "First": n - 1})
}

func TestOutputIsTheSameForAnyThreadCount(t *testing.T) {
	module := assemble(t, 19, readText(t, "testdata/everyday.ll")+manyFunctions(t, 3000))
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
	object := translate(t, assemble(t, 19, manyFunctions(t, 70_000)), Options{FunctionSections: true})
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil || len(file.Sections) < 140_000 {
		t.Fatalf("reading the object back: %v", err)
	}
	linkAndRun(t, "x8664", object, "-fuse-ld=lld")
}

// A search for a faulty pass turns the optional ones off, one by one and together.
func TestProgramsWithoutOptionalPasses(t *testing.T) {
	for _, path := range glob(t, "testdata/run/*.ll") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			module := assemble(t, 22, readText(t, path))
			var log strings.Builder
			options := waysToTranslate(module)[0]
			options.Level = O2
			listing := options
			listing.ListPasses, listing.Log = true, &log
			translate(t, module, listing)
			passes := strings.Fields(strings.ReplaceAll(log.String(), "optional pass:", ""))
			if len(passes) == 0 {
				t.Fatal("no pass is listed")
			}
			for _, disabled := range append(passes, strings.Join(passes, ",")) {
				options.DisabledPasses = disabled
				t.Run(disabled, func(t *testing.T) { linkAndRun(t, options.Target, translate(t, module, options)) })
			}
		})
	}
}
