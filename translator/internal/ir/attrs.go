package ir

// CallConv is a calling convention, numbered as in LLVM.
type CallConv uint8

// The conventions.
const (
	CConv        CallConv = 0
	FastConv     CallConv = 8
	ColdConv     CallConv = 9
	PreserveMost CallConv = 14
	PreserveAll  CallConv = 15
	StdCallConv  CallConv = 64
	FastCallConv CallConv = 65
	ThisCallConv CallConv = 70
	SysVConv     CallConv = 78
	Win64Conv    CallConv = 79
)

// FuncAttrs are the attributes of a function that change its code.
type FuncAttrs uint16

// The attributes of functions.
const (
	Naked FuncAttrs = 1 << iota
	CallReturnsTwice
	// RealignStack means that callers may leave the stack misaligned.
	RealignStack
	// WideVectors means that LLVM passes vectors over 128 bits in registers of that size.
	WideVectors
	// MaskRegisters means that LLVM passes vectors of i1 by other rules.
	MaskRegisters
	// SoftFloat means that LLVM keeps floating-point values out of vector registers.
	SoftFloat
	ProtectStack
	// SaveEverything means that the function preserves all registers, whatever its convention.
	SaveEverything
	// Instrumented asks the code generator to add calls of its own, as for -pg or -fsplit-stack.
	Instrumented
	KeepFramePointer
	NoTailCalls
	CallIsNoBuiltin
)

// An Attr says how an argument or result is passed: flags in the low bits, and from ByValShift up one
// more than an index in Module.ByVals. It shares Value's type since the pool holds both.
type Attr = Value

// The flags of an Attr.
const (
	AttrZExt Attr = 1 << iota
	AttrSExt
	AttrInReg
	AttrNest
	AttrSRet
	// AttrSplit marks the first of the parts of a value.
	AttrSplit
	// AttrQuad marks the first word of an argument that is a scalar of 128 bits.
	AttrQuad
	// AttrLibrary marks an argument of a routine of libc or libgcc.
	AttrLibrary
	// AttrUnsupported marks a way of passing that no target implements.
	AttrUnsupported

	ByValShift = iota
)

// ByVal is the memory behind an argument that is passed as a copy on the stack, or behind an
// indirect operand of inline asm.
type ByVal struct{ Size, Align uint64 }

// ByValOf is the memory that a byval argument copies, or nil for any other.
func (m *Module) ByValOf(a Attr) *ByVal {
	if a>>ByValShift == 0 {
		return nil
	}
	return &m.ByVals[a>>ByValShift-1]
}
