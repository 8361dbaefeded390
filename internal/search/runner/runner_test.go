package runner

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/sz/bisect"
)

func run(t *testing.T, test Test, executable string, options Options) *Run {
	t.Helper()
	runner, err := Start(test, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer runner.Close()
	run, err := runner.Run(t.Context(), executable, options)
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func TestAllOutputIsComparedButLittleIsKept(t *testing.T) {
	flood := func(middle string) *Run {
		const zeros = "head -c 10000000 /dev/zero"
		script := zeros + "; echo " + middle + "; " + zeros
		r := run(t, Test{Args: []string{"-c", script}}, "/bin/sh", Options{Verbose: true})
		if len(r.Stdout) > 2<<20 || !strings.Contains(string(r.Stdout), "bytes left out") {
			t.Errorf("kept %d bytes", len(r.Stdout))
		}
		return r
	}
	good := flood("a")
	for middle, want := range map[string]bisect.Verdict{"a": bisect.Pass, "b": bisect.Fail} {
		if got, _ := (Test{}).Judge(flood(middle), good); got != want {
			t.Errorf("output %s %v", middle, got)
		}
	}
}

func TestAnEndlessFloodTimesOut(t *testing.T) {
	r := run(t, Test{Command: "yes >&2 & yes"}, "", Options{Limit: 200 * time.Millisecond})
	if !r.TimedOut || len(r.Stdout)+len(r.Stderr) > 16<<10 {
		t.Errorf("%s, with %d bytes kept", r.Ending(), len(r.Stdout)+len(r.Stderr))
	}
}

func TestDaemonsEndWithTheRun(t *testing.T) {
	script, err := os.ReadFile("testdata/daemons.sh")
	if err != nil {
		t.Fatal(err)
	}
	r := run(t, Test{Command: string(script)}, "", Options{})
	pids := strings.Fields(string(r.Stdout))
	if len(pids) != 6 {
		t.Fatalf("the daemons are %v", pids)
	}
	for _, pid := range pids {
		if _, err := os.Stat("/proc/" + pid); err == nil {
			t.Errorf("process %s is still there", pid)
		}
	}
}

func TestThePathStaysOneWord(t *testing.T) {
	const path = "/a b/'c\"/$(d)`e`\\/<f>*{}"
	for _, command := range []string{
		`printf %s {}`,
		`printf %s "{}"`,
		`printf %s '{}'`,
		`printf %s "$(printf %s {})"`,
		`printf %s "$(printf %s "{}")"`,
		"printf %s \"`printf %s {}`\"",
		`: "it's" \"; (printf %s {})`,
		`case a in a) printf %s {};; esac`,
	} {
		if got := run(t, Test{Command: command}, path, Options{}); string(got.Stdout) != path {
			t.Errorf("%s printed %s%s", command, got.Stdout, got.Stderr)
		}
	}
}

func TestRestoreAfterACrash(t *testing.T) {
	for name, c := range map[string]struct{ before, since, want string }{
		"a program":     {before: "old", want: "old"},
		"nothing":       {},
		"rebuilt since": {before: "old", since: "new", want: "new"},
	} {
		dir := t.TempDir()
		path := filepath.Join(dir, "program")
		put := func(text string) {
			if text == "" {
				return
			}
			if err := os.Remove(path); !okOrMissing(err) {
				t.Fatal(err)
			}
			if err := os.WriteFile(path, []byte(text), 0o777); err != nil {
				t.Fatal(err)
			}
		}
		put(c.before)
		if err := placeAt(path).install("/bin/sh"); err != nil {
			t.Fatal(err)
		}
		put(c.since)
		err := Restore(path)
		got, _ := os.ReadFile(path)
		left, _ := os.ReadDir(dir)
		wantFiles := min(1, len(c.want))
		if err != nil || string(got) != c.want || len(left) != wantFiles {
			t.Errorf("%s: %v; left %v, holding %.9q", name, err, left, got)
		}
	}
}
