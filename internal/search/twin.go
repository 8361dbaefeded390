package search

// A stage that links each hybrid has no slots to trace: its files are whole, or its data move with their
// functions. But its good objects, paired with themselves, always make a switchboard. One run of that twin
// shows which functions the test calls, by file and name.

import (
	"context"

	"example.com/sz/bisect"
	"example.com/sz/internal/build"
)

// minTwinSuspects is how many suspects there must be, for the twin's link and run to be likely to pay.
const minTwinSuspects = 16

// traceByTwin fills in the stage's trace if it can, and then reports true. The twin has passed, linked as
// the hybrids are.
func (d *driver) traceByTwin(ctx context.Context) (bool, error) {
	s := d.stage
	if len(s.suspects) < minTwinSuspects || s.board != nil || !d.canTrace(s.pairing) {
		return false, nil
	}
	twin, err := d.linkTwin(ctx)
	if err != nil && (ctx.Err() != nil || build.IsOutOfRoom(err)) {
		return false, err
	}
	if err == nil {
		results, err := d.tester.runTraced(ctx, twin.probe(noneBad+", traced", patched, nil), 1)
		if err != nil {
			return false, err
		}
		if results[0].verdict == bisect.Pass && len(twin.trace.called) > 0 {
			s.trace.called = s.calledIn(twin)
			return true, nil
		}
	}
	d.events.Notef(untraceable)
	return false, nil
}

func (d *driver) linkTwin(ctx context.Context) (*stage, error) {
	s := d.stage
	pairing, err := s.pairing.GoodTwin(ctx, s.filesOf(s.members(s.suspects)))
	if err != nil {
		return nil, err
	}
	twin := newStage(pairing, nil, false)
	twin.isTwin = true
	twin.board, err = pairing.LinkTraceable(ctx, d.work.path("twin"))
	return twin, err
}

// calledIn returns the stage's function items that its twin has called, and those of which it cannot tell.
func (s *stage) calledIn(twin *stage) map[int]bool {
	type name struct{ file, symbol string }
	ran := map[name]bool{}
	hasSlots := map[string]bool{}
	for i, item := range twin.items {
		if item.Data || item.WholeFile {
			continue
		}
		hasSlots[item.File] = true
		for _, symbol := range append([]string{item.Symbol}, item.Aliases...) {
			key := name{item.File, symbol}
			ran[key] = ran[key] || twin.trace.called[i]
		}
	}
	called := map[int]bool{}
	for i, item := range s.items {
		hasRun, isKnown := ran[name{item.File, item.Symbol}]
		isOnlyBad := item.WholeFile && hasSlots[item.File] // a whole file lists both sides' functions
		if !item.Data && (hasRun || !isKnown && !isOnlyBad) {
			called[i] = true
		}
	}
	return called
}

// sizesThatRan is [stage.sizes] for the items that have run. Every group counts for at least one.
func (s *stage) sizesThatRan(groups []int) []float64 {
	byGroup := make([]float64, len(s.items))
	for i := range s.trace.called {
		byGroup[s.items[i].Group]++
	}
	sizes := make([]float64, len(groups))
	for i, group := range groups {
		sizes[i] = max(byGroup[group], 1)
	}
	return sizes
}
