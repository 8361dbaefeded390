package optimise

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/optimise/inline"
)

// A body is a function between two stages. Only a top-down stage, in which no function sees another, changes it.
type body struct {
	inline.Callee
	references []reference
	inferred   ir.Facts
}

// A reference is all mentions of one global in a body or an initializer.
type reference struct {
	to         ir.GlobalID
	count      uint32
	namesBlock bool
	// onlyLoads is set if the address goes nowhere but into plain loads.
	onlyLoads bool
}

// A summariser makes bodies.
type summariser struct {
	// indices has one more than each global's index in found, and is all zeros between calls.
	indices []uint32
	found   []reference
	// bases has, for each address in a global, one more than its index in found.
	bases []uint32
}

// summarise fills b with a copy of a packed function. The inliner needs countsUses.
func (s *summariser) summarise(b *body, packed *ir.Func, countsUses bool) {
	b.CopyFrom(packed)
	// The list only grows, so its start may be shared.
	b.Externs.Globals = packed.Externs.Globals
	if countsUses {
		b.Measure()
	}
	b.references = s.references(&b.Func, b.references[:0], countsUses)
}

// references appends the globals that a packed function or an initializer mentions. A call counts once, and any
// other use at least twice, so that a count of one means a single call.
func (s *summariser) references(f *ir.Func, list []reference, countsUses bool) []reference {
	if len(s.indices) != len(f.Module.Globals) {
		s.indices = arena.Remake(s.indices, len(f.Module.Globals))
	}
	s.found = s.found[:0]
	s.bases = arena.Remake(s.bases, len(f.Insts))
	needsUses := false
	for i := range f.Insts {
		switch in := &f.Insts[i]; in.Op {
		case ir.Address:
			if id := in.Global(); int(id) < len(s.indices) {
				g := &f.Module.Globals[id]
				isCounted := countsUses && g.Defined && !g.Constant
				needsUses = needsUses || isCounted
				s.bases[i] = s.add(id, isCounted)
			}
		case ir.Offset:
			s.bases[i] = s.bases[in.A]
		case ir.BlockAddr:
			s.found[s.add(in.Global(), false)-1].namesBlock = true
		case ir.LandingPad:
			s.add(f.Global().Personality, false)
		}
	}
	if needsUses {
		s.countUses(f)
	}
	for _, r := range s.found {
		s.indices[r.to] = 0
	}
	return append(list, s.found...)
}

// add returns one more than the index of a global's reference. Unless countUses follows, it assumes the worst.
func (s *summariser) add(id ir.GlobalID, isCounted bool) uint32 {
	if s.indices[id] == 0 {
		s.found = append(s.found, reference{to: id, onlyLoads: true})
		s.indices[id] = uint32(len(s.found))
	}
	if !isCounted {
		s.noteEscape(s.indices[id])
	}
	return s.indices[id]
}

func (s *summariser) noteEscape(base uint32) {
	if base != 0 {
		s.found[base-1].count += 2
		s.found[base-1].onlyLoads = false
	}
}

func (s *summariser) countUses(f *ir.Func) {
	var buffer [3]ir.Value
	for i := range f.Insts {
		in := &f.Insts[i]
		fixed, list := f.Operands(in, &buffer)
		switch {
		case in.Op == ir.Call && s.bases[in.A] != 0:
			s.found[s.bases[in.A]-1].count++
			fixed = nil
		case in.Op == ir.Offset, in.Op == ir.Load && in.Flags.IsPlain():
			fixed = fixed[1:]
		}
		for _, v := range fixed {
			s.noteEscape(s.bases[v])
		}
		for _, v := range list {
			s.noteEscape(s.bases[v])
		}
	}
}
