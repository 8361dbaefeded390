// Package x86 is the targets x86-64 and x86-32, with SSE2. Both use the names of x86-64's registers here.
//
// How values sit in registers:
//   - An integer fills the low bits of a general register, and the bits above are anything. So a
//     truncation is free, and arithmetic on i8 and i16 uses 32-bit instructions. An i1 is a byte
//     that is 0 or 1.
//   - Floats and vectors are in SSE registers. That includes x86_fp80, which visits the x87 stack
//     only within one operation, so the allocators need not know of that stack.
//
// Code is position-independent. What another shared object may define is reached through the
// global offset table.
package x86

import (
	"debug/elf"
	"slices"
	"strings"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/object"
	"example.com/sz/translator/internal/target"
	"example.com/sz/translator/internal/unwind"
)

// Target64 describes x86-64.
func Target64() *target.Target {
	return &target.Target{
		Name:    "x8664",
		Triple:  "x86_64-unknown-linux-gnu",
		Accepts: func(triple string) bool { return isSystemV(triple, "x86_64", "amd64") },
		Layout:  ir.Layout{Word: ir.I64, I64Align: 8, WideIntAlign: 16, F80Align: 16},
		Legal:   arch64.legalOperations(),
		Machine: arch64.machine(),
		Object: &object.Machine{
			ELF: elf.EM_X86_64, UnwindType: elf.SHT_LOPROC + 1, Padding: 0xcc, Call: uint32(elf.R_X86_64_PLT32),
			Absolute:  [4]uint32{uint32(elf.R_X86_64_8), uint32(elf.R_X86_64_16), uint32(elf.R_X86_64_32), uint32(elf.R_X86_64_64)},
			Relative:  [4]uint32{uint32(elf.R_X86_64_PC8), uint32(elf.R_X86_64_PC16), uint32(elf.R_X86_64_PC32), uint32(elf.R_X86_64_PC64)},
			RelocName: func(t uint32) string { return elf.R_X86_64(t).String() },
		},
		Frames:     unwind.Convention{WordBytes: 8, StackPointer: arch64.dwarfNumber(rsp), ReturnAddress: 16},
		NewBackend: arch64.newBackend,
	}
}

// Target32 describes x86-32.
func Target32() *target.Target {
	return &target.Target{
		Name:       "x8632",
		Triple:     "i686-unknown-linux-gnu",
		Accepts:    func(triple string) bool { return isSystemV(triple, "i386", "i486", "i586", "i686") },
		Layout:     ir.Layout{Word: ir.I32, I64Align: 4, WideIntAlign: 16, F80Align: 4},
		Legal:      arch32.legalOperations(),
		Machine:    arch32.machine(),
		Object:     object.I386(),
		Frames:     unwind.I386,
		NewBackend: arch32.newBackend,
	}
}

// isSystemV accepts some architectures with the System V ABI and ELF objects.
func isSystemV(triple string, names ...string) bool {
	name, system, _ := strings.Cut(triple, "-")
	for _, foreign := range [...]string{"windows", "mingw", "cygwin", "uefi", "apple", "darwin", "x32", "iamcu"} {
		if strings.Contains(system, foreign) {
			return false
		}
	}
	return slices.Contains(names, name)
}

type backend struct {
	selector
	combiner combiner
	emitter  emitter
}

func (a *arch) newBackend(room int, optimizes bool) target.Backend {
	const bytesForAValue = 8
	b := &backend{}
	b.arch, b.combiner.arch, b.emitter.arch = a, a, a
	b.optimizes, b.emitter.relaxes = optimizes, optimizes
	b.regs, b.edges.inputs = make([]mir.Reg, 0, room), make([]phiInput, 0, room/2)
	b.emitter.Bytes, b.emitter.fixups = make([]byte, 0, bytesForAValue*room), make([]fixup, 0, room/2)
	return b
}

func (b *backend) Encode(f *ir.Func, code *mir.Func, assembled []target.Snippet, listing bool) *target.Code {
	return b.emitter.function(f, code, &b.selection, assembled, listing)
}

func (a *arch) machine() *mir.Machine {
	general := a.general &^ (framing | a.scratch.Bit())
	sse := a.vectors &^ a.sseScratch.Bit()
	m := &mir.Machine{
		Traits:      make([]mir.Traits, numOps),
		Allocatable: [...]mir.RegSet{general, sse, sse},
		Scratch:     [...]mir.Reg{a.scratch, a.sseScratch, a.sseScratch},
		SlotSize:    [...]uint8{a.wordBytes, 8, 16},
		CalleeSaved: a.calleeSaved,
		// Those that pass the first arguments come last, so that hints find them free.
		Preferred:       []mir.RegSet{mir.SetOf(rax, rcx) | sse, mir.SetOf(rdx, r8, r9, r10), mir.SetOf(rsi, rdi) & a.callerSaved},
		FramePointer:    rbp,
		IsWorthHoisting: isWorthHoisting,
		OpName:          func(op mir.Op) string { return encodings[op].name },
		RegName:         func(r mir.Reg) string { return regName(r, a.wordBytes) },
	}
	for op := range m.Traits {
		m.Traits[op] = encodings[op].traits
	}
	m.SetSharedTraits()
	return m
}

// isWorthHoisting takes arithmetic on integers and vectors of them, but not a base plus an offset.
func isWorthHoisting(in *mir.Inst) bool {
	if in.Op == opLea {
		return in.Use[2] != 0
	}
	traits := encodings[in.Op].traits
	return in.Mode == mir.NoMemory && traits&(mir.Pure|mir.SetsFlags|mir.ReadsFlags) == mir.Pure && !in.Rematerializable && in.Def.IsVirtual() &&
		(in.Op >= opAdd && in.Op < opLea || in.Op == opMovdIn || in.Op == opMovqIn || in.Op >= opAndps && in.Op < firstExpanded)
}
