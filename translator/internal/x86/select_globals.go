package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// Position-independent code cannot hold absolute addresses. x86-64 addresses globals and labels relative
// to rip. x86-32 cannot, so each function starts by computing an address within itself, the PIC base, and
// from that the address of the GOT. Both are ordinary values, and are dead if nothing uses them.
//
//	                     x86-64                 x86-32
//	at a fixed distance  lea x(%rip)            lea x@GOTOFF(got)
//	any other global     mov x@GOTPCREL(%rip)   mov x@GOT(got)

// maxSymbolOffset is how far from a symbol a relocation may point and still be sure to reach.
const maxSymbolOffset = 1 << 24

func (s *selector) initPICBase() {
	s.picBase, s.got = 0, 0
	if s.is32 {
		s.picBase = s.alu(opPICBase, 4, 0, 0)
		symbol := s.f.Extern("", "_GLOBAL_OFFSET_TABLE_", "")
		s.got = s.lea(address{mode: atGOTBase, ref: mir.Ref(symbol), addressRegs: addressRegs{base: s.picBase}})
	}
}

// atCode is an address in the function's own code, constant pool or jump tables.
func (s *selector) atCode(mode mir.Mode, label mir.LabelID, disp int32) address {
	return address{mode: mode, ref: mir.Ref(label), disp: disp, addressRegs: addressRegs{base: s.picBase}}
}

// atSymbol is an address that a relocation derives from a global.
func (s *selector) atSymbol(mode mir.Mode, id ir.GlobalID, disp int32) address {
	return address{mode: mode, ref: mir.Ref(id), disp: disp, addressRegs: addressRegs{base: s.got}}
}

// isAtFixedDistance reports whether the linker knows the distance from the code to an Address, which then needs no GOT.
func (s *selector) isAtFixedDistance(in *ir.Inst) bool {
	g := s.f.GlobalAt(in.Global())
	offset := in.AddressOffset()
	if g.TLS != ir.NotThreadLocal || offset <= -maxSymbolOffset || offset >= maxSymbolOffset {
		return false
	}
	if !g.Defined {
		// It may be null, or in a shared library, unless it is hidden.
		return g.Visibility == ir.Hidden && g.Linkage == ir.External
	}
	if !g.DSOLocal || g.Kind == ir.IFunc {
		return false
	}
	// With -fno-semantic-interposition a library's exported functions are DSOLocal, yet the linker
	// rejects direct references to them. On x86-64 it relaxes the indirect one where it can.
	isExportedFunction := g.IsCode && g.Visibility == ir.DefaultVisibility && !g.Linkage.IsLocal()
	return !isExportedFunction || s.is32 && !s.f.Module.MayBeShared
}

// isDirect reports whether a call can name its callee.
func (s *selector) isDirect(callee *ir.Inst) bool {
	if callee.Op != ir.Address || callee.AddressOffset() != 0 {
		return false
	}
	g := s.f.GlobalAt(callee.Global())
	return g.TLS == ir.NotThreadLocal && g.Intrinsic == ir.NotIntrinsic
}

// globalAddress materializes an Address.
func (s *selector) globalAddress(in *ir.Inst) mir.Reg {
	id, offset := in.Global(), in.AddressOffset()
	var r mir.Reg
	switch g := s.f.GlobalAt(id); {
	case g.Intrinsic != ir.NotIntrinsic:
		ir.FailMalformed("the address of the intrinsic %s is taken", g.Name)
	case s.isAtFixedDistance(in):
		return s.lea(s.atSymbol(mir.AtGlobal, id, int32(offset)))
	case g.TLS != ir.NotThreadLocal:
		r = s.threadLocalAddress(id)
	case g.Linkage.IsLocal() && g.Kind != ir.IFunc:
		r = s.lea(s.atSymbol(mir.AtGlobal, id, 0))
	default:
		r = s.load(s.word, s.atSymbol(atGOT, id, 0), false)
		s.markRematerializable()
	}
	if offset == 0 {
		return r
	}
	return s.alu(opAdd, s.wordBytes, r, s.intConstant(offset))
}

// threadLocalAddress uses the fastest TLS model that is sure to link: local-exec, initial-exec or general-dynamic.
func (s *selector) threadLocalAddress(id ir.GlobalID) mir.Reg {
	switch g := s.f.GlobalAt(id); {
	case g.TLS == ir.LocalExec || s.f.Module.IsExecutable && g.Defined && g.DSOLocal:
		base := s.threadPointer()
		return s.lea(address{mode: atTPOff, ref: mir.Ref(id), addressRegs: addressRegs{base: base}})
	case g.TLS == ir.InitialExec || s.f.Module.IsExecutable:
		offset := s.load(s.word, s.atSymbol(atGOTTPOff, id, 0), false)
		return s.alu(opAdd, s.wordBytes, offset, s.threadPointer())
	}
	// The linker relaxes this to one of the other models when it links an executable.
	var uses mir.RegSet
	if s.is32 {
		s.copyTo(rbx, s.got)
		uses = rbx.Bit()
	}
	call := mir.Inst{Op: opTLSAddress}
	call.SetGlobal(id)
	s.emitConstrained(call, uses, rax.Bit(), s.callerSaved)
	return s.copyFrom(rax, mir.Integer)
}

func (s *selector) threadPointer() mir.Reg {
	return s.load(s.word, address{mode: atTCB}, false)
}
