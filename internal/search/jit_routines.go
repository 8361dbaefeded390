package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/sz/bisect"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/jit/plan"
	"example.com/sz/internal/program"
	"example.com/sz/internal/support/words"
)

// A jitSuspect is the routines that have one id under the search's key. Mostly that is one.
type jitSuspect struct {
	id       string
	routines []plan.Routine
}

// againName is that of the log of the good build's second run.
const againName = "good-again"

// survey looks at the routines that the good build has made, and runs it again.
func (d *jitDriver) survey(ctx context.Context) error {
	t := d.tester
	good, hasOptedIn, err := plan.ReadLog(d.logPath(program.Good.String()))
	d.routines, d.firstRoutines = good, good
	switch {
	case err != nil:
		return err
	case !hasOptedIn:
		return errors.Join(errors.New("no program of the test has opted in to -jit: call jit.AllowBisection() "+
			"at the start of main, and see that the variable "+plan.Variable+" reaches it"), d.work.journal.Retire())
	case len(good) == 0:
		return errors.Join(errors.New("the program has opted in to -jit, but compiles no routine after that"),
			d.work.journal.Retire())
	}
	if err := d.compileAhead(ctx); err != nil {
		return err
	}
	// With several jobs it runs twice at once, which shows up a test whose runs disturb each other.
	control := d.probeOf(noneBad, d.logging(d.newPlan(plan.Good), againName))
	results, err := t.round(ctx, slices.Repeat([]probe{control}, min(2, t.width)), t.limit())
	if err == nil && slices.ContainsFunc(results, func(r result) bool { return r.verdict == bisect.Fail }) {
		return t.contradiction(noneBad)
	}
	return err
}

// readLogs lists the routines of the survey and of the bad build. It returns the keys to search by, best first.
func (d *jitDriver) readLogs() ([]plan.Key, error) {
	again, _, againErr := plan.ReadLog(d.logPath(againName))
	bad, _, badErr := plan.ReadLog(d.logPath(program.Bad.String()))
	d.routines = slices.Concat(d.firstRoutines, again, bad)
	return chooseKeys(d.firstRoutines, again), errors.Join(againErr, badErr)
}

// chooseKeys compares two runs. If more than the names changes between them, that need not touch the culprit, so the
// exact key is still tried first.
func chooseKeys(one, other []plan.Routine) []plan.Key {
	isStable := func(key plan.Key) bool { return slices.Equal(idsOf(one, key), idsOf(other, key)) }
	if isStable(plan.ByNameAndCode) {
		return []plan.Key{plan.ByNameAndCode}
	}
	if isStable(plan.ByCode) {
		return []plan.Key{plan.ByCode}
	}
	return []plan.Key{plan.ByNameAndCode, plan.ByCode, plan.ByName}
}

func idsOf(routines []plan.Routine, key plan.Key) (ids []string) {
	for _, r := range routines {
		ids = append(ids, r.IDs[key])
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// compileAhead fills the cache of a bad side that is a command. Within a run, that time would look like a hang.
func (d *jitDriver) compileAhead(ctx context.Context) error {
	side := d.sides[program.Bad]
	if side.Command == nil {
		return nil
	}
	modules := map[string]plan.Routine{}
	for _, r := range d.routines {
		modules[r.Files] = r
	}
	d.events.Notef("compiling %s with %s", words.Count(len(modules), "module"), side.Title)
	start := time.Now()
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, r := range modules {
		group.Go(func() error {
			text, err := os.ReadFile(r.TextFile(d.records))
			if err == nil {
				_, _, err = side.Generate(ctx, text, d.work.path(planCacheName))
			}
			if err != nil {
				return fmt.Errorf("%s cannot compile the module %q: %w", side.Title, r.Module, err)
			}
			return nil
		})
	}
	err := group.Wait()
	// Each run then has to compile some again.
	if slices.ContainsFunc(d.routines, func(r plan.Routine) bool { return r.HasAddresses }) {
		d.tester.slowest = max(d.tester.slowest, time.Since(start)*time.Duration(runtime.GOMAXPROCS(0)))
	}
	return err
}

// selectSuspects groups the routines by the key, and applies -include and -exclude. Their order depends on no run's.
func (d *jitDriver) selectSuspects() error {
	byID := map[string][]plan.Routine{}
	for _, r := range d.routines {
		id := r.IDs[d.key]
		isKnown := slices.ContainsFunc(byID[id], func(other plan.Routine) bool { return other.IDs == r.IDs })
		if !isKnown {
			byID[id] = append(byID[id], r)
		}
	}
	ids := slices.SortedFunc(maps.Keys(byID), func(a, b string) int {
		x, y := &byID[a][0], &byID[b][0]
		return cmp.Or(cmp.Compare(x.Module, y.Module), cmp.Compare(x.Name, y.Name), cmp.Compare(a, b))
	})
	items := make([]hybrid.Item, len(ids))
	for i, id := range ids {
		items[i] = hybrid.Item{Symbol: byID[id][0].Name, File: byID[id][0].Module, Group: i}
	}
	selected, err := d.options.Patterns.Functions(items, d.events)
	if err == nil && len(selected) == 0 {
		err = errors.New("-include and -exclude leave no routine")
	}
	if err != nil {
		return err
	}
	d.suspects = nil
	for _, i := range selected {
		d.suspects = append(d.suspects, jitSuspect{ids[i], byID[ids[i]]})
	}
	d.events.Notef("searching %s%s", words.Count(len(d.suspects), "routine"), keyPhrases[d.key])
	return nil
}

var keyPhrases = [plan.NumKeys]string{
	plan.ByCode: ", known by their code alone",
	plan.ByName: ", known by their names alone",
}
