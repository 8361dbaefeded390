package aarch64

import (
	"debug/elf"
	"strings"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/object"
	"example.com/sz/translator/internal/target"
	"example.com/sz/translator/internal/unwind"
)

// Target describes AArch64.
func Target() *target.Target {
	return &target.Target{
		Name:       "aarch64",
		Triple:     "aarch64-unknown-linux-gnu",
		Accepts:    func(triple string) bool { return target.IsSystemV(triple, "aarch64", "arm64") },
		Layout:     ir.Layout{Word: ir.I64, I64Align: 8, WideIntAlign: 16, F80Align: 16},
		Legal:      legalOperations(),
		Machine:    machine(),
		Object:     objectMachine(),
		Frames:     frames,
		Syntax:     syntax,
		NewBackend: newBackend,
	}
}

var frames = unwind.Convention{WordBytes: 8, StackPointer: 31, ReturnAddress: 30, HasLinkRegister: true}

// syntax lets inline asm use the extensions that every version of llvm-mc knows, whatever the function's features.
var syntax = target.Syntax{
	Comment: "//",
	Opening: ".arch armv8.7-a+crypto+sha3+sm4+fp16+fp16fml+memtag+rng+sve2\n",
	Jump:    "b",
}

func objectMachine() *object.Machine {
	return &object.Machine{
		ELF:        elf.EM_AARCH64,
		UnwindType: elf.SHT_PROGBITS,
		// GNU ld does not know R_AARCH64_PLT32.
		Call: uint32(elf.R_AARCH64_PREL32),
		Absolute: [4]uint32{
			0, uint32(elf.R_AARCH64_ABS16), uint32(elf.R_AARCH64_ABS32), uint32(elf.R_AARCH64_ABS64),
		},
		Relative: [4]uint32{
			0, uint32(elf.R_AARCH64_PREL16), uint32(elf.R_AARCH64_PREL32), uint32(elf.R_AARCH64_PREL64),
		},
		RelocName:  relocName,
		CodeMarker: "$x",
		Properties: properties,
	}
}

// relocName corrects the names that package elf has from a draft of the ABI.
func relocName(kind uint32) string {
	name := elf.R_AARCH64(kind).String()
	if strings.HasPrefix(name, "R_AARCH64_TLSDESC_") {
		return strings.TrimSuffix(name, "_NC")
	}
	return name
}

// properties is the GNU property that tells the linker which protections all of an object's code has.
func properties(common ir.FuncAttrs) (kind, value uint32) {
	const featureAnd, bti, pac = 0xc0000000, 1, 2
	if common&ir.BranchTargets != 0 {
		value |= bti
	}
	if common&ir.SignReturnAddress != 0 {
		value |= pac
	}
	return featureAnd, value
}

// A backend implements target.Backend for one worker.
type backend struct {
	selector
	combiner combiner
	emitter  emitter
}

func newBackend(values int, optimizes bool) target.Backend {
	b := &backend{}
	description := lower.Description{
		Word:             ir.I64,
		Traits:           traits(),
		BranchOp:         opBranch,
		RegisterBranchOp: opBranchOnRegister,
		CallSiteOp:       opCallSite,
		TrapOp:           opTrap,
		ExceptionReg:     x0,
		SelectorReg:      x0 + 1,
		VectorRegs:       allVectors,
	}
	b.Init(&b.selector, description, values, optimizes)
	b.emitter.selection = &b.selection
	b.emitter.Selection = &b.Selection
	b.emitter.optimizes = optimizes
	b.emitter.Init(&b.emitter.assembler, frames, values, true)
	return b
}

// Encode implements target.Backend.
func (b *backend) Encode(f *ir.Func, code *mir.Func, assembled []target.Snippet, listing bool) *target.Code {
	return b.emitter.emitFunction(f, code, assembled, listing)
}

// traits is indexed by operation.
func traits() []mir.Traits {
	all := make([]mir.Traits, int(firstIntrinsic)+len(intrinsics))
	for op := range all {
		all[op] = encodingOf(mir.Op(op)).traits
	}
	return all
}

// machine describes the registers and operations to the shared passes.
func machine() *mir.Machine {
	const firstFour, nextFour mir.RegSet = 0xf<<x0 | 0xf<<v0, 0xf0<<x0 | 0xf0<<v0
	floats := allVectors &^ vectorScratch.Bit()
	m := &mir.Machine{
		Traits:      traits(),
		Allocatable: [...]mir.RegSet{plainGeneral &^ moveScratch.Bit(), floats, floats &^ halfSaved},
		Scratch:     [...]mir.Reg{moveScratch, vectorScratch, vectorScratch},
		SlotSize:    [...]uint8{8, 8, 16},
		CalleeSaved: calleeSaved,
		// The registers of the first arguments come last, so that hints find them free.
		Preferred:       []mir.RegSet{callerSaved &^ (firstFour | nextFour), nextFour, firstFour},
		FramePointer:    framePointer,
		IsWorthHoisting: isWorthHoisting,
		OpName:          func(op mir.Op) string { return encodingOf(op).name },
		RegName:         func(r mir.Reg) string { return regName(r, 8) },
	}
	m.SetSharedTraits()
	return m
}

// isWorthHoisting accepts arithmetic on integers, and on vectors of them.
func isWorthHoisting(in *mir.Inst) bool {
	if in.Rematerializable || !in.Def.IsVirtual() || encodingOf(in.Op).traits&^mir.Tied != mir.Pure {
		return false
	}
	isScalar := in.Op >= opAdd && in.Op < opLoad || in.Op == opThreadPointer || in.Op == opTLSAdd
	isOnLanes := in.Op >= opAndLanes && in.Op < firstPseudo
	return isScalar || isOnLanes || in.Op == opFmovIn
}
