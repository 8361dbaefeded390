package journal_test

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"example.com/sz/internal/search/journal"
	"example.com/sz/internal/search/runner"
)

// firstRuns are the runs in testdata/version1.jsonl, which every release must read whole.
var firstRuns = []*runner.Run{
	{Duration: 1, Status: 3, Sum: "ab", Stdout: []byte{0xff, 0}, Stderr: []byte("x")},
	{Duration: 2, TimedOut: true, Signal: 9, Sum: "cd"},
}

// replay opens a journal, returns its stored runs, and records more.
func replay(t *testing.T, path string, record ...*runner.Run) (runs []*runner.Run) {
	t.Helper()
	j, err := journal.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer j.Close()
	if _, _, err := j.Begin(map[string]string{"good": "a"}, nil); err != nil {
		t.Fatal(err)
	}
	for run := j.Replay("p"); run != nil; run = j.Replay("p") {
		runs = append(runs, run)
	}
	for _, run := range record {
		if err := j.Record("p", run); err != nil {
			t.Fatal(err)
		}
	}
	return runs
}

func TestAJournalCutAnywhereKeepsItsWholeLinesAndCarriesOn(t *testing.T) {
	data, err := os.ReadFile("testdata/version1.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "journal")
	for length := range len(data) + 1 {
		if err := os.WriteFile(path, data[:length], 0o666); err != nil {
			t.Fatal(err)
		}
		whole := max(0, bytes.Count(data[:length], []byte("\n"))-1)
		if kept := replay(t, path, firstRuns[whole:]...); len(kept) != whole {
			t.Fatalf("cut at %d, it kept %d runs, want %d", length, len(kept), whole)
		}
		if runs := replay(t, path); !reflect.DeepEqual(runs, firstRuns) {
			t.Fatalf("cut at %d, it then holds %v", length, runs)
		}
	}
}

func TestAnotherFileIsLeftAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "journal")
	if err := os.WriteFile(path, []byte("{\"my\": \"notes\"}\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	if _, err := journal.Open(path); err == nil || !strings.Contains(err.Error(), "not a journal") {
		t.Errorf("got %v", err)
	}
}
