// Package inlineasm lowers the statements of inline asm, for any target.
//
// Inline asm is text with holes for its operands, and most of it needs an external assembler. That runs
// once for a module, and its input must name real registers. So the selector assigns the operands'
// registers itself. To the allocators a statement is then one more instruction with fixed registers:
//
//	y = asm "add $2, $0", "=r,0,r"(a, b)   =>   rax = copy a; rcx = copy b
//	                                            asm "add %rcx, %rax"
//	                                            y = copy rax
//
// A target calls Parse, AssignRegisters and Expand, passes the inputs, and calls Emit.
//
// In a constraint string such as "=r,0,im,~{rcx}", commas separate the constraints. "=" marks an output, "&" an
// early clobber, "*" an operand that is passed by address, and "~" a clobber. A number ties an input to that
// output, braces name one register, and the letters are GCC's.
package inlineasm

import (
	"strings"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// A Target knows what a machine's constraints mean.
type Target interface {
	// Clobber notes a clobber such as "{rcx}". It ignores what the allocators do not track, such as "{memory}".
	Clobber(st *Statement, name string)
	// ChoosePlace sets the Place, and the Reg or the Choices, of an operand that is tied to no other.
	// codes is the first alternative of its Codes.
	ChoosePlace(o *Operand, codes string)
	// TypeOfSize is a type that holds so many bytes in registers, or Void.
	TypeOfSize(size uint64) ir.Type
}

// A Place is where an operand goes.
type Place uint8

// The places.
const (
	InReg Place = iota
	InMemory
	AsImmediate // a constant or a symbol in the text
	InFlags     // an output
	OnRegStack  // of a machine with a stack of registers, as the x87 has
	AsLabel     // a target of asm goto
)

// UsesRegister reports whether an operand in this place may need a register, for itself or its address.
func (p Place) UsesRegister() bool { return p == InReg || p == InMemory }

// An Operand is one constraint, with its value and the place that was chosen for it.
type Operand struct {
	// Codes is the constraint without its leading modifiers.
	Codes                string
	IsOutput, IsIndirect bool
	isEarlyClobber       bool
	// Tie is the output that an input shares its place with, and isTied is set on that output.
	Tie    *Operand
	isTied bool
	// Value is the argument: an input, or the address of an indirect operand. Result is the value
	// that a direct output defines.
	Value, Result ir.Value
	// Type is that of the value or the result; for an indirect operand, that of a register that
	// holds its pointee, or Void.
	Type ir.Type
	// Size is that of an indirect operand's pointee.
	Size uint64

	Place Place
	// Reg holds the operand or its address. Choices is the registers that the constraint allows. If any of
	// those are Suitable for the type, only they are taken.
	Reg               mir.Reg
	Choices, Suitable mir.RegSet
	// High holds the upper word of a pair, which is an integer of two words in general registers.
	High   mir.Reg
	IsPair bool
	// IsEvenPair is set if Reg must be even, and High the next.
	IsEvenPair bool
	// An operand that CanUseMemory goes without a register if they run out. The text then addresses
	// Memory, which is a slot or a global.
	CanUseMemory bool
	Memory       mir.Address
	// Cond, Depth and label serve the places InFlags, OnRegStack and AsLabel.
	Cond  mir.Cond
	Depth int
	label mir.LabelID
	// Output and HighOutput are the virtual registers that receive what the asm wrote.
	Output, HighOutput mir.Reg
}

// FailUnsupported rejects the operand.
func (o *Operand) FailUnsupported() {
	ir.FailUnsupported("the inline asm constraint %q for a value of type %v", o.Codes, o.Type)
}

// A Statement is one call of inline asm.
type Statement struct {
	Asm      *ir.InlineAsm
	Operands []Operand
	Clobbers mir.RegSet
	// Popped has a bit for each depth of the register stack that the asm pops.
	Popped uint

	builder *lower.Builder
	results []ir.Value
	unwinds bool
	// firstLabel is where the targets of an asm goto start in Func.TableLabels.
	firstLabel int
	exits      []exit
}

// Unwinds reports whether the statement may throw.
func (st *Statement) Unwinds() bool { return st.unwinds }

// Parse reads the constraints of v, which is a call of inline asm, and chooses the places of its operands.
func Parse(b *lower.Builder, target Target, v ir.Value) *Statement {
	call := &b.F.Insts[v]
	st := &Statement{
		Asm:        &b.F.Asms[b.F.Insts[call.A].AsmIndex()],
		builder:    b,
		results:    b.ResultsOf(v, new([1]ir.Value)),
		unwinds:    call.Flags&ir.Unwinds != 0,
		firstLabel: len(b.Out.TableLabels),
	}
	for code := range strings.FieldsFuncSeq(st.Asm.Constraints, func(c rune) bool { return c == ',' }) {
		if name, isClobber := strings.CutPrefix(code, "~"); isClobber {
			target.Clobber(st, name)
			continue
		}
		codes := strings.TrimLeft(code, "=&*%")
		modifiers := code[:len(code)-len(codes)]
		st.Operands = append(st.Operands, Operand{
			Codes:          codes,
			IsOutput:       strings.Contains(modifiers, "="),
			IsIndirect:     strings.Contains(modifiers, "*"),
			isEarlyClobber: strings.Contains(modifiers, "&"),
		})
	}
	st.bind(target, b.F.List(call), b.F.Extras(call))
	return st
}
