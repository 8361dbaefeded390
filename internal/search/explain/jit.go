// This file names the pass that breaks a routine of package jit.

package explain

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/sz/bisect"
	"example.com/sz/internal/build"
)

// A Routine is a culprit of szbisect -jit. Switches are flags for the bad side, and apply to the culprit alone.
type Routine struct {
	Side build.JITSide
	// OptimiserPasses and BackEndPasses are the translator's optional ones.
	OptimiserPasses, BackEndPasses []string
	// Compile has a side that is a command compile it, and returns what that prints.
	Compile func(ctx context.Context, switches ...string) (log string, err error)
	// Judge tests it. Its error ends the search.
	Judge func(ctx context.Context, what string, switches ...string) (bisect.Verdict, error)
}

// Explain names the pass, or else says why it cannot.
func (r *Routine) Explain(ctx context.Context) (*bisect.Explanation, error) {
	d := &diagnosis{name: r.Side.Program}
	d.locate(backEnd, "")
	var err error
	if r.Side.IsLLC {
		err = r.searchLLC(ctx, d)
	} else if r.Side.Command == nil {
		err = r.searchTranslator(ctx, d)
	}
	if f, ok := errors.AsType[fatalError](err); ok || ctx.Err() != nil {
		return nil, errors.Join(f.error, ctx.Err())
	}
	if err != nil {
		d.recordFailure("No pass is named", err)
	}
	return &d.result, nil
}

func (r *Routine) fails(ctx context.Context, what string, switches ...string) (bool, error) {
	if _, err := r.Compile(ctx, switches...); err != nil {
		return false, err
	}
	verdict, err := r.Judge(ctx, what, switches...)
	switch {
	case err != nil:
		return false, fatalError{err}
	case verdict == bisect.Skip:
		return false, fmt.Errorf("the test cannot tell for %s", what)
	}
	return verdict == bisect.Fail, nil
}

func (r *Routine) searchLLC(ctx context.Context, d *diagnosis) error {
	log, err := r.Compile(ctx, limitOption(-1))
	if err != nil {
		return err
	}
	fails := func(what string, options ...string) (bool, error) { return r.fails(ctx, what, options...) }
	pass, limit, err := d.bisectLLVM(llvmBackEndPass, stepsIn(log), "the back end's", fails)
	if pass != nil {
		d.blame(backEnd, pass)
	} else if err == nil && limit == 0 {
		d.locate(backEnd, inMandatoryPass)
	}
	return err
}

func (r *Routine) searchTranslator(ctx context.Context, d *diagnosis) error {
	passes := slices.Concat(r.OptimiserPasses, r.BackEndPasses)
	disabling := func(passes []string) string { return "-disable-pass=" + strings.Join(passes, ",") }
	limit, err := firstFailing(len(passes), func(limit int) (bool, error) {
		what := fmt.Sprintf("%d of the translator's %d optional passes", limit, len(passes))
		return r.fails(ctx, what, disabling(passes[limit:]))
	})
	if err != nil {
		d.result = bisect.Explanation{} // the stage is not known either
		return err
	}
	if limit == 0 {
		d.locate(backEnd, inMandatoryPass)
		return nil
	}
	stage := backEnd
	if limit <= len(r.OptimiserPasses) {
		stage = optimiser
	}
	d.blame(stage, &guiltyPass{kind: translatorPass, name: passes[limit-1]})
	alone := disabling(passes[limit-1 : limit])
	fails, err := r.fails(ctx, "the translator with "+alone, alone)
	if err == nil && !fails {
		d.result.CuredBy = []string{alone}
	}
	return onlyFatal(ctx, err)
}
