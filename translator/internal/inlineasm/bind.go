package inlineasm

import (
	"slices"
	"strconv"
	"strings"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// This file matches the constraints with the operands of the call.

// bind matches the constraints with the call's arguments, results and labels, and chooses their places.
func (st *Statement) bind(target Target, args []ir.Value, attrs []ir.Attr) {
	b := st.builder
	results := st.results
	var labels []ir.Block
	// Only the last asm of a block can be its asm goto.
	if end := b.F.Terminator(b.Block); end.Op == ir.AsmJump && !slices.ContainsFunc(b.Rest(), st.isAsmCall) {
		labels = b.F.List(end)[1:]
		b.FindEdgeInputs()
	}
	for i := range st.Operands {
		o := &st.Operands[i]
		switch {
		case o.Codes == "!i":
			block := popOperand(&labels)
			o.Place = AsLabel
			o.label = st.gotoLabel(block)
			continue
		case o.IsOutput && !o.IsIndirect:
			o.Result = popOperand(&results)
			o.Type = b.F.TypeOf(o.Result)
		default:
			o.Value = popOperand(&args)
			o.Type = b.F.TypeOf(o.Value)
			if o.IsIndirect {
				st.bindPointee(o, attrs[0])
				o.Type = target.TypeOfSize(o.Size)
			}
			attrs = attrs[1:]
		}
		codes, _, _ := strings.Cut(o.Codes, "|") // the first alternative
		if n, err := strconv.Atoi(codes); err == nil {
			st.tie(o, n)
		} else {
			target.ChoosePlace(o, codes)
		}
		if o.Place != AsImmediate {
			continue
		}
		// LLVM 14 names the targets of asm goto by their addresses.
		if in := &b.F.Insts[o.Value]; in.Op == ir.BlockAddr {
			o.Place = AsLabel
			o.label = b.AddressLabel(in)
			if slices.Contains(labels, in.AddressedBlock()) {
				o.label = st.gotoLabel(in.AddressedBlock())
			}
		}
	}
	if len(args)+len(results) > 0 {
		ir.FailMalformed("inline asm has more operands than constraints")
	}
}

// popOperand removes the first element of a list, and returns it.
func popOperand(list *[]ir.Value) ir.Value {
	if len(*list) == 0 {
		ir.FailMalformed("inline asm has more constraints than operands")
	}
	first := (*list)[0]
	*list = (*list)[1:]
	return first
}

// bindPointee gives an indirect operand the size of what it points to.
func (st *Statement) bindPointee(o *Operand, attr ir.Attr) {
	b := st.builder
	if o.Type != b.Word {
		ir.FailMalformed("an indirect operand of inline asm is no pointer")
	}
	if pointee := b.F.Module.ByValOf(attr); pointee != nil {
		o.Size = pointee.Size
	}
}

// gotoLabel is the label that an asm goto jumps to for a block. It also lists it as a branch target.
func (st *Statement) gotoLabel(to ir.Block) mir.LabelID {
	b := st.builder
	label := b.EdgeLabel(to)
	hasOutputs := slices.ContainsFunc(st.Operands, func(o Operand) bool { return o.IsOutput })
	if hasOutputs {
		way := exit{label: b.Out.NewLabel(), edge: label}
		st.exits = append(st.exits, way)
		label = way.label
	}
	b.Out.TableLabels = append(b.Out.TableLabels, label)
	return label
}

func (st *Statement) isAsmCall(v ir.Value) bool {
	b := st.builder
	in := &b.F.Insts[v]
	return in.Op == ir.Call && b.F.Insts[in.A].Op == ir.Asm
}

// tie makes an input share the place of operand n.
func (st *Statement) tie(o *Operand, n int) {
	exists := n >= 0 && n < len(st.Operands)
	if o.IsOutput || !exists || !st.Operands[n].IsOutput || st.Operands[n].Place == InFlags {
		ir.FailMalformed("inline asm ties an input to what is no output")
	}
	o.Tie = &st.Operands[n]
	o.Tie.isTied = true
}
