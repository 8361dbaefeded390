package check

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/sz/sksl/internal/source"
	"example.com/sz/sksl/internal/tree"
)

func checkText(text string) (*tree.Program, source.Errors) {
	program, err := Check(source.NewFile("a.sksl", text), []string{"scale"})
	list, _ := errors.AsType[source.Errors](err)
	return program, list
}

func mustCheck(t *testing.T, text string) *tree.Program {
	t.Helper()
	program, errs := checkText(text)
	if errs != nil {
		t.Fatal(errs)
	}
	verify(t, program)
	return program
}

func readFiles(t testing.TB, pattern string) map[string]string {
	paths, _ := filepath.Glob(filepath.Join("testdata", pattern))
	if paths == nil {
		t.Fatalf("no files match %s", pattern)
	}
	texts := map[string]string{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[path] = string(data)
	}
	return texts
}

func TestValid(t *testing.T) {
	for path, text := range readFiles(t, "valid/*.sksl") {
		t.Run(path, func(t *testing.T) {
			mustCheck(t, text)
			mustCheck(t, "\ufeff"+strings.ReplaceAll(text, "\n", "\r\n"))
		})
	}
}

// Each line that ends in "// ERROR text" has one error, which has that text, and no other line has any.
func TestErrors(t *testing.T) {
	for path, text := range readFiles(t, "errors/*.sksl") {
		_, errs := checkText(text)
		for i, line := range strings.Split(text, "\n") {
			_, want, wanted := strings.Cut(line, "// ERROR ")
			got := slices.DeleteFunc(slices.Clone(errs), func(e *source.Error) bool { return e.Line != i+1 })
			if wanted && (len(got) != 1 || !strings.Contains(got[0].Message, want)) || !wanted && len(got) > 0 {
				t.Errorf("%s:%d: want %q, got:\n%v", path, i+1, want, got)
			}
		}
	}
}

func TestErrorText(t *testing.T) {
	_, errs := checkText("\ufeffvoid f() {\r\n\t/* é */ x = 1;\r\n  y; }")
	want := "a.sksl:2:10: error: 'x' is not declared\n\t/* é */ x = 1;\n\t        ^\n" +
		"a.sksl:3:3: error: 'y' is not declared\n  y; }\n  ^"
	if errs.Error() != want {
		t.Errorf("got:\n%v\nwant:\n%s", errs, want)
	}
}

func TestFolding(t *testing.T) {
	for declaration, want := range map[string][]float64{
		"float x = 7 / 2":                                       {3},
		"float x = 7 / 2.0":                                     {3.5},
		"float x = -0.5 * -3":                                   {1.5},
		"float x = 4294967295":                                  {1 << 32},
		"int x = -2147483648":                                   {math.MinInt32},
		"int x = 2147483647 + 1":                                {math.MinInt32},
		"int2 x = int2(-7, 7) % 3 + (1 | 2 << 2 & ~1)":          {8, 10},
		"int x = -8 >> 1":                                       {-4},
		"uint x = 0xFFFFFFFF - 1":                               {math.MaxUint32 - 1},
		"uint x = uint(-1) / 2u":                                {math.MaxInt32},
		"int3 x = int3(float2(-1.9, 2.9), true)":                {-1, 2, 1},
		"bool2 x = bool2(0.5 < 1 ^^ true, 010 == 8 || false)":   {0, 1},
		"float4 x = float2(3, 4).y0x1":                          {4, 0, 3, 1},
		"float2 x = float2x2(1, 2, 3, 4) * float2(5, 6)":        {23, 34},
		"float2 x = float2(5, 6) * float2x2(1, 2, 3, 4)":        {17, 39},
		"mat2 x = mat3x2(1, 2, 3, 4, 5, 6) * mat2x3(2)":         {2, 4, 6, 8},
		"mat2 x = mat2(1) + 1":                                  {2, 1, 1, 2},
		"mat3 x = mat3(mat2(2, 3, 4, 5))":                       {2, 3, 0, 4, 5, 0, 0, 0, 1},
		"mat2 x = inverse(mat2(1, 2, 3, 4))":                    {-2, 1, 1.5, -0.5},
		"mat3x2 x = transpose(mat2x3(1, 2, 3, 4, 5, 6))":        {1, 4, 2, 5, 3, 6},
		"mat3x2 x = outerProduct(vec2(1, 2), vec3(3, 4, 5))":    {3, 6, 4, 8, 5, 10},
		"float x = S(1, float[2](2, 3)).b[1]":                   {3},
		"float2 x = clamp(float2(-1, 9), 0, length(vec2(3,4)))": {0, 5},
		"float x = max(1, 2) / 4":                               {0.5},
		"vec3 x = cross(vec3(1, 0, 0), vec3(0, 1, 0))":          {0, 0, 1},
		"vec2 x = mix(vec2(1), vec2(2), bvec2(true, false))":    {2, 1},
		"int x = floatBitsToInt(-2.0)":                          {-1 << 30},
		"float x = sqrt(-1)":                                    nil,
	} {
		program := mustCheck(t, "struct S { int a; float b[2]; }; "+declaration+";")
		if got := constantValues(program.Globals[0].Init); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", declaration, got, want)
		}
	}
}

func TestOverloads(t *testing.T) {
	const overloads = "void f(float x) {} void f(half x) {} void f(int x) {} void f(half2 x) {} " +
		"void sign(half x) {} void round(float x) {} "
	for call, want := range map[string]string{
		"f(1)": "void f(float)", "f(1.0)": "void f(half)", "f(int(1))": "void f(int)", "f(h * 2)": "void f(half)",
		"f(h * x)": "void f(float)", "f(x.xx)": "void f(half2)", "f(sin(h))": "void f(half)",
		"sign(h)": "void sign(half)", "sign(x)": "sign", "round(h)": "void round(float)",
	} {
		program := mustCheck(t, overloads+"void g(half h, float x) { "+call+"; }")
		var got string
		switch x := program.Functions[len(program.Functions)-1].Body.Stmts[0].(*tree.ExprStmt).X.(type) {
		case *tree.Call:
			got = describe(x.Func)
		case *tree.BuiltinCall:
			got = x.Func.String()
		}
		if got != want {
			t.Errorf("%s calls %s, want %s", call, got, want)
		}
	}
}

func TestFloatLoopCannotStepOverItsEnd(t *testing.T) {
	for clauses, want := range map[string]tree.Op{
		"float x = 0; x != 1; x += 0.1": tree.Less,
		"half x = 9; x != 1; x--":       tree.Greater,
		"int x = 0; x != 9; x++":        tree.NotEqual,
		"float x = 1; x != 8; x *= 2":   tree.NotEqual,
	} {
		outer := mustCheck(t, "void f() { for ("+clauses+") {} }").Functions[0].Body.Stmts[0].(*tree.Block)
		if got := outer.Stmts[1].(*tree.Loop).Cond.(*tree.Binary).Op; got != want {
			t.Errorf("%s: the test is %v, want %v", clauses, got, want)
		}
	}
}

// numbered joins n copies of a format, which is given i and i+1.
func numbered(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i, i+1)
	}
	return text.String()
}

func TestLimits(t *testing.T) {
	const n = 10_000
	for _, test := range []struct{ want, text string }{
		{"the limit is 1048576", strings.Repeat(" ", MaxSourceSize+1)},
		{"not text in UTF-8", "\xff\xfei\x00n\x00t\x00"},
		{"nested more than", "int x = " + strings.Repeat("(", n)},
		{"nested more than", "int x = " + strings.Repeat("~", n)},
		{"nested more than", "void f() " + strings.Repeat("{", n)},
		{"nested more than", "void f() {" + strings.Repeat("if (true) ", n)},
		{"nested more than", strings.Repeat("struct S { ", n)},
		{"in a row", "int x = 1" + strings.Repeat("+1", n) + ";"},
		{"in a row", "int x = (1)" + strings.Repeat(".x", n) + ";"},
		{"nest only 64", "void f0() {}" + numbered(MaxCallDepth, "void f%[2]d() { f%[1]d(); }")},
		{"nest only 32", "struct S0 { int x; };" + numbered(MaxTypeDepth, "struct S%[2]d { S%[1]d x; };")},
		{"does not fit", "void f() { float a[60000], b[60000]; }"},
		{"overloads", numbered(MaxOverloads+1, "void f(int x%d[%d]);")},
		{"program is too large", "float a[60000]; void f() {" + strings.Repeat("a = a;", 100) + "}"},
	} {
		if _, errs := checkText(test.text); errs == nil || !strings.Contains(errs.Error(), test.want) {
			t.Errorf("%.40s: want %q, got %v", test.text, test.want, errs)
		}
	}
	doubling := "void f0() {}" + numbered(MaxCallDepth-1, "void f%[2]d() { f%[1]d(); f%[1]d(); }")
	if size := mustCheck(t, doubling).Functions[MaxCallDepth-1].Size; size != math.MaxInt32 {
		t.Errorf("the size is %d, and should saturate", size)
	}
}

// FuzzCheck wants either errors with places, or a tree that keeps the promises of package tree.
func FuzzCheck(f *testing.F) {
	for _, text := range readFiles(f, "*/*.sksl") {
		f.Add(text)
		for line := range strings.Lines(text) {
			f.Add(line)
			f.Add("void f(int i, int n, float x, float2 v, float3 w, float2x2 m, bool b) {" + line + "}")
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		program, errs := checkText(text)
		if errs == nil {
			verify(t, program)
		}
		for _, e := range errs {
			if e.Line < 1 || e.Column < 1 || strings.Contains(e.Message, "%!") {
				t.Errorf("malformed error: %v", e)
			}
		}
	})
}

func BenchmarkCheck(b *testing.B) {
	text := readFiles(b, "valid/language.sksl")["testdata/valid/language.sksl"]
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		if _, errs := checkText(text); errs != nil {
			b.Fatal(errs)
		}
	}
}
