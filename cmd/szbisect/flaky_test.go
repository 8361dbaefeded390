package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"example.com/sz/bisect"
	"example.com/sz/internal/testutil/cmdtest"
)

var searches = flag.Int("searches", 3, "how many times TestFlaky searches")

// flakySource returns testdata/flaky.c with the given number of functions.
func flakySource(t *testing.T, functions int) string {
	t.Helper()
	source, err := os.ReadFile("testdata/flaky.c")
	if err != nil {
		t.Fatal(err)
	}
	list := "#define FUNCTIONS(X)"
	for i := range functions {
		list += fmt.Sprintf(" X(%d)", i)
	}
	return list + "\n" + string(source)
}

// TestFlaky checks that no search names a wrong function, and that 95% of them name the right one.
func TestFlaky(t *testing.T) {
	szbisect := filepath.Join(cmdtest.Install(t), "szbisect")
	const functions = 200
	dir := t.TempDir()
	random := rand.New(rand.NewPCG(1, 1))
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	write("main.c", flakySource(t, functions))
	var named, runs int
	for range *searches {
		faulty := random.IntN(functions)
		write("seed", fmt.Sprintf("%016x", random.Uint64()))
		cmd := exec.Command(szbisect, "-flaky", "-good", "gcc -O0", "-bad", "gcc -O0 -DFAULT", "-cache", "cache",
			"-args", fmt.Sprint(faulty, " seed"), "-json", "report.json", "main.c")
		cmd.Dir = dir
		log, _ := cmd.CombinedOutput() // the report has the outcome
		var report bisect.Report
		data, err := os.ReadFile(filepath.Join(dir, "report.json"))
		if err == nil {
			err = json.Unmarshal(data, &report)
		}
		if err != nil {
			t.Fatalf("no report:\n%s", log)
		}
		write("report.json", "")
		runs += report.Runs
		for _, c := range report.Culprits {
			if len(c.Functions) != 1 || c.Functions[0].Symbol != fmt.Sprint("f", faulty) {
				t.Fatalf("the fault is in f%d:\n%s", faulty, log)
			}
			named++
		}
	}
	t.Logf("named in %d of %d searches, in %d runs on average", named, *searches, runs / *searches)
	if named*100 < *searches*95 {
		t.Fail()
	}
}
