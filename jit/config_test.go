package jit_test

import (
	"reflect"
	"slices"
	"testing"

	"example.com/sz/jit"
)

func TestEdits(t *testing.T) {
	start := jit.Config{Level: jit.Less, Passes: []jit.Pass{jit.GVN, jit.DSE, jit.GVN}}
	for _, c := range []struct {
		edits []jit.Edit
		level jit.Level
		want  []jit.Pass
	}{
		{[]jit.Edit{nil}, jit.Less, start.Passes},
		{[]jit.Edit{jit.RemovePasses(jit.GVN), jit.AddPasses(jit.LICM)}, jit.Less, []jit.Pass{jit.DSE, jit.LICM}},
		{[]jit.Edit{jit.ClearPasses(), jit.AddPasses(jit.SCCP)}, jit.Less, []jit.Pass{jit.SCCP}},
		{[]jit.Edit{jit.SetLevel(jit.None), jit.AddPasses(jit.ADCE)}, jit.None, []jit.Pass{jit.ADCE}},
		{[]jit.Edit{jit.SetLevel(jit.Default)}, jit.Default, jit.Default.Passes()},
	} {
		if got := start.With(c.edits...); got.Level != c.level || !slices.Equal(got.Passes, c.want) {
			t.Errorf("got %v, want %v and %v", got, c.level, c.want)
		}
	}
	if want := []jit.Pass{jit.GVN, jit.DSE, jit.GVN}; !slices.Equal(start.Passes, want) {
		t.Errorf("the edits have changed the original to %v", start.Passes)
	}
}

// addTwice adds a routine that loads its argument twice, by way of a variable.
func addTwice(m *jit.Module, name string) *jit.Function {
	f := m.NewFunction(name, jit.Int32, jit.Pointer)
	v := f.Variable(f.Load(jit.Int32, f.Param(0)))
	f.Return(f.Add(v.Get(), f.Load(jit.Int32, f.Param(0))))
	return f
}

var (
	asBuilt  = jit.Report{Variables: 1, Loads: 3, Stores: 1}
	promoted = jit.Report{Loads: 2}
	reused   = jit.Report{Loads: 1}
)

func expectReport(t *testing.T, p *jit.Program, name string, want jit.Report) {
	t.Helper()
	if got, err := p.Report(name); got != want || err != nil {
		t.Errorf("the report of %s is %+v, %v; want %+v", name, got, err, want)
	}
	if got := routine[func(*int32) int32](t, p, name)(new(int32(21))); got != 42 {
		t.Errorf("%s gives %d, want 42", name, got)
	}
}

func TestEditsApplyInOrder(t *testing.T) {
	original := jit.DefaultConfig()
	if want := (jit.Config{Level: jit.Default, Passes: jit.Default.Passes()}); !reflect.DeepEqual(original, want) {
		t.Errorf("the default is %v", original)
	}
	defer func() { _ = jit.SetDefaultConfig(original) }()
	plain := jit.NewModule("plain")
	addTwice(plain, "f")
	expectReport(t, compile(t, plain), "f", reused)
	if err := jit.SetDefaultConfig(original.With(jit.ClearPasses())); err != nil {
		t.Fatal(err)
	}
	expectReport(t, compile(t, plain), "f", asBuilt)

	m := jit.NewModule("edited")
	m.Configure(jit.AddPasses(jit.SROA))
	addTwice(m, "usual")
	addTwice(m, "more").Configure(jit.AddPasses(jit.GVN))
	addTwice(m, "less").Configure(jit.SetLevel(jit.None))
	p := compile(t, m)
	expectReport(t, p, "usual", promoted)
	expectReport(t, p, "more", reused)
	expectReport(t, p, "less", asBuilt)
	p = compile(t, m, jit.SetLevel(jit.Aggressive))
	expectReport(t, p, "usual", reused)
	expectReport(t, p, "less", asBuilt)

	if jit.SetDefaultConfig(jit.Config{Passes: []jit.Pass{"gvm"}}) == nil {
		t.Error("an unknown pass became the default")
	}
}

func TestAggressiveInlines(t *testing.T) {
	m := jit.NewModule("inline")
	f := m.NewFunction("f", jit.Int32, jit.Pointer)
	f.Return(f.Call(addTwice(m, "callee"), f.Param(0)))
	expectReport(t, compile(t, m), "f", jit.Report{})
	expectReport(t, compile(t, m, jit.SetLevel(jit.Aggressive)), "f", reused)
}

// Each pass must cope with code that no other has prepared, and with both back ends.
func TestEachPassWorksAlone(t *testing.T) {
	var hashes []uint64
	m := jit.NewModule("alone")
	const seed = 3
	addRandom(m, seed, m.Callback("show", func(hash uint64) { hashes = append(hashes, hash) }))
	hashesWith := func(edits ...jit.Edit) []uint64 {
		hashes = nil
		routine[func(*byte)](t, compile(t, m, edits...), "random3")(&inputFor(seed)[0])
		return hashes
	}
	want := hashesWith(jit.SetLevel(jit.None))
	for _, pass := range slices.Compact(slices.Sorted(slices.Values(jit.Aggressive.Passes()))) {
		for _, level := range []jit.Level{jit.None, jit.Less} {
			if got := hashesWith(jit.SetLevel(level), jit.AddPasses(pass)); !slices.Equal(got, want) {
				t.Errorf("%v with %s gives %v, want %v", level, pass, got, want)
			}
		}
	}
}
