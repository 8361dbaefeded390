package metric

// A hybrid may crash although both builds work, since two functions disagree on a layout or a convention.
// Make the suspects bad one by one, first those of that hybrid and then the others. The number is lost at
// one suspect and comes back at another, and two bisections find them. From then on they move as one.

import (
	"context"
	"errors"
	"slices"
)

// tie joins two units that a failed hybrid has parted.
func (r *ranker) tie(ctx context.Context, failed failure) error {
	var bad, good [][]int
	for _, unit := range r.units {
		if slices.Contains(failed.bad, unit[0]) {
			bad = append(bad, unit)
		} else {
			good = append(good, unit)
		}
	}
	if len(bad) == 0 || len(good) == 0 {
		return ErrFails
	}
	h := failed.hybrids
	lost, err := h.findTurn(ctx, nil, bad, false)
	if err != nil {
		return err
	}
	rest := slices.Concat(bad[lost+1:], good)
	slices.SortFunc(rest, slices.Compare) // partners tend to be neighbours, so this parts few others
	back, err := h.findTurn(ctx, slices.Concat(bad[:lost+1]...), rest, true)
	if err != nil {
		return err
	}
	joined := sorted(slices.Concat(bad[lost], rest[back]))
	r.units = slices.DeleteFunc(r.units, func(unit []int) bool { return slices.Contains(joined, unit[0]) })
	r.units = append(r.units, joined)
	slices.SortFunc(r.units, slices.Compare)
	return nil
}

// findTurn returns the index of a unit at which hybrids begin or cease to fail, as the units are added to
// a base. With all of them added, the hybrid must do the opposite of the base.
func (h *Hybrids) findTurn(ctx context.Context, base []int, units [][]int, baseFails bool) (int, error) {
	low, high := 0, len(units)
	for high-low > 1 {
		middle := (low + high) / 2
		_, err := h.try(ctx, slices.Concat(base, slices.Concat(units[:middle]...)))
		if err != nil && !errors.Is(err, ErrFails) {
			return 0, err
		}
		if fails := err != nil; fails == baseFails {
			low = middle
		} else {
			high = middle
		}
	}
	return low, nil
}
