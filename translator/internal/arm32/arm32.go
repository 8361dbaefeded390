package arm32

import (
	"slices"
	"strings"

	"example.com/sz/internal/support/words"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/risc"
	"example.com/sz/translator/internal/target"
	"example.com/sz/translator/internal/unwind"
)

// This file describes the target to the shared layers.

// Target describes ARM32.
func Target() *target.Target {
	return &target.Target{
		Name:       "arm32",
		Triple:     "armv7-unknown-linux-gnueabihf",
		Accepts:    accepts,
		Layout:     ir.Layout{Word: ir.I32, I64Align: 8, WideIntAlign: 8, F80Align: 16, Vector128Align: 8},
		Legal:      legalOperations(0),
		Extensions: ir.LacksNEON | ir.HasDivision | ir.FusesProducts,
		LegalFor:   legalOperations,
		Machine:    machine(),
		Object:     objectMachine(),
		Frames:     frames,
		Debugging:  debugging,
		Syntax:     syntax,
		NewBackend: newBackend,
	}
}

// accepts takes the profile A from version 7 on, with hard float.
func accepts(triple string) bool {
	machine, system, _ := strings.Cut(triple, "-")
	version, isARM := strings.CutPrefix(strings.Replace(machine, "thumb", "arm", 1), "arm")
	isVersion7 := slices.Contains([]string{"", "v7", "v7a", "v7l", "v7ve", "v7neon"}, version)
	// Such as v8.2a, but not v8r or v8m.main.
	isLater := words.HasAnyPrefix(version, "v8", "v9") && strings.Trim(version[2:], ".0123456789a") == ""
	return isARM && (isVersion7 || isLater) && strings.Contains(system, "linux-") && strings.HasSuffix(system, "eabihf")
}

const (
	wordBytes  = 4
	stackAlign = 8
)

var frames = unwind.Convention{
	WordBytes: wordBytes, StackPointer: byte(sp - r0), ReturnAddress: byte(lr - r0),
	HasLinkRegister: true, IsIndexed: true,
}

var syntax = target.Syntax{
	Comment: "@",
	// Inline asm may have the instructions of any processor.
	Opening: ".syntax unified\n.arch armv7-a\n.arch_extension mp\n.arch_extension idiv\n.fpu neon-vfpv4\n" +
		".eabi_attribute 28, 1\n.arm\n",
	Default:  ".syntax unified\n.arm",
	Jump:     "b",
	Literals: ".ltorg",
}

// machine describes the registers and operations to the shared passes.
func machine() *mir.Machine {
	const results mir.RegSet = 3<<r0 | 1<<d0
	return description().Complete(mir.Machine{
		Allocatable: [mir.NumClasses]mir.RegSet{plainGeneral, allFloats &^ allScratch, allVectors &^ allScratch},
		Scratch:     [mir.NumClasses]mir.Reg{lr, floatScratch, vectorScratch},
		SlotSize:    [mir.NumClasses]uint8{wordBytes, 8, 16},
		// The registers of results come last, so that hints find them free.
		Preferred:       []mir.RegSet{argumentRegs&^results | allVectors, results},
		IsWorthHoisting: isWorthHoisting,
	})
}

// description is for package risc.
func description() *risc.Machine {
	return &risc.Machine{
		Description: lower.Description{
			Word:         ir.I32,
			Traits:       risc.Traits(int(firstIntrinsic)+len(intrinsics), traitsOf),
			TrapOp:       opTrap,
			ExceptionReg: r0,
			SelectorReg:  r0 + 1,
			VectorRegs:   allFloats | allVectors | allVectors<<1,
			FloatRegs:    allFloats,
			StackAlign:   stackAlign,
		},
		Ops: risc.Ops{
			Add: opAdd, Sub: opSub, AddImm: immediateForm(opAdd), SubImm: immediateForm(opSub),
			SquareRoot: opFsqrt, Breakpoint: opBreak,
			Load: opLoad, LoadFloat: opLoadFloat, Store: opStore, StoreFloat: opStoreFloat,
		},
		StackPointer:  sp,
		FramePointer:  fp,
		LinkRegister:  lr,
		Scratch:       [...]mir.Reg{ip, 0},
		RegName:       regName,
		OpName:        opName,
		CallerSaved:   callerSaved,
		CalleeSaved:   calleeSaved,
		AsmRegs:       plainGeneral | allFloats | allVectors | lr.Bit(),
		CostlyAsmRegs: calleeSaved | allScratch,
		AlsoClobbered: secondOfQuad,
		HasEvenPairs:  true,
		CopyTo:        copyTo,
		CopyFrom:      copyFrom,
		CopyCount:     copyCount,
		Zeroable: target.ZeroableRegs{
			Volatile: callerSaved, Scratch: ip.Bit(), General: 1<<d0 - 1, Arguments: argumentRegs,
		},
		CopyPieces:     []ir.Type{ir.I32, ir.I16, ir.I8},
		VAListBytes:    wordBytes,
		Comment:        syntax.Comment,
		AssembleSimple: risc.WithoutOperands(simpleInstructions),
		NewAssigner:    func() risc.Assigner { return new(assigner) },
		DwarfNumber:    dwarfNumber,
		ExcessOf:       excessOf,
		FitsUpdate:     func(step int32) bool { return step >= -halfReach && step <= halfReach },

		KeepsFramePointer: "str r11, [sp, #-8]!\n%s\nldr r11, [sp], #8",
	}
}

// excessOf is for the commonest access of each size.
func excessOf(disp int32, size uint8) int32 {
	switch {
	case size == 2:
		return disp - disp%(halfReach+1)
	case size < 8:
		return disp - disp%(wordReach+1)
	case size == 16, disp%wordBytes != 0:
		return disp
	}
	return disp - disp%(floatReach+wordBytes)
}
