package reduce

// This file is the check's other half: szbisect, started again to link one object and to run the test.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"example.com/sz/bisect"
	"example.com/sz/internal/build"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/search/blame"
	"example.com/sz/internal/search/rerun"
	"example.com/sz/internal/search/runner"
	"example.com/sz/internal/search/symptom"
)

// JudgeFlag has szbisect call [Judge] with the rest of its arguments.
const JudgeFlag = "-internal-judge"

// What a judge can find. A script asks for one of the first two.
const (
	passes      = "passes"
	fails       = "fails"
	failsOddly  = "fails in another way"
	cannotTell  = "cannot tell"
	otherNumber = "gives another number"
	isUnlinked  = "cannot be linked"
	outOfTime   = "runs out of time"
	wrongNumber = JudgeFlag + " takes a kit, passes or fails, and an object"
)

// A Kit is what a judge needs to know of the search.
type Kit struct {
	Test   rerun.Test
	Relink *build.Relink
	// Host is the object that supplies what a candidate lacks.
	Host []byte
	// Natives stand for the objects of link-time optimisation, to show what those need of a link.
	Natives [][]byte
	// Failure is how the input fails. A candidate must end likewise, and if IsSteady also print the same.
	Failure  *runner.Run
	IsSteady bool
}

func (k *Kit) baseline() symptom.Baseline {
	return symptom.Baseline{Good: k.Test.Good, IsScripted: k.Test.Command != "", IsNoisy: k.Test.IsNoisy}
}

type judge struct {
	kitFile string
	// session is nil under a reducer of the user's own.
	session *session
	sessionSettings
}

// Judge fails unless the test gives an object the verdict that is asked for. If the object's source is named,
// that has then passed the whole check.
func Judge(ctx context.Context, args []string) error {
	if len(args) < 3 {
		return errors.New(wrongNumber)
	}
	j := judge{kitFile: args[0]}
	wanted, sources := args[1], args[3:]
	if dir := os.Getenv(sessionVariable); dir != "" {
		j.session = &session{dir: dir}
		err := rerun.Load(j.session.settings(), &j.sessionSettings)
		if err := errors.Join(err, os.Unsetenv(sessionVariable)); err != nil {
			return err
		}
	}
	object, err := readCompiled(args[2])
	if err != nil {
		return err
	}
	found, err := j.recall(ctx, object)
	if found != wanted {
		way := map[string]string{passes: "without", fails: "with"}[wanted]
		return errors.Join(err, fmt.Errorf("compiled %s the fault, the program %s", way, found))
	}
	if len(sources) == 0 || j.Best == "" {
		return nil
	}
	candidate, err := os.ReadFile(sources[0])
	if err != nil {
		return err
	}
	return keepIfSmaller(j.Best, candidate)
}

// recall tests an object only once in a session. Many candidates differ in nothing that reaches it.
func (j *judge) recall(ctx context.Context, object compiled) (string, error) {
	if j.session == nil {
		return j.test(ctx, object)
	}
	memo := filepath.Join(j.session.dir, object.key())
	if found, err := os.Readlink(memo); err == nil {
		return found, nil
	}
	found, err := j.test(ctx, object)
	if err == nil && found != outOfTime {
		_ = os.Symlink(found, memo) // which is atomic, and fails if another judge was first
	}
	return found, err
}

func (j *judge) test(ctx context.Context, object compiled) (string, error) {
	var kit Kit
	if err := rerun.Load(j.kitFile, &kit); err != nil {
		return isUnlinked, err
	}
	scratch, err := os.MkdirTemp("", "szbisect-")
	if err == nil {
		scratch, err = filepath.Abs(scratch)
	}
	if err != nil {
		return isUnlinked, err
	}
	defer runner.RemoveTree(scratch)
	executable := filepath.Join(scratch, "program")
	if err := j.link(ctx, &kit, object, executable); err != nil {
		return isUnlinked, err
	}
	if !kit.Test.IsParallel {
		unlock, err := lock(j.kitFile)
		if err != nil {
			return cannotTell, err
		}
		defer unlock()
	}
	kit.Test.View.Shared = cmp.Or(j.Shared, scratch)
	if err := kit.Test.Restore(); err != nil { // a reducer kills the checks that it no longer needs
		return cannotTell, err
	}
	tests, err := runner.Start(kit.Test.Test, scratch)
	if err != nil {
		return cannotTell, err
	}
	defer tests.Close()
	found := passes
	for try := 0; try < kit.Test.Chances && found == passes; try++ {
		run, err := tests.Run(ctx, executable, runner.Options{Limit: cmp.Or(j.Limit, kit.Test.Limit)})
		if err != nil {
			return cannotTell, err
		}
		found = kit.classify(run)
		if err := j.report(found, run); err != nil {
			return cannotTell, err
		}
	}
	return found, nil
}

func (j *judge) link(ctx context.Context, kit *Kit, object compiled, output string) error {
	if err := os.Chdir(kit.Test.Dir); err != nil {
		return err
	}
	objects, err := object.complete(kit)
	if err != nil {
		return err
	}
	if j.Extra != nil {
		objects = append(objects, hybrid.Object{Name: "the instrumentation", Data: j.Extra})
	}
	return kit.Relink.Link(ctx, objects, object.linkFlags, output)
}

func (k *Kit) classify(run *runner.Run) string {
	verdict, _ := k.Test.Judge(run, k.Test.Good)
	switch {
	case verdict == bisect.Pass:
		return passes
	case verdict == bisect.Skip && k.Test.Landmarks != nil:
		return otherNumber
	case verdict == bisect.Skip:
		return cannotTell
	case k.Failure == nil:
		return fails
	case run.TimedOut && !k.Failure.TimedOut:
		return outOfTime
	case run.Ending() != k.Failure.Ending(), k.IsSteady && k.baseline().Likeness(run, k.Failure) != blame.Same:
		return failsOddly
	}
	return fails
}

// report tells the session of a run.
func (j *judge) report(found string, run *runner.Run) error {
	if j.session == nil {
		return nil
	}
	tally, err := os.OpenFile(j.session.tally(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = tally.WriteString(".")
	if err := errors.Join(err, tally.Close()); err != nil || !j.Records {
		return err
	}
	if _, err := os.Stat(j.session.record(found)); err == nil {
		return nil
	}
	data, err := rerun.Encode(run)
	return errors.Join(err, os.WriteFile(j.session.record(found), data, 0o666))
}

// lock waits until no other judge holds a file or directory.
func lock(path string) (unlock func(), _ error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return func() { _ = file.Close() }, syscall.Flock(int(file.Fd()), syscall.LOCK_EX)
}
