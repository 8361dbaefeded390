package sksl_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/sz/sksl"
)

var casePattern = regexp.MustCompile(`(?m)^// want (.*)\n\w+ (\w+)\(int x\)`)

// TestLanguage runs the files in testdata/run. A case is a function of `int x`, under a comment that has "want" and its
// results for x = 0, 1, 2 and so on. Each is called from Go, and drawn with x as the pixel at each number of lanes.
func TestLanguage(t *testing.T) {
	files, err := filepath.Glob("testdata/run/*.sksl")
	if err != nil || len(files) == 0 {
		t.Fatalf("no files: %v", err)
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		check(t, err)
		source := string(text)
		cases := casePattern.FindAllStringSubmatch(source, -1)
		if len(cases) != strings.Count(source, "// want") {
			t.Errorf("%s: a case does not have the right form", file)
		}
		for _, c := range cases {
			source += fmt.Sprintf(`
				float call_%[1]s(int x) { return float(%[1]s(x)); }
				void draw_%[1]s(int x, int y, inout half4 color) { color.r = call_%[1]s(x); }`, c[2])
		}
		effect := compile(t, source)
		for _, c := range cases {
			t.Run(filepath.Base(file)+"/"+c[2], func(t *testing.T) { runCase(t, effect, c[2], strings.Fields(c[1])) })
		}
	}
}

func runCase(t *testing.T, effect *sksl.Effect, name string, results []string) {
	want := make([]float32, len(results))
	for x, text := range results {
		value, err := strconv.ParseFloat(text, 32)
		check(t, err)
		want[x] = float32(value)
		var got float32
		check(t, effect.Call(t.Context(), "call_"+name, &got, x))
		if got != want[x] {
			t.Errorf("called with %d: got %v, want %v", x, got, want[x])
		}
	}
	for _, lanes := range laneCounts {
		for x, got := range colors(t, len(want), lanes, stageOf(t, effect, "draw_"+name)) {
			if got.R != want[x] {
				t.Errorf("%d lanes, x = %d: got %v, want %v", lanes, x, got.R, want[x])
			}
		}
	}
}

// Forty functions that each call the next twice would inline to 2^40 copies.
func TestNestedCallsStaySmall(t *testing.T) {
	source := `
		int calls;
		float f0(float v, inout int depth) { calls++; return v + sk_FragCoord.x; }`
	for i := 1; i <= 40; i++ {
		source += fmt.Sprintf(`
			float f%d(float v, inout int depth) {
				if (--depth < 0) { calls++; return v; }
				if (depth > 100) { return f%[2]d(v, depth) + 1; }
				return f%[2]d(v * 1, depth);
			}`, i, i-1)
	}
	source += `
		half4 main(float2 p) {
			int depth = 10 * int(p.x);
			float v = f40(100, depth);
			return half4(v, depth, calls, 0);
		}`
	want := []sksl.Color{{100, -1, 1, 0}, {100, -1, 1, 0}, {100, -1, 1, 0}, {100, -1, 1, 0}, {104.5, 0, 1, 0}}
	want = append(want, sksl.Color{R: 105.5, G: 10, B: 1})
	effect := compile(t, source)
	for _, lanes := range []int{1, 8} {
		for x, got := range colors(t, len(want), lanes, effect) {
			if got != want[x] {
				t.Errorf("%d lanes, x = %d: got %v, want %v", lanes, x, got, want[x])
			}
		}
	}
}

func TestTooLarge(t *testing.T) {
	source := "float f0(int i) { return 0; }"
	for i := 1; i <= 12; i++ {
		source += fmt.Sprintf("float f%d(int i) { float a[99000]; a[i] = f%d(i); return a[0]; }", i, i-1)
	}
	wantError(t, compile(t, source).Call(t.Context(), "f12", nil, 0), "test.sksl: the program is too large")
}

// The names of the file and of its functions must not clash with those that the compiler makes up.
func TestAnyNames(t *testing.T) {
	body := strings.Repeat("x = sin(x);", 200) + "return 1;"
	source := fmt.Sprintf(`
		float draw(float x) { %s }
		float host(float x) { print(x); %[1]s }
		half4 main(half4 c) { return half4(0 %s); }`, body, strings.Repeat("+ draw(c.r) + host(c.r)", 20))
	for _, file := range []string{"", "../a b.sksl", "llvm.sksl", "a\n\"\xff"} {
		effect, err := sksl.Compile(file, source)
		check(t, err)
		effect.SetOutput(nil)
		var called sksl.Color
		check(t, effect.Call(t.Context(), "main", &called, sksl.Color{}))
		if drawn := colors(t, 1, 0, effect)[0]; drawn.R != 40 || called.R != 40 {
			t.Errorf("%q: got %v and %v", file, drawn, called)
		}
		check(t, effect.Close())
	}
}

// visit is too large to be inlined at all of its calls.
func TestCallsThatAreNotInlined(t *testing.T) {
	filler := strings.Repeat("if (n < 0) n = n * n % 7;", 100)
	effect := compile(t, fmt.Sprintf(`
		const int base = 1;
		int unchanged[2] = int[2](base, 2), total;
		int4 visit(int n, inout int seen[70], out bool odd) {
			%s
			odd = n %% 2 == 1;
			if (n > 5) return int4(-1);
			seen[n]++;
			total += unchanged[n %% 2];
			return int4(n);
		}
		void draw(int x, int y, inout half4 color) {
			int seen[70];
			bool odd;
			int4 sum;
			%s
			color = half4(sum.w, seen[x], total, odd);
		}`, filler, strings.Repeat("if (x != 2) sum += visit(x, seen, odd);", 20)))
	want := []sksl.Color{
		{0, 20, 20, 0}, {20, 20, 40, 1}, {}, {60, 20, 40, 1}, {80, 20, 20, 0}, {100, 20, 40, 1}, {R: -20},
	}
	for _, lanes := range laneCounts {
		if got := colors(t, len(want), lanes, stageOf(t, effect, "draw")); !slices.Equal(got, want) {
			t.Errorf("%d lanes: got %v, want %v", lanes, got, want)
		}
	}
	ir, err := sksl.NewPipeline(stageOf(t, effect, "draw")).IR()
	if err != nil || strings.Count(ir, "call void @") != 20 {
		t.Errorf("the code has %d calls: %v", strings.Count(ir, "call void @"), err)
	}
}
