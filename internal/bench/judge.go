package bench

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"example.com/sz/bisect"
	"example.com/sz/internal/bench/manifest"
	"example.com/sz/internal/build"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/search/runner"
	"example.com/sz/internal/support/shell"
)

// The default time-out is generous, since code from -O0 can be 50 times slower.
const (
	minimumLimit  = 10 * time.Second
	slowestFactor = 50
)

// judge runs a program's executables, and says whether they are right.
type judge struct {
	*Session
	program *manifest.Program
	// module holds the settings that build the program's module.
	module build.Options
	dir    string
	// rivals are the peers' contenders.
	rivals []*contender

	test    string
	slowest time.Duration // of the runs that passed
	// goodRan is set once goodErr holds the verdict on the good side.
	goodRan bool
	goodErr error
}

// Check runs an executable that was built elsewhere, and returns an error unless it is right.
func (n *Session) Check(ctx context.Context, p *manifest.Program, executable string) error {
	if !p.HasVerdict() {
		return errors.New("the manifest must give expected or test, since there is no good side to compare with")
	}
	executable, err := filepath.Abs(executable)
	if err != nil {
		return err
	}
	j := &judge{Session: n, program: p, dir: n.scratch}
	j.test, err = p.Check(ctx, "")
	if err == nil {
		_, err = j.run(ctx, j.test, executable)
	}
	return err
}

// timeRuns has the contenders take turns. Every run is checked.
func (j *judge) timeRuns(ctx context.Context, contenders []*contender) (err error) {
	var reference string
	if !j.program.HasVerdict() {
		reference, err = j.recordGood(ctx)
		if err != nil {
			return fmt.Errorf("the good side (%s): %w", j.module.Good, err)
		}
	}
	j.test, err = j.program.Check(ctx, reference)
	if err != nil {
		return err
	}
	for c := range turns(j.settings.Repeat, contenders) {
		if c.isOut() {
			continue
		}
		seconds, err := j.run(ctx, j.test, c.executable)
		if err != nil && !isWrong(err) {
			for _, c := range contenders {
				c.RunSeconds = nil // their rounds could not be paired
			}
			return fmt.Errorf("%s: %w", c.Side, err)
		}
		c.Outcome, c.RunSeconds = Passed, append(c.RunSeconds, seconds)
		c.fail(Wrong, err)
	}
	for _, c := range contenders {
		if c.Outcome != Wrong {
			continue
		}
		if err := j.checkGood(ctx); err != nil {
			failsAlike := err.Error() == c.Reason
			c.Reason += fmt.Sprintf("\nThere is nothing to bisect, since the good side (%s) fails too.", j.module.Good)
			if !failsAlike && !slices.ContainsFunc(contenders, func(c *contender) bool { return c.Side == j.module.Good }) {
				c.Reason += "\n" + err.Error()
			}
		} else {
			c.Bisect = j.bisectCommand(c)
		}
	}
	return nil
}

// wrongRun is a failure of the program itself. Any other error is one in running its test.
type wrongRun struct{ error }

func isWrong(err error) bool { return errors.As(err, new(wrongRun)) }

// run returns how long a test took, or why it failed.
func (j *judge) run(ctx context.Context, command, executable string) (seconds float64, err error) {
	test := runner.Test{Command: command, Runner: j.runner}
	tests, err := runner.Start(test, j.dir)
	if err != nil {
		return 0, err
	}
	defer tests.Close()
	limit := j.settings.Timeout
	if limit == 0 && j.slowest != 0 {
		limit = max(minimumLimit, slowestFactor*j.slowest)
	}
	run, err := tests.Run(ctx, executable, runner.Options{Limit: limit})
	if err != nil {
		return 0, err
	}
	printed := bytes.TrimRight(slices.Concat([]byte("\n"), run.Stdout, run.Stderr), " \n")
	switch verdict, ending := test.Judge(run, run); verdict {
	case bisect.Pass:
	case bisect.Skip:
		return 0, fmt.Errorf("its test cannot tell: %s%s", ending, printed)
	default:
		if run.LacksEmulator() {
			return 0, runner.ErrNoEmulator
		}
		if command == j.test && j.program.Test == "" && !run.TimedOut {
			ending = "it does not print what is expected and exit 0" // the status is cmp's
		}
		return 0, wrongRun{fmt.Errorf("%s%s", ending, printed)}
	}
	j.slowest = max(j.slowest, run.Duration)
	return run.Duration.Seconds(), nil
}

func (j *judge) runGood(ctx context.Context, command string) error {
	b, err := build.New(ctx, j.module, j.events)
	if err != nil {
		return err
	}
	defer b.Close()
	executable := filepath.Join(j.dir, "good")
	err = b.Link(ctx, b.Good, executable)
	if err == nil {
		_, err = j.run(ctx, command, executable)
	}
	return err
}

// recordGood returns a lasting file that holds what the good side's build prints.
func (j *judge) recordGood(ctx context.Context) (string, error) {
	path := filepath.Join(j.dir, "printed")
	command, err := j.program.Record(ctx, path)
	if err == nil {
		err = j.runGood(ctx, command)
	}
	if err != nil {
		return "", err
	}
	printed, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	return j.store.Keep(j.program.Name+".txt", printed)
}

// checkGood returns why the good side fails, if it does. A peer may have shown that it passes.
func (j *judge) checkGood(ctx context.Context) error {
	if !j.goodRan && !slices.ContainsFunc(j.rivals, func(c *contender) bool { return c.Side == j.module.Good && c.Outcome == Passed }) {
		j.goodRan, j.goodErr = true, j.runGood(ctx, j.test)
	}
	return j.goodErr
}

// bisectCommand repeats the settings, and keeps sz.yaml from adding any that only szbisect reads.
func (j *judge) bisectCommand(c *contender) string {
	s := &j.settings
	words := append([]string{szbisect(), "-config", os.DevNull}, c.build.Flags(hybrid.Functions)...)
	add := func(flag string, values ...string) {
		for _, value := range values {
			if value != "" {
				words = append(words, flag, value)
			}
		}
	}
	add("-cache", c.options.Tools.Cache)
	add("-runner", s.Runner)
	add("-include", c.patterns.Include...)
	add("-exclude", c.patterns.Exclude...)
	if s.Timeout != 0 {
		add("-timeout", s.Timeout.String())
	}
	add("-test", j.test)
	return shell.Join(append(words, c.options.Inputs.Files...)...)
}

// szbisect names that command as the user's shell will find it.
func szbisect() string {
	self, _ := os.Executable()
	beside := filepath.Join(filepath.Dir(self), "szbisect")
	if onPath, _ := exec.LookPath("szbisect"); onPath != beside {
		if _, err := os.Stat(beside); err == nil {
			return beside
		}
	}
	return "szbisect"
}
