//go:build bazel

package endtoend

import (
	"context"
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

	"example.com/sz/internal/support/shell"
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
	r.cmd.Stderr = log
	r.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	check(r.cmd.Start())
	deadline := time.Now().Add(5 * time.Minute)
	for time.Now().Before(deadline) {
		if conn, err := net.Dial("tcp", r.address); err == nil {
			return conn.Close()
		}
		time.Sleep(100 * time.Millisecond)
	}
	return fmt.Errorf("the worker did not start:\n%s", must(os.ReadFile(log.Name())))
}

// kill ends the worker and the actions that it is running.
func (r *remote) kill() {
	_ = syscall.Kill(-r.cmd.Process.Pid, syscall.SIGKILL)
	_ = r.cmd.Wait()
}

// flags returns the given words, and then Bazel's flags for running everything on the worker.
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

const faultyTest = "//ledger:faulty_test"

// TestRemote has its parts share a worker, a Bazel server and what they have built.
func TestRemote(t *testing.T) {
	t.Parallel()
	r := startRemote(t)
	w := newWorkspace(t, "first")
	built := w.call(t, r.flags("test", "//...")...)
	wantRunner(t, built, "remote", 40)
	t.Run("SecondCheckout", func(t *testing.T) { testSecondCheckout(t, r, len(built)) })

	// This comes first, while the worker has none of the search's executables.
	var runsWithFailedUploads int
	t.Run("FailedUploads", func(t *testing.T) { runsWithFailedUploads = testFailedUploads(t, w, r) })
	t.Run("Search", func(t *testing.T) { testRemoteSearch(t, w, r, runsWithFailedUploads) })
	t.Run("HangAndEarlyExit", func(t *testing.T) { testHangAndEarlyExit(t, w, r) })

	w.addArchive("testdata/options.txtar")
	t.Run("AllResumed", func(t *testing.T) { testAllResumed(t, w, r.flags("--")) })
	if *long {
		t.Run("Explain", func(t *testing.T) { testExplain(t, w, r.flags("--")) })
		t.Run("Flaky", func(t *testing.T) { testFlaky(t, w, r.flags("--")) })
		t.Run("Wide", func(t *testing.T) { testWide(t, w, r.flags("--")) })
		t.Run("Suite", func(t *testing.T) {
			w.pasteDocs(t)
			spawns := w.call(t, r.flags("test", "//bench:mine")...)
			wantRunner(t, spawns, "remote", 5)
		})
		t.Run("DefaultToolchain", func(t *testing.T) { testDefaultToolchain(t, r) })
	}
	t.Run("Bazel9", func(t *testing.T) { testBazel9(t, r) })
	t.Run("LostWorker", func(t *testing.T) { testLostWorker(t, w, r) })
}

// testSecondCheckout checks that a checkout elsewhere finds all of the first one's actions in the cache.
func testSecondCheckout(t *testing.T, r *remote, actions int) {
	w := newWorkspace(t, "another checkout")
	spawns := w.call(t, r.flags("test", "//...")...)
	wantRunner(t, spawns, "remote cache hit", actions)
	t.Run("WORKSPACE", func(t *testing.T) {
		wantText(t, w.run(t, 0, w.bazel, "test", "//...", "--noenable_bzlmod"), "3 tests pass")
		report, _ := w.search(t, w.szbisect(faultyTest, "-j", "9"), "--", "--noenable_bzlmod", "--jobs=2")
		wantCulprit(t, report, "checksum::adler32")
	})
}

// testFailedUploads searches through a proxy that cuts uploads, and returns how many runs that took.
func testFailedUploads(t *testing.T, w *workspace, r *remote) int {
	p := startProxy(t, r.address)
	bazelFlags := append(r.flags("--"), "--remote_executor=grpc://"+p.address, "--remote_retries=0")
	report, output := w.search(t, w.szbisect(faultyTest, "-j", "3"), bazelFlags...)
	wantCulprit(t, report, "checksum::adler32")
	retries := strings.Count(output, "probes brought no result")
	if p.cuts.Load() < 2 || retries < 2 {
		t.Errorf("%d uploads were cut, and %d rounds tried again:\n%s", p.cuts.Load(), retries, output)
	}
	return report.Runs
}

// probeInputs returns the hash of an action's switchboard, if it has one, and the size of the inputs
// that it does not share with other probes.
func probeInputs(s spawn) (switchboard string, ownBytes int64) {
	for _, input := range s.Inputs {
		dir, name := filepath.Split(input.Path)
		if !strings.HasSuffix(dir, "szbisect_probes/") {
			continue
		}
		switch name {
		case "switchboard":
			switchboard = input.Digest.Hash
		case "switchboard.json": // shared too
		default:
			ownBytes += must(input.Digest.SizeBytes.Int64())
		}
	}
	return switchboard, ownBytes
}

// testRemoteSearch checks that each run is one remote action, and that probes share one switchboard.
// runsWithFailedUploads is 0 if that search was not made.
func testRemoteSearch(t *testing.T, w *workspace, r *remote, runsWithFailedUploads int) {
	report, _ := w.search(t, w.szbisect(faultyTest, "-j", "3"), r.flags("--")...)
	wantCulprit(t, report, "checksum::adler32")
	if runsWithFailedUploads != 0 && runsWithFailedUploads != report.Runs {
		t.Errorf("it takes %d runs, but %d when uploads fail", report.Runs, runsWithFailedUploads)
	}
	wantRunner(t, w.spawns(), "remote", report.Runs)

	var probes, patched int
	boards := map[string]bool{}
	for _, s := range w.spawns() {
		board, ownBytes := probeInputs(s)
		if board != "" {
			boards[board] = true
		}
		if ownBytes == 0 { // not a probe, or the action that writes its test.xml
			continue
		}
		probes++
		if s.Runner != "remote" || s.CacheHit || s.Mnemonic != "TestRunner" {
			t.Errorf("%s of %s ran by %q", s.Mnemonic, s.TargetLabel, s.Runner)
		}
		if board != "" {
			patched++
			if ownBytes > 1000 {
				t.Errorf("%s has %d bytes of its own", s.TargetLabel, ownBytes)
			}
		}
	}
	t.Logf("%d runs, %d remote probes, %d of them patched", report.Runs, probes, patched)
	if probes != report.Runs || patched < 6 || len(boards) != 1 {
		const format = "%d runs took %d probes, %d of which patched %d switchboards"
		t.Errorf(format, report.Runs, probes, patched, len(boards))
	}
}

func testHangAndEarlyExit(t *testing.T, w *workspace, r *remote) {
	w.addArchive("testdata/awkward.txtar")
	report, _ := w.search(t, w.szbisect("//hang:hang_test", "-timeout", "1s"), r.flags("--")...)
	wantCulprit(t, report, "wait_for_nothing")
	if !report.Culprits[0].Hang {
		t.Error("it is not called a hang")
	}
	report, _ = w.search(t, w.szbisect("//hang:early_test"), r.flags("--")...)
	wantCulprit(t, report, "wait_for_nothing")
}

func testBazel9(t *testing.T, r *remote) {
	w := newWorkspace(t, "nine", "USE_BAZEL_VERSION=9.0.0", "SZ_BAZEL_OFFLINE=1")
	w.addArchive("testdata/nine.txtar")
	wantText(t, w.run(t, 0, w.bazel, "test", "//ir:ir_test"), "worker", "1 test passes")
	report, _ := w.search(t, w.bazelRun("//nine:bisect"))
	wantCulprit(t, report, "adler32")
	report, _ = w.search(t, w.szbisect("//nine:faulty_test", "-j", "2"))
	wantCulprit(t, report, "adler32")
	report, _ = w.search(t, w.szbisect("//nine:faulty_test", "-j", "2"), r.flags("--")...)
	wantCulprit(t, report, "adler32")
	wantRunner(t, w.spawns(), "remote", report.Runs)
}

// testLostWorker kills the worker in the middle of a probe, and starts a new one.
func testLostWorker(t *testing.T, w *workspace, r *remote) {
	// The search proper starts with the sixth run. From then on, the first run that passes makes the
	// directory waiting, and sleeps until it is killed.
	dir := t.TempDir()
	wrapper := filepath.Join(dir, "runner")
	waiting := filepath.Join(dir, "waiting")
	runLog := shell.Join(wrapper + ".runs")
	writeScript(wrapper,
		"echo >>"+runLog,
		fmt.Sprintf(`[ $(wc -l <%s) -ge 6 ] && "$@" && mkdir %s && sleep 600`, runLog, shell.Join(waiting)),
		`exec "$@"`,
	)
	restarted := make(chan error, 1)
	go func() {
		if err := awaitFile(t.Context(), waiting); err != nil {
			return // the test has ended
		}
		r.kill()
		time.Sleep(2 * time.Second) // for Bazel's own retries to run out
		restarted <- r.start()
	}()
	command := w.szbisect(faultyTest, "-j", "3", "-timeout", "10m", "-runner", shell.Join(wrapper))
	report, output := w.search(t, command, r.flags("--")...)
	wantCulprit(t, report, "checksum::adler32")
	wantText(t, output, "probes brought no result")
	if !t.Failed() {
		check(<-restarted)
	}
}

func awaitFile(ctx context.Context, path string) error {
	for ctx.Err() == nil {
		if _, err := os.Stat(path); err == nil {
			return nil
		}
		time.Sleep(50 * time.Millisecond)
	}
	return ctx.Err()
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
	rebuilt := checkout("again").call(t, r.flags("test", "//...")...)
	wantRunner(t, rebuilt, "remote cache hit", len(built))
	report, _ := w.search(t, w.szbisect(faultyTest, "-j", "3"), r.flags("--")...)
	wantCulprit(t, report, "checksum::adler32")
	wantRunner(t, w.spawns(), "remote", report.Runs)
}
