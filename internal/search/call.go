package search

// This file finds which call of a culprit goes wrong, for -explain.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"example.com/sz/bisect"
	"example.com/sz/internal/search/calls"
	"example.com/sz/internal/search/explain"
	"example.com/sz/internal/search/rerun"
	"example.com/sz/internal/search/runner"
)

var errSkipsCalls = errors.New("the test cannot tell with only some calls bad")

// findCall counts the calls of culprit i, and leaves the hybrid for that in a directory of -out. changed are the
// symbols that the guilty pass changes. Its error is one that ends the search.
func (d *driver) findCall(
	ctx context.Context, c culprit, changed []string, test *rerun.Test, i int,
) (call explain.Call, err error) {
	name := numbered("call", i)
	path, err := filepath.Abs(d.work.outPath(name))
	if err == nil {
		err = os.Mkdir(path, 0o777)
	}
	if err != nil {
		return call, err
	}
	dir := calls.Dir(path)
	if d.subject.testHere != nil { // the count is in a file of this machine
		remote := d.tester.executor
		d.tester.executor = &local{test: test.Test, dir: d.work.path(name)}
		defer func() {
			d.tester.executor.close()
			d.tester.executor = remote
			runner.RemoveTree(d.work.path(name))
		}()
		err = os.Mkdir(d.work.path(name), 0o700)
	}
	for way, problem := range d.countings(ctx, c, changed) {
		call = explain.Call{Functions: way.names(), Problem: problem}
		if call.Problem == nil {
			call.Problem = way.link(ctx, d.subject.build, dir)
		}
		if call.Problem == nil && err == nil {
			id := fmt.Sprint(name, " ", way.pairing.Split)
			call.Window, call.Problem, err = d.bisectCalls(ctx, dir, id)
		}
		if err != nil || call.Problem == nil {
			break
		}
		runner.RemoveTree(dir.Hybrid())
	}
	var script string
	if err == nil && call.Window.First != 0 {
		script, call.Problem = dir.WriteScript(*test, d.subject.build.Target(), call.Functions, call.Window)
	}
	if script != "" && len(d.stage.members(c.hybrid.bad)) == 1 && !d.stage.items[c.groups[0]].WholeFile {
		out := filepath.Dir(path)
		good, bad := filepath.Join(out, goodHybridName), filepath.Join(out, numbered(badHybridName, i))
		err = dir.WriteHybridsScript(*test, good, bad, d.stage.items[c.groups[0]].Symbol, call.Window.First)
	}
	if err != nil || script == "" {
		runner.RemoveTree(path)
		return call, cmp.Or(err, ctx.Err())
	}
	call.Script = filepath.Join(d.work.outPath(name), script)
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
