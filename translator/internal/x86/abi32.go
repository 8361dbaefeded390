package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// The calling conventions of x86-32. C passes arguments on the stack, except for the first few vectors.
// These conventions put the first integers in registers too:
//
//	regparm, as the attribute inreg   eax, edx, ecx
//	fastcall, and LLVM's fastcc       ecx, edx
//	thiscall                          ecx
//
// LLVM gives fastcc to functions that no other module calls. With stdcall, fastcall and thiscall, the
// callee pops its arguments.

// sseArguments32 is how many vectors go in registers, or floats where the convention allows that.
const sseArguments32 = 3

var (
	regparmRegs = [...]mir.Reg{rax, rdx, rcx}
	fastRegs    = [...]mir.Reg{rcx, rdx}
)

func (a *assigner) next32(t ir.Type, attr ir.Attr) lower.Location {
	if byVal := a.m.ByValOf(attr); byVal != nil {
		return a.onStack(max(byVal.Size, 4), max(byVal.Align, 4))
	}
	isFast := a.conv == ir.FastConv
	inReg := attr&ir.AttrInReg != 0 && !a.variadic
	takesSSE := t.IsVector() || inReg && t != ir.F80 || isFast && (t == ir.F32 || t == ir.F64)
	switch {
	case lower.ClassOf(t) == mir.Integer:
		return a.nextInteger32(attr, inReg)
	case takesSSE && !a.variadic && a.sse < sseArguments32:
		return a.nextSSE(t)
	case t.IsVector():
		return a.onStack(uint64(t.Bytes()), uint64(t.Bytes()))
	case isFast && t == ir.F64:
		return a.onStack(8, 8)
	}
	return a.onStack(uint64(t.Bytes()), 4)
}

func (a *assigner) nextInteger32(attr ir.Attr, inReg bool) lower.Location {
	var regs []mir.Reg
	isC := a.conv != ir.FastConv && a.conv != ir.FastCallConv && a.conv != ir.ThisCallConv
	switch {
	case attr&ir.AttrNest != 0 && isC:
		regs = fastRegs[:1]
	case attr&ir.AttrNest != 0:
		regs = regparmRegs[:1]
	case a.conv == ir.FastConv, a.conv == ir.FastCallConv && attr&ir.AttrInReg != 0:
		regs = fastRegs[:]
	case a.conv == ir.ThisCallConv && attr&ir.AttrSRet == 0:
		regs = fastRegs[:1]
	case isC && inReg:
		regs = regparmRegs[:]
	case isC && attr&ir.AttrQuad != 0 && (a.m.LLVMVersion >= llvmOnlyI128OnStack || attr&ir.AttrLibrary != 0):
		// libgcc expects 128-bit scalars aligned, and so does the code of LLVM from that version on.
		return a.onStack(4, 16)
	}
	for _, r := range regs {
		if !a.taken.Has(r) {
			a.taken |= r.Bit()
			return lower.Location{Reg: r}
		}
	}
	if attr&ir.AttrSRet != 0 && a.stackBytes == 0 {
		a.sretOnStack = true
	}
	return a.onStack(4, 4)
}

// popped is how many bytes of arguments the callee pops.
func (a *assigner) popped() int32 {
	const maxPopped = 1<<16 - 1
	switch {
	case !a.is32 || a.conv == ir.FastConv:
	case a.conv >= ir.StdCallConv && a.conv <= ir.ThisCallConv && !a.variadic:
		if a.stackBytes > maxPopped {
			ir.FailUnsupported("more than %d bytes of arguments for the callee to remove", maxPopped)
		}
		return int32(a.stackBytes)
	case a.sretOnStack:
		return 4
	}
	return 0
}

// sseLimit32 is how many SSE registers may hold results, when the next one has type t.
func (a *resultAssigner) sseLimit32(t ir.Type) int {
	switch {
	case t.IsVector():
		return 4
	case t.Bits() == 16 || t != ir.F80 && (a.conv == ir.FastConv || a.inReg):
		return 3
	}
	return 0
}

func checkConvention32(conv ir.CallConv) {
	switch conv {
	case ir.CConv, ir.FastConv, ir.ColdConv, ir.StdCallConv, ir.FastCallConv, ir.ThisCallConv:
	default:
		ir.FailUnsupported("calling convention %d on x86-32", conv)
	}
}
