package search

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/google/renameio/v2"

	"example.com/sz/internal/search/journal"
	"example.com/sz/internal/search/runner"
)

// The names in -out.
const (
	// PageName is the HTML report's.
	PageName       = "report.html"
	reportName     = "report.json"
	goodHybridName = "hybrid-good"
	badHybridName  = "hybrid-bad"
	journalName    = "journal.jsonl"
	// The working directory has a fixed name there, so that a resumed search's hybrids have the
	// paths that they had before, and so that what a killed search left behind is removed.
	workName = ".szbisect"
)

// resultNames matches all that a search leaves in -out, but for its journal.
var resultNames = regexp.MustCompile(
	`^(report\.(html|json)|(hybrid-(good|bad)|reproducer|call|check|runfiles)(-\d+)?(\.stdout|\.stderr)?)$`)

// A workspace is where a search keeps its files.
type workspace struct {
	// dir is an absolute path, and is removed at the end.
	dir string
	// out is the directory of -out, which has the journal. Without one, both are zero.
	out     string
	journal *journal.Journal
}

// openWorkspace returns one that the caller must close.
func openWorkspace(out string) (w *workspace, err error) {
	w = &workspace{out: out}
	if out == "" {
		w.dir, err = os.MkdirTemp("", "szbisect-")
	} else {
		err = w.openOut()
	}
	if err == nil {
		w.dir, err = filepath.Abs(w.dir)
	}
	if err != nil {
		w.journal.Close()
		return nil, err
	}
	return w, nil
}

func (w *workspace) openOut() (err error) {
	// Results are replaced, so those names must be ours.
	if _, err := os.Lstat(w.outPath(journalName)); err != nil {
		entries, _ := os.ReadDir(w.out)
		for _, entry := range entries {
			if name := entry.Name(); resultNames.MatchString(name) && name != reportName {
				return fmt.Errorf("-out: %s is in the way, and no journal shows that a search made it; "+
					"choose another directory", w.outPath(name))
			}
		}
	}
	w.journal, err = journal.Open(w.outPath(journalName))
	if err != nil {
		return err
	}
	w.dir = w.outPath(workName)
	runner.RemoveTree(w.dir)
	return os.Mkdir(w.dir, 0o700)
}

func (w *workspace) close() {
	runner.RemoveTree(w.dir)
	w.journal.Close()
}

// path names a temporary file.
func (w *workspace) path(name string) string { return filepath.Join(w.dir, name) }

// outPath names a file that stays.
func (w *workspace) outPath(name string) string { return filepath.Join(w.out, name) }

func (w *workspace) save(name string, data []byte) error {
	return renameio.WriteFile(w.outPath(name), data, 0o666, renameio.WithTempDir(w.dir))
}

// removeResults keeps an earlier search's answer from being taken for this one's.
func (w *workspace) removeResults() error {
	entries, err := os.ReadDir(w.out)
	for _, entry := range entries {
		if resultNames.MatchString(entry.Name()) {
			err = errors.Join(err, os.RemoveAll(w.outPath(entry.Name())))
		}
	}
	return err
}
