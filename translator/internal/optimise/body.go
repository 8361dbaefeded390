package optimise

import (
	"slices"

	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/optimise/inline"
)

// A body is a function between two stages. It never changes.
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

func (s *summariser) summarise(packed *ir.Func) *body {
	b := &body{}
	b.CopyFrom(packed)
	// The list only grows, so its start may be shared.
	b.Externs.Globals = packed.Externs.Globals
	b.Measure()
	b.references = s.references(&b.Func)
	return b
}

// references lists the globals that a packed function or an initializer mentions. A call counts once, and any
// other mention at least twice, so that a count of one means a single call.
func (s *summariser) references(f *ir.Func) []reference {
	if s.indices == nil {
		s.indices = make([]uint32, len(f.Module.Globals))
	}
	s.found = s.found[:0]
	var buffer [3]ir.Value
	for i := range f.Insts {
		in := &f.Insts[i]
		switch {
		case in.Op == ir.BlockAddr:
			s.add(in.Global(), 2).namesBlock = true
		case in.Op == ir.Address && len(f.Code) == 0:
			s.add(in.Global(), 2)
		case in.Op == ir.LandingPad:
			s.add(f.Global().Personality, 2)
		}
		fixed, list := f.Operands(in, &buffer)
		if in.Op == ir.Call {
			s.mention(f, fixed, 1)
		} else {
			s.mention(f, fixed, 2)
		}
		s.mention(f, list, 2)
	}
	if len(f.Code) > 0 {
		s.findLoaded(f)
	}
	for _, r := range s.found {
		s.indices[r.to] = 0
	}
	return slices.Clone(s.found)
}

// findLoaded sets onlyLoads.
func (s *summariser) findLoaded(f *ir.Func) {
	s.bases = arena.Remake(s.bases, len(f.Insts))
	for i := range f.Insts {
		in := &f.Insts[i]
		if in.Op == ir.Offset {
			s.bases[i] = s.bases[in.A]
		} else if in.Op == ir.Address && int(in.Global()) < len(s.indices) && s.indices[in.Global()] != 0 {
			s.bases[i] = s.indices[in.Global()]
			s.found[s.bases[i]-1].onlyLoads = true
		}
	}
	var buffer [3]ir.Value
	for i := range f.Insts {
		in := &f.Insts[i]
		fixed, list := f.Operands(in, &buffer)
		if in.Op == ir.Offset || in.Op == ir.Load && in.Flags.IsPlain() {
			fixed = fixed[1:]
		}
		for _, operands := range [...][]ir.Value{fixed, list} {
			for _, v := range operands {
				if s.bases[v] != 0 {
					s.found[s.bases[v]-1].onlyLoads = false
				}
			}
		}
	}
}

func (s *summariser) mention(f *ir.Func, operands []ir.Value, count uint32) {
	for _, v := range operands {
		if in := &f.Insts[v]; in.Op == ir.Address && int(in.Global()) < len(s.indices) {
			s.add(in.Global(), count)
		}
	}
}

func (s *summariser) add(id ir.GlobalID, count uint32) *reference {
	if s.indices[id] == 0 {
		s.found = append(s.found, reference{to: id})
		s.indices[id] = uint32(len(s.found))
	}
	r := &s.found[s.indices[id]-1]
	r.count += count
	return r
}
