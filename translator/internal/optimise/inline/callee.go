package inline

import (
	"example.com/sz/translator/internal/ir"
)

// A Callee is a packed body, with what the inliner needs to know of it. It does not change.
type Callee struct {
	ir.Func
	// Declaration is a copy of the function's, as it was when the body was made.
	Declaration ir.Global
	// Size estimates its machine instructions.
	Size       int
	frameBytes uint64
	traits     traits
}

type traits uint16

const (
	// immovable means that the body cannot be copied into another function.
	immovable traits = 1 << iota
	// usesOwnFrame means that it grows or inspects its frame, and is better left alone.
	usesOwnFrame
	hasAlloca
	hasResume
	hasLandingPad
	hasUnwindingCall
	hasWideCall
	isRecursive
)

// Measure fills in what is known of the body.
func (c *Callee) Measure() {
	c.Declaration = *c.Global()
	c.Size = 0
	c.frameBytes = 0
	c.traits = 0
	for _, slot := range c.Slots {
		c.frameBytes += min(slot.Size, 1<<32)
	}
	for i := range c.Insts {
		in := &c.Insts[i]
		c.Size += costOf(&c.Func, in)
		if in.Op >= ir.Alloca || in.Op == ir.BlockAddr {
			c.traits |= c.traitsOf(in)
		}
	}
}

func (c *Callee) traitsOf(in *ir.Inst) traits {
	switch in.Op {
	case ir.BlockAddr, ir.IndirectJump:
		return immovable
	case ir.Alloca:
		return hasAlloca | usesOwnFrame
	case ir.Resume:
		return hasResume
	case ir.LandingPad:
		return hasLandingPad
	case ir.Call:
		return c.callTraits(in)
	case ir.Intrinsic:
		switch in.IntrinsicID() {
		case ir.VAStart, ir.BuiltinSetjmp, ir.SaveAllRegisters:
			return immovable
		case ir.FrameAddress, ir.ReturnAddress, ir.AddressOfReturnAddress, ir.CallFrameAddress:
			return usesOwnFrame
		}
	}
	return 0
}

func (c *Callee) callTraits(call *ir.Inst) (t traits) {
	if call.Flags&(ir.MustTail|ir.ReturnsTwice) != 0 {
		t |= immovable
	}
	if mayUnwind(&c.Func, call) {
		t |= hasUnwindingCall
	}
	if c.DirectCallee(call) == c.Global() {
		t |= isRecursive
	}
	isWide := func(t ir.Type) bool { return t.IsVector() && t.TotalBits() > 128 }
	if isWide(call.Type) {
		t |= hasWideCall
	}
	for _, v := range c.List(call) {
		if isWide(c.TypeOf(v)) {
			t |= hasWideCall
		}
	}
	return t
}

// mayUnwind reports whether an exception may leave a function through a call.
func mayUnwind(f *ir.Func, call *ir.Inst) bool {
	isPlainCall := call.Op == ir.Call && call.Flags&ir.Unwinds == 0 && f.Insts[call.A].Op != ir.Asm
	return isPlainCall && f.CallFacts(call)&ir.NoUnwind == 0
}

// callCost is that of a call without arguments, with the spills around it.
const callCost = 5

func costOf(f *ir.Func, in *ir.Inst) int {
	switch in.Op {
	case ir.Param, ir.Phi, ir.Jump, ir.InvokeJump, ir.Return, ir.Unreachable, ir.LifeStart, ir.LifeEnd,
		ir.Trunc, ir.ZExt, ir.Bitcast, ir.ExtractMember, ir.InsertMember:
		return 0
	case ir.Offset:
		return int(min(in.B, 1))
	case ir.Call:
		if f.Insts[in.A].Op == ir.Asm {
			return 2
		}
		return callCost + in.ListLen()
	case ir.Intrinsic:
		if id := in.IntrinsicID(); id >= ir.MemCopy && id <= ir.MemSet {
			return in.ListLen()
		}
	case ir.Switch:
		return 2 + in.ListLen()
	}
	if in.Op.IsConstant() {
		return 0
	}
	return 1
}

// MayBeInlined reports whether some call might be, given the references to the function.
func (c *Callee) MayBeInlined(uses int) bool {
	facts := c.Declaration.Facts
	if c.traits&immovable != 0 || facts&(ir.NoInline|ir.Interposable) != 0 {
		return false
	}
	return facts&ir.AlwaysInline != 0 || c.Size <= 3*hintedSize || uses == 1 && facts&ir.Discardable != 0
}
