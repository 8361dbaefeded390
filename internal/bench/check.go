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

// checker runs a program's executables, and says whether they are right.
type checker struct {
	*Session
	program *manifest.Program
	// module holds the options that build the program's module.
	module         build.Options
	dir            string
	peerCandidates []*candidate

	// test is the shell command that checks a run.
	test    string
	slowest time.Duration // of the runs that passed
	// goodRan is set once goodErr holds the verdict on the good side.
	goodRan bool
	goodErr error
}

// Check runs an executable that was built elsewhere, and returns an error unless it is right.
func (s *Session) Check(ctx context.Context, p *manifest.Program, executable string) error {
	if !p.HasVerdict() {
		return errors.New("the manifest must give expected or test, since there is no good side to compare with")
	}
	executable, err := filepath.Abs(executable)
	if err != nil {
		return err
	}
	k := &checker{Session: s, program: p, dir: s.scratch}
	k.test, err = p.Check(ctx, "")
	if err == nil {
		_, err = k.run(ctx, k.test, executable)
	}
	return err
}

// timeRuns measures the candidates' executables in turns. Every run is checked.
func (k *checker) timeRuns(ctx context.Context, candidates []*candidate) (err error) {
	var reference string
	if !k.program.HasVerdict() {
		reference, err = k.recordGood(ctx)
		if err != nil {
			return fmt.Errorf("the good side (%s): %w", k.module.Good, err)
		}
	}
	k.test, err = k.program.Check(ctx, reference)
	if err != nil {
		return err
	}
	for c := range turns(k.options.Repeat, candidates) {
		if c.failed() {
			continue
		}
		seconds, err := k.run(ctx, k.test, c.executable)
		if err != nil && !isWrong(err) {
			for _, c := range candidates {
				c.RunSeconds = nil // their rounds could not be paired
			}
			return fmt.Errorf("%s: %w", c.Side, err)
		}
		c.Outcome = Passed
		c.RunSeconds = append(c.RunSeconds, seconds)
		c.fail(Wrong, err)
	}
	for _, c := range candidates {
		if c.Outcome == Wrong {
			k.adviseBisect(ctx, c, candidates)
		}
	}
	return nil
}

// adviseBisect gives a wrong candidate its szbisect command, or the reason why there is none.
func (k *checker) adviseBisect(ctx context.Context, c *candidate, all []*candidate) {
	err := k.checkGood(ctx)
	if err == nil {
		c.Bisect = k.bisectCommand(c)
		return
	}
	alreadyReported := err.Error() == c.Reason || slices.ContainsFunc(all, k.isGoodSide)
	c.Reason += fmt.Sprintf("\nThere is nothing to bisect, since the good side (%s) fails too.", k.module.Good)
	if !alreadyReported {
		c.Reason += "\n" + err.Error()
	}
}

func (k *checker) isGoodSide(c *candidate) bool { return c.Side == k.module.Good }

// wrongRun is a failure of the program itself. Any other error is one in running its test.
type wrongRun struct{ error }

func isWrong(err error) bool { return errors.As(err, new(wrongRun)) }

// run returns how long a test took, or why it failed.
func (k *checker) run(ctx context.Context, command, executable string) (seconds float64, err error) {
	test := runner.Test{Command: command, Runner: k.runner}
	tests, err := runner.Start(test, k.dir)
	if err != nil {
		return 0, err
	}
	defer tests.Close()
	limit := k.options.Timeout
	if limit == 0 && k.slowest != 0 {
		limit = max(minimumLimit, slowestFactor*k.slowest)
	}
	run, err := tests.Run(ctx, executable, runner.Options{Limit: limit})
	if err != nil {
		return 0, err
	}
	printed := bytes.TrimRight(slices.Concat([]byte("\n"), run.Stdout, run.Stderr), " \n")
	verdict, ending := test.Judge(run, run)
	switch verdict {
	case bisect.Pass:
		k.slowest = max(k.slowest, run.Duration)
		return run.Duration.Seconds(), nil
	case bisect.Skip:
		return 0, fmt.Errorf("its test cannot tell: %s%s", ending, printed)
	default:
		if run.LacksEmulator() {
			return 0, runner.NoEmulator(executable)
		}
		if command == k.test && k.program.Test == "" && !run.TimedOut {
			ending = "it does not print what is expected and exit 0" // the status is cmp's
		}
		return 0, wrongRun{fmt.Errorf("%s%s", ending, printed)}
	}
}

func (k *checker) runGood(ctx context.Context, command string) error {
	b, err := build.New(ctx, k.module, k.events)
	if err != nil {
		return err
	}
	defer b.Close()
	executable := filepath.Join(k.dir, "good")
	err = b.Link(ctx, b.Good, executable)
	if err == nil {
		_, err = k.run(ctx, command, executable)
	}
	return err
}

// recordGood returns a file in the store that holds what the good side's build prints.
func (k *checker) recordGood(ctx context.Context) (string, error) {
	path := filepath.Join(k.dir, "printed")
	command, err := k.program.Record(ctx, path)
	if err == nil {
		err = k.runGood(ctx, command)
	}
	if err != nil {
		return "", err
	}
	printed, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	return k.store.Keep(k.program.Name+".txt", printed)
}

// checkGood returns why the good side fails, if it does. A peer may have shown that it passes.
func (k *checker) checkGood(ctx context.Context) error {
	isPassingGood := func(c *candidate) bool { return k.isGoodSide(c) && c.Outcome == Passed }
	passed := slices.ContainsFunc(k.peerCandidates, isPassingGood)
	if !k.goodRan && !passed {
		k.goodErr = k.runGood(ctx, k.test)
		k.goodRan = true
	}
	return k.goodErr
}

// bisectCommand returns the szbisect command for a wrong candidate. It repeats the options, and
// keeps sz.yaml from adding any that only szbisect reads.
func (k *checker) bisectCommand(c *candidate) string {
	o := &k.options
	words := append([]string{szbisect(), "-config", os.DevNull}, c.build.Flags(hybrid.Functions)...)
	add := func(flag string, values ...string) {
		for _, value := range values {
			if value != "" {
				words = append(words, flag, value)
			}
		}
	}
	add("-cache", c.options.Tools.Cache)
	add("-runner", o.Runner)
	add("-include", c.patterns.Include...)
	add("-exclude", c.patterns.Exclude...)
	if o.Timeout != 0 {
		add("-timeout", o.Timeout.String())
	}
	add("-test", k.test)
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
