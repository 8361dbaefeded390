package reduce

import (
	"bytes"
	"math/rand/v2"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"testing"
)

func read(t *testing.T, name string) []byte {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// The function has phis, a switch with weights, a landing pad and a block whose address is taken.
func TestEveryCutOfBlocksIsValidIR(t *testing.T) {
	m := parseModule(read(t, "blocks.ll"))
	candidates := [][]byte{m.instrumented()}
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		marks := [2][]bool{make([]bool, m.blocks), make([]bool, m.blocks)}
		for range 2 {
			marks[random.IntN(2)][1+random.IntN(m.blocks-1)] = true
		}
		candidates = append(candidates, m.without(marks[0], marks[1]))
	}
	for _, candidate := range candidates {
		verify := exec.Command("llvm-as-19", "-disable-output")
		verify.Stdin = bytes.NewReader(candidate)
		if log, err := verify.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s\n%s", err, log, candidate)
		}
	}
}

func TestARemovedBlockTakesItsBranchesAndSuccessors(t *testing.T) {
	m := parseModule(read(t, "blocks.ll"))
	removed := make([]bool, m.blocks)
	removed[1] = true
	text := string(m.without(removed, make([]bool, m.blocks)))
	for _, label := range []string{"calls", "returned", "pad"} {
		if strings.Contains(text, "%"+label) || strings.Contains(text, label+":") {
			t.Errorf("%s is left in\n%s", label, text)
		}
	}
}

func TestDeclarationsAreKnownByTheirNames(t *testing.T) {
	var got [][]string
	for _, d := range parseSource(read(t, "names.ii")).declarations() {
		got = append(got, d.declares)
	}
	want := [][]string{{"size"}, {"node", "list"}, {"RED", "GREEN"}, {"handler"}, {"a", "b"}, {"put"}, {"step"}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestRegionsAreBranchesAndCases(t *testing.T) {
	text := read(t, "names.ii")
	var got []string
	for _, r := range parseSource(text).regions() {
		got = append(got, strings.TrimSpace(string(text[r.from:r.to])))
	}
	want := []string{`case RED: if (n) { put("}"); } break;`, `put("}");`, `default: n = (struct node){0}.value;`}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestJoinedStatementsGetTheirLinesBack(t *testing.T) {
	got := reflow([]byte("struct s {int a;}; void f() { for (;;) { g(\"; }\"); }\n#pragma p\nreturn; }\n"))
	const want = "struct s {\n  int a;\n};\nvoid f() {\n  for (;;) {\n    g(\"; }\");\n  }\n#pragma p\nreturn;\n}\n"
	if string(got) != want {
		t.Errorf("got\n%s", got)
	}
}

func TestEachBrokenPromiseTraps(t *testing.T) {
	template := string(read(t, "promise.ll.tmpl"))
	for instruction, traps := range map[string]bool{
		"%r = add nsw i8 127, 1":       true,
		"%r = add nuw i8 127, 1":       false,
		"%r = mul nuw nsw i64 -1, 2":   true,
		"%r = shl i32 1, 32":           true,
		"%r = shl nsw i32 -1, 31":      false,
		"%r = ashr exact i32 3, 1":     true,
		"%r = sdiv exact i32 -6, 3":    false,
		"%r = or disjoint i32 3, 1":    true,
		"%r = zext nneg i8 -1 to i32":  true,
		"call void @llvm.assume(i1 0)": true,
	} {
		run := exec.Command("lli-19", "-O0", "--disable-symbolication")
		run.Stdin = strings.NewReader(withTraps(strings.Replace(template, "INSTRUCTION", instruction, 1)))
		log, err := run.CombinedOutput()
		if trapped := err != nil && strings.Contains(err.Error(), "illegal"); trapped != traps || !traps && err != nil {
			t.Errorf("%s: %v\n%s", instruction, err, log)
		}
	}
}

func TestClangReadsWhatIsPrunedOfGCCsSource(t *testing.T) {
	preprocess := exec.Command("gcc-12", "-O2", "-E", "-x", "c", "-")
	preprocess.Stdin = strings.NewReader("#include <stdio.h>\n#include <math.h>\n" +
		`static int exists(const char *path) { return fopen(path, "r") != NULL; }`)
	whole, err := preprocess.Output()
	if err != nil {
		t.Fatal(err)
	}
	compile := exec.Command("clang-19", "-O2", "-S", "-o", "-", "-x", "cpp-output", "-")
	compile.Stdin = bytes.NewReader(Prune("source.i", whole, []string{"exists"}))
	if assembly, err := compile.CombinedOutput(); err != nil || !bytes.Contains(assembly, []byte("\nexists:")) {
		t.Fatalf("%v: %s", err, assembly)
	}
}

// C-Vise joins Rust's lines too, which must not pass for a reduction.
func TestBestRustHasAStatementToALine(t *testing.T) {
	const joined = "fn f<'a>(x: &'a [u8;\n 2]) {  let s = \"{;  }\"; if x[0] == b'}' { g(s); } else { // {\n h() } }"
	const want = `fn f<'a>(x: &'a [u8; 2]) {
    let s = "{;  }";
    if x[0] == b'}' {
        g(s);
    } else {
        // {
        h()
    }
}
`
	path := t.TempDir() + "/reduced.rs"
	for _, candidate := range []string{joined + "fn spare() {}", joined} {
		if err := keepIfSmaller(path, []byte(candidate)); err != nil {
			t.Fatal(err)
		}
	}
	if got, _ := os.ReadFile(path); string(got) != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
