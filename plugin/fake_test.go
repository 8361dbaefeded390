package plugin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"google.golang.org/grpc"

	"example.com/sz/plugin/internal/wire"
)

// The test binary plays the plugin, and for the tests that kill one, the host too.
func TestMain(m *testing.M) {
	if os.Getenv("PLUGIN_TEST_ROLE") != "" {
		signal.Reset(syscall.SIGTERM) // which the main function of rules_go catches
	}
	switch os.Getenv("PLUGIN_TEST_ROLE") {
	case "plugin":
		Serve(&fake{met: make(chan struct{})})
	case "future plugin":
		handshake.ProtocolVersion++
		Serve(&fake{})
	case "bare plugin":
		fmt.Fprintln(os.Stderr, serveBare())
	case "host":
		fmt.Println(playHost(os.Args[1], os.Args[2:]))
	default:
		os.Exit(m.Run())
	}
}

// serveBare does only what docs/plugins.md asks of a plugin in another language.
func serveBare() error {
	socket := filepath.Join(os.Getenv("PLUGIN_UNIX_SOCKET_DIR"), "socket")
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return err
	}
	rpc := grpc.NewServer()
	wire.RegisterBackendServer(rpc, &server{backend: &fake{}})
	fmt.Printf("1|1|unix|%s|grpc\n", socket)
	return rpc.Serve(listener)
}

func playHost(path string, args []string) error {
	client, err := Start(context.Background(), path, Options{Timeout: time.Hour})
	if err != nil {
		return err
	}
	defer client.Close()
	_, err = client.Compile(context.Background(), &Request{Args: args})
	return err
}

// fake does what the first argument says.
type fake struct{ met chan struct{} }

func (*fake) Identity(_ context.Context, args []string) (string, error) {
	if len(args) == 0 {
		return "", nil
	}
	wrapped, err := os.ReadFile(args[0])
	return string(wrapped), err
}

func (f *fake) Compile(ctx context.Context, req *Request) (*Result, error) {
	switch req.Args[0] {
	case "echo":
		return &Result{
			Object:      req.Module,
			Diagnostics: fmt.Sprintln(req.Name, req.Args, req.Sections),
			Skipped:     []Skipped{{"f\xff", "inline asm"}, {"g", "too wide"}},
		}, nil
	case "refuse":
		return nil, errors.New(string(req.Module))
	case "nothing":
		return &Result{}, nil
	case "meet": // returns only when a second call is under way
		select {
		case f.met <- struct{}{}:
		case <-f.met:
		}
	case "panic":
		panic("out of registers")
	case "die":
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
	case "freeze":
		_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP)
		time.Sleep(time.Hour)
	case "wait":
		<-ctx.Done()
	case "llc":
		return LLC(req.Args[1]).Compile(ctx, req)
	case "wrap":
		return nil, playHost(req.Args[1], req.Args[2:])
	}
	return &Result{Object: []byte(strconv.Itoa(os.Getpid()))}, nil
}

// scene is a test's own TMPDIR and a record of the processes started, to see what is left behind.
type scene struct {
	*testing.T
	dir, tmp string
}

func newScene(t *testing.T) *scene {
	// Not t.TempDir, whose name is too long to hold a socket.
	dir, err := os.MkdirTemp("/tmp", "scene ")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	s := &scene{T: t, dir: dir, tmp: filepath.Join(dir, "tmp")}
	s.must(os.Mkdir(s.tmp, 0o700))
	t.Setenv("TMPDIR", s.tmp)
	t.Setenv("SCENE", dir)
	self, err := os.Executable()
	s.must(err)
	t.Setenv("SELF", self)
	return s
}

func (s *scene) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// The bodies of scripts. serve has a child that ignores polite signals, as a careless plugin might.
const (
	stubbornChild = `(trap '' HUP INT TERM; exec sleep 600) & echo $! >>"$SCENE/pids"; `
	serve         = stubbornChild + `PLUGIN_TEST_ROLE=plugin exec "$SELF"`
	hang          = stubbornChild + `touch "$TMPDIR/scratch" "$SCENE/hanging"; wait`
)

func (s *scene) script(name, body string) string {
	s.Helper()
	path := filepath.Join(s.dir, name)
	s.must(os.WriteFile(path, []byte("#!/bin/sh\necho $$ >>\"$SCENE/pids\"\n"+body+"\n"), 0o700))
	return path
}

// start starts the fake, and at the end of the test closes it and checks that nothing is left.
func (s *scene) start(opts Options) *Client {
	s.Helper()
	client, err := Start(s.Context(), s.script("fake", serve), opts)
	s.must(err)
	s.Cleanup(func() {
		client.Close()
		s.checkNothingLeft()
	})
	return client
}

func (s *scene) checkNothingLeft() {
	s.Helper()
	pids, err := os.ReadFile(filepath.Join(s.dir, "pids"))
	s.must(err)
	for pid := range strings.FieldsSeq(string(pids)) {
		s.await("process "+pid+" to end", func() bool {
			state := processState(pid)
			return state == "" || state == "Z"
		})
	}
	s.await("TMPDIR to be empty", func() bool {
		entries, err := os.ReadDir(s.tmp)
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

func (s *scene) await(what string, done func() bool) {
	s.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("waited in vain for %s", what)
		}
	}
}

// startHost starts a host in a process group of its own, as a shell would, and waits for a hang.
func (s *scene) startHost(args ...string) *exec.Cmd {
	host := exec.Command(os.Getenv("SELF"), args...)
	host.Env = append(os.Environ(), "PLUGIN_TEST_ROLE=host")
	host.Stdout, host.Stderr = io.Discard, io.Discard // Wait then also waits for whatever holds them
	host.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	s.must(host.Start())
	s.Cleanup(func() { _ = host.Process.Kill() })
	s.await("the plugin to hang", func() bool {
		_, err := os.Stat(filepath.Join(s.dir, "hanging"))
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
