package aarch64

import (
	"debug/elf"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/object"
	"example.com/sz/translator/internal/risc"
	"example.com/sz/translator/internal/target"
	"example.com/sz/translator/internal/unwind"
)

// This file describes the target to the shared layers.

// Target describes AArch64.
func Target() *target.Target {
	return &target.Target{
		Name:       "aarch64",
		Triple:     "aarch64-unknown-linux-gnu",
		Accepts:    func(triple string) bool { return target.IsSystemV(triple, "aarch64", "arm64") },
		Layout:     ir.Layout{Word: ir.I64, I64Align: 8, WideIntAlign: 16, F80Align: 16},
		Legal:      legalOperations(),
		Machine:    machine(),
		Reservable: (x0 + 28).Bit(),
		Object:     objectMachine(),
		Frames:     frames,
		Debugging:  debugging,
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
		Nop:        "\x1f\x20\x03\xd5",
		Properties: properties,
	}
}

// machine describes the registers and operations to the shared passes.
func machine() *mir.Machine {
	const firstFour, nextFour mir.RegSet = 0xf<<x0 | 0xf<<v0, 0xf0<<x0 | 0xf0<<v0
	floats := allVectors &^ vectorScratch.Bit()
	return description().Complete(mir.Machine{
		Allocatable: [mir.NumClasses]mir.RegSet{plainGeneral &^ moveScratch.Bit(), floats, floats &^ halfSaved},
		Scratch:     [mir.NumClasses]mir.Reg{moveScratch, vectorScratch, vectorScratch},
		SlotSize:    [mir.NumClasses]uint8{8, 8, 16},
		// The registers of the first arguments come last, so that hints find them free.
		Preferred:       []mir.RegSet{callerSaved &^ (firstFour | nextFour), nextFour, firstFour},
		IsWorthHoisting: isWorthHoisting,
	})
}

// description is for package risc.
func description() *risc.Machine {
	return &risc.Machine{
		Description: lower.Description{
			Word:         ir.I64,
			Traits:       risc.Traits(int(firstIntrinsic)+len(intrinsics), traitsOf),
			TrapOp:       opTrap,
			ExceptionReg: x0,
			SelectorReg:  x0 + 1,
			VectorRegs:   allVectors,
		},
		Ops: risc.Ops{
			Add: opAdd, Sub: opSub, AddImm: opAddImm, SubImm: opSubImm,
			SquareRoot: opFsqrt, Breakpoint: opBrk,
			Load: opLoad, LoadFloat: opLoadFloat, Store: opStore, StoreFloat: opStoreFloat,
			LoadPair: opLoadPair, LoadFloatPair: opLoadFloatPair,
			StorePair: opStorePair, StoreFloatPair: opStoreFloatPair,
			LoadAcquire: opLdar, StoreRelease: opStlr,
		},
		StackPointer:    sp,
		FramePointer:    framePointer,
		LinkRegister:    linkReg,
		HasZeroRegister: true,
		Scratch:         [...]mir.Reg{ip0, ip1},
		RegName:         wholeRegName,
		OpName:          func(op mir.Op) string { return encodingOf(op).name },
		CallerSaved:     callerSaved,
		CalleeSaved:     calleeSaved,
		AsmRegs:         plainGeneral | allVectors,
		CostlyAsmRegs:   calleeSaved | mir.SetOf(moveScratch, vectorScratch),
		CopyTo:          copyTo,
		CopyFrom:        copyFrom,
		CopyCount:       copyCount,
		Zeroable:        zeroable,
		CopyPieces:      []ir.Type{ir.V2I64, ir.I64, ir.I32, ir.I16, ir.I8},
		VAListBytes:     vaListBytes,
		Comment:         syntax.Comment,
		AssembleSimple:  assembleSimple,
		NewAssigner:     func() risc.Assigner { return new(assigner) },
		DwarfNumber:     dwarfNumber,
		ExcessOf:        excessOf,
		FitsUpdate:      fitsUnscaled,
		FitsPair:        fitsPair,

		KeepsFramePointer: "str x29, [sp, #-16]!\n%s\nldr x29, [sp], #16",
	}
}
