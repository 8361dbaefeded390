package explain

import (
	"errors"
	"fmt"
	"strings"
)

// LLVM 22 crashes if it selects instructions as at -O2 and then skips the colouring of stack slots, which alone
// removes the marks of their lifetimes. So no limit can tell those two apart, but this option can.
const (
	stackColouring   = "stack-coloring"
	noStackColouring = "-no-stack-coloring"
)

// bisectLLVM returns the guilty one of LLVM's passes, with LLVM's options for its switches, and its place among
// the steps from 1. It returns nil if it fails with none, or if it has located the failure among several.
func (d *diagnosis) bisectLLVM(
	kind passKind, steps []step, whose string, fails func(what string, options ...string) (bool, error),
) (*guiltyPass, int, error) {
	describe := func(limit int) string { return fmt.Sprintf("%d of %s %d passes", limit, whose, len(steps)) }
	limit, err := firstFailing(len(steps), func(limit int) (bool, error) {
		return fails(describe(limit), limitOption(limit))
	})
	gap, isGap := errors.AsType[gapError](err)
	if !isGap {
		if err != nil || limit == 0 {
			return nil, 0, err
		}
		return llvmPass(kind, steps, limit), limit, nil
	}
	pass := llvmPass(kind, steps, gap.failing)
	if pass.name == stackColouring {
		pass.option = noStackColouring
		pass.without = []string{limitOption(gap.failing), pass.option}
		stillFails, err := fails(describe(gap.failing)+", with "+pass.option, pass.without...)
		if err != nil || !stillFails {
			return pass, gap.failing, err
		}
		gap.failing--
	}
	var names []string
	for _, s := range steps[gap.passing:gap.failing] {
		names = append(names, s.pass)
	}
	d.locate(steps[gap.passing].stage(), ", in one of these passes, between which it cannot be stopped: "+
		strings.Join(names, ", "))
	return nil, gap.failing, nil
}
