package jit_test

import (
	"flag"
	"runtime"
	"testing"

	"example.com/sz/internal/jit/backend"
	"example.com/sz/internal/jit/code"
	"example.com/sz/jit"
)

func init() {
	flag.BoolFunc("verify", "check the IR after each pass, and prove each allocation of registers", func(string) error {
		unverified := backend.Compile
		backend.Compile = func(m *code.Module, o backend.Options) (*backend.Image, error) {
			o.Verify = true
			return unverified(m, o)
		}
		return nil
	})
}

var levels = []jit.Level{jit.None, jit.Less, jit.Default, jit.Aggressive}

// A host is the processor less some of its features.
type host struct {
	name     string
	disabled []string
}

// hosts has one for each way in which vectors are lowered.
func hosts() []host {
	if runtime.GOARCH != "amd64" {
		return []host{{name: "host"}}
	}
	return []host{{name: "host"}, {"SSE4", []string{"avx"}}, {"SSE2", []string{"sse3"}}}
}

func compile(t testing.TB, m *jit.Module, edits ...jit.Edit) *jit.Program {
	t.Helper()
	p, err := m.Compile(edits...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { p.Close() })
	return p
}

func routine[F any](t testing.TB, p *jit.Program, name string) F {
	t.Helper()
	f, err := jit.Func[F](p, name)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// atEachLevel compiles a module at each level, and runs a test on that.
func atEachLevel(t *testing.T, m *jit.Module, test func(t *testing.T, p *jit.Program)) {
	t.Helper()
	for _, level := range levels {
		t.Run(level.String(), func(t *testing.T) { test(t, compile(t, m, jit.SetLevel(level))) })
	}
}

// onEachHost builds a module for each host, and goes on as atEachLevel does.
func onEachHost(t *testing.T, build func(m *jit.Module), test func(t *testing.T, p *jit.Program)) {
	t.Helper()
	for _, h := range hosts() {
		t.Run(h.name, func(t *testing.T) {
			m := jit.NewModule(t.Name())
			m.DisableFeatures(h.disabled...)
			build(m)
			atEachLevel(t, m, test)
		})
	}
}
