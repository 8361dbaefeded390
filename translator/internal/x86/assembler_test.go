package x86

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mctest"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/target"
)

// exists reports whether the machine has an operation.
func (a *arch) exists(op mir.Op) bool {
	return a.hasForm(op, false) && (!a.is32 || op != opMovAbs && op != opMovsx32)
}

func (a *arch) existingRegs(regs ...mir.Reg) []mir.Reg {
	return slices.DeleteFunc(regs, func(r mir.Reg) bool { return !(a.general | a.vectors).Has(r) })
}

func (a *arch) registersFor(kind operandKind, size uint8) []mir.Reg {
	switch {
	case kind == x87Reg:
		return []mir.Reg{st0, st0 + 1, st0 + 7}
	case kind.isVector():
		return a.existingRegs(xmm0, xmm0+5, xmm0+8, xmm0+15)
	case a.is32 && kind.size(&mir.Inst{Size: size}) == 1:
		return []mir.Reg{rax, rcx, rbx}
	}
	return a.existingRegs(rax, rbx, rsp, rbp, rsi, r8, r12, r13)
}

func (a *arch) addresses() (all []mir.Address) {
	for base := range a.general.All {
		for _, disp := range []int32{0, -128, 128} {
			all = append(all, mir.Based(base).Plus(disp))
		}
	}
	for i, index := range a.existingRegs(rax, rbp, r9, r12, r13) {
		for _, base := range a.existingRegs(rax, rsp, rbp, r12, r13) {
			all = append(all, mir.Indexed(base, index, uint8(i%4)).Plus(int32(i*i*i*i)))
		}
	}
	if a.is32 {
		// With no displacement, the field is zero whether it or the relocation holds the addend.
		return append(all,
			mir.Address{Mode: mir.AtGlobal, AddressRegs: mir.AddressRegs{Base: rbx, Index: rsi, Scale: 2}},
			mir.Address{Mode: mir.AtLabel, Disp: 400, AddressRegs: mir.AddressRegs{Base: rdi}},
		)
	}
	return append(all,
		mir.Address{Mode: mir.AtGlobal, Disp: 12},
		mir.Address{Mode: mir.AtLabel, Disp: 4},
		mir.Address{Mode: atTCB, Disp: a.canaryOffset},
	)
}

// forms lists instructions that between them take every path of the encoder for an operation.
func (a *assembler) forms(op mir.Op) (insts []mir.Inst) {
	e := &encodings[op]
	sizes := []uint8{4}
	if e.sizing >= by64 {
		sizes = []uint8{1, 2, 4, 8}[withByte-e.sizing:]
	}
	if e.usesVEX(a.vex) && e.forms&vex256 != 0 {
		sizes = append(sizes, 32)
	}
	if op == opMovsx32 || op == opMovAbs {
		sizes = []uint8{8}
	}
	if a.is32 {
		sizes = slices.DeleteFunc(sizes, func(size uint8) bool { return size == 8 })
	}
	inRegister := e.place != onlyMemory && e.place != scattered
	inMemory := e.place != onlyRegister && e.layout != bare
	for _, size := range sizes {
		for i, reg := range a.registersFor(e.reg, size) {
			in := mir.Inst{Op: op, Size: size, Use: [3]mir.Reg{reg}}
			// Only the 64-bit move of an immediate to a register uses this opcode.
			for _, rm := range a.registersFor(e.rm, size) {
				in.Use[1] = rm
				if inRegister && (op != opStoreImm || size == 8) {
					insts = append(insts, in)
				}
			}
			for j, at := range a.addresses() {
				if inMemory && (i+j)%4 == 0 {
					insts = append(insts, at.With(op, size, reg))
				}
			}
		}
	}
	varyImmediates(e, insts)
	if e.usesVEX(a.vex) {
		return a.varyVEXRegisters(e, insts)
	}
	return insts
}

// varyVEXRegisters gives instructions the operands that only VEX has.
func (a *arch) varyVEXRegisters(e *encoding, insts []mir.Inst) []mir.Inst {
	others := a.registersFor(max(e.reg, e.rm), 4)
	if e.reg.isVector() != e.rm.isVector() && e.layout != extended {
		others = a.registersFor(e.reg, 4)
	}
	for i := range insts {
		in := &insts[i]
		other := others[i/3%len(others)]
		switch {
		case e.place == scattered:
			in.Def, in.Use[0] = xmm0+1, xmm0+4
			in.Use[2] = other
		case e.vvvv == destination && e.place == onlyRegister:
			in.Def, in.Use[0] = other, in.Use[1]
		case e.vvvv != 0 && e.layout != toRM:
			in.Def = other
		}
		if e.hasThirdRegister() {
			in.Use[2] = others[i/2%len(others)]
		}
	}
	lacksBase := func(in mir.Inst) bool { return e.place == scattered && in.Use[1] == 0 }
	return slices.DeleteFunc(insts, lacksBase)
}

// varyImmediates cycles instructions through the conditions, and through immediates at the limits of each width.
func varyImmediates(e *encoding, insts []mir.Inst) {
	for i := range insts {
		in := &insts[i]
		in.SetCond(condition(i % len(conditionNames)))
		immediates := []int32{0, 1, 127, -128, 128, -30000}
		if e.immediate == imm8 || e.immediate == imm16 || in.Size == 1 {
			immediates = []int32{0, 1, 2, 7, 127}
		}
		in.SetImm(immediates[i/3%len(immediates)])
		if e.immediate == imm64 {
			in.SetImm64(0x12345678<<32 | int64(uint32(in.Imm())))
		}
	}
}

// specialForms assembles the instructions with relocations, and the branches at each distance.
func specialForms(a *assembler) {
	putWithGlobal := func(in mir.Inst) {
		in.SetGlobal(1)
		a.put(&in)
	}
	var got [3]mir.Reg
	if a.is32 {
		got[1] = rbx
	} else {
		putWithGlobal(mir.Inst{Op: opLea, Size: 8, Def: rdi, Mode: atTLSGD})
		a.put(&mir.Inst{Op: opCall, Mode: mir.AtGlobal})
	}
	a.put(&mir.Inst{Op: opLoad, Size: a.wordBytes, Def: rsi, Mode: atGOT, Use: got})
	putWithGlobal(mir.Inst{Op: opLoad, Size: a.wordBytes, Def: rsi, Mode: atGOTTPOff, Use: got})
	putWithGlobal(mir.Inst{Op: opLea, Size: a.wordBytes, Def: rax, Mode: atTPOff, Use: [3]mir.Reg{1: rdx}})
	behind, ahead := a.NewLabel(), a.NewLabel()
	a.Bind(behind)
	for i := range 40 {
		for _, label := range []mir.LabelID{behind, ahead} {
			a.jump(label)
			a.jumpIf(condition(i%len(conditionNames)), label)
		}
	}
	a.Bind(ahead)
}

func TestEncoderAgreesWithLLVM(t *testing.T) {
	t.Run("x8664", func(t *testing.T) { compareWithLLVM(t, &arch64, Target64().Triple, false) })
	t.Run("x8664, relaxed", func(t *testing.T) { compareWithLLVM(t, &arch64, Target64().Triple, true) })
	t.Run("x8632", func(t *testing.T) { compareWithLLVM(t, &arch32, Target32().Triple, true) })
}

func (a *assembler) putForms(t *testing.T, op mir.Op) {
	insts := a.forms(op)
	if len(insts) == 0 {
		t.Errorf("operation %d (%s) has no forms", op, encodings[op].name)
	}
	for i := range insts {
		a.put(&insts[i])
	}
}

func compareWithLLVM(t *testing.T, machine *arch, triple string, relaxes bool) {
	globalName := func(id ir.GlobalID) string { return fmt.Sprint("global", id) }
	a := assembler{arch: machine, globalName: globalName}
	a.Init(machine, machine.frames(), 0, relaxes)
	a.Reset(0, 1, 0, true)
	a.Bind(0)
	for op := mir.FirstTargetOp; op < firstPseudo; op++ {
		e := &encodings[op]
		if e.layout == branch || !a.exists(op) {
			continue
		}
		a.vex = false
		a.putForms(t, op)
		if e.usesVEX(true) != e.usesVEX(false) {
			a.vex = true
			a.putForms(t, op)
		}
	}
	specialForms(&a)
	a.Finish(&mir.Func{}, &target.Selection{})

	var text strings.Builder
	for _, line := range a.Listing {
		text.WriteString(line.Text + "\n")
	}
	code, relocs := mctest.Assemble(t, triple, text.String())
	for _, line := range a.Listing {
		ours := a.Bytes[line.Offset:][:line.Length]
		if theirs := code[min(int(line.Offset), len(code)):]; !bytes.HasPrefix(theirs, ours) {
			t.Fatalf("%s: we give % x, and llvm-mc % x", line.Text, ours, theirs[:min(len(theirs), len(ours)+2)])
		}
	}
	mctest.CompareRelocs(t, a.Relocs, relocs)
	t.Logf("%d forms of %d operations", a.Instructions, firstPseudo-mir.FirstTargetOp)
}
