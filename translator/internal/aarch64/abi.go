package aarch64

import (
	"example.com/sz/translator/internal/frame"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// The calling convention is AAPCS64, with what LLVM adds for signatures that C cannot express. Integers take x0 to
// x7, floats and vectors v0 to v7, and the rest go on the stack in slots of eight bytes. Unnamed arguments go as
// named ones do. Results come back in the same registers, or through the address in x8.
//
// An integer of two words starts at an even register. A group, which is a homogeneous aggregate or a small struct,
// takes registers in a row. If too few are left, it lies on the stack as in memory, and they stay unused:
//
//	f(i32, i128, [3 x float], [6 x double])   w0, x2 and x3, s0 to s2, stack offset 0

// argumentRegs is how many registers of each kind hold arguments or results.
const argumentRegs = 8

// llvmChainsInX15 is the first version of LLVM whose static chain is in x15, and not in x18.
const llvmChainsInX15 = 21

// An assigner hands out the locations of arguments in order.
type assigner struct {
	m *ir.Module
	// general and vectors count the argument registers in use.
	general, vectors       int
	stackBytes, stackAlign uint64
	hasSRet                bool
}

// Reset implements risc.Assigner.
func (a *assigner) Reset(m *ir.Module, _ ir.CallConv, _ bool) { *a = assigner{m: m} }

// HasHome implements risc.Assigner.
func (*assigner) HasHome() bool { return false }

// Next implements lower.Assigner.
func (a *assigner) Next(t ir.Type, attrs []ir.Attr) lower.Location {
	attr := attrs[0]
	if byVal := a.m.ByValOf(attr); byVal != nil {
		return a.onStack(ir.AlignUp(max(byVal.Size, 8), 8), max(byVal.Align, 8))
	}
	switch {
	case attr&ir.AttrSRet != 0:
		a.hasSRet = true
		return lower.Location{Reg: sretReg}
	case attr&ir.AttrNest != 0 && a.m.LLVMVersion >= llvmChainsInX15:
		return lower.Location{Reg: x0 + 15}
	case attr&ir.AttrNest != 0:
		return lower.Location{Reg: platformReg}
	}
	first, used := a.registersFor(t)
	size := max(uint64(t.Bytes()), 8)
	align := size
	// LLVM keeps no group of narrower integers together.
	switch isGrouped := attr&ir.AttrGrouped != 0 && (t == ir.I64 || first == v0); {
	case isGrouped && attr.GroupLength() > 0:
		size, align = uint64(t.Bytes()), max(attr.StackAlign(), 8)
		if *used+attr.GroupLength() > argumentRegs {
			*used = argumentRegs
		}
	case isGrouped:
		size, align = uint64(t.Bytes()), 1
	case t == ir.I64 && attr&ir.AttrSplit != 0:
		*used = ir.AlignUp(*used, 2)
		align = 16
	}
	if *used == argumentRegs {
		return a.onStack(size, align)
	}
	*used++
	return lower.Location{Reg: first + mir.Reg(*used-1)}
}

// registersFor is the first register for a type, and the count of those in use.
func (a *assigner) registersFor(t ir.Type) (first mir.Reg, used *int) {
	if lower.ClassOf(t) == mir.Integer {
		return x0, &a.general
	}
	return v0, &a.vectors
}

// StackBytes implements lower.Assigner.
func (a *assigner) StackBytes() uint64 { return ir.AlignUp(a.stackBytes, 8) }

// StackAlign implements risc.Assigner.
func (a *assigner) StackAlign() uint64 { return a.stackAlign }

func (a *assigner) onStack(size, align uint64) lower.Location {
	offset := ir.AlignUp(a.stackBytes, align)
	a.stackBytes = offset + size
	a.stackAlign = max(a.stackAlign, align)
	frame.CheckSize(a.stackBytes + a.stackAlign)
	return lower.Location{Offset: int32(offset)}
}

// NextResult implements risc.Assigner.
func (a *assigner) NextResult(t ir.Type) mir.Reg {
	first, used := a.registersFor(t)
	*used++
	return first + mir.Reg(*used-1)
}

// canReturn reports whether results of these types all fit in registers.
func canReturn(_ ir.CallConv, types []ir.Type) bool {
	var results assigner
	for _, t := range types {
		results.NextResult(t)
	}
	return max(results.general, results.vectors) <= argumentRegs
}

// PreservedBy implements risc.Convention. All conventions place their arguments alike.
func (*selector) PreservedBy(conv ir.CallConv) mir.RegSet {
	const temporaries mir.RegSet = 0x7f << (x0 + 9)
	switch conv {
	case ir.CConv, ir.FastConv, ir.ColdConv:
		return calleeSaved
	case ir.PreserveMost:
		return calleeSaved | temporaries
	case ir.PreserveAll:
		return calleeSaved | temporaries | allVectors&^(0xff<<v0)
	}
	ir.FailUnsupported("calling convention %d on AArch64", conv)
	return 0
}
