// This file finds landing pads that do nothing. Clang makes one wherever the life of a variable has to end, and they
// are empty once those variables are in registers.

package cfg

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/ir"
)

// maxCleanupBlocks bounds the path from a landing pad that is followed.
const maxCleanupBlocks = 24

// What a value on that path holds of the exception is a set of these, below the number of the landing pad.
const (
	// holdsPointer and holdsSelector are for a pair with that member in place.
	holdsPointer = 1 << iota
	holdsSelector
	isPointer
	isSelector
	padShift = iota
)

// onlyResumes reports whether a landing pad passes every exception on, and has no other effect.
func (s *Simplifier) onlyResumes(pad ir.Block) bool {
	f := s.f
	if len(s.exceptions) == 0 {
		s.exceptions = arena.Remake(s.exceptions, len(f.Insts))
	}
	tag := pad << padShift
	holds := func(v ir.Value) ir.Value {
		v = f.Resolve(v)
		if int(v) < len(s.exceptions) && s.exceptions[v]>>padShift == pad {
			return s.exceptions[v] - tag
		}
		return 0
	}
	from, b := pad, pad
	for range maxCleanupBlocks {
		for _, v := range f.BlockCode(b) {
			var held ir.Value
			switch in := &f.Insts[v]; in.Op {
			case ir.Nop, ir.Copy, ir.LifeEnd:
			case ir.LandingPad:
				if in.ListLen() > 0 {
					return false
				}
				held = holdsPointer | holdsSelector
			case ir.Phi:
				held = holds(f.Incoming(in, from))
			case ir.ExtractMember:
				held = holds(in.A) & (holdsPointer << min(in.ExtractedMember(), 1)) * isPointer
			case ir.InsertMember:
				member := ir.Value(holdsPointer) << min(in.InsertedMember(), 1)
				held = holds(in.A)&^member | holds(in.B)/isPointer&member
			case ir.Jump:
				from, b = b, in.Target()
			case ir.Resume:
				return holds(in.A) == holdsPointer|holdsSelector
			default:
				return false
			}
			s.exceptions[v] = tag | held
		}
	}
	return false
}
