package plugin

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/sz/internal/build/toolpath"
)

func compile(t *testing.T, backend Backend, args ...string) (*Result, error) {
	return backend.Compile(t.Context(), &Request{Args: args})
}

func TestEveryFieldSurvivesAtAnySize(t *testing.T) {
	f := newFixture(t)
	client := f.start(Options{})
	for _, size := range []int{1, partSize, partSize + 1, 20<<20 + 3} {
		module := make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{}).Read(module)
		req := &Request{Name: "caf\xe9.c", Module: module, Args: []string{"echo", "", "a b", "\xff"}, Sections: true}
		result, err := client.Compile(t.Context(), req)
		f.must(err)
		if !bytes.Equal(result.Object, module) {
			t.Errorf("a module of %d bytes came back changed", size)
		}
		if want := "caf\xe9.c [echo  a b \xff] true\n"; result.Diagnostics != want {
			t.Errorf("got diagnostics %q, want %q", result.Diagnostics, want)
		}
		if want := []Skipped{{"f\xff", "inline asm"}, {"g", "too wide"}}; !slices.Equal(result.Skipped, want) {
			t.Errorf("got skipped %q, want %q", result.Skipped, want)
		}
		req.Args = []string{"refuse"}
		if _, err := client.Compile(t.Context(), req); err == nil || err.Error() != string(module) {
			t.Errorf("an error of %d bytes came back changed", size)
		}
	}
}

func TestAnEmptyAnswerIsAnError(t *testing.T) {
	f := newFixture(t)
	client := f.start(Options{})
	_, err := compile(t, client, "nothing")
	wantError(t, err, "neither an object nor an error")
}

func TestOneProcessServesConcurrentCalls(t *testing.T) {
	f := newFixture(t)
	client := f.start(Options{})
	var calls sync.WaitGroup
	for range 16 {
		calls.Go(func() {
			result, err := compile(t, client, "meet")
			if err != nil {
				t.Error(err)
				return
			}
			if pid := string(result.Object); pid != client.process.ID() {
				t.Errorf("served by process %s, want %s", pid, client.process.ID())
			}
		})
	}
	calls.Wait()
}

func TestACancelledCallLeavesThePluginRunning(t *testing.T) {
	f := newFixture(t)
	client := f.start(Options{})
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(20*time.Millisecond, cancel)
	if _, err := client.Compile(ctx, &Request{Args: []string{"wait"}}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
	_, err := compile(t, client, "pid")
	f.must(err)
}

func TestIdentityFollowsThePluginAndWhatItWraps(t *testing.T) {
	f := newFixture(t)
	identity := func(script, wrapped string) string {
		client, err := Start(t.Context(), f.script("fake", script), Options{})
		f.must(err)
		defer client.Close()
		id, err := client.Identity(t.Context(), []string{f.script("wrapped", wrapped)})
		f.must(err)
		return id
	}
	first := identity(serve, "1")
	if identity(serve, "1") != first {
		t.Error("a second start has another identity")
	}
	if identity(serve+" # rebuilt", "1") == first {
		t.Error("the identity ignores the plugin's file")
	}
	if identity(serve, "2") == first {
		t.Error("the identity ignores what the plugin wraps")
	}
	_, err := f.start(Options{}).Identity(t.Context(), []string{"absent"})
	wantError(t, err, "fake", "absent")
}

func TestOutputIsForwarded(t *testing.T) {
	f := newFixture(t)
	var output lockedBuffer
	client, err := Start(t.Context(), f.script("chatty", "echo hello >&2; "+serve), Options{Output: &output})
	f.must(err)
	client.Close()
	if output.String() != "hello\n" {
		t.Errorf("got output %q", output.String())
	}
}

func TestAwkwardTMPDIR(t *testing.T) {
	dirs := map[string]string{
		"long":              strings.Repeat("x", 150),
		"bar":               "a|b",
		"longest that fits": "",
	}
	for name, dir := range dirs {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			if dir == "" {
				dir = strings.Repeat("x", 60-len(f.tmp)-1)
			}
			f.tmp = filepath.Join(f.tmp, dir)
			f.must(os.Mkdir(f.tmp, 0o700))
			t.Setenv("TMPDIR", f.tmp)
			client := f.start(Options{})
			_, err := compile(t, client, "pid")
			f.must(err)
			client.Close()
			if _, err := os.Stat(client.process.dir); !errors.Is(err, os.ErrNotExist) {
				t.Errorf("%s is left: %v", client.process.dir, err)
			}
		})
	}
}

func TestFind(t *testing.T) {
	f := newFixture(t)
	self := os.Getenv("SELF")
	onPath := f.script("mine", "")
	f.script(filepath.Base(self), "")
	t.Setenv("PATH", f.dir)
	paths := map[string]string{
		filepath.Base(self): self,
		"mine":              onPath,
		onPath:              onPath,
	}
	for name, want := range paths {
		if got, err := toolpath.Plugin(name); got != want {
			t.Errorf("Plugin(%q) = %q, %v; want %q", name, got, err, want)
		}
	}
	_, err := toolpath.Plugin("absent")
	wantError(t, err, "absent", filepath.Dir(self), "PATH")
	_, err = toolpath.Plugin("./absent")
	wantError(t, err, "plugin ./absent", "no such file")
}

func TestAPluginNeedsNoneOfGoPluginsServices(t *testing.T) {
	f := newFixture(t)
	path := f.script("bare", stubbornChild+`PLUGIN_TEST_ROLE='bare plugin' exec "$SELF"`)
	client, err := Start(t.Context(), path, Options{})
	f.must(err)
	module := make([]byte, 5<<20)
	result, err := client.Compile(t.Context(), &Request{Module: module, Args: []string{"echo"}})
	if err != nil {
		t.Error(err)
	} else if len(result.Object) != len(module) {
		t.Errorf("got %d bytes, want %d", len(result.Object), len(module))
	}
	client.Close()
	f.checkNothingLeft()
}
