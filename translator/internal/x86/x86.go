// Package x86 is the x86-64 target, with SSE2.
//
// How values sit in registers:
//   - An integer fills the low bits of a general register, and the bits above are anything. So a
//     truncation is free, and arithmetic on i8 and i16 uses 32-bit instructions. An i1 is a byte
//     that is 0 or 1.
//   - Floats and vectors are in SSE registers. That includes x86_fp80, which visits the x87 stack
//     only within one operation, so the allocators need not know of that stack.
//
// Code is position-independent: data is addressed from rip, through the global offset table if
// another shared object may define it.
package x86

import (
	"debug/elf"
	"strings"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/legalize"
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
		Accepts: isELF64,
		Layout:  ir.Layout{Word: ir.I64, I64Align: 8, WideIntAlign: 16, F80Align: 16},
		Legal:   legalOperations(),
		Machine: machine(),
		Object: &object.Machine{
			ELF: elf.EM_X86_64, UnwindType: elf.SHT_LOPROC + 1, Padding: 0xcc, Call: uint32(elf.R_X86_64_PLT32),
			Absolute:  [4]uint32{uint32(elf.R_X86_64_8), uint32(elf.R_X86_64_16), uint32(elf.R_X86_64_32), uint32(elf.R_X86_64_64)},
			Relative:  [4]uint32{uint32(elf.R_X86_64_PC8), uint32(elf.R_X86_64_PC16), uint32(elf.R_X86_64_PC32), uint32(elf.R_X86_64_PC64)},
			RelocName: func(t uint32) string { return elf.R_X86_64(t).String() },
		},
		Frames:     unwind.Convention{WordBytes: 8, StackPointer: dwarfNumber(rsp), ReturnAddress: 16},
		NewBackend: newBackend,
	}
}

// isELF64 accepts x86-64 with the System V ABI and ELF objects.
func isELF64(triple string) bool {
	arch, system, _ := strings.Cut(triple, "-")
	for _, foreign := range [...]string{"windows", "mingw", "cygwin", "uefi", "apple", "darwin", "x32"} {
		if strings.Contains(system, foreign) {
			return false
		}
	}
	return arch == "x86_64" || arch == "amd64"
}

type backend struct {
	selector
	combiner combiner
	emitter  emitter
}

func newBackend(room int, optimizes bool) target.Backend {
	const bytesForAValue = 8
	b := &backend{}
	b.optimizes, b.emitter.relaxes = optimizes, optimizes
	b.regs, b.edges.inputs = make([]mir.Reg, 0, room), make([]phiInput, 0, room/2)
	b.emitter.Bytes, b.emitter.fixups = make([]byte, 0, bytesForAValue*room), make([]fixup, 0, room/2)
	return b
}

func (b *backend) Encode(f *ir.Func, code *mir.Func, assembled []target.Snippet, listing bool) *target.Code {
	return b.emitter.function(f, code, &b.selection, assembled, listing)
}

func machine() *mir.Machine {
	general := allGeneral &^ mir.SetOf(rsp, rbp, scratch)
	sse := allSSE &^ sseScratch.Bit()
	m := &mir.Machine{
		Traits:      make([]mir.Traits, numOps),
		Allocatable: [...]mir.RegSet{general, sse, sse},
		Scratch:     [...]mir.Reg{scratch, sseScratch, sseScratch},
		SlotSize:    [...]uint8{8, 8, 16},
		CalleeSaved: calleeSaved,
		// Those that pass the first arguments come last, so that hints find them free.
		Preferred:    []mir.RegSet{mir.SetOf(rax, rcx) | sse, mir.SetOf(rdx, r8, r9, r10), mir.SetOf(rsi, rdi)},
		FramePointer: rbp,
		OpName:       func(op mir.Op) string { return encodings[op].name },
		RegName:      func(r mir.Reg) string { return regName(r, 8) },
	}
	for op := range m.Traits {
		m.Traits[op] = encodings[op].traits
	}
	m.SetSharedTraits()
	return m
}

// legalOperations is the language that the selector takes.
func legalOperations() *legalize.Target {
	set := legalize.Types
	var (
		void, boolean, word = set(ir.Void), set(ir.I1), set(ir.I64)
		narrow, wide        = set(ir.I8, ir.I16), set(ir.I32, ir.I64)
		ints                = narrow | wide
		floats              = set(ir.F32, ir.F64, ir.F80)
		halves              = set(ir.F16, ir.BF16)
		intVectors          = set(ir.V16I8, ir.V8I16, ir.V4I32, ir.V2I64)
		floatVectors        = set(ir.V4F32, ir.V2F64)
		vectors             = intVectors | floatVectors
		inMemory            = ints | floats | vectors | set(ir.F128)
		all                 = inMemory | boolean | halves
	)
	t := &legalize.Target{Registers: all, CanReturn: canReturn}
	t.AllowEach(ints, ir.Mul, ir.UDiv, ir.SDiv, ir.URem, ir.SRem, ir.Shl, ir.LShr, ir.AShr, ir.RotateLeft, ir.RotateRight)
	t.AllowEach(ints, ir.SMin, ir.SMax, ir.UMin, ir.UMax)
	t.AllowEach(ints|intVectors, ir.Add, ir.Sub)
	t.AllowEach(ints|intVectors|boolean, ir.And, ir.Or, ir.Xor)
	t.AllowEach(wide, ir.UMulHigh, ir.SMulHigh, ir.Abs, ir.LeadingZeros, ir.TrailingZeros, ir.ByteSwap)
	t.AllowEach(floats|floatVectors, ir.FAdd, ir.FSub, ir.FMul, ir.FDiv, ir.Sqrt)
	t.AllowEach(floats|floatVectors|set(ir.F128), ir.FNeg, ir.FAbs)
	t.Allow(boolean, ints|boolean, ir.ICmp)
	t.Allow(boolean, floats, ir.FCmp)
	t.Allow(all, boolean, ir.Select)
	t.Allow(word, word, ir.Offset)

	t.Allow(ints|boolean, ints|boolean, ir.Trunc, ir.ZExt, ir.SExt)
	t.Allow(floats, floats, ir.FPTrunc, ir.FPExt)
	t.Allow(floats, wide, ir.SIToFP)
	t.Allow(wide, floats, ir.FPToSI)
	t.AllowEach(all, ir.Bitcast)
	for _, sameBits := range [...]legalize.TypeSet{
		halves | set(ir.I16), set(ir.I32, ir.F32), set(ir.I64, ir.F64), vectors | set(ir.F128), set(ir.V2I64, ir.F80),
	} {
		t.Allow(sameBits, sameBits, ir.Bitcast)
	}

	t.Allow(inMemory, word, ir.Load)
	t.Allow(void, inMemory, ir.Store)
	t.Allow(ints, word, ir.AtomicRMW, ir.CompareSwap)
	t.Allow(wide|vectors|set(ir.F32, ir.F64, ir.F128), word, ir.VAArg)
	t.Allow(void, ints|boolean, ir.Switch)

	t.AllowEach(set(ir.V8I16, ir.V4I32, ir.V2I64), ir.Mul, ir.ShlAll, ir.LShrAll)
	t.AllowEach(set(ir.V8I16, ir.V4I32), ir.AShrAll)
	t.AllowEach(set(ir.V16I8, ir.V8I16), ir.UAddSat, ir.SAddSat, ir.USubSat, ir.SSubSat)
	t.AllowEach(set(ir.V16I8), ir.UMin, ir.UMax)
	t.AllowEach(set(ir.V8I16), ir.SMin, ir.SMax)
	t.AllowEach(set(ir.V16I8, ir.V8I16, ir.V4I32), ir.ICmp)
	t.Allow(set(ir.V4I32), set(ir.V4F32), ir.FCmp)
	t.Allow(set(ir.V2I64), set(ir.V2F64), ir.FCmp)
	t.Allow(floatVectors, set(ir.V4I32), ir.SIToFP)
	t.Allow(set(ir.V4I32), floatVectors, ir.FPToSI)
	t.Allow(floatVectors, floatVectors, ir.FPTrunc, ir.FPExt)
	t.Allow(set(ir.I32), set(ir.V16I8, ir.V4I32, ir.V2I64), ir.SignBits)
	t.Allow(ints|floats, vectors, ir.ExtractLane)
	t.AllowEach(vectors, ir.InsertLane, ir.Shuffle)
	return t
}
