package x86

import (
	"debug/elf"
	"slices"

	"example.com/sz/translator/internal/cpu"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/object"
	"example.com/sz/translator/internal/target"
	"example.com/sz/translator/internal/unwind"
)

// Target64 describes x86-64.
func Target64() *target.Target {
	return &target.Target{
		Name:        "x8664",
		Triple:      "x86_64-unknown-linux-gnu",
		Accepts:     func(triple string) bool { return target.IsSystemV(triple, "x86_64", "amd64") },
		Layout:      ir.Layout{Word: ir.I64, I64Align: 8, WideIntAlign: 16, F80Align: 16},
		Legal:       arch64.legalOperations(0),
		LegalWith:   arch64.legalOperations,
		Machine:     arch64.machine(0),
		MachineWith: arch64.machine,
		Object:      objectMachine64(),
		Frames:      arch64.frames(),
		Debugging:   arch64.debugging(),
		Syntax:      syntax,
		NewBackend:  arch64.newBackend,
	}
}

func objectMachine64() *object.Machine {
	return &object.Machine{
		ELF:        elf.EM_X86_64,
		UnwindType: elf.SHT_LOPROC + 1, // SHT_X86_64_UNWIND
		Padding:    int3Opcode,
		Nop:        nops[1],
		Properties: properties,
		Call:       uint32(elf.R_X86_64_PLT32),
		Absolute: [4]uint32{
			uint32(elf.R_X86_64_8), uint32(elf.R_X86_64_16), uint32(elf.R_X86_64_32), uint32(elf.R_X86_64_64),
		},
		Relative: [4]uint32{
			uint32(elf.R_X86_64_PC8), uint32(elf.R_X86_64_PC16), uint32(elf.R_X86_64_PC32), uint32(elf.R_X86_64_PC64),
		},
		RelocName: func(t uint32) string { return elf.R_X86_64(t).String() },
	}
}

func objectMachine32() *object.Machine {
	m := object.I386()
	m.Nop = nops[1]
	m.Properties = properties
	return m
}

// Target32 describes x86-32.
func Target32() *target.Target {
	return &target.Target{
		Name:        "x8632",
		Triple:      "i686-unknown-linux-gnu",
		Accepts:     func(triple string) bool { return target.IsSystemV(triple, "i386", "i486", "i586", "i686") },
		Layout:      ir.Layout{Word: ir.I32, I64Align: 4, WideIntAlign: 16, F80Align: 4},
		Legal:       arch32.legalOperations(0),
		LegalWith:   arch32.legalOperations,
		Machine:     arch32.machine(0),
		MachineWith: arch32.machine,
		Object:      objectMachine32(),
		Frames:      arch32.frames(),
		Debugging:   arch32.debugging(),
		Syntax:      syntax,
		NewBackend:  arch32.newBackend,
	}
}

var syntax = target.Syntax{Comment: "#", Default: ".att_syntax", Jump: "jmp"}

// A backend implements target.Backend for one worker.
type backend struct {
	selector
	combiner    combiner
	emitter     emitter
	upperHalves upperHalves
	x87Freer    x87Freer
	tidyRoles   [numOps]tidyRole
}

// newBackend reserves buffers for functions of up to so many IR values.
func (a *arch) newBackend(values int, optimizes bool) target.Backend {
	fillRoleBits()
	b := &backend{}
	b.arch = a
	b.Init(&b.selector, a.description(), values, optimizes)
	b.combiner.arch = a
	if optimizes {
		b.combiner.findWriters()
		b.findTidyRoles()
	}
	b.emitter.arch = a
	b.emitter.Init(a, a.frames(), values, optimizes)
	return b
}

func (a *arch) description() lower.Description {
	return lower.Description{
		Word:         a.word,
		Traits:       traits(false),
		BranchOp:     opBranch,
		CallSiteOp:   opCallSite,
		TrapOp:       opUd2,
		ExceptionReg: rax,
		SelectorReg:  rdx,
		VectorRegs:   allSSE,
		RelaxesGOT:   !a.is32,
	}
}

func (a *arch) frames() unwind.Convention {
	if a.is32 {
		return unwind.I386
	}
	return unwind.Convention{WordBytes: 8, StackPointer: a.dwarfNumber(rsp), ReturnAddress: 16}
}

// traits is indexed by operation. Those with vex are for a function that has AVX.
func traits(vex bool) []mir.Traits {
	if vex {
		return slices.Clone(vexTraits[:])
	}
	all := make([]mir.Traits, numOps)
	for op := range all {
		all[op] = encodings[op].traits
	}
	return all
}

// Encode implements target.Backend.
func (b *backend) Encode(f *ir.Func, code *mir.Func, assembled []target.Snippet, listing bool) *target.Code {
	b.emitter.vex = b.features.Has(cpu.AVX)
	if code.HasWide {
		b.upperHalves.run(code, b.receivesWide, b.Preserved&allSSE != 0)
	}
	if code.HasClass[mir.Extended] {
		b.x87Freer.run(code)
	}
	return b.emitter.emitFunction(f, code, &b.Selection, assembled, listing)
}

// machine describes the registers and operations to the shared passes.
func (a *arch) machine(features cpu.Features) *mir.Machine {
	general := a.general &^ (frameRegs | a.scratch.Bit())
	sse := a.vectors &^ a.sseScratch.Bit()
	m := &mir.Machine{
		Traits:      traits(features.Has(cpu.AVX)),
		Allocatable: [...]mir.RegSet{general, sse, sse, sse, allX87 &^ x87Scratch.Bit()},
		Scratch:     [...]mir.Reg{a.scratch, a.sseScratch, a.sseScratch, a.sseScratch, x87Scratch},
		SlotSize:    [...]uint8{a.wordBytes, 8, 16, wideBytes, 16},
		CalleeSaved: a.calleeSaved,
		// The registers of the first arguments come last, so that hints find them free.
		Preferred: []mir.RegSet{
			mir.SetOf(rax, rcx) | sse | allX87,
			mir.SetOf(rdx, r8, r9, r10),
			mir.SetOf(rsi, rdi) & a.callerSaved,
		},
		FramePointer:    rbp,
		IsWorthHoisting: isWorthHoisting,
		NeedsFrame:      needsFrame,
		OpName:          func(op mir.Op) string { return encodings[op].name },
		RegName:         func(r mir.Reg) string { return regName(r, a.wordBytes) },
	}
	m.SetSharedTraits()
	return m
}

func needsFrame(in *mir.Inst) bool {
	if in.Op >= firstPseudo {
		return in.Op != opClear && in.Op != opReturn && in.Op != opTailJump
	}
	return in.Op == opPush || in.Op == opPop || in.Def == rsp || slices.Contains(in.Use[:], rsp)
}

// isWorthHoisting accepts arithmetic on integers and vectors of them, but not a base plus a displacement.
func isWorthHoisting(in *mir.Inst) bool {
	if in.Op == opLea {
		return in.Use[2] != 0
	}
	if in.Mode != mir.NoMemory || in.Rematerializable || !in.Def.IsVirtual() {
		return false
	}
	if encodings[in.Op].traits&(mir.Pure|mir.SetsFlags|mir.ReadsFlags) != mir.Pure {
		return false
	}
	isScalar := in.Op >= opAdd && in.Op < opLea
	isVector := in.Op >= opAndps && in.Op < firstPseudo
	return isScalar || isVector || in.Op == opMovdIn || in.Op == opMovqIn
}
