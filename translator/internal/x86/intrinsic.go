package x86

import (
	"slices"
	"strings"

	"example.com/sz/translator/internal/cpu"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// An intrinsic is an entry of the generated table. It serves for 128 and for 256 bits, as the call's types say.
type intrinsic struct {
	// name follows "llvm.x86.".
	name string
	// signature is set if the shape is plain.
	signature        signature
	needs, wideNeeds cpu.Features
	op               mir.Op
	shape            shape
}

// A signature has a letter for the result and one for each argument: x for a vector, m for x86_mmx, r for an integer,
// - for void. A result that comes in several parts has a capital for each.
type signature string

// A shape says how an intrinsic's arguments and results map to its instruction.
type shape uint8

const (
	plain            shape = iota // the arguments are the operands that the instruction reads
	inLowLane                     // the one argument also gives the upper lanes
	indicesLast                   // the two arguments are swapped
	withPredicate                 // the immediate has three bits, or with AVX five
	shiftsByScalar                // the count is an integer
	blends                        // the mask goes to xmm0, unless the function has AVX
	thirdInXMM0                   // so does the third argument, always
	fused                         // a*b + c
	accumulates                   // a + b*c
	comparesLowLanes              // the result is a condition, which the name gives
	testsBits                     // likewise
	comparesStrings               // likewise, or else an index or a mask
	maskedLoad
	maskedStore
	storesBytes // maskmovdqu, with its address in rdi
	gathers
	clearsVectors
	readsCounter      // from edx:eax
	readsRegister     // likewise, with its number in ecx
	readsCounterAndID // from edx:eax and ecx
	random            // a number, and whether it is valid
	withStateMask     // an address, and edx:eax
	monitors
	waits

	// The rest are on x86_mmx.
	twoMMX
	oneMMX
	mmxAndScalar
	mmxAlign
	vectorToMMX
	mmxToVector
	mmxIntoLow
	mmxSigns
	mmxExtract
	mmxInsert
	mmxStore
	mmxMaskStore
)

// signatures has one or two for each shape. With two, those with a result of 64 bits have x86-32's last.
var signatures = [...][2]signature{
	inLowLane: {"xx"}, indicesLast: {"xxx"}, withPredicate: {"xxxr"}, shiftsByScalar: {"xxr"},
	blends: {"xxxx"}, thirdInXMM0: {"xxxx"}, fused: {"xxxx"}, accumulates: {"xxxx"},
	comparesLowLanes: {"rxx"}, testsBits: {"rxx"},
	maskedLoad: {"xrx"}, maskedStore: {"-rxx"}, storesBytes: {"-xxr"}, gathers: {"xxrxxr"}, clearsVectors: {"-"},
	readsCounter: {"r", "RR"}, readsRegister: {"rr", "RRr"}, readsCounterAndID: {"RR", "MR"}, random: {"RR"},
	withStateMask: {"-rrr"}, monitors: {"-rrr"}, waits: {"-rr"},
	twoMMX: {"mmm"}, oneMMX: {"mm"}, mmxAndScalar: {"mmr"}, mmxAlign: {"mmmr"},
	vectorToMMX: {"mx"}, mmxToVector: {"xm"}, mmxIntoLow: {"xxm"}, mmxSigns: {"rm"},
	mmxExtract: {"rmr"}, mmxInsert: {"mmrr"}, mmxStore: {"-rm"}, mmxMaskStore: {"-mmr"},
}

// findIntrinsic looks up a function's name, and returns nil if it is not in the table.
func findIntrinsic(fullName string) *intrinsic {
	name, isOurs := strings.CutPrefix(fullName, "llvm.x86.")
	i, found := slices.BinarySearchFunc(intrinsics[:], name, func(known intrinsic, name string) int {
		return strings.Compare(known.name, name)
	})
	if !isOurs || !found {
		return nil
	}
	return &intrinsics[i]
}

// signatureOn is the signature that a call must have on a machine.
func (known *intrinsic) signatureOn(a *arch) signature {
	switch both := signatures[known.shape]; {
	case known.shape == plain:
		return known.signature
	case known.shape == comparesStrings:
		return [...]signature{"xxrxrr", "rxrxrr", "xxxr", "rxxr"}[known.op-opPcmpestrm]
	case a.is32 && both[1] != "":
		return both[1]
	default:
		return both[0]
	}
}

// requireFeatures fails unless a function has what an intrinsic needs.
func (known *intrinsic) requireFeatures(has cpu.Features, isWide bool) {
	needs := known.needs
	if isWide {
		needs = known.wideNeeds
	}
	if !has.Has(needs) {
		ir.FailUnsupported("the intrinsic llvm.x86.%s in a function without %v", known.name, needs)
	}
}

// refuseWideIntrinsic names the missing feature, if that is why no register holds an intrinsic's operands.
func refuseWideIntrinsic(name string, has cpu.Features) {
	if known := findIntrinsic(name); known != nil {
		known.requireFeatures(has, true)
	}
}

func signatureLetter(t ir.Type) byte {
	switch {
	case t == ir.Void:
		return '-'
	case t.IsVector():
		return 'x'
	case t.IsInt():
		return 'r'
	case t == ir.F64:
		return 'm'
	}
	return '?'
}
