package legalize

import (
	"math/bits"

	"example.com/sz/translator/internal/cpu"
	"example.com/sz/translator/internal/ir"
)

// A TypeSet is a set of the types that some target has registers for.
type TypeSet uint32

// registerTypes are the members of a TypeSet, by bit. Void is there for what has no result.
var registerTypes = [...]ir.Type{
	ir.Void, ir.I1, ir.I8, ir.I16, ir.I32, ir.I64, ir.F16, ir.BF16, ir.F32, ir.F64, ir.F80, ir.F128,
	ir.V32I8, ir.V16I16, ir.V8I32, ir.V4I64, ir.V8F32, ir.V4F64,
	ir.V16I8, ir.V8I16, ir.V4I32, ir.V2I64, ir.V4F32, ir.V2F64,
}

// otherType is the bit of every other type. No set has it.
const otherType = len(registerTypes)

// typeSetBits is the width of a TypeSet. A table of that length needs no check of bounds.
const typeSetBits = 32

// scalarBits maps a scalar type to its bit. It is a table since the legality scan needs it for every instruction.
var scalarBits = func() (table [ir.F128 + 1]uint8) {
	for i := range table {
		table[i] = uint8(otherType)
	}
	for bit, t := range registerTypes {
		if !t.IsVector() {
			table[t] = uint8(bit)
		}
	}
	return table
}()

func bitOf(t ir.Type) int {
	if t <= ir.F128 {
		return int(scalarBits[t])
	}
	return vectorBit(t)
}

func vectorBit(t ir.Type) int {
	for bit := otherType - 1; registerTypes[bit].IsVector(); bit-- {
		if registerTypes[bit] == t {
			return bit
		}
	}
	return otherType
}

// Types makes a set.
func Types(types ...ir.Type) (set TypeSet) {
	for _, t := range types {
		set |= 1 << bitOf(t)
	}
	return set
}

// Widened is the vectors of 256 bits that have the elements of the set's vectors of 128.
func (s TypeSet) Widened() (wide TypeSet) {
	for _, t := range registerTypes {
		if isWide(t) && s.Has(narrowChunk(t)) {
			wide |= Types(t)
		}
	}
	return wide
}

// Has reports whether t is in the set.
func (s TypeSet) Has(t ir.Type) bool { return s>>(bitOf(t)&31)&1 != 0 }

// A Target declares the operations and types that its selector takes. The legalizer needs only these:
//
//   - registers for i1, i8, i16, i32 and the word, with Trunc, ZExt and SExt among them;
//   - Load and Store of those but i1;
//   - on the word: Add, Sub, And, Or, Xor, Shl, LShr, AShr, ICmp, Switch and VAArg;
//   - for each float that has a register, a Bitcast to integers or vectors, or else its Load and Store;
//   - if it has vectors, all six, with Load, Store, Bitcast, ExtractLane, InsertLane and Shuffle, and on those of
//     integers And, Or and Xor;
//   - if it has wide vectors too, all six, with each operation that the narrow ones have but ExtractLane and
//     InsertLane, with extensions of lanes, and with Shuffle between the two sizes.
//
// All else is expanded, or becomes a call of libgcc, libm or libatomic.
type Target struct {
	// Features is those of the functions that it is for.
	Features cpu.Features
	// RefuseIntrinsic, if set, may fail with a reason why no register holds the operands of a target's intrinsic.
	RefuseIntrinsic func(name string, has cpu.Features)
	// Registers is the legal types.
	Registers TypeSet
	// Unaligned is the types that may be loaded and stored at any address.
	Unaligned  TypeSet
	Atomics    Atomics
	Passing    Passing
	Library    Library
	Addressing Addressing
	// Masked is the types for which the selector takes ir.LoadLanes and ir.StoreLanes.
	Masked TypeSet
	// Gathers is set if it takes ir.GatherLanes for those too.
	Gathers      bool
	ByteShuffles ByteShuffles
	// FusesByLibrary is set if llc fuses llvm.fmuladd with instructions that the selector lacks.
	FusesByLibrary bool
	// MovesWords is set if the selector takes ir.WordOf and ir.JoinWords.
	MovesWords bool
	// AsmTakesDoubles is set if inline asm has a vector of 64 bits in the register of an f64.
	AsmTakesDoubles bool
	// ThroughVectors is the operations on integers that the selector does in vector registers.
	ThroughVectors []ir.Op
	// rmw has a bit for each operation of an AtomicRMW that is legal.
	rmw uint32
	// legal gives, for an operation and its result's type, the types that its operand A may have.
	legal [ir.NumOps][otherType + 1]TypeSet
}

// ByteShuffles says how well a target shuffles lanes of 8 and 16 bits, if that should change what it is given.
type ByteShuffles uint8

// The kinds of ByteShuffles.
const (
	// OnlyInterleaved means that little but interleaving, and its inverse, is quick.
	OnlyInterleaved ByteShuffles = iota + 1
	// AnyOrder means that one instruction orders the bytes of a register, and is quicker than a few shifts.
	AnyOrder
)

// Atomics is what a target's atomic instructions can do, beside the operations that it declares.
type Atomics struct {
	// SwapsPairs is set if the selector takes ir.CompareSwapPair.
	SwapsPairs bool
	// NeedFences is set if the selector takes no ordering above ir.Monotonic, except on a Fence.
	NeedFences bool
	// PairLoad is a type whose aligned, volatile load reads two words at once, or Void.
	PairLoad ir.Type
}

// Addressing tells the simplifier which addresses cost a load-store machine an addition. Such a machine must have
// Offset and Mul on words.
type Addressing struct {
	// LoopPointers is how many pointers a loop may get in place of indices. If it is zero, the rest is not used.
	LoopPointers int
	// TakesIndex reports whether an access of a type can add an index with this scale to its base.
	TakesIndex func(scale uint8, t ir.Type) bool
}

// Library is how the target's libc, libm and libgcc differ from others.
type Library struct {
	// LongDouble is the type of the functions whose names end in "l", if that is wider than a double.
	LongDouble ir.Type
	// HasCoherentCache is set if new code can run without a call of __clear_cache.
	HasCoherentCache bool
	// MCountTakesCaller is set if the hook of -pg takes the return address as an argument.
	MCountTakesCaller bool
	// Renamed has the target's names for routines that GCC's manual names otherwise.
	Renamed map[string]string
	// RenamedConv is the calling convention of those.
	RenamedConv ir.CallConv
	// EndsCleanup is set if the personality of C++ wants a cleanup to end with __cxa_end_cleanup.
	EndsCleanup bool
}

// VectorBits is the width of the widest vector registers, or zero if there are none.
func (t *Target) VectorBits() int {
	switch {
	case t.Registers.Has(ir.V32I8):
		return wideBits
	case t.Registers.Has(ir.V16I8):
		return vectorBits
	}
	return 0
}

// UnalignedIn is the types that the code of f may load and store at any address.
func (t *Target) UnalignedIn(f *ir.Func) TypeSet {
	if f.Global().FuncAttrs&ir.StrictAlign != 0 {
		return 0
	}
	return t.Unaligned
}

// AllowRMW declares the operations that an AtomicRMW may have, on the types that Allow declares for it.
func (t *Target) AllowRMW(ops ...ir.RMW) {
	for _, op := range ops {
		t.rmw |= 1 << op
	}
}

// Allow declares operations legal for each of the results with each of the first operands.
// An operation without operands has Void for one.
func (t *Target) Allow(results, operands TypeSet, ops ...ir.Op) {
	for ; results != 0; results &= results - 1 {
		for _, op := range ops {
			t.legal[op][bits.TrailingZeros32(uint32(results))] |= operands
		}
	}
}

// AllowEach declares operations legal whose result has the type of their first operand.
func (t *Target) AllowEach(types TypeSet, ops ...ir.Op) {
	for bit := range otherType {
		t.Allow(types&(1<<bit), 1<<bit, ops...)
	}
}

// Allows reports whether an operation is legal for a result and a first operand.
func (t *Target) Allows(op ir.Op, result, operand ir.Type) bool {
	return t.legal[op][bitOf(result)].Has(operand)
}
