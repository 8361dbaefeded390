package dwarf

import (
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"encoding/binary"
	"slices"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/object"
	"example.com/sz/translator/internal/variables"
)

// This file writes where variables are: an expression in the entry, or a list of them in .debug_loc.

// The operations of expressions.
const (
	opAddress       = 0x03
	opDeref         = 0x06
	opConst4        = 0x0c
	opConst8        = 0x0e
	opConstu        = 0x10
	opDup           = 0x12
	opMinus         = 0x1c
	opPlus          = 0x22
	opPiece         = 0x93
	opFrameAddress  = 0x9c
	opImplicitValue = 0x9e
	opStackValue    = 0x9f
	opTLSAddress    = 0xe0 // GNU's, which older debuggers know too
)

// isDefined reports whether the object has a global. Debug information must not make the linker look for one.
func (s *sections) isDefined(id ir.GlobalID) bool {
	symbol := &s.info.object.Symbols[id]
	return symbol.Section != object.Undefined && symbol.Type != uint8(elf.STT_GNU_IFUNC)
}

func (s *sections) isThreadLocal(id ir.GlobalID) bool {
	return s.info.object.Symbols[id].Type == uint8(elf.STT_TLS)
}

// lengthOf is that of a location's expression, or zero if it cannot be written.
func (s *sections) lengthOf(l variables.Location) int {
	switch {
	case l.Global == ir.NoGlobal:
		return len(l.Expression)
	case !s.isDefined(l.Global) || s.isThreadLocal(l.Global) && s.machine.TLSOffset == 0:
		return 0
	case s.isThreadLocal(l.Global):
		return 2 + s.info.wordBytes() + len(l.Expression)
	}
	return 1 + s.info.wordBytes() + len(l.Expression)
}

func (s *sections) writeExpression(to *section, l variables.Location) {
	switch symbol := object.SymbolID(l.Global); {
	case l.Global == ir.NoGlobal:
	case s.isThreadLocal(l.Global):
		to.byte(opConst4 + byte(to.wordBytes()/8)*(opConst8-opConst4))
		to.relocateAs(s.machine.TLSOffset, symbol, s.machine.TLSBias)
		to.word(0)
		to.byte(opTLSAddress)
	default:
		to.byte(opAddress)
		to.relocate(to.wordBytes(), symbol, 0)
		to.word(0)
	}
	to.byte(l.Expression...)
}

// location adds the attribute for pieces that stay where they are, unless one of them cannot be written.
func (s *sections) location(pieces ...variables.Location) {
	length := 0
	for _, l := range pieces {
		if s.lengthOf(l) == 0 && l.Global != ir.NoGlobal {
			return
		}
		length += s.lengthOf(l)
	}
	if length == 0 {
		return
	}
	s.attribute(dwarf.AttrLocation, formExpression).unsigned(uint32(length))
	for _, l := range pieces {
		s.writeExpression(s.info, l)
	}
}

// staticLocation describes a variable that LLVM may have split, shrunk or made a constant.
func (s *sections) staticLocation(e *ir.Entity) {
	var pieces []variables.Location
	covered := uint32(0)
	for _, storage := range slices.SortedStableFunc(slices.Values(e.Storage), compareStorage) {
		l := variables.Location{Global: storage.Global, Expression: []byte(storage.Operations)}
		switch {
		case storage.Offset < covered || (storage.Offset|storage.Bits)%8 != 0:
			continue
		case storage.Result == ir.TheConstant:
			l = variables.Location{Global: ir.NoGlobal, Expression: append([]byte{opImplicitValue, 8}, l.Expression...)}
		case storage.Result == ir.Inexpressible || l.Global == ir.NoGlobal || s.lengthOf(l) == 0:
			continue
		case storage.Result == ir.TheValue:
			l.Expression = append(l.Expression, opStackValue)
		}
		if storage.Bits == 0 {
			s.location(l)
			return
		}
		if storage.Offset > covered {
			pieces = append(pieces, gap(storage.Offset-covered))
		}
		pieces = append(pieces, l, gap(storage.Bits))
		covered = storage.Offset + storage.Bits
	}
	if size := uint32(e.TypeBits()); covered != 0 && covered < size {
		pieces = append(pieces, gap(size-covered))
	}
	s.location(pieces...)
}

func compareStorage(a, b ir.Storage) int { return cmp.Compare(a.Offset, b.Offset) }

// gap ends a piece of so many bits.
func gap(bits uint32) variables.Location {
	return variables.Location{Global: ir.NoGlobal, Expression: binary.AppendUvarint([]byte{opPiece}, uint64(bits/8))}
}

// localLocation lists a variable's stays from a base address, which takes just one relocation.
func (s *sections) localLocation(f *Function, v *local, end uint32) {
	if v.isFixed && len(v.stays) > 0 {
		s.location(v.stays[0].Location)
		return
	}
	var list *section
	for i, at := range v.stays {
		until := end
		if i+1 < len(v.stays) {
			until = v.stays[i+1].start
		}
		length := s.lengthOf(at.Location)
		if length == 0 || until <= at.start {
			continue
		}
		if list == nil {
			list = s.locations()
			s.attribute(dwarf.AttrLocation, formSectionOffset).reference(list, len(list.bytes))
			list.word(^uint64(0))
			list.address(f, 0)
		}
		list.word(uint64(at.start))
		list.word(uint64(until))
		list.uint16(uint16(length))
		s.writeExpression(list, at.Location)
	}
	if list != nil {
		list.word(0)
		list.word(0)
	}
}
