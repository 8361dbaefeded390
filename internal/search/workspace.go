package search

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"example.com/sz/internal/build/cache"
	"example.com/sz/internal/cli"
	"example.com/sz/internal/cli/config"
	"example.com/sz/internal/search/journal"
	"example.com/sz/internal/search/runner"
)

// The names in -out.
const (
	journalName = "journal.jsonl"
	// The working directory has a fixed name there, so that a resumed search's hybrids have the
	// paths that they had before, and so that what a killed search left behind is removed.
	workName = ".szbisect"
)

// open checks the test's settings, and makes the working directory. The caller must call close.
func open(s *config.Settings) (h *hunt, err error) {
	test, err := newTest(s)
	if err != nil {
		return nil, err
	}
	h = &hunt{settings: s, tester: &tester{test: test, width: s.Jobs, flaky: s.Flaky, timeout: s.Timeout, latest: map[string]result{}}}
	h.picture = h.stretches
	if s.Install != "" && s.Jobs > 1 {
		log.Print("-install has one path for all hybrids, so they run one at a time")
		h.width = 1
	}
	if s.Out == "" {
		h.dir, err = os.MkdirTemp("", "szbisect-")
	} else {
		err = h.openOut()
	}
	if err == nil {
		h.dir, err = filepath.Abs(h.dir)
	}
	if err == nil {
		err = runner.Restore(test.Install) // after a search that was killed along with its keeper
	}
	h.executor = &local{maker: &h.maker, test: test, dir: h.dir}
	if err != nil {
		h.journal.Close()
		return nil, err
	}
	return h, nil
}

func (h *hunt) openOut() (err error) {
	// Results are replaced, so those names must be ours.
	if _, err := os.Lstat(h.out(journalName)); err != nil {
		entries, _ := os.ReadDir(h.settings.Out)
		for _, entry := range entries {
			if name := entry.Name(); resultNames.MatchString(name) && name != "report.json" {
				return fmt.Errorf("-out: %s is in the way, and no journal shows that a search made it; choose another directory", h.out(name))
			}
		}
	}
	h.journal, err = journal.Open(h.out(journalName))
	if err != nil {
		return err
	}
	h.dir = filepath.Join(h.settings.Out, workName)
	runner.RemoveTree(h.dir)
	return os.Mkdir(h.dir, 0o700)
}

func (h *hunt) close() {
	h.executor.close()
	runner.RemoveTree(h.dir)
	h.journal.Close()
}

func (h *hunt) path(name string) string { return filepath.Join(h.dir, name) }

func newTest(s *config.Settings) (test runner.Test, err error) {
	test = runner.Test{Command: s.Test, Stdin: s.Stdin}
	test.Args, err = cli.Split("args", s.Args)
	if err != nil {
		return test, err
	}
	if s.Bazel == "" { // or else the runner is on the executors
		test.Runner, err = runner.FindRunner(s.Runner)
		if err != nil {
			return test, err
		}
	}
	if s.Stdin != "" {
		info, err := os.Stat(s.Stdin)
		if err != nil {
			return test, fmt.Errorf("-stdin %s: %w", s.Stdin, errors.Unwrap(err))
		}
		if info.IsDir() || info.Mode()&(os.ModeNamedPipe|os.ModeSocket) != 0 || s.Stdin == "/dev/stdin" {
			return test, fmt.Errorf("-stdin %s: every run reads it afresh, so it must be a file", s.Stdin)
		}
	}
	if s.Install != "" {
		test.Install, err = installPath(s)
	} else if s.Test != "" && !strings.Contains(s.Test, "{}") {
		log.Print("warning: the test has no {} and there is no -install, so it is not told where the hybrid is")
	}
	return test, err
}

// installPath follows links, so that a library's other names lead to the hybrid too.
func installPath(s *config.Settings) (string, error) {
	if err := cli.CheckOutput(s.Install, s.Inputs); err != nil {
		return "", fmt.Errorf("-install: %w", err)
	}
	if info, err := os.Stat(s.Install); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("-install %s: it is not an ordinary file", s.Install)
	}
	path, err := filepath.EvalSymlinks(s.Install)
	if errors.Is(err, fs.ErrNotExist) {
		path = s.Install
	} else if err != nil {
		return "", fmt.Errorf("-install: %w", err)
	}
	return filepath.Abs(path)
}

// resume lets the journal's runs stand if they are of this very search. The two executables stand
// for all that went into them: headers, compilers and libraries.
func (h *hunt) resume() error {
	if h.journal == nil {
		return nil
	}
	s := *h.settings
	s.JSON, s.Out, s.Cache = "", "", ""
	var settings map[string]json.RawMessage
	text, err := json.Marshal(s)
	if err == nil {
		err = json.Unmarshal(text, &settings)
	}
	dir, dirErr := os.Getwd()
	if err := errors.Join(err, dirErr); err != nil {
		return err
	}
	search := map[string]string{"directory": dir, "good build": journal.Sum(h.path("good")), "bad build": journal.Sum(h.path("bad"))}
	for name, value := range settings {
		// A setting that a later release adds then changes nothing until it is used.
		if !slices.Contains([]string{`""`, "0", "false", "null", "[]"}, string(value)) {
			search[strings.ToLower(name)] = string(value)
		}
	}
	if h.target != nil {
		search["test"] = h.target.Identity()
	}
	var sums []string
	for _, input := range s.Inputs {
		sums = append(sums, journal.Sum(input))
	}
	search["input files"] = cache.Key(sums...)

	if err := h.removeResults(); err != nil {
		return err
	}
	kept, changed, err := h.journal.Begin(search, h.testFiles())
	switch {
	case kept > 0:
		log.Printf("resuming: the journal holds %s", count(kept, "run"))
	case len(changed) > 0:
		log.Printf("starting afresh, since these differ from the journal's: %s", strings.Join(changed, ", "))
	}
	return err
}

// testFiles guesses at the files that the test reads: any of its words may be one, or a command on PATH.
func (h *hunt) testFiles() []string {
	if h.target != nil {
		return h.target.Test.Data
	}
	quoted, _ := shellquote.Split(h.test.Command) // the shell may accept more; this gives the words up to there
	words := slices.Concat(quoted, h.test.Runner, h.test.Args, []string{h.test.Stdin},
		strings.FieldsFunc(h.test.Command+" "+h.settings.Args, func(r rune) bool { return strings.ContainsRune(" \t\n'\"`;&|<>()=", r) }))
	if len(quoted) > 0 {
		if path, err := exec.LookPath(quoted[0]); err == nil {
			words = append(words, path)
		}
	}
	slices.Sort(words)
	return slices.DeleteFunc(slices.Compact(words), func(word string) bool {
		path, _ := filepath.Abs(word)
		return path == h.test.Install
	})
}
