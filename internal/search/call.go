package search

// This file finds which call of a culprit goes wrong, for -explain.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"example.com/sz/bisect"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/search/calls"
	"example.com/sz/internal/search/explain"
	"example.com/sz/internal/search/rerun"
	"example.com/sz/internal/search/runner"
)

var errSkipsCalls = errors.New("the test cannot tell with only some calls bad")

// findCall counts the calls of a culprit's first function, and leaves the hybrid for that in a directory of -out.
// Its error is one that ends the search.
func (d *driver) findCall(ctx context.Context, c culprit, test *rerun.Test, name string) (explain.Call, error) {
	items := d.stage.members(c.groups)
	first := slices.IndexFunc(items, func(i int) bool { return !d.stage.items[i].Data })
	if first < 0 || test == nil {
		return explain.Call{}, nil
	}
	path, err := filepath.Abs(d.work.outPath(name))
	if err == nil {
		err = os.Mkdir(path, 0o777)
	}
	if err != nil {
		return explain.Call{}, err
	}
	dir := calls.Dir(path)
	call := explain.Call{Function: d.stage.functions(c.groups)[first].Name}
	counter := hybrid.CallCounter{Item: items[first], AlsoBad: c.hybrid.bad}
	counter.Object, call.Problem = d.subject.build.CompileInstrument(ctx, calls.Counter, dir.State(), calls.StateSize)
	if call.Problem == nil {
		call.Problem = d.stage.pairing.LinkCounting(ctx, counter, dir.Hybrid())
	}
	if call.Problem == nil {
		call.Window, call.Problem, err = d.bisectCalls(ctx, dir, name)
	}
	switch {
	case err != nil || call.Problem != nil:
	case len(test.Runner) > 0:
		call.Problem = errors.New("gdb cannot attach to a program under an emulator")
	default:
		call.Problem = dir.WriteScript(*test, call.Function, call.Window)
	}
	if err != nil || call.Problem != nil {
		runner.RemoveTree(path)
		return call, errors.Join(err, ctx.Err())
	}
	call.Script = filepath.Join(d.work.outPath(name), calls.ScriptName)
	return call, nil
}

// bisectCalls returns the window, or the reason why there is none, or an error of the test itself.
func (d *driver) bisectCalls(ctx context.Context, dir calls.Dir, name string) (_ calls.Window, reason, err error) {
	runs := 0
	once := func(w calls.Window) (result, error) {
		if err := dir.Prepare(w); err != nil {
			return result{}, err
		}
		runs++ // in the variant, since a verdict that changes is for package calls to judge
		p := probe{what: fmt.Sprint(w, " of the culprit bad"), method: prebuilt, path: dir.Hybrid()}
		p.variant = fmt.Sprintf(" %s %d %v", name, runs, w)
		results, err := d.tester.round(ctx, []probe{p}, d.tester.limit())
		if err != nil {
			return result{}, err
		}
		return results[0], nil
	}
	window, reason := calls.Find(func(w calls.Window) (bool, error) {
		r := result{verdict: bisect.Pass}
		for try := 0; try < d.chances() && err == nil && r.verdict == bisect.Pass; try++ {
			r, err = once(w)
		}
		if err == nil && r.verdict == bisect.Skip {
			return false, errSkipsCalls
		}
		return r.verdict == bisect.Fail, err
	})
	if reason != nil {
		window = calls.Window{}
	}
	return window, reason, err
}
