package sksl_test

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/sz/sksl"
)

const library = `
	struct Body { float2 position; int id; bool alive; };
	uniform float2x2 turn;
	uniform int steps[2];
	int calls;

	Body move(Body b, inout float2 path[2], out uint count) {
		path[0] = path[1];
		path[1] = b.position = turn * b.position;
		b.id -= steps[1];
		b.alive = !b.alive;
		count = 4000000000u + uint(++calls);
		return b;
	}
	int pick(int x) { return 1; }
	int pick(float x) { return 2; }
	int pick(float4 x) { return 3; }
	int pick(float2x2 x) { return 4; }
	float total(inout float a[500]) { for (int i = 1; i < 500; i++) a[i] += a[i - 1]; return a[499]; }
	void show(Body b, float2x2 m, int a[2]) { print(b, m); print(a, 7u, 0.1); }
	void spin(out int x) { for (;;) x++; }`

type body struct {
	Position [2]float64
	ID       int
	Alive    bool
}

func TestCallConvertsBothWays(t *testing.T) {
	effect := compile(t, library)
	check(t, effect.SetUniform("turn", []float32{0, 1}, -1, 0.0))
	check(t, effect.SetUniform("steps", []float64{2, 5}))
	for range 2 {
		var moved body
		var count int
		path := [][2]float32{{1, 2}, {3, 4}}
		check(t, effect.Call(t.Context(), "move", &moved, body{[2]float64{5, 6}, 1, false}, path, &count))
		if got, want := fmt.Sprint(moved, path, count), "{[-6 5] -4 true} [[3 4] [-6 5]] 4000000001"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}

	var sum float32
	ones := slices.Repeat([]float32{1}, 500)
	check(t, effect.Call(t.Context(), "total", &sum, ones))
	if sum != 500 || ones[99] != 100 {
		t.Errorf("got the sums %v and %v", sum, ones[99])
	}
}

func TestCallPicksAnOverload(t *testing.T) {
	effect := compile(t, library)
	for i, c := range []struct {
		name string
		arg  any
	}{{"pick", 1}, {"pick", 1.0}, {"pick(float4)", [4]int{}}, {"pick( float2x2 )", [2][2]float32{}}} {
		var got int
		check(t, effect.Call(t.Context(), c.name, &got, c.arg))
		if got != i+1 {
			t.Errorf("%s of %#v called overload %d", c.name, c.arg, got)
		}
	}
}

func TestEndlessAppendingIsStopped(t *testing.T) {
	effect := compile(t, "void build(SkRasterPipeline p) { for (;;) append(p, clear); }")
	p := sksl.NewPipeline(fill(sksl.Color{A: 1}))
	defer func() { check(t, p.Close()) }()
	wantError(t, effect.Call(t.Context(), "build", nil, p), "at most 4096 stages")

	dst := image.NewRGBA(image.Rect(0, 0, 1, 1))
	check(t, p.Draw(t.Context(), dst))
	if dst.RGBAAt(0, 0).A != 0xff {
		t.Error("the call that failed has changed the pipeline")
	}
}

func TestMisuseOfAnEffect(t *testing.T) {
	effect := compile(t, library+"uniform shader picture;")
	call := func(name string, result any, args ...any) error {
		return effect.Call(t.Context(), name, result, args...)
	}
	_, notAStage := effect.Stage("pick")
	cycle := []any{nil}
	cycle[0] = cycle
	for text, err := range map[string]error{
		`test.sksl: there is no function "absent"`:    call("absent", nil),
		`suits both "pick(float4)" and "pick(float2x`: call("pick", nil, [4]float32{}),
		"arguments must be 1, not 2":                  call("spin", nil, 1, 2),
		"argument 1: it cannot be set":                call("spin", nil, 1),
		"argument 1: int8 cannot hold an int":         call("spin", nil, new(int8)),
		"the result: float32 cannot hold an int":      call("pick", new(float32), 1),
		"a string is not made of numbers":             call("pick", nil, "1"),
		"true is not a float":                         call("pick", nil, true),
		"a value is nil":                              call("spin", nil, (*int)(nil)),
		"contains itself":                             call("pick", nil, cycle),
		"1e+300 is too large for a float":             call("pick", nil, 1e300),
		"give its Seconds()":                          effect.SetUniform("steps", 1, time.Second),
		"steps) and children (picture)":               effect.SetUniform("picture", 1),
		"to a nil *sksl.Effect":                       effect.SetChild("picture", (*sksl.Effect)(nil)),
		"the result must be nil":                      compile(t, "void f() {}").Call(t.Context(), "f", new(int)),
		"does not have the form":                      notAStage,
		`there is no uniform "calls"`:                 effect.SetUniform("calls", 1),
		"uniform turn: a float2x2 needs 4 values":     effect.SetUniform("turn", 1, 2, 3),
		"uniform steps: 1.5 is not an int":            effect.SetUniform("steps", 1, 1.5),
		"4294967296 is not an int":                    effect.SetUniform("steps", 1, 1<<32),
		"give its channels from 0 to 1":               effect.SetUniform("turn", color.RGBA{}),
		`there is no child "turn"`:                    effect.SetChild("turn", nil),
		"picture is a shader, and cannot be set to a": effect.SetChild("picture", sksl.BlendSrc),
	} {
		wantError(t, err, text)
	}

	check(t, effect.Close())
	if err := call("pick", nil, 1); !errors.Is(err, sksl.ErrClosed) {
		t.Errorf("after Close: %v", err)
	}
	check(t, effect.Clone().Call(t.Context(), "pick", nil, 1))
}

func TestErrorsHavePlaces(t *testing.T) {
	_, err := sksl.Compile("bad.sksl", "int f() { return x; }\nint g() { return 1 + y; }")
	list, _ := errors.AsType[sksl.ErrorList](err)
	if len(list) != 2 || list[1].File != "bad.sksl" || list[1].Line != 2 || list[1].Column != 22 {
		t.Errorf("got %v", err)
	}
}

type failingWriter struct{}

func (failingWriter) Write([]byte) (int, error) { return 0, errors.New("disk full") }

func TestPrint(t *testing.T) {
	effect := compile(t, library)
	var output strings.Builder
	effect.SetOutput(&output)
	args := []any{body{[2]float64{1.5, -2}, -3, true}, []int{1, 2, 3, 4}, []int{5, 6}}
	check(t, effect.Call(t.Context(), "show", nil, args...))
	want := "Body(float2(1.5, -2), -3, true) float2x2(float2(1, 2), float2(3, 4))\nint[2](5, 6) 7 0.1\n"
	if output.String() != want {
		t.Errorf("got %q, want %q", &output, want)
	}

	effect.SetOutput(failingWriter{})
	wantError(t, effect.Call(t.Context(), "show", nil, args...), "test.sksl: print: disk full")
}

// soon returns a context that ends while the code is most likely running. The result is the same if it is not.
func soon(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	t.Cleanup(cancel)
	return ctx
}

func TestCancelCall(t *testing.T) {
	x := 7
	if err := compile(t, library).Call(soon(t), "spin", nil, &x); !errors.Is(err, context.DeadlineExceeded) || x != 7 {
		t.Errorf("got %d and %v", x, err)
	}

	// This has no loop, and makes 2^60 calls.
	source := "float f0(float x) { return x * x; }"
	for i := range 60 {
		source += fmt.Sprintf("float f%d(float x) { return f%[2]d(f%[2]d(x)); }", i+1, i)
	}
	if err := compile(t, source).Call(soon(t), "f60", nil, 1); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

// More functions are called than the effect keeps code for.
func TestConcurrentCalls(t *testing.T) {
	const functions = 80
	var source string
	for i := range functions {
		source += fmt.Sprintf("int f%d(int x) { return x + %[1]d; }", i)
	}
	effect := compile(t, source)
	var callers sync.WaitGroup
	for x := range 4 {
		callers.Go(func() {
			for i := range functions {
				var got int
				if err := effect.Call(t.Context(), fmt.Sprint("f", i), &got, x); err != nil || got != x+i {
					t.Errorf("f%d(%d) gave %d and %v", i, x, got, err)
				}
			}
		})
	}
	callers.Wait()
}
