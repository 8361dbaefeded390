package x86

import (
	"example.com/sz/translator/internal/frame"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// Calling conventions. Caller and callee must agree on where each argument and result goes, also with
// code that llc compiled. So both sides run the same assigner over the values, which already have legal
// types. The rules are those of the System V ABI, with what LLVM adds for signatures that C cannot express.
//
// On x86-64 integers take rdi, rsi, rdx, rcx, r8 and r9, floats and vectors take xmm0 to xmm7, and
// the rest go on the stack, as x86_fp80 and byval arguments always do:
//
//	f(i64, double, x86_fp80, i32)   rdi, xmm0, stack offset 0, esi
//
// With AVX, a vector of 256 bits takes the whole ymm register, except in a variadic call.
//
// abi32.go has the rules of x86-32.

var (
	argumentRegs = [...]mir.Reg{rdi, rsi, rdx, rcx, r8, r9}
	resultRegs   = [...]mir.Reg{rax, rdx, rcx}
)

const (
	sseArguments   = 8
	staticChainReg = r10
	x87Results     = 2
)

// An assigner hands out the locations of arguments in order.
type assigner struct {
	m              *ir.Module
	conv           ir.CallConv
	is32, variadic bool
	// general and sse count the argument registers in use. x86-32 has the set taken in place of general.
	general, sse           int
	taken                  mir.RegSet
	stackBytes, stackAlign uint64
	// usesWide is set once an argument has a ymm register.
	usesWide bool
	// pairOnStack is set between the halves of an i128 that did not fit the registers.
	pairOnStack bool
	// sretOnStack is set if the first stack argument is the sret pointer.
	sretOnStack bool
}

func (s *selector) newAssigner(conv ir.CallConv, variadic bool) assigner {
	return assigner{m: s.F.Module, conv: conv, is32: s.is32, variadic: variadic}
}

// The versions of LLVM that changed where the parts of a value go.
const (
	// From this version on, if only r9 is left for a value of several words, all of it goes on the
	// stack, aligned to 16, and r9 stays unused.
	llvmSplitsOnStack = 18
	// From this one on, that holds for i128 alone, and a later argument may have r9.
	llvmOnlyI128OnStack = 21
)

// Next implements lower.Assigner.
func (a *assigner) Next(t ir.Type, attrs []ir.Attr) lower.Location {
	attr := attrs[0]
	if a.is32 {
		return a.next32(t, attr)
	}
	if attr == 0 && (t == ir.I64 || t == ir.I32) && a.general < len(argumentRegs)-1 {
		a.general++
		return lower.Location{Reg: argumentRegs[a.general-1]}
	}
	if byVal := a.m.ByValOf(attr); byVal != nil {
		return a.onStack(max(byVal.Size, 8), max(byVal.Align, 8))
	}
	switch class := lower.ClassOf(t); {
	case attr&ir.AttrNest != 0:
		return lower.Location{Reg: staticChainReg}
	case class == mir.Integer:
		return a.nextInteger(t, attr)
	case class == mir.Wide && (a.variadic || a.sse == sseArguments):
		return a.onStack(wideBytes, wideBytes)
	case t != ir.F80 && a.sse < sseArguments:
		return a.nextSSE(t)
	case class == mir.Vector || class == mir.Extended:
		return a.onStack(16, 16)
	}
	return a.onStack(8, 8)
}

// StackBytes implements lower.Assigner.
func (a *assigner) StackBytes() uint64 { return a.stackBytes }

func (a *assigner) nextSSE(t ir.Type) lower.Location {
	a.usesWide = a.usesWide || isWide(t)
	r := xmm0 + mir.Reg(a.sse)
	a.sse++
	return lower.Location{Reg: r}
}

func (a *assigner) nextInteger(t ir.Type, attr ir.Attr) lower.Location {
	lacksPair := t == ir.I64 && a.general >= len(argumentRegs)-1
	switch version := a.m.LLVMVersion; {
	case a.pairOnStack:
		a.pairOnStack = false
	case lacksPair && attr&ir.AttrQuad != 0 && version >= llvmOnlyI128OnStack:
		a.pairOnStack = true
		return a.onStack(8, 16)
	case lacksPair && attr&ir.AttrSplit != 0 && version >= llvmSplitsOnStack && version < llvmOnlyI128OnStack:
		a.general = len(argumentRegs)
		return a.onStack(8, 16)
	case a.general < len(argumentRegs):
		a.general++
		return lower.Location{Reg: argumentRegs[a.general-1]}
	}
	return a.onStack(8, 8)
}

func (a *assigner) onStack(size, align uint64) lower.Location {
	offset := ir.AlignUp(a.stackBytes, align)
	a.stackBytes = offset + ir.AlignUp(size, uint64(a.m.Layout.Word.Bytes()))
	a.stackAlign = max(a.stackAlign, align)
	frame.CheckSize(a.stackBytes + a.stackAlign)
	return lower.Location{Offset: int32(offset)}
}

// A resultAssigner hands out the registers of results in order.
type resultAssigner struct {
	conv              ir.CallConv
	is32, inReg       bool
	general, sse, x87 int
}

// next returns a register, or zero once the registers for a type have run out.
func (a *resultAssigner) next(t ir.Type) mir.Reg {
	sseLimit := 2
	switch {
	case lower.ClassOf(t) == mir.Integer:
		a.general++
		if a.general > len(resultRegs) {
			return 0
		}
		return resultRegs[a.general-1]
	case a.is32:
		sseLimit = a.sseLimit32(t)
	case t.IsVector():
		sseLimit = 4
	case t.Bits() == 16 || a.conv == ir.FastConv && t.Bits() <= 64:
		sseLimit = 3
	case t == ir.F80:
		sseLimit = 0
	}
	if a.sse < sseLimit {
		a.sse++
		return xmm0 + mir.Reg(a.sse-1)
	}
	a.x87++
	if a.x87 > x87Results || !isX87Type(t) {
		return 0
	}
	return st0 + mir.Reg(a.x87-1)
}

// canReturn reports whether results of these types all fit in registers.
func (a *arch) canReturn(conv ir.CallConv, types []ir.Type) bool {
	results := resultAssigner{conv: conv, is32: a.is32}
	for _, t := range types {
		if r := results.next(t); r == 0 || a.sandboxes && r == a.scratch {
			return false
		}
	}
	return true
}

// preservedBy is the registers that a convention's functions must leave unchanged, results aside. It
// rejects unsupported conventions. The others preserve at least what C does, and on x86-64 they all
// place their arguments alike.
func (a *arch) preservedBy(conv ir.CallConv) mir.RegSet {
	calleeSaved, callerSaved := a.calleeSaved, a.callerSaved
	if a.is32 {
		checkConvention32(conv)
		return calleeSaved
	}
	switch conv {
	case ir.CConv, ir.FastConv, ir.SysVConv:
		return calleeSaved
	case ir.PreserveMost:
		return calleeSaved | callerSaved&allGeneral&^r11.Bit()
	case ir.PreserveAll:
		return calleeSaved | callerSaved&^r11.Bit()
	case ir.ColdConv:
		return calleeSaved | callerSaved&^rax.Bit()
	case ir.Win64Conv:
		ir.FailUnsupported("the calling convention win64cc (ms_abi)")
	}
	ir.FailUnsupported("calling convention %d", conv)
	return 0
}
