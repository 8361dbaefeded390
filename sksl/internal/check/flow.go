package check

import (
	"slices"

	"example.com/sz/sksl/internal/tree"
)

// exits is the set of ways, other than a return, in which control can leave a statement.
type exits uint8

const (
	fallsThrough exits = 1 << iota
	breaks
	continues
)

// exitsOf assumes, as Skia does, that a loop runs at least once.
func exitsOf(s tree.Stmt) exits {
	switch s := s.(type) {
	case *tree.Break:
		return breaks
	case *tree.Continue:
		return continues
	case *tree.Return:
		return 0
	case *tree.If:
		return exitsOf(s.Then) | exitsOf(s.Else)
	case *tree.Block:
		all := fallsThrough
		for i := 0; i < len(s.Stmts) && all&fallsThrough != 0; i++ {
			all = all&^fallsThrough | exitsOf(s.Stmts[i])
		}
		return all
	case *tree.Loop:
		if body := exitsOf(s.Body); body&breaks == 0 && (body == 0 || s.Cond == nil) {
			return 0
		}
	case *tree.Switch:
		return exitsOfSwitch(s)
	}
	return fallsThrough
}

func exitsOfSwitch(s *tree.Switch) exits {
	if value, ok := s.Value.(*tree.Constant); ok && value.Values != nil {
		taken := exitsOf(casesFor(s, int32(value.Bits(0))))
		if taken&breaks != 0 {
			return taken&^breaks | fallsThrough
		}
		return taken
	}
	var all, last exits
	hasDefault := false
	for _, one := range s.Cases {
		last = exitsOf(one.Body)
		all |= last
		hasDefault = hasDefault || one.Default
	}
	if !hasDefault || all&breaks != 0 || last&fallsThrough != 0 {
		return all&continues | fallsThrough
	}
	return all & continues
}

// casesFor returns the case to which a value jumps, and all after it.
func casesFor(s *tree.Switch, value int32) *tree.Block {
	first := slices.IndexFunc(s.Cases, func(one tree.Case) bool { return !one.Default && one.Value == value })
	if first < 0 {
		first = slices.IndexFunc(s.Cases, func(one tree.Case) bool { return one.Default })
	}
	block := &tree.Block{}
	for i := first; i >= 0 && i < len(s.Cases); i++ {
		block.Stmts = append(block.Stmts, s.Cases[i].Body)
	}
	return block
}

// endsInJump reports whether the last thing in s is a break, a continue or a return.
func endsInJump(s tree.Stmt) bool {
	switch s := s.(type) {
	case *tree.Break, *tree.Continue, *tree.Return:
		return true
	case *tree.Block:
		return len(s.Stmts) > 0 && endsInJump(s.Stmts[len(s.Stmts)-1])
	}
	return false
}
