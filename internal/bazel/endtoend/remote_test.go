//go:build bazel

package endtoend

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.com/sz/bisect"
	"example.com/sz/internal/cli"
)

// remote is Bazel's reference worker.
type remote struct {
	address, dir string
	cmd          *exec.Cmd
}

func startRemote(t *testing.T) *remote {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	r := &remote{address: listener.Addr().String(), dir: t.TempDir()}
	check(listener.Close())
	t.Cleanup(r.kill)
	check(r.start())
	return r
}

// start gives the worker an empty store, so it has lost all that was uploaded before.
func (r *remote) start() error {
	dir := must(os.MkdirTemp(r.dir, ""))
	log := must(os.Create(filepath.Join(dir, "log")))
	defer log.Close()
	_, port, _ := net.SplitHostPort(r.address)
	r.cmd = exec.Command(filepath.Join(root, "scripts/remote-worker"), port, dir)
	r.cmd.Stderr, r.cmd.SysProcAttr = log, &syscall.SysProcAttr{Setpgid: true}
	check(r.cmd.Start())
	for deadline := time.Now().Add(5 * time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		if conn, err := net.Dial("tcp", r.address); err == nil {
			return conn.Close()
		}
	}
	return fmt.Errorf("the worker did not start:\n%s", must(os.ReadFile(log.Name())))
}

// kill ends the worker and the actions that it is running.
func (r *remote) kill() {
	_ = syscall.Kill(-r.cmd.Process.Pid, syscall.SIGKILL)
	_ = r.cmd.Wait()
}

func (r *remote) flags(before ...string) []string {
	return append(before, "--remote_executor=grpc://"+r.address, "--spawn_strategy=remote", "--remote_retries=1")
}

func wantRunner(t *testing.T, spawns []spawn, runner string, atLeast int) {
	t.Helper()
	for _, s := range spawns {
		if !strings.HasPrefix(s.Runner, runner) {
			t.Errorf("%s of %s ran by %q, want %q", s.Mnemonic, s.TargetLabel, s.Runner, runner)
		}
	}
	if len(spawns) < atLeast {
		t.Errorf("%d actions ran, want at least %d", len(spawns), atLeast)
	}
}

func TestRemote(t *testing.T) {
	t.Parallel()
	const faulty = "//ledger:faulty_test"
	r, w := startRemote(t), newWorkspace(t, "first")
	built := w.call(t, r.flags("test", "//...")...)
	wantRunner(t, built, "remote", 40)

	t.Run("SecondCheckout", func(t *testing.T) {
		second := newWorkspace(t, "another checkout")
		wantRunner(t, second.call(t, r.flags("test", "//...")...), "remote cache hit", len(built))
		t.Run("WORKSPACE", func(t *testing.T) {
			wantText(t, second.run(t, 0, second.bazel, "test", "//...", "--noenable_bzlmod"), "3 tests pass")
			report, _ := second.search(t, second.szbisect(faulty, "-j", "9"), "--", "--noenable_bzlmod", "--jobs=2")
			wantCulprit(t, report, "checksum::adler32")
		})
	})

	// This comes first, while the worker has none of the search's executables.
	var disturbed bisect.Report
	t.Run("FailedUploads", func(t *testing.T) {
		p := startProxy(t, r.address)
		var output string
		disturbed, output = w.search(t, w.szbisect(faulty, "-j", "3"), append(r.flags("--"), "--remote_executor=grpc://"+p.address, "--remote_retries=0")...)
		wantCulprit(t, disturbed, "checksum::adler32")
		if retries := strings.Count(output, "probes brought no result"); p.cuts.Load() < 2 || retries < 2 {
			t.Errorf("%d uploads were cut, and %d rounds tried again:\n%s", p.cuts.Load(), retries, output)
		}
	})

	t.Run("Search", func(t *testing.T) {
		report, _ := w.search(t, w.szbisect(faulty, "-j", "3"), r.flags("--")...)
		wantCulprit(t, report, "checksum::adler32")
		if disturbed.Runs != 0 && disturbed.Runs != report.Runs {
			t.Errorf("it takes %d runs, but %d when uploads fail", report.Runs, disturbed.Runs)
		}
		wantRunner(t, w.spawns(), "remote", report.Runs)
		probes, patched, boards := 0, 0, map[string]bool{}
		for _, s := range w.spawns() {
			own, board := 0, false
			for _, input := range s.Inputs {
				switch dir, name := filepath.Split(input.Path); {
				case !strings.HasSuffix(dir, "szbisect_probes/"):
				case name == "switchboard":
					boards[input.Digest.Hash], board = true, true
				case name != "switchboard.json":
					own += int(must(input.Digest.SizeBytes.Int64()))
				}
			}
			if own == 0 { // not a probe, or the action that writes its test.xml
				continue
			}
			probes++
			if s.Runner != "remote" || s.CacheHit || s.Mnemonic != "TestRunner" {
				t.Errorf("%s of %s ran by %q", s.Mnemonic, s.TargetLabel, s.Runner)
			}
			if board {
				patched++
				if own > 1000 {
					t.Errorf("%s has %d bytes of its own", s.TargetLabel, own)
				}
			}
		}
		t.Logf("%d runs, %d remote probes, %d of them patched", report.Runs, probes, patched)
		if probes != report.Runs || patched < 6 || len(boards) != 1 {
			t.Errorf("%d runs took %d probes, %d of which patched %d switchboards", report.Runs, probes, patched, len(boards))
		}
	})

	t.Run("HangAndEarlyExit", func(t *testing.T) {
		w.addArchive("testdata/awkward.txtar")
		report, _ := w.search(t, w.szbisect("//hang:hang_test", "-timeout", "1s"), r.flags("--")...)
		wantCulprit(t, report, "wait_for_nothing")
		if !report.Culprits[0].Hang {
			t.Error("it is not called a hang")
		}
		report, _ = w.search(t, w.szbisect("//hang:early_test"), r.flags("--")...)
		wantCulprit(t, report, "wait_for_nothing")
	})

	w.addArchive("testdata/options.txtar")
	t.Run("AllResumed", func(t *testing.T) { testAllResumed(t, w, r.flags("--")) })
	if *long {
		t.Run("Explain", func(t *testing.T) { testExplain(t, w, r.flags("--")) })
		t.Run("Flaky", func(t *testing.T) { testFlaky(t, w, r.flags("--")) })
		t.Run("Wide", func(t *testing.T) { testWide(t, w, r.flags("--")) })
		t.Run("Suite", func(t *testing.T) {
			w.pasteDocs(t)
			wantRunner(t, w.call(t, r.flags("test", "//bench:mine")...), "remote", 5)
		})
		t.Run("DefaultToolchain", func(t *testing.T) { testDefaultToolchain(t, r) })
	}

	t.Run("Bazel9", func(t *testing.T) {
		nine := newWorkspace(t, "nine", "USE_BAZEL_VERSION=9.0.0", "SZ_BAZEL_OFFLINE=1")
		nine.addArchive("testdata/nine.txtar")
		wantText(t, nine.run(t, 0, nine.bazel, "test", "//ir:ir_test"), "worker", "1 test passes")
		report, _ := nine.search(t, []string{nine.bazel, "run", "//nine:bisect", "--"})
		wantCulprit(t, report, "adler32")
		report, _ = nine.search(t, nine.szbisect("//nine:faulty_test", "-j", "2"))
		wantCulprit(t, report, "adler32")
		report, _ = nine.search(t, nine.szbisect("//nine:faulty_test", "-j", "2"), r.flags("--")...)
		wantCulprit(t, report, "adler32")
		wantRunner(t, nine.spawns(), "remote", report.Runs)
	})

	t.Run("LostWorker", func(t *testing.T) {
		// From the sixth run on, which is the search proper, the first that has passed waits to be killed.
		dir := t.TempDir()
		runner, waiting := filepath.Join(dir, "runner"), filepath.Join(dir, "waiting")
		script := fmt.Sprintf("#!/bin/sh\necho >>%s\n[ $(wc -l <%[1]s) -ge 6 ] && \"$@\" && mkdir %s && sleep 600\nexec \"$@\"\n", cli.Join(runner+".runs"), cli.Join(waiting))
		check(os.WriteFile(runner, []byte(script), 0o777))
		restarted := make(chan error, 1)
		go func() {
			for _, err := os.Stat(waiting); err != nil; _, err = os.Stat(waiting) {
				time.Sleep(50 * time.Millisecond)
				if t.Context().Err() != nil {
					return
				}
			}
			r.kill()
			time.Sleep(2 * time.Second) // for Bazel's own retries to run out
			restarted <- r.start()
		}()
		report, output := w.search(t, w.szbisect(faulty, "-j", "3", "-timeout", "10m", "-runner", cli.Join(runner)), r.flags("--")...)
		wantCulprit(t, report, "checksum::adler32")
		wantText(t, output, "probes brought no result")
		if !t.Failed() {
			check(<-restarted)
		}
	})
}

// testDefaultToolchain has the worker build the commands too.
func testDefaultToolchain(t *testing.T, r *remote) {
	checkout := func(name string) *workspace {
		w := newWorkspace(t, name)
		rc := strings.Replace(w.read("user.bazelrc"), "common --config=installed\n", "", 1)
		check(os.WriteFile(filepath.Join(w.dir, "user.bazelrc"), []byte(rc), 0o666))
		return w
	}
	w := checkout("default")
	built := w.call(t, r.flags("test", "//...")...)
	wantRunner(t, built, "remote", 40)
	if !slices.ContainsFunc(built, func(s spawn) bool { return s.Mnemonic == "GoLink" }) {
		t.Error("rules_go linked no command")
	}
	wantRunner(t, checkout("again").call(t, r.flags("test", "//...")...), "remote cache hit", len(built))
	report, _ := w.search(t, w.szbisect("//ledger:faulty_test", "-j", "3"), r.flags("--")...)
	wantCulprit(t, report, "checksum::adler32")
	wantRunner(t, w.spawns(), "remote", report.Runs)
}
