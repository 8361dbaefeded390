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

func (s *selector) initPICBase() {
	s.picBase, s.got = 0, 0
	if s.is32 {
		s.picBase = s.alu(opPICBase, 4, 0, 0)
		symbol := s.F.Extern("", "_GLOBAL_OFFSET_TABLE_", "")
		got := mir.Address{Mode: atGOTBase, Ref: mir.Ref(symbol), AddressRegs: mir.AddressRegs{Base: s.picBase}}
		s.got = s.AddressOf(got)
	}
}

// atCode is an address in the function's own code, constant pool or jump tables.
func (s *selector) atCode(mode mir.Mode, label mir.LabelID, disp int32) mir.Address {
	if s.sandboxes && mode == mir.AtConstant { // moveData gives it a symbol
		return s.atSymbol(mode, 0, disp)
	}
	return mir.Address{Mode: mode, Ref: mir.Ref(label), Disp: disp, AddressRegs: mir.AddressRegs{Base: s.picBase}}
}

// atSymbol is an address that a relocation derives from a global.
func (s *selector) atSymbol(mode mir.Mode, id ir.GlobalID, disp int32) mir.Address {
	return mir.Address{Mode: mode, Ref: mir.Ref(id), Disp: disp, AddressRegs: mir.AddressRegs{Base: s.got}}
}

// globalAddress materializes an Address.
func (s *selector) globalAddress(in *ir.Inst) mir.Reg {
	id, offset := in.Global(), in.AddressOffset()
	var r mir.Reg
	switch g := s.F.GlobalAt(id); {
	case g.Intrinsic != ir.NotIntrinsic:
		ir.FailMalformed("the address of the intrinsic %s is taken", g.Name)
	case s.IsAtFixedDistance(in):
		return s.AddressOf(s.atSymbol(mir.AtGlobal, id, int32(offset)))
	case g.TLS != ir.NotThreadLocal:
		r = s.threadLocalAddress(id)
	case g.Linkage.IsLocal() && g.Kind != ir.IFunc && g.Distance != ir.Far:
		r = s.AddressOf(s.atSymbol(mir.AtGlobal, id, 0))
	default:
		r = s.Load(s.word, s.atSymbol(atGOT, id, 0), false)
		s.MarkRematerializable()
	}
	if offset == 0 {
		return r
	}
	return s.alu(opAdd, s.wordBytes, r, s.intConstant(offset))
}

func (s *selector) threadLocalAddress(id ir.GlobalID) mir.Reg {
	switch s.TLSModel(id) {
	case ir.LocalExec:
		base := s.threadPointer()
		return s.AddressOf(mir.Address{Mode: atTPOff, Ref: mir.Ref(id), AddressRegs: mir.AddressRegs{Base: base}})
	case ir.InitialExec:
		offset := s.Load(s.word, s.atSymbol(atGOTTPOff, id, 0), false)
		return s.alu(opAdd, s.wordBytes, offset, s.threadPointer())
	}
	// The linker relaxes this to one of the other models when it links an executable.
	var uses mir.RegSet
	if s.is32 {
		s.CopyTo(rbx, s.got)
		uses = rbx.Bit()
	}
	call := mir.Inst{Op: opTLSAddress}
	call.SetGlobal(id)
	s.EmitConstrained(call, uses, rax.Bit(), s.callerSaved|allX87)
	return s.CopyFrom(rax, mir.Integer)
}

func (s *selector) threadPointer() mir.Reg {
	return s.Load(s.word, mir.Address{Mode: atTCB}, false)
}
