package plugin

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// fixture gives a test its own TMPDIR and records the processes that it starts, to see what is left
// behind. Scripts find its directory in $FIXTURE, and the test binary in $SELF.
type fixture struct {
	*testing.T
	dir, tmp string
}

func newFixture(t *testing.T) *fixture {
	// Not t.TempDir, whose name is too long to hold a socket.
	dir, err := os.MkdirTemp("/tmp", "test ")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	f := &fixture{T: t, dir: dir, tmp: filepath.Join(dir, "tmp")}
	f.must(os.Mkdir(f.tmp, 0o700))
	t.Setenv("TMPDIR", f.tmp)
	t.Setenv("FIXTURE", dir)
	self, err := os.Executable()
	f.must(err)
	t.Setenv("SELF", self)
	return f
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// The bodies of scripts. serve has a child that ignores polite signals, as a careless plugin might.
const (
	stubbornChild = `(trap '' HUP INT TERM; exec sleep 600) & echo $! >>"$FIXTURE/pids"; `
	serve         = stubbornChild + `PLUGIN_TEST_ROLE=plugin exec "$SELF"`
	hang          = stubbornChild + `touch "$TMPDIR/scratch" "$FIXTURE/hanging"; wait`
)

// script writes a shell script that records its process id, and returns its path.
func (f *fixture) script(name, body string) string {
	f.Helper()
	path := filepath.Join(f.dir, name)
	text := "#!/bin/sh\necho $$ >>\"$FIXTURE/pids\"\n" + body + "\n"
	f.must(os.WriteFile(path, []byte(text), 0o700))
	return path
}

// start starts the fake, and at the end of the test closes it and checks that nothing is left.
func (f *fixture) start(opts Options) *Client {
	f.Helper()
	client, err := Start(f.Context(), f.script("fake", serve), opts)
	f.must(err)
	f.Cleanup(func() {
		client.Close()
		f.checkNothingLeft()
	})
	return client
}

func (f *fixture) checkNothingLeft() {
	f.Helper()
	pids, err := os.ReadFile(filepath.Join(f.dir, "pids"))
	f.must(err)
	for pid := range strings.FieldsSeq(string(pids)) {
		f.await("process "+pid+" to end", func() bool {
			state := processState(pid)
			return state == "" || state == "Z"
		})
	}
	f.await("TMPDIR to be empty", func() bool {
		entries, err := os.ReadDir(f.tmp)
		return err == nil && len(entries) == 0
	})
}

// processState returns the letter that ps shows, or nothing if there is no such process.
func processState(pid string) string {
	stat, _ := os.ReadFile("/proc/" + pid + "/stat")
	_, rest, _ := strings.Cut(string(stat), ") ")
	state, _, _ := strings.Cut(rest, " ")
	return state
}

func (f *fixture) await(what string, done func() bool) {
	f.Helper()
	deadline := time.Now().Add(30 * time.Second)
	for !done() {
		if time.Now().After(deadline) {
			f.Fatalf("waited in vain for %s", what)
		}
		time.Sleep(5 * time.Millisecond)
	}
}

// startHost starts a host in a process group of its own, as a shell would, and waits for a hang.
func (f *fixture) startHost(args ...string) *exec.Cmd {
	host := exec.Command(os.Getenv("SELF"), args...)
	host.Env = append(os.Environ(), "PLUGIN_TEST_ROLE=host")
	// These make pipes, so that Wait also waits for any process that still holds them.
	host.Stdout = io.Discard
	host.Stderr = io.Discard
	host.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	f.must(host.Start())
	f.Cleanup(func() { _ = host.Process.Kill() })
	f.await("the plugin to hang", func() bool {
		_, err := os.Stat(filepath.Join(f.dir, "hanging"))
		return err == nil
	})
	return host
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
}

// lockedBuffer can be read while a plugin writes to it.
type lockedBuffer struct {
	mu   sync.Mutex
	text []byte
}

func (b *lockedBuffer) Write(text []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.text = append(b.text, text...)
	return len(text), nil
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return string(b.text)
}
