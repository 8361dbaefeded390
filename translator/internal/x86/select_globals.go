package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// x86-64 reaches globals and labels from rip. x86-32 cannot, so each function starts by finding an
// address within itself, the anchor, and from that the global offset table. Both are ordinary
// values, and go if nothing uses them.

// maxSymbolOffset is how far from a symbol a relocation may point and still be sure to reach.
const maxSymbolOffset = 1 << 24

func (s *selector) findAnchor() {
	s.anchor, s.table = 0, 0
	if s.is32 {
		s.anchor = s.apply(opAnchor, 4, 0, 0)
		table := mir.Ref(s.f.Extern("", "_GLOBAL_OFFSET_TABLE_", ""))
		s.table = s.lea(address{mode: atOffsetTable, ref: table, addressRegs: addressRegs{base: s.anchor}})
	}
}

// inCode is an address among the function's own bytes.
func (s *selector) inCode(mode mir.Mode, label mir.LabelID, disp int32) address {
	return address{mode: mode, ref: mir.Ref(label), disp: disp, addressRegs: addressRegs{base: s.anchor}}
}

// ofGlobal is an address that the linker works out from a global.
func (s *selector) ofGlobal(mode mir.Mode, id ir.GlobalID, disp int32) address {
	return address{mode: mode, ref: mir.Ref(id), disp: disp, addressRegs: addressRegs{base: s.table}}
}

// isNear reports whether an Address is at a fixed distance from the code.
func (s *selector) isNear(in *ir.Inst) bool {
	g, offset := s.f.GlobalAt(in.Global()), in.AddressOffset()
	// What another module defines may be null, or in a shared library, unless it is hidden.
	// With -fno-semantic-interposition a library's exported functions are DSOLocal, yet the linker
	// takes no direct reference to them. On x86-64 it makes the indirect one direct where it can.
	isExported := g.IsCode && g.Visibility == ir.DefaultVisibility && !g.Linkage.IsLocal() && (!s.is32 || s.f.Module.MayBeShared)
	isHere := g.Defined && g.DSOLocal && g.Kind != ir.IFunc && !isExported || g.Visibility == ir.Hidden && g.Linkage == ir.External && !g.Defined
	return isHere && g.TLS == ir.NotThreadLocal && offset > -maxSymbolOffset && offset < maxSymbolOffset
}

// isDirect reports whether a call can name its callee.
func (s *selector) isDirect(callee *ir.Inst) bool {
	if callee.Op != ir.Address || callee.AddressOffset() != 0 {
		return false
	}
	g := s.f.GlobalAt(callee.Global())
	return g.TLS == ir.NotThreadLocal && g.Intrinsic == ir.NotIntrinsic
}

func (s *selector) globalAddress(in *ir.Inst) mir.Reg {
	offset := in.AddressOffset()
	var r mir.Reg
	switch g := s.f.GlobalAt(in.Global()); {
	case g.Intrinsic != ir.NotIntrinsic:
		ir.FailMalformed("the address of the intrinsic %s is taken", g.Name)
	case s.isNear(in):
		return s.lea(s.ofGlobal(mir.AtGlobal, in.Global(), int32(offset)))
	case g.TLS == ir.NotThreadLocal && g.Linkage.IsLocal() && g.Kind != ir.IFunc:
		r = s.lea(s.ofGlobal(mir.AtGlobal, in.Global(), 0))
	case g.TLS == ir.NotThreadLocal:
		r = s.markRematerializable(s.load(s.word, s.ofGlobal(atGOT, in.Global(), 0), false))
	case g.TLS == ir.LocalExec || s.f.Module.IsExecutable && g.Defined && g.DSOLocal:
		r = s.lea(address{mode: atThreadOffset, ref: mir.Ref(in.Global()), addressRegs: addressRegs{base: s.threadPointer()}})
	case g.TLS == ir.InitialExec || s.f.Module.IsExecutable:
		r = s.apply(opAdd, s.wordBytes, s.load(s.word, s.ofGlobal(atThreadGOT, in.Global(), 0), false), s.threadPointer())
	default:
		// The linker makes this one of the faster forms when it links an executable.
		var uses mir.RegSet
		if s.is32 {
			s.copyTo(rbx, s.table)
			uses = rbx.Bit()
		}
		call := mir.Inst{Op: opTLSAddress}
		call.SetGlobal(in.Global())
		s.constrained(call, uses, rax.Bit(), s.callerSaved)
		r = s.copyFrom(rax, mir.Integer)
	}
	if offset == 0 {
		return r
	}
	return s.apply(opAdd, s.wordBytes, r, s.integer(offset))
}

func (s *selector) threadPointer() mir.Reg {
	return s.load(s.word, address{mode: atThreadBlock}, false)
}
