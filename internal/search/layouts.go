package search

import (
	"context"
	"fmt"
	"slices"

	"example.com/sz/internal/support/words"
)

// layoutCheck finds out whether the sides lay out a type differently, as when only one has -DNDEBUG.
// That costs two compilations a file, so it is asked only of candidates that do not cure.
type layoutCheck struct {
	checked []string
	// types are those found so far.
	types []string
}

// disagreeOn reports whether the sides disagree on a type, in those files or in any that was checked before.
func (d *driver) disagreeOn(ctx context.Context, files []string) bool {
	const mostFiles = 4
	c := &d.layouts
	for _, file := range files {
		if len(c.types) > 0 || len(c.checked) == mostFiles || slices.Contains(c.checked, file) {
			continue
		}
		c.checked = append(c.checked, file)
		if bench, err := d.stage.pairing.Workbench(file); err == nil {
			c.types = bench.DifferentLayouts(ctx)
		}
		if len(c.types) > 0 {
			d.events.Notef("%s, so the functions that share such a value fail when they are parted", c.describe())
		}
	}
	return len(c.types) > 0
}

func (c *layoutCheck) describe() string {
	return "the sides disagree on the layout of " + words.FirstFew(c.types)
}

// giveUp ends a search in which no single function cures the bad build. A coarser split would only
// name more innocents.
func (c *layoutCheck) giveUp(files []string) error {
	place := ""
	if len(files) > 0 {
		place = fmt.Sprintf(" It is in one of %s.", words.FirstFew(files))
	}
	return inconclusive("%s, and the fault cannot be told from the many functions that fail for that reason alone.%s "+
		"Give both sides the flags that shape types, such as -DNDEBUG, and search again", c.describe(), place)
}
