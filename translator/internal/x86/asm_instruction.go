package x86

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"example.com/sz/translator/internal/cpu"
	"example.com/sz/translator/internal/inlineasm"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// Libraries such as Eigen write one vector instruction as inline asm, to pin down its form. With fixed registers each
// would cost a copy of every operand. So such a statement is selected as the instruction itself.

// vexOps maps a mnemonic to an operation with VEX on three vector registers. It has none on floats that the
// allocators might commute, since that changes which of two NaNs is the result.
var vexOps = sync.OnceValue(func() map[string]mir.Op {
	byName := map[string]mir.Op{}
	for op := opAddss; op < firstPseudo; op++ {
		e := &encodings[op]
		hasThreeVectors := e.layout == toReg && e.reg == e.rm && e.reg.isVector() && e.immediate == noImmediate
		isPlain := vexTraits[op]&(mir.Pure|mir.SetsFlags) == mir.Pure && e.forms&vex128 != 0 && e.place == 0
		keepsOrder := op >= opAndps || e.traits&mir.Commutes == 0
		if hasThreeVectors && isPlain && keepsOrder && (e.vvvv == firstSource || e.vvvv == thirdRegister) {
			byName["v"+strings.TrimPrefix(e.name, "v")] = op
		}
	}
	return byName
})

// asmInstruction selects a statement such as "vmaxpd $1, $2, $0", and reports whether it is one.
func (s *selector) asmInstruction(st *inlineasm.Statement) bool {
	if !s.features.Has(cpu.AVX) || !s.hasOnlyVectorOperands(st) {
		return false
	}
	mnemonic, operands, _ := strings.Cut(strings.TrimSpace(st.Asm.Text), " ")
	op := vexOps()[mnemonic]
	output := &st.Operands[0]
	size := vectorSize(output.Type)
	if op == mir.Nop || size == wideBytes && encodings[op].forms&vex256 == 0 {
		return false
	}
	// inputs has the operands of the text, in its order, as what they hold on entry.
	var inputs []*inlineasm.Operand
	for word := range strings.SplitSeq(operands, ",") {
		number, isOperand := strings.CutPrefix(strings.TrimSpace(word), "$")
		n, err := strconv.ParseUint(number, 10, 8)
		isLast := len(inputs) == 2
		if !isOperand || err != nil || int(n) >= len(st.Operands) || isLast && n != 0 {
			return false
		}
		inputs = append(inputs, inputAt(st, int(n)))
	}
	isTied := vexTraits[op]&mir.Tied != 0
	if len(inputs) != 3 || inputs[0] == nil || inputs[1] == nil || isTied && inputs[2] == nil {
		return false
	}
	// The statement may be volatile.
	in := mir.Inst{Op: op, Size: size, HasSideEffects: true}
	in.Use[0], in.Use[1] = s.Reg(inputs[1].Value), s.Reg(inputs[0].Value)
	if isTied {
		in.Use[0], in.Use[2] = s.Reg(inputs[2].Value), in.Use[0]
	}
	s.Regs[output.Result] = s.EmitDef(lower.ClassOf(output.Type), in)
	return true
}

// inputAt is the input that is in the place of operand n, or nil.
func inputAt(st *inlineasm.Statement, n int) *inlineasm.Operand {
	o := &st.Operands[n]
	if !o.IsOutput {
		return o
	}
	if tied := slices.IndexFunc(st.Operands, func(input inlineasm.Operand) bool { return input.Tie == o }); tied >= 0 {
		return &st.Operands[tied]
	}
	return nil
}

// hasOnlyVectorOperands reports whether a statement has one output and some inputs, which may all be in any vector
// registers of one size, and does nothing else.
func (s *selector) hasOnlyVectorOperands(st *inlineasm.Statement) bool {
	clobbers := st.Clobbers != 0 || st.Popped != 0 || strings.Contains(st.Asm.Constraints, "memory")
	hasOtherSyntax := st.Asm.Intel || strings.Contains(s.F.Module.Asm, ".macro")
	if len(st.Operands) == 0 || clobbers || st.Unwinds() || hasOtherSyntax {
		return false
	}
	for i := range st.Operands {
		o := &st.Operands[i]
		isInAny := o.Tie != nil || o.Place == inlineasm.InReg && o.Choices == s.vectors
		isVector := lower.ClassOf(o.Type) != mir.Integer && isWide(o.Type) == isWide(st.Operands[0].Type)
		if !isInAny || !isVector || o.IsIndirect || o.IsOutput != (i == 0) {
			return false
		}
	}
	return true
}
