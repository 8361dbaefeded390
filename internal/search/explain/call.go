package explain

import (
	"context"

	"example.com/sz/internal/search/calls"
	"example.com/sz/internal/support/words"
)

// A Call is what is known of the calls of a culprit that go wrong.
type Call struct {
	// Functions are the members whose calls were counted. Window is zero if none was found.
	Functions []string
	Window    calls.Window
	// Script is the path of the one for gdb. Problem says why there is no window, or no script.
	Script  string
	Problem error
}

// findCall puts the call in the explanation.
func (d *diagnosis) findCall(ctx context.Context) error {
	if d.Test == nil {
		return d.NoTest
	}
	c, err := d.FindCall(ctx, d.changed)
	if err != nil {
		return fatalError{err}
	}
	if c.Window.First == 0 {
		return c.Problem
	}
	d.result.Call = c.Window.First
	d.result.Debugger = c.Script
	if c.Window.Last > c.Window.First {
		d.result.LastCall = c.Window.Last
	}
	if c.Problem != nil {
		d.note("There is no script for gdb: %s.", brief(c.Problem))
	}
	switch {
	case len(c.Functions) > 1:
		d.note("The calls that are counted are those of %s, but for their calls of each other.",
			words.FirstFew(c.Functions))
	case len(d.Functions) > 1:
		d.note("The calls that are counted are those of %s.", c.Functions[0])
	}
	return nil
}
