// Package risc is the part of a back end that load-store machines share. Such a machine has instructions of four
// bytes and three addresses, touches memory only with loads and stores, and leaves a call's return address in a
// register. A target describes itself in a Machine, and embeds four types:
//
//	Selector  calls, returns, constants, addresses, memory, casts, the stack and inline asm, under package lower
//	Combiner  the scan that folds instructions into their users, and the sharing of equal ones
//	Emitter   the frame, the walk over allocated code, and the peepholes on loads and stores
//	Passes    the rest of a target.Backend
//
// If its words have 32 bits, it embeds a Selector32 in place of the first.
//
// An integer fills the low bits of a register, and the bits above are undefined. But a load zero-extends, and an i1
// is 0 or 1 in four bytes.
package risc

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/target"
)

// A Machine is the facts about a target that this package needs.
type Machine struct {
	lower.Description
	Ops
	// The frame pointer has a lower number than the link register, since they are saved in that order.
	StackPointer, FramePointer, LinkRegister mir.Reg
	// HasZeroRegister is set if an operand without a register reads as zero.
	HasZeroRegister bool
	// Scratch belongs to the emitter, for offsets and constants that fit no instruction. Without the second,
	// the Encoder gets each SpillImmediate.
	Scratch [2]mir.Reg
	// RegName and OpName serve error messages and dumps.
	RegName func(mir.Reg) string
	OpName  func(mir.Op) string
	// CallerSaved and CalleeSaved are those of C's convention. Of a vector register, a callee saves eight bytes.
	CallerSaved, CalleeSaved mir.RegSet
	// AsmRegs is the registers that inline asm may take, and CostlyAsmRegs those that it takes last.
	AsmRegs, CostlyAsmRegs mir.RegSet
	// AlsoClobbered, if set, gives the further registers that a name among the clobbers of inline asm covers.
	AlsoClobbered func(name string) mir.RegSet
	// HasEvenPairs is set if an operand of two words needs an even register and the next.
	HasEvenPairs bool
	Zeroable     target.ZeroableRegs
	// CopyTo, CopyFrom and CopyCount are the operands of CopyBlocks.
	CopyTo, CopyFrom, CopyCount mir.Reg
	// CopyPieces is the types that memory is copied in, from the widest down to i8.
	CopyPieces  []ir.Type
	VAListBytes uint64
	// Comment starts a comment in assembly text.
	Comment string
	// KeepsFramePointer is assembly that saves the frame pointer on the stack around %s.
	KeepsFramePointer string
	// AssembleSimple encodes a statement of inline asm, if it is one that needs no external assembler.
	AssembleSimple func(words []string) (code uint32, ok bool)
	NewAssigner    func() Assigner
	DwarfNumber    func(mir.Reg) uint16
	// ExcessOf is the part of a displacement that an access of size bytes cannot hold.
	ExcessOf func(disp int32, size uint8) int32
	// FitsUpdate reports whether an access can add a step to its base. It is nil if none can.
	FitsUpdate func(step int32) bool
	// FitsPair reports whether one access can move two registers of size bytes, at a displacement. Likewise.
	FitsPair func(disp int32, size uint8) bool
	// LacksIndex is set if no access takes an index. An ir.Offset then adds its own just once, where it stands.
	LacksIndex bool
	// LacksPLT is set if each direct call goes through the GOT anyway.
	LacksPLT bool
	// HasDelaySlots is set if the Encoder moves the last adjustment of the stack pointer after a return.
	HasDelaySlots bool
	// DescribesHalves is set if the unwinder knows a saved double as two registers of four bytes.
	DescribesHalves bool
	// SRetResult, if set, is where a function returns its sret pointer.
	SRetResult mir.Reg
	// HomeBytes is the room that a caller may leave among the stack arguments for those in registers.
	HomeBytes uint64
}

// Ops names the target's own operations that this package selects or looks for.
type Ops struct {
	Add, Sub, AddImm, SubImm mir.Op
	SquareRoot, Breakpoint   mir.Op
	// Any other loads, such as those that sign-extend, are numbered between Load and StoreFloat.
	Load, LoadFloat, Store, StoreFloat mir.Op
	// The second register of a pair is Use[2]. A machine without pairs leaves these zero.
	LoadPair, LoadFloatPair, StorePair, StoreFloatPair mir.Op
	// LoadAcquire and StoreRelease have their address in Use[1]. A machine that needs fences leaves them zero.
	LoadAcquire, StoreRelease mir.Op
}

// The pseudo-instructions of any such machine. Its own operations follow.
const (
	Undefined        = mir.FirstTargetOp + iota // gives Def no value, so that what is tied to it has an early clobber
	Constant                                    // sets Def to Imm64
	Literal                                     // loads Size bytes at Disp in the constant pool
	Address                                     // of its memory operand, which has no base register
	Branch                                      // on the flags
	BranchOnRegister                            // on Size bytes of Use[0], or on its bit Scale
	Call                                        // of its Global, or else of Use[0]
	TailJump                                    // likewise
	Return
	CallSite    // the call before unwinds to its Label, with its Action
	SetStack    // to Use[0]
	GrowStack   // below the address Use[0], with stack probes
	CopyBlocks  // CopyCount blocks of BlockBytes to CopyTo, from CopyFrom, which is aligned to Size if that is set
	SignalFence // keeps accesses in order
	Asm         // its Snippet
	FirstTargetOp
)

// pseudos has the names and the traits of those.
var pseudos = [FirstTargetOp]struct {
	name   string
	traits mir.Traits
}{
	Undefined:        {"undefined", mir.Pure},
	Constant:         {"constant", mir.Pure},
	Literal:          {"literal", mir.Pure},
	Address:          {"address", mir.Pure},
	Branch:           {"b", mir.ReadsFlags | mir.Branches},
	BranchOnRegister: {"cb", mir.Branches},
	Call:             {"call", mir.Constrained | mir.Calls},
	TailJump:         {"tailjump", mir.Constrained | mir.NoFallthrough},
	Return:           {"return", mir.Constrained | mir.NoFallthrough},
	CallSite:         {"callsite", mir.Unwinds},
	SetStack:         {"setstack", 0},
	GrowStack:        {"growstack", 0},
	CopyBlocks:       {"copyblocks", mir.Constrained},
	SignalFence:      {"signalfence", 0},
	Asm:              {"asm", mir.Constrained},
}

// BlockBytes is what CopyBlocks moves at a time.
const BlockBytes = 16

// The addressing modes of any such machine. Its own follow.
const (
	PreIndexed     = mir.FirstTargetMode + iota // Use[1] plus Disp, which is also written to Use[1]
	PostIndexed                                 // Use[1], to which Disp is added afterwards
	AtForeignBlock                              // the ForeignBlock of the function Global
	AtGOT                                       // the Global's entry in the global offset table
	FirstTargetMode
)

// Transferred is the register that a load or a store moves, or the first of two.
func Transferred(in *mir.Inst) mir.Reg { return in.Def | in.Use[0] }

// isAccess reports whether an operation loads or stores one register.
func (o *Ops) isAccess(op mir.Op) bool { return op >= o.Load && op <= o.StoreFloat }

func (o *Ops) isStore(op mir.Op) bool { return op == o.Store || op == o.StoreFloat }

// accessOp is the plain load or store of a register.
func (o *Ops) accessOp(isFloat, isStore bool) mir.Op {
	switch {
	case isStore && isFloat:
		return o.StoreFloat
	case isStore:
		return o.Store
	case isFloat:
		return o.LoadFloat
	}
	return o.Load
}

// pairForm is the variant of a load or a store that moves two registers, or Nop.
func (o *Ops) pairForm(op mir.Op) mir.Op {
	switch op {
	case o.Load:
		return o.LoadPair
	case o.LoadFloat:
		return o.LoadFloatPair
	case o.Store:
		return o.StorePair
	case o.StoreFloat:
		return o.StoreFloatPair
	}
	return mir.Nop
}
