// Package recording runs the user's own build with a wrapper as its compilers, and tells from what the
// wrapper saw how each executable and library is made.
//
// The wrapper runs the good side's compiler, so the tree is an ordinary good build. It keeps a copy of
// each object under its hash, and gives each binary a build ID. So objects are known again in archives,
// and binaries after they have been renamed, copied or stripped, with no model of ar, libtool or install.
//
//	recording.go  the directory of the records, and running the build
//	wrapper.go    what runs in place of a compiler
//	names.go      the names by which a build may call one
//	trace.go      the objects that a link has taken
//	stripped.go   knowing an object that has been stripped
//	variables.go  the directories that the environment gives a compiler
//	store.go      the records
//	rustc.go      the wrapper for rustc
//	crates.go     which crates a binary uses
//	mixed.go      links of C with Rust
//	partial.go    links that only join objects
//	binaries.go   finding the binaries in the tree
//	outside.go    finding their copies elsewhere
//	relink.go     from the record of a link to a command for other objects
//	runpath.go    the run paths of installed copies
//	watch.go      what a test does with the build
//	substitute.go giving the hybrid to a test that links again
package recording

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"example.com/sz/internal/build/cache"
	"example.com/sz/internal/program"
	"example.com/sz/internal/support/progress"
)

// Compilers are what the wrapper runs.
type Compilers struct {
	// Commands have absolute paths. There may be none for Fortran.
	Commands map[program.Driver][]string
	// Flags follow the build's own. LinkFlags follow those where it links.
	Flags, LinkFlags []string
	// TargetFlags go before the build's own.
	TargetFlags []string `json:",omitempty"`
	// Triple is set for another machine. LeavesHosts then keeps the host's compilers for the build's generators.
	Triple      string `json:"-"`
	LeavesHosts bool   `json:"-"`
	// Rust is set if the only command is rustc.
	Rust *Rust `json:",omitempty"`
	// OtherNames are more names by which the build may call each, such as those of the bad side.
	OtherNames map[program.Driver]string `json:"-"`
}

// A Recorder holds the records of the build in the working directory.
type Recorder struct {
	// Env leads a command to the wrapper. A test needs it too, since it may build more.
	Env []string

	// home is the directory of the wrappers and the records. commands may name places outside the tree.
	home     string
	commands []string
	isRust   bool
	store    store
	lock     *os.File
	events   progress.Sink
	// written holds the hash of each file that the last observed run has written.
	written map[string]string
}

// Open writes the wrappers. The caller must call Close.
//
// A build remembers its compilers' paths, so the wrappers stay, in the user's cache directory. So do the
// records, which spare the next search a clean build.
func Open(compilers Compilers, events progress.Sink) (*Recorder, error) {
	tree, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	root, err := os.UserCacheDir()
	if err != nil {
		return nil, fmt.Errorf("-build needs a place for its records: %w", err)
	}
	const keyLength = 16
	home := filepath.Join(root, "sz-builds", cache.Key(tree)[:keyLength])
	r := &Recorder{home: home, isRust: compilers.Rust != nil, events: events}
	r.lock, err = lockDir(home)
	if err != nil {
		return nil, err
	}
	// The other compilers follow from the one for C.
	goodSide := fmt.Sprintf("%q %q %q", compilers.Commands[program.CDriver], compilers.Flags, compilers.LinkFlags)
	bin, write := "bin", writeWrappers
	if compilers.Triple != "" {
		goodSide += fmt.Sprintf("%q", compilers.TargetFlags)
	}
	if compilers.LeavesHosts { // the scripts of an earlier search may have the host's names
		bin = "bin-" + compilers.Triple
	}
	if compilers.Rust != nil {
		goodSide += fmt.Sprintf("%q", compilers.Commands[program.RustDriver])
		bin, write = "bin-rust", writeRustWrappers
	}
	r.store, err = openStore(filepath.Join(home, "records"), cache.Key(goodSide)[:keyLength])
	if err == nil {
		r.Env, err = write(filepath.Join(home, bin), compilers, r.store)
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func lockDir(dir string) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	lock, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		_ = lock.Close()
		return nil, errors.New("-build: another szbisect or szbuild is using this directory's build")
	}
	return lock, nil
}

// Close lets another command use the tree.
func (r *Recorder) Close() { _ = r.lock.Close() }

// Clean runs the command that undoes the build. It may well fail where nothing has been built yet.
func (r *Recorder) Clean(ctx context.Context, command string) error {
	if err := r.run(ctx, "-clean", command); err != nil {
		r.events.Notef("%v", err)
	}
	return ctx.Err()
}

// Build runs the user's build.
func (r *Recorder) Build(ctx context.Context, command string) error {
	r.events.Notef("running the build with the good side's compiler")
	r.Mention(command)
	return r.run(ctx, "-build", command)
}

func (r *Recorder) run(ctx context.Context, flag, command string) error {
	log, err := os.Create(r.store.path("log" + flag))
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", command)
	cmd.Env = slices.Concat(cmd.Environ(), r.Env)
	cmd.Stdout = log // a pipe would keep us waiting for any daemon that the build starts
	cmd.Stderr = log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = 5 * time.Second
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w; its output is in %s, and ends:\n%s", flag, err, log.Name(), lastLines(log.Name()))
	}
	return nil
}

func lastLines(path string) string {
	const most = 15
	text, _ := os.ReadFile(path) // the message stands without it
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	return strings.Join(lines[max(0, len(lines)-most):], "\n")
}
