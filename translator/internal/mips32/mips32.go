package mips32

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/risc"
	"example.com/sz/translator/internal/target"
	"example.com/sz/translator/internal/unwind"
)

// This file describes the target to the shared layers.

// Target describes MIPS32.
func Target() *target.Target {
	return &target.Target{
		Name:       "mips32",
		Triple:     "mipsel-unknown-linux-gnu",
		Accepts:    func(triple string) bool { return target.IsSystemV(triple, "mipsel") },
		Layout:     ir.Layout{Word: ir.I32, I64Align: 8, WideIntAlign: 8, F80Align: 16},
		Legal:      legalOperations(),
		Machine:    machine(),
		Object:     objectMachine(),
		Frames:     frames,
		Debugging:  debugging,
		Syntax:     syntax,
		NewBackend: newBackend,
	}
}

const (
	wordBytes  = 4
	stackAlign = 8
)

var frames = unwind.Convention{
	WordBytes: wordBytes, StackPointer: byte(sp), ReturnAddress: byte(ra), HasLinkRegister: true,
}

var syntax = target.Syntax{
	Comment: "#",
	Opening: ".module fp=xx\n.module nooddspreg\n.set mips32r2\n.abicalls\n",
	Default: ".set mips32r2\n.set reorder\n.set macro\n.set at",
	Jump:    "b",
}

// machine describes the registers and operations to the shared passes.
func machine() *mir.Machine {
	const results mir.RegSet = 3<<v0 | 1<<f0
	general := plainGeneral &^ allScratch
	floats := allFloats &^ allScratch
	return description().Complete(mir.Machine{
		Allocatable:   [mir.NumClasses]mir.RegSet{general, floats, floats},
		Scratch:       [mir.NumClasses]mir.Reg{moveScratch, floatScratch, floatScratch},
		SecondScratch: [mir.NumClasses]mir.RegSet{branchScratch.Bit()},
		SlotSize:      [mir.NumClasses]uint8{wordBytes, 8, 8},
		// The registers of arguments and results come last, so that hints find them free.
		Preferred:       []mir.RegSet{callerSaved &^ (argumentRegs | results), results, argumentRegs},
		IsWorthHoisting: isWorthHoisting,
	})
}

// description is for package risc.
func description() *risc.Machine {
	return &risc.Machine{
		Description: lower.Description{
			Word:         ir.I32,
			Traits:       risc.Traits(int(numOps), func(op mir.Op) mir.Traits { return encodings[op].traits }),
			TrapOp:       opTrap,
			ExceptionReg: a0,
			SelectorReg:  a0 + 1,
			VectorRegs:   allFloats,
			StackAlign:   stackAlign,
		},
		Ops: risc.Ops{
			Add: opAddu, Sub: opSubu,
			SquareRoot: opFsqrt, Breakpoint: opBreak,
			Load: opLoad, LoadFloat: opLoadFloat, Store: opStore, StoreFloat: opStoreFloat,
		},
		StackPointer:    sp,
		FramePointer:    fp,
		LinkRegister:    ra,
		HasZeroRegister: true,
		Scratch:         [...]mir.Reg{t9, at},
		RegName:         regName,
		OpName:          func(op mir.Op) string { return encodings[op].name },
		CallerSaved:     callerSaved,
		CalleeSaved:     calleeSaved,
		AsmRegs:         plainGeneral | allFloats,
		CostlyAsmRegs:   calleeSaved | allScratch,
		CopyTo:          copyTo,
		CopyFrom:        copyFrom,
		CopyCount:       copyCount,
		Zeroable: target.ZeroableRegs{
			Volatile: callerSaved | allScratch, Scratch: allScratch, General: 1<<f0 - 1, Arguments: argumentRegs,
		},
		CopyPieces:      []ir.Type{ir.I32, ir.I16, ir.I8},
		VAListBytes:     wordBytes,
		Comment:         syntax.Comment,
		AssembleSimple:  risc.WithoutOperands(simpleInstructions),
		NewAssigner:     func() risc.Assigner { return new(assigner) },
		DwarfNumber:     func(r mir.Reg) uint16 { return uint16(r) },
		ExcessOf:        func(disp int32, _ uint8) int32 { return disp - int32(int16(disp)) },
		LacksIndex:      true,
		LacksPLT:        true,
		HasDelaySlots:   true,
		DescribesHalves: true,
		SRetResult:      v0,
		HomeBytes:       homeBytes,

		KeepsFramePointer: "addiu $sp, $sp, -24\nsw $fp, 16($sp)\n%s\nlw $fp, 16($sp)\naddiu $sp, $sp, 24",
	}
}
