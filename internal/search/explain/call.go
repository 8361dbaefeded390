package explain

import "example.com/sz/internal/search/calls"

// A Call is what is known of the calls of a culprit that go wrong.
type Call struct {
	// Function is the member whose calls were counted. Window is zero if none was found.
	Function string
	Window   calls.Window
	// Script is the path of the one for gdb. Problem says why there is no window, or no script.
	Script  string
	Problem error
}

// recordCall puts the call in the explanation.
func (d *diagnosis) recordCall() {
	c := d.Call
	d.result.Call = c.Window.First
	d.result.Debugger = c.Script
	if c.Window.Last > c.Window.First {
		d.result.LastCall = c.Window.Last
	}
	switch {
	case c.Problem != nil && c.Window.First == 0:
		d.note("No call is named: %s.", brief(c.Problem))
	case c.Problem != nil:
		d.note("There is no script for gdb: %s.", brief(c.Problem))
	}
	if c.Window.First != 0 && len(d.Functions) > 1 {
		d.note("The calls that are counted are those of %s.", c.Function)
	}
}
