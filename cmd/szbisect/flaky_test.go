package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"example.com/sz/bisect"
	"example.com/sz/internal/testutil/cmdtest"
)

var searches = flag.Int("searches", 3, "how many times TestFlaky searches")

// flakySource is a program of many functions. Compiled with -DFAULT, the one that its first argument
// numbers is wrong in half of its runs. Its coin is seeded by a file, which each run advances.
func flakySource(functions int) string {
	var source strings.Builder
	source.WriteString(`#include <stdio.h>
#include <stdlib.h>
int victim, heads;
#ifdef FAULT
#define WRONG(n) (heads && victim == n)
#else
#define WRONG(n) 0
#endif
`)
	calls := ""
	for i := range functions {
		fmt.Fprintf(&source, "int f%d(void) { return %[1]d + WRONG(%[1]d); }\n", i)
		calls += fmt.Sprintf(" + f%d()", i)
	}
	fmt.Fprintf(&source, `int main(int argc, char **argv) {
  unsigned short state[3];
  FILE *seed = fopen(argv[2], "r+");
  fread(state, 1, sizeof state, seed);
  victim = atoi(argv[1]), heads = erand48(state) < 0.5;
  rewind(seed);
  fwrite(state, 1, sizeof state, seed);
  printf("%%d\n", 0%s);
}
`, calls)
	return source.String()
}

func TestFlaky(t *testing.T) {
	szbisect := filepath.Join(cmdtest.Install(t), "szbisect")
	const functions = 200
	dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 1))
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	write("main.c", flakySource(functions))
	named, runs := 0, 0
	for range *searches {
		victim := random.IntN(functions)
		write("seed", fmt.Sprintf("%016x", random.Uint64()))
		cmd := exec.Command(szbisect, "-flaky", "-good", "gcc -O0", "-bad", "gcc -O0 -DFAULT", "-cache", "cache",
			"-args", fmt.Sprint(victim, " seed"), "-json", "report.json", "main.c")
		cmd.Dir = dir
		log, _ := cmd.CombinedOutput() // the report tells
		var report bisect.Report
		if data, err := os.ReadFile(filepath.Join(dir, "report.json")); err != nil || json.Unmarshal(data, &report) != nil {
			t.Fatalf("no report:\n%s", log)
		}
		write("report.json", "")
		runs += report.Runs
		for _, c := range report.Culprits {
			if len(c.Functions) != 1 || c.Functions[0].Symbol != fmt.Sprint("f", victim) {
				t.Fatalf("the fault is in f%d:\n%s", victim, log)
			}
			named++
		}
	}
	t.Logf("named in %d of %d searches, in %d runs on average", named, *searches, runs / *searches)
	if named*100 < *searches*95 {
		t.Fail()
	}
}
