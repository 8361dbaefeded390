package proof

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"text/template"

	"example.com/sz/proof/internal/rig"
)

// qemu on x86 keeps accesses in order by itself, so no run there can show a missing barrier. This proof reads the
// instructions instead, and on AArch64 holds them to Arm's "C/C++ Atomics Application Binary Interface Standard".
// fences_test.go has the rules for ARM32 and MIPS.

// An atomicCase is a function with one atomic operation.
type atomicCase struct {
	// Ordering has two words for a cmpxchg. Feature is empty, or starts with a plus.
	Operation, Type, Ordering, Feature string
	Size                               int
	IsUsed                             bool
}

func (c atomicCase) Name() string {
	words := strings.NewReplacer(" ", "/", "+", "/")
	return words.Replace(fmt.Sprintf("%s/%s/%s/used=%v%s", c.Operation, c.Type, c.Ordering, c.IsUsed, c.Feature))
}

// atomicCases has the types for which a target needs no library.
func atomicCases(target rig.Target) (cases []atomicCase) {
	features, maxSize := []string{""}, 8
	switch {
	case target.IsAArch64():
		features, maxSize = []string{"", "+lse", "+outline-atomics"}, 16
	case target.IsMIPS():
		maxSize = 4
	}
	const updates = "monotonic,acquire,release,acq_rel,seq_cst"
	add := func(operations, types, orderings string, uses ...bool) {
		for operation := range strings.FieldsSeq(operations) {
			for t := range strings.FieldsSeq(types) {
				size := map[string]int{"i8": 1, "i16": 2, "i32": 4, "float": 4, "i64": 8, "double": 8, "i128": 16}[t]
				for ordering := range strings.SplitSeq(orderings, ",") {
					for _, feature := range features {
						for _, isUsed := range uses {
							cases = append(cases, atomicCase{operation, t, ordering, feature, size, isUsed})
						}
					}
				}
			}
		}
	}
	const integers = "i8 i16 i32 i64 i128"
	add("fence", "i8", "acquire,release,acq_rel,seq_cst", false)
	add("load", integers+" float double", "acquire,seq_cst", true, false)
	add("store", integers+" float double", "release,seq_cst", false)
	add("xchg add sub and nand or xor max umin", integers, updates, true, false)
	add("xchg fadd", "float double", updates, true)
	add("cmpxchg", integers, "monotonic monotonic,monotonic acquire,acquire monotonic,release monotonic,"+
		"release acquire,acq_rel acquire,monotonic seq_cst,seq_cst seq_cst", true, false)
	return slices.DeleteFunc(cases, func(c atomicCase) bool { return c.Size > maxSize })
}

func acquires(ordering string) bool {
	return strings.Contains(ordering, "acq") || strings.Contains(ordering, "seq_cst")
}

func releases(ordering string) bool {
	return strings.Contains(ordering, "rel") || ordering == "seq_cst"
}

// An access is what one instruction, or one call of libgcc's helpers, does atomically.
type access struct{ reads, writes, acquires, releases bool }

var (
	// An instruction whose result goes to the zero register does not acquire, whatever its name says.
	lseInstruction = regexp.MustCompile(
		`^(?:casp?|swp|(?:ld|st)(?:add|clr|eor|set|[su]max|[su]min))(a?)(l?)[bh]?\s+\w+, ([wx]zr)?`)
	exclusiveLoad  = regexp.MustCompile(`^ld(a?)x[rp]`)
	exclusiveStore = regexp.MustCompile(`^st(l?)x[rp]`)
	helperCall     = regexp.MustCompile(`__aarch64_[a-z]+\d+_(\w+)`)
)

// atomicAccess decodes a line of a disassembly. It returns no access for a plain load or store.
func atomicAccess(line string) access {
	if match := lseInstruction.FindStringSubmatch(line); match != nil {
		keepsResult := match[3] == "" || strings.HasPrefix(line, "cas")
		return access{true, true, match[1] != "" && keepsResult, match[2] != ""}
	}
	if match := helperCall.FindStringSubmatch(line); match != nil {
		kind := strings.ReplaceAll(match[1], "relax", "")
		return access{true, true, strings.HasPrefix(kind, "acq"), strings.HasSuffix(kind, "rel")}
	}
	if match := exclusiveLoad.FindStringSubmatch(line); match != nil {
		return access{reads: true, acquires: match[1] != ""}
	}
	if match := exclusiveStore.FindStringSubmatch(line); match != nil {
		return access{writes: true, releases: match[1] != ""}
	}
	isLoad, isStore := strings.HasPrefix(line, "ldar"), strings.HasPrefix(line, "stlr")
	return access{isLoad, isStore, isLoad, isStore}
}

// violation says what the instructions lack for the case's ordering, or is empty.
func (c atomicCase) violation(target rig.Target, lines []string) string {
	if syntax, isFenced := fencedSyntaxes[target.Name]; isFenced {
		return syntax.violation(c, lines)
	}
	success, _, _ := strings.Cut(c.Ordering, " ")
	if c.Operation == "fence" {
		if slices.Contains(lines, "dmb ish") || !releases(success) && slices.Contains(lines, "dmb ishld") {
			return ""
		}
		return "no barrier"
	}
	mustRead, mustWrite := c.Operation != "store", c.Operation != "load"
	var reads, writes bool
	for _, line := range lines {
		switch a := atomicAccess(line); {
		case a.reads && mustRead && acquires(c.Ordering) && !a.acquires:
			return line + " does not acquire"
		case a.writes && mustWrite && releases(success) && !a.releases:
			return line + " does not release"
		default:
			reads, writes = reads || a.reads, writes || a.writes
		}
	}
	if mustRead && !reads || mustWrite && !writes {
		return "no atomic access"
	}
	return ""
}

// disassemble returns each function's instructions and relocations, with single spaces.
func disassemble(dir, object string) (map[string][]string, error) {
	objdump := []string{rig.LLVM(22).Tool("llvm-objdump"), "-drz", "--no-show-raw-insn", "--no-leading-addr", object}
	text, _, err := rig.Command{Dir: dir, Args: objdump}.Run()
	functions := map[string][]string{}
	var name string
	for line := range strings.Lines(text) {
		if label, isLabel := strings.CutSuffix(line, ">:\n"); isLabel {
			name = strings.TrimPrefix(label, "<")
		} else {
			functions[name] = append(functions[name], strings.Join(strings.Fields(line), " "))
		}
	}
	return functions, err
}

// atomicsModule returns the cached directory with atomics.bc, and llc's llc.o.
func atomicsModule(t *testing.T, target rig.Target, cases []atomicCase) string {
	function := template.Must(template.ParseFiles("testdata/orderings.ll.tmpl"))
	var text strings.Builder
	text.WriteString(target.Header())
	for _, c := range cases {
		if err := function.Execute(&text, c); err != nil {
			t.Fatal(err)
		}
	}
	llc := rig.LLC{LLVM: 22, Level: "-O1"}
	dir, err := rig.Cached("orderings", []any{text.String(), llc.LLVM.Stamp(), target}, func(dir string) error {
		if err := rig.Write(dir, "atomics.ll", text.String()); err != nil {
			return err
		}
		if err := rig.Run(dir, llc.LLVM.Tool("llvm-as"), "atomics.ll"); err != nil {
			return err
		}
		return llc.Compile(target, dir, "atomics.bc", "llc.o")
	})
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// TestOrderings checks that each atomic operation has the instructions that its ordering requires.
func TestOrderings(t *testing.T) { onTargets(t, proveOrderings) }

func proveOrderings(t *testing.T, target rig.Target) {
	if target.IsX86() {
		return
	}
	cases := atomicCases(target)
	dir := atomicsModule(t, target, cases)
	checkTheCheck(t, target, dir, cases)
	if only != nil {
		cases = choose(target, cases, 0, atomicCase.Name)
	}
	p := proof[[]atomicCase]{name: "orderings", prepare: func([]atomicCase) error { return nil }}
	p.check = func(cases []atomicCase, szc rig.Szc) (results []rig.Result) {
		object := t.TempDir() + "/sz.o"
		_, translateErr := szc.Translate(dir, "atomics.bc", object)
		functions, err := disassemble(dir, object)
		if err := errors.Join(translateErr, err); err != nil {
			return []rig.Result{{Name: "module", Verdict: rig.Failed, Detail: err.Error()}}
		}
		for _, c := range cases {
			result := rig.Result{Name: c.Name(), Verdict: rig.Passed}
			if violation := c.violation(target, functions[c.Name()]); violation != "" {
				result.Verdict = rig.Failed
				result.Detail = violation + "\n" + strings.Join(functions[c.Name()], "\n")
			}
			results = append(results, result)
		}
		return results
	}
	p.run(t, target, [][]atomicCase{cases})
}

// checkTheCheck requires that llc's code passes, and that its code for a weaker ordering fails the strongest.
func checkTheCheck(t *testing.T, target rig.Target, dir string, cases []atomicCase) {
	functions, err := disassemble(dir, "llc.o")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		lines := functions[c.Name()]
		if violation := c.violation(target, lines); violation != "" {
			t.Errorf("llc's code for %s: %s", c.Name(), violation)
		}
		isUpdate := c.Operation != "load" && c.Operation != "store" && c.Operation != "fence"
		isWeak := c.Ordering == "monotonic" || c.Ordering == "acquire" || c.Ordering == "release"
		strongest := c
		strongest.Ordering = "seq_cst"
		if c.Ordering == "monotonic monotonic" || c.Ordering == "release monotonic" {
			isWeak, strongest.Ordering = true, "seq_cst seq_cst"
		}
		if isUpdate && isWeak && strongest.violation(target, lines) == "" {
			t.Errorf("llc's code for %s passes as seq_cst", c.Name())
		}
	}
}
