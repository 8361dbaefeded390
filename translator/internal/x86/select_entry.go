package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// An entryState is what variadic functions and returns need to know about the entry.
type entryState struct {
	// arguments is the assigner's state after the named parameters.
	arguments assigner
	// saveArea is the register save area, where va_arg finds the unnamed arguments that came in registers.
	saveArea mir.SlotID
}

// Enter implements lower.Target.
func (s *selector) Enter() {
	g := s.F.Global()
	s.Preserved = s.preservedBy(g.CallConv)
	if g.FuncAttrs&ir.SaveEverything != 0 {
		s.Preserved |= s.callerSaved
	}
	if s.Has(ir.NoVectorRegisters) {
		s.Preserved &= allGeneral
	}
	if g.FuncAttrs&(ir.KeepFramePointer|ir.Naked) != 0 {
		s.KeepFramePointer()
	}
	s.Out.SavesLate = s.Preserved | rbp.Bit()
	s.entry = entryState{arguments: s.newAssigner(g.CallConv, g.Variadic)}
	s.LocateParams(&s.entry.arguments)
	s.ReceiveParams(s.varArgRegs())
	s.receivesWide = s.entry.arguments.usesWide
	if s.forwardsWide() {
		s.receivesWide = true
		for r := range (s.varArgRegs() & allSSE).All {
			s.Out.Classes[s.Unnamed[r]], s.Out.HasClass[mir.Wide] = mir.Wide, true
		}
	}
	s.initPICBase()
	s.FinishParams()
	if g.Variadic && g.FuncAttrs&ir.Naked == 0 && !s.is32 {
		s.saveVarArgRegs()
	}
	s.AllocateSlots()
	if s.HasCanary {
		s.StoreReg(s.word, s.loadCanary(), mir.InSlot(lower.CanarySlot))
	}
}
