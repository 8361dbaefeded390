package plugin

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

func TestAPluginThatDoesNotStart(t *testing.T) {
	cases := map[string]struct {
		script  string
		timeout time.Duration
		want    []string
	}{
		"exits": {
			script: stubbornChild + "echo no licence >&2; exit 3",
			want:   []string{"exit status 3", "no licence"},
		},
		"is no plugin": {
			script: "echo usage: cat; " + hang,
			want:   []string{"usage: cat", "handshake"},
		},
		"floods": {
			script: stubbornChild + "cat /dev/zero",
			want:   []string{"handshake"},
		},
		"hangs": {
			script:  hang,
			timeout: time.Second,
			want:    []string{"hung: no handshake within 1s"},
		},
		"does not listen": {
			script: `echo "1|1|unix|$TMPDIR/socket|grpc"; ` + hang,
			want:   []string{"socket"},
		},
		"is from the future": {
			script: `PLUGIN_TEST_ROLE='future plugin' exec "$SELF"`,
			want:   []string{"another version of the protocol", "version: 2"},
		},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			path := f.script("mine", c.script)
			_, err := Start(t.Context(), path, Options{Timeout: c.timeout})
			t.Log(err)
			wantError(t, err, append(c.want, path)...)
			f.checkNothingLeft()
		})
	}
}

func TestAFileThatCannotBeExecuted(t *testing.T) {
	f := newFixture(t)
	f.must(os.WriteFile(filepath.Join(f.dir, "pids"), nil, 0o700))
	_, err := Start(t.Context(), filepath.Join(f.dir, "pids"), Options{})
	wantError(t, err, "pids", "exec format error")
	f.checkNothingLeft()
}

func TestCancellingTheStart(t *testing.T) {
	f := newFixture(t)
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	f.must(os.WriteFile(filepath.Join(f.dir, "pids"), nil, 0o600))
	if _, err := Start(ctx, f.script("mine", hang), Options{}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, want the context's error", err)
	}
	f.checkNothingLeft()
}

func TestAPluginThatFailsInACall(t *testing.T) {
	cases := map[string][]string{
		"panic":  {"crashed (exit status 2)", "panic: out of registers"},
		"die":    {"crashed (signal: killed)"},
		"wait":   {"hung: no answer within 200ms"},
		"freeze": {"hung: no answer within 200ms"},
	}
	for how, want := range cases {
		t.Run(how, func(t *testing.T) {
			f := newFixture(t)
			client := f.start(Options{})
			if how == "wait" || how == "freeze" {
				client.timeout = 200 * time.Millisecond
			}
			for _, arg := range []string{how, "pid"} { // a later call learns the same cause
				_, err := compile(t, client, arg)
				wantError(t, err, append(want, client.process.path)...)
			}
			f.checkNothingLeft() // even before Close
		})
	}
}

func TestClosingAFrozenPlugin(t *testing.T) {
	f := newFixture(t)
	client := f.start(Options{})
	f.must(client.process.cmd.Process.Signal(syscall.SIGSTOP))
	f.await("the plugin to stop", func() bool { return processState(client.process.ID()) == "T" })
	client.Close()
	_, err := compile(t, client, "pid")
	wantError(t, err, "has been closed")
}

// The signal goes to the host's process group, as Ctrl-C does.
func TestNothingOutlivesAKilledHost(t *testing.T) {
	// Each gives the host's arguments, from the path of the fake plugin and that of a script that hangs.
	cases := map[string]func(fake, hanging string) []string{
		"a script that is starting": func(_, hanging string) []string {
			return []string{hanging}
		},
		"a plugin that runs llc": func(fake, hanging string) []string {
			return []string{fake, "llc", hanging}
		},
		"a plugin that has a plugin": func(fake, hanging string) []string {
			return []string{fake, "wrap", fake, "llc", hanging}
		},
	}
	for _, sig := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL} {
		for name, hostArgs := range cases {
			t.Run(sig.String()+"/"+name, func(t *testing.T) {
				f := newFixture(t)
				args := hostArgs(f.script("fake", serve), f.script("slow", hang))
				host := f.startHost(args...)
				f.must(syscall.Kill(-host.Process.Pid, sig))
				wantError(t, host.Wait(), sig.String())
				f.checkNothingLeft()
			})
		}
	}
}
