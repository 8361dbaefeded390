package ir

import "math/bits"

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
type FuncAttrs uint64

// The attributes of functions.
const (
	Naked FuncAttrs = 1 << iota
	CallReturnsTwice
	// RealignStack means that callers may leave the stack misaligned.
	RealignStack
	// SoftFloat means that LLVM keeps floating-point values out of vector registers.
	SoftFloat
	ProtectStack
	// SaveEverything means that the function preserves all registers, whatever its convention.
	SaveEverything
	// CallsFentry asks for a call of __fentry__ before the prologue.
	CallsFentry
	KeepFramePointer
	// LeavesOmitFramePointer limits KeepFramePointer to functions that make calls.
	LeavesOmitFramePointer
	NoTailCalls
	CallIsNoBuiltin
	// StrictAlign forbids unaligned accesses, even if the machine has them.
	StrictAlign
	// AtomicInstructions allows AArch64's large system extension, and OutlineAtomics its helpers in libgcc.
	AtomicInstructions
	OutlineAtomics
	// BranchTargets asks for a mark at each place that an indirect branch may reach.
	BranchTargets
	// SignReturnAddress holds for a function that saves its return address, and with SignLeaves for any.
	SignReturnAddress
	SignLeaves
	SignWithBKey
	// ShadowStack means that each return goes back to its call, so the processor may check that.
	ShadowStack
	// Untracked exempts a function from BranchTargets at its entry.
	Untracked
	// ProtectAlways extends ProtectStack to a function without variables on the stack.
	ProtectAlways
	// NoImplicitFloat forbids vector registers for work on integers and memory, and NoVectorRegisters for any.
	NoImplicitFloat
	NoVectorRegisters
	NoJumpTables
	// NoBuiltins makes each of the function's calls CallIsNoBuiltin.
	NoBuiltins
	// AvoidsPLT asks that calls of the function go through the GOT.
	AvoidsPLT
	// AtomicPairs means that AArch64 loads an aligned pair of words at once.
	AtomicPairs
	// StatesFramePointer means that the function has said whether it wants KeepFramePointer.
	StatesFramePointer
	// ReservesX28 keeps the function off that register of AArch64, in which Go has the current goroutine.
	ReservesX28
	// OddFloatRegisters means that llc may put floats in the odd registers of MIPS.
	OddFloatRegisters
	// LargeGOT means that on MIPS a global symbol's entry of the GOT may be out of one instruction's reach.
	LargeGOT
	// LacksNEON, HasDivision and FusesProducts say which of ARM32's optional instructions a function may use.
	LacksNEON
	HasDivision
	FusesProducts
	// ThumbMode means that the function's inline asm is written for ARM32's other instruction set.
	ThumbMode

	// GeneralOnly is what -mgeneral-regs-only asks for.
	GeneralOnly = SoftFloat | NoImplicitFloat | NoVectorRegisters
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
	// AttrGrouped marks each part of an aggregate that goes into consecutive registers, or else all on the stack.
	AttrGrouped
	// AttrPointers marks an argument that has an array or a vector of pointers in it, which its type does not show.
	AttrPointers

	groupShift      = iota
	stackAlignShift = groupShift + 4
	ByValShift      = stackAlignShift + 2
)

// MaxByVals is the most that an Attr can index.
const MaxByVals = 1<<(32-ByValShift) - 1

// maxGroupLength is more than the argument registers of one class on any target.
const maxGroupLength = 15

// GroupLength is the number of parts in the group that an argument starts, at most 15, or zero if it starts none.
func (a Attr) GroupLength() int { return int(a >> groupShift & maxGroupLength) }

// WithGroupLength sets GroupLength.
func (a Attr) WithGroupLength(n int) Attr { return a | Attr(min(n, maxGroupLength))<<groupShift }

// StackAlign is the alignment that an argument or its group asks for on the stack: 4, 8, 16, or zero for none.
func (a Attr) StackAlign() uint64 { return [...]uint64{0, 4, 8, 16}[a>>stackAlignShift&3] }

// WithoutStackAlign clears StackAlign.
func (a Attr) WithoutStackAlign() Attr { return a &^ (3 << stackAlignShift) }

// WithStackAlign sets StackAlign, to the nearest value that it can have.
func (a Attr) WithStackAlign(align uint64) Attr {
	return a.WithoutStackAlign() | Attr(bits.Len64(min(max(align, 4), 16))-2)<<stackAlignShift
}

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
