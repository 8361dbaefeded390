package reduce

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"text/template"
	"time"

	"github.com/google/renameio/v2"

	"example.com/sz/internal/build/fingerprint"
	"example.com/sz/internal/search/blame"
	"example.com/sz/internal/search/rerun"
	"example.com/sz/internal/search/runner"
	"example.com/sz/internal/support/shell"
)

// A Recipe is two ways to compile a candidate, of which only one shows the fault.
type Recipe struct {
	// Without and With are shell commands that make the object "$2" of the file "$1". They may use the directory
	// "$tmp", and any functions that Helper defines. Each title says what one does.
	Without, With           string
	WithoutTitle, WithTitle string
	Helper                  string
	// Guard, if set, is like Without, but its object traps on undefined behaviour.
	Guard string
	// IsWhole is set if "$2" is a directory of whole files' objects, for link-time optimisation. See compiled.go.
	IsWhole bool
}

// Commands shows the recipe to a reader.
func (r Recipe) Commands() string {
	text := fmt.Sprintf("# %s\n%s\n# %s\n%s", r.WithoutTitle, r.Without, r.WithTitle, r.With)
	return strings.TrimSpace(r.Helper + "\n" + strings.ReplaceAll(text, "\n  ", "\n"))
}

// A Check is the script that says whether a candidate counts, with all that it needs.
type Check struct {
	Recipe
	// Input is the first candidate. Name is its file's, a plain word whose extension gives the language.
	Input []byte
	Name  string
	Kit   Kit
	// Script and KitFile are the absolute paths to write. Dir is where the compiler runs.
	Script, KitFile, Dir string
	// Scratch is the absolute path of a directory that the test's runs can see.
	Scratch string
	// Runs counts those of the test that have been made through this.
	Runs *int

	// passing is how long the test takes on the input, without the fault.
	passing time.Duration
}

func (c *Check) isIR() bool { return filepath.Ext(c.Name) == ".ll" }

//go:embed check.sh.tmpl
var scriptText string

// The first line is here, so that shellcheck does not take the template for a script.
var script = template.Must(template.New("").Funcs(template.FuncMap{"quote": shell.Join}).
	Parse("#!/bin/sh\n" + scriptText))

// Write writes the script and its kit, and fails unless the input counts. It drops a guard that the input
// does not get past. bad is how the culprit fails.
func (c *Check) Write(ctx context.Context, bad *runner.Run) error {
	if err := errors.Join(c.writeScript(), c.writeKit()); err != nil {
		return err
	}
	s, err := c.newSession(sessionSettings{Records: true})
	if err != nil {
		return err
	}
	defer s.close()
	checkErr := s.check(ctx, c.Input)
	var passed, failed runner.Run
	if err := errors.Join(rerun.Load(s.record(passes), &passed), rerun.Load(s.record(fails), &failed)); err != nil {
		return cmp.Or(checkErr, err)
	}
	if checkErr != nil { // only the guard is left to have refused it
		c.Guard = ""
	}
	c.passing = passed.Duration
	if !failed.TimedOut {
		c.passing = max(c.passing, failed.Duration)
	}
	c.Kit.Failure = &failed
	c.Kit.IsSteady = c.Kit.baseline().Likeness(&failed, bad) == blame.Same
	if c.Kit.Test.Landmarks != nil { // a candidate must keep most of the gap that the pass makes in the input
		c.Kit.Test.Landmarks = &runner.Landmarks{Good: &passed, Bad: &failed, Tolerance: 0.1}
		c.Kit.IsSteady = false
	}
	return errors.Join(c.writeScript(), c.writeKit(), ctx.Err())
}

// tightLimit is the time-out while we reduce. Many candidates never end, and they would take most of the time.
func (c *Check) tightLimit() time.Duration {
	const factor, least = 5, 150 * time.Millisecond
	limit := max(factor*c.passing, least)
	if c.Kit.Failure.TimedOut { // then a run that is only slow would count
		limit *= factor
	}
	return min(limit, c.Kit.Test.Limit)
}

// tryHost keeps another host if a candidate counts with it. Earlier ones still do, since they replace what differs.
func (c *Check) tryHost(ctx context.Context, host, candidate []byte) error {
	s, err := c.newSession(sessionSettings{Limit: c.tightLimit()})
	if err != nil {
		return err
	}
	defer s.close()
	old := c.Kit.Host
	c.Kit.Host = host
	err = c.writeKit()
	if err == nil {
		err = s.check(ctx, candidate)
	}
	if err != nil {
		c.Kit.Host = old
		return errors.Join(err, c.writeKit())
	}
	return nil
}

func (c *Check) writeKit() error {
	data, err := rerun.Encode(c.Kit)
	if err != nil {
		return err
	}
	return renameio.WriteFile(c.KitFile, data, 0o666)
}

func (c *Check) writeScript() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	usage := "cvise check.sh " + c.Name
	if c.isIR() {
		usage = "llvm-reduce --test=./check.sh " + c.Name
	}
	var text bytes.Buffer
	err = script.Execute(&text, map[string]any{
		"Name":   c.Name,
		"Usage":  usage,
		"Recipe": c.Recipe,
		"Judge":  shell.Join(self, JudgeFlag, c.KitFile),
		"Dir":    c.Dir,
		"Env":    fingerprint.ToolVariables(),
	})
	if err != nil {
		return err
	}
	return os.WriteFile(c.Script, text.Bytes(), 0o777)
}

// sessionVariable names the directory of a session. A reducer of the user's own has none.
const sessionVariable = "SZBISECT_REDUCTION"

// A session is a series of checks that szbisect itself has started. Its directory is how it talks to the judges.
type session struct {
	dir   string
	owner *Check
}

type sessionSettings struct {
	// Best, if set, is the path that gets the smallest candidate that counts.
	Best string
	// Limit, if set, is a tighter time-out.
	Limit time.Duration
	// Extra, if set, is one more object to link, which writes to a file in the directory Shared.
	Extra  []byte
	Shared string
	// Records has the judges store their runs.
	Records bool
}

func (c *Check) newSession(settings sessionSettings) (*session, error) {
	// It is the reducer's TMPDIR too. That must be short, since C-Vise has a socket there.
	dir, err := os.MkdirTemp("", "sz")
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	if err != nil {
		return nil, err
	}
	s := &session{dir, c}
	data, err := rerun.Encode(settings)
	return s, errors.Join(err, os.WriteFile(s.settings(), data, 0o666))
}

func (s *session) settings() string { return filepath.Join(s.dir, "settings") }

// tally is a file that gets a byte for each run.
func (s *session) tally() string { return filepath.Join(s.dir, "tally") }

// record is the file of the first run with a verdict.
func (s *session) record(verdict string) string { return filepath.Join(s.dir, verdict) }

func (s *session) close() {
	if tally, err := os.Stat(s.tally()); err == nil {
		*s.owner.Runs += int(tally.Size())
	}
	runner.RemoveTree(s.dir)
}

func (s *session) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = append(cmd.Environ(), sessionVariable+"="+s.dir, "TMPDIR="+s.dir)
	return cmd
}

// check runs the script, and says why the candidate does not count.
func (s *session) check(ctx context.Context, candidate []byte) error {
	path := filepath.Join(s.dir, s.owner.Name)
	if err := os.WriteFile(path, candidate, 0o666); err != nil {
		return err
	}
	if log, err := runGroup(s.command(ctx, s.owner.Script, path)); err != nil {
		return fmt.Errorf("%s", bytes.TrimPrefix(lastLine(log), []byte("szbisect: ")))
	}
	return nil
}
