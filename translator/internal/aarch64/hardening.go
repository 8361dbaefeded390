package aarch64

import (
	"strings"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/target"
)

// This file has the attributes that harden or trace a function, other than those of -mbranch-protection.

// guardRegisters are the system registers that may lead to the stack protector's secret, each with its mrs into x0.
var guardRegisters = [...]struct {
	name string
	word uint32
}{
	{"sp_el0", 0xd5384100}, {"tpidr_el0", 0xd53bd040}, {"tpidrro_el0", 0xd53bd060},
	{"tpidr_el1", 0xd538d080}, {"tpidr_el2", 0xd53cd040}, {"far_el1", 0xd5386000}, {"far_el2", 0xd53c6000},
}

// GuardBase implements risc.Target.
func (s *selector) GuardBase(register string) mir.Reg {
	for i := range guardRegisters {
		if strings.EqualFold(guardRegisters[i].name, register) {
			return s.WithImm(mir.Integer, opGuardRegister, 8, 0, 0, int32(i))
		}
	}
	ir.FailUnsupported("a stack protector's guard behind the register %s", register)
	return 0
}

func (e *emitter) readGuardRegister(in *mir.Inst) {
	source := &guardRegisters[in.Imm()]
	e.putWord(source.word | number(in.Def))
	if e.Lists {
		e.listLast("mrs\t%s, %s", regName(in.Def, 8), source.name)
	}
}

// Nop implements risc.Encoder.
func (e *emitter) Nop() { e.putOn(opHint, 8, 0, 0, 0, 0) }

const allScratch mir.RegSet = 1<<ip0 | 1<<ip1 | 1<<moveScratch | 1<<vectorScratch

var zeroable = target.ZeroableRegs{
	Volatile:  callerSaved | allScratch,
	Scratch:   allScratch,
	General:   allGeneral,
	Arguments: 0x1ff<<x0 | 0xff<<v0,
}

// Zero implements risc.Encoder.
func (e *emitter) Zero(r mir.Reg) {
	if isVector(r) {
		e.putOn(opMovi, 1, r, 0, 0, 0)
	} else {
		e.putConstant(r, 0)
	}
}

// loadPair loads x0 and x1 at once from the address in x4, as a compare-and-swap that changes nothing would.
func (e *emitter) loadPair(ordering int32) {
	if ordering&releases != 0 {
		e.putOn(opDmb, 8, 0, 0, 0, innerShareable)
	}
	e.putPair(opLoadPair, x0, x0+1, mir.Address{Mode: mir.AtRegister}, x0+4)
	if ordering&acquires != 0 {
		e.putOn(opDmb, 8, 0, 0, 0, innerShareable)
	}
}
