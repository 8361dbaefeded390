package search

import (
	"context"
	"errors"
	"log"
	"slices"

	"example.com/sz/bisect"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/hybrid/selection"
)

// splitError is a dead end that a coarser way of mixing may get past.
type splitError struct {
	symptom string
	err     error // for when there is no such way
}

func (e splitError) Error() string { return e.err.Error() }

func (e splitError) Unwrap() error { return e.err }

// coarsen moves on to the next way of mixing, and says why.
func (h *hunt) coarsen(symptom string) bool {
	before := h.build.Split()
	if !h.build.Coarsen() {
		return false
	}
	log.Printf("%s when the sides are prepared for mixing %s; falling back to %s", symptom, before.Describe(), h.build.Split().Describe())
	return true
}

// pair matches the sides in the finest way that compiles, and picks the suspects.
func (h *hunt) pair(ctx context.Context) error {
	defer h.build.Close()
	program, err := h.build.Pair(ctx)
	for err != nil {
		// The sides have compiled as they were given, so the trouble lies in what we add.
		if ctx.Err() != nil || !h.coarsen(err.Error()+"\nThat happens") {
			return err
		}
		program, err = h.build.Pair(ctx)
	}
	before := h.items
	h.program, h.items, h.driver = program, program.Items(), h.build.Driver
	functions, _ := selection.Split(h.items)
	var selected []int
	if before == nil || len(h.settings.Include)+len(h.settings.Exclude) == 0 {
		selected, err = selection.Functions(functions, h.settings.Include, h.settings.Exclude)
	} else {
		selected = selection.CarryOver(before, h.selected, functions)
	}
	if err != nil {
		return err
	}
	h.selected = selected
	h.pickSuspects(selected)
	return nil
}

// searchEachSplit falls back from single functions towards whole files.
func (h *hunt) searchEachSplit(ctx context.Context) (answer, error) {
	for {
		found, err := h.searchThisSplit(ctx)
		if err == nil && !h.build.Safe() {
			found, err = h.prove(ctx, found)
		}
		if end, ok := errors.AsType[splitError](err); !ok || !h.coarsen(end.symptom) {
			return found, err
		}
		clear(h.latest) // the items are about to get other numbers
		if err := h.pair(ctx); err != nil {
			return answer{}, err
		}
	}
}

// prove keeps an answer only if mixing cannot have caused it.
func (h *hunt) prove(ctx context.Context, found answer) (answer, error) {
	proven, err := h.explainsFiles(ctx, found.culprits)
	if err == nil && !proven && !h.settings.All {
		// The files may hold another fault.
		settings, wider := h.settings, *h.settings
		wider.All = true
		h.settings = &wider
		found, err = h.searchThisSplit(ctx)
		h.settings = settings
		if err == nil {
			proven, err = h.explainsFiles(ctx, found.culprits)
			found.culprits, found.rest = found.culprits[:1], nil
		}
	}
	if err == nil && !proven {
		const symptom = "mixing itself may be what fails"
		err = splitError{symptom, inconclusive(symptom)}
	}
	return found, err
}

// explainsFiles starts from the culprits' files wholly bad, which no mixing within a file can
// break. That must pass without the culprits, and fail with each of them.
func (h *hunt) explainsFiles(ctx context.Context, culprits []culprit) (bool, error) {
	files, guilty := map[string]bool{}, map[int]bool{}
	for _, c := range culprits {
		for _, group := range c.groups {
			files[h.items[group].File], guilty[group] = true, true
		}
	}
	rest := slices.DeleteFunc(slices.Concat(h.suspects, h.others, h.data), func(i int) bool { return !files[h.items[i].File] || guilty[i] })
	const chances = 10 // for a flaky failure to show
	r, err := h.repeat(ctx, probe{what: "the rest of the culprit's file bad", method: linked, bad: rest}, h.limit(), chances)
	if err != nil || r.verdict != bisect.Pass {
		return false, err
	}
	for _, c := range culprits {
		r, err := h.provoke(ctx, probe{what: "the culprit and the rest of its file bad", method: linked, bad: slices.Concat(rest, c.groups)}, h.limit())
		if err != nil || r.verdict != bisect.Fail {
			return false, err
		}
	}
	return true, nil
}

// calleesFirst moves each group ahead of those that call it, and otherwise keeps the order.
func calleesFirst(items []hybrid.Item, groups []int) []int {
	callees, wanted := make([][]int, len(items)), make([]bool, len(items))
	for _, item := range items {
		callees[item.Group] = append(callees[item.Group], item.Callees...)
	}
	for _, group := range groups {
		wanted[group] = true
	}
	ordered, seen := make([]int, 0, len(groups)), make([]bool, len(items))
	var visit func(int)
	visit = func(group int) {
		if seen[group] {
			return
		}
		seen[group] = true
		for _, callee := range callees[group] {
			visit(callee)
		}
		if wanted[group] {
			ordered = append(ordered, group)
		}
	}
	for _, group := range groups {
		visit(group)
	}
	return ordered
}
