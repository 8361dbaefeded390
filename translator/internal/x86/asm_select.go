package x86

import (
	"cmp"
	"slices"
	"strings"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// Inline asm is text with holes for its operands, and most of it needs an external assembler. That runs
// once for a module, and its input must name real registers. So the selector assigns the operands'
// registers itself. To the allocators a statement is then one more instruction with fixed registers:
//
//	y = asm "add $2, $0", "=r,0,r"(a, b)   =>   rax = copy a; rcx = copy b
//	                                            asm "add %rcx, %rax"
//	                                            y = copy rax
//
// The steps are to parse the constraints (asm_constraints.go), bind them to the call's values (here), assign
// registers (asm_registers.go), fill in the text (asm_template.go), pass the inputs (here), and copy the
// outputs (asm_outputs.go). asm_simple.go assembles the statements that need no external assembler.

// inlineAsm selects v, which is a call of inline asm.
func (s *selector) inlineAsm(v ir.Value, in *ir.Inst) {
	asm := &s.f.Asms[s.f.Insts[in.A].AsmIndex()]
	st := s.parseConstraints(asm.Constraints)
	var single [1]ir.Value
	results := s.resultsOf(v, &single)
	firstLabel := len(s.out.TableLabels)
	s.bindOperands(&st, s.f.List(in), s.f.Extras(in), results)
	st.assignRegisters(s.arch)
	s.spillAsmInputs(&st)
	x87Inputs := st.orderX87()
	text := s.expandTemplate(asm, &st)
	s.snippets = append(s.snippets, text)
	if mayUseStack(asm.Text) {
		// With a frame pointer, an unwinder finds the frame whatever the text does to the stack.
		s.keepFramePointer()
	}

	for _, o := range slices.Backward(x87Inputs) {
		s.pushX87(s.asmInput(o), o.typ)
	}
	defs := s.passAsmOperands(&st)
	uses := s.copyToLocations()
	asmInst := mir.Inst{Op: opAsm}
	asmInst.SetSnippet(len(s.snippets) - 1)
	s.emitConstrained(asmInst, uses, defs, st.clobbers)
	if in.Flags&ir.Unwinds != 0 {
		s.callSite()
	} else if len(s.out.TableLabels) > firstLabel {
		s.branchTargets(firstLabel)
	}
	s.asmOutputs(&st, x87Inputs)
	if len(st.exits) > 0 {
		s.asmExits(&st, results, defs, x87Inputs)
	}
}

func mayUseStack(text string) bool {
	for _, word := range [...]string{"sp", "bp", "push", "call"} {
		if strings.Contains(text, word) {
			return true
		}
	}
	return false
}

// passAsmOperands queues the copies of inputs and addresses to their registers, and returns the registers
// of the outputs.
func (s *selector) passAsmOperands(st *asmStatement) (defs mir.RegSet) {
	s.clearLocations()
	for i := range st.operands {
		switch o := &st.operands[i]; {
		case !o.place.usesRegister() || o.reg == rsp:
		case o.isOutput && o.place == inReg:
			defs |= o.reg.Bit()
			if o.isPair {
				defs |= o.high.Bit()
			}
		case o.tie == nil && o.reg == 0:
			// The text addresses its memory directly.
		case o.high != 0 && o.typ == s.pairType():
			pair := s.asmValue(o)
			s.passIn(o.reg, s.fromSSE(pair, s.word))
			upper := s.sseImm(opPsrldqImm, pair, 0, s.words(1))
			s.passIn(o.high, s.fromSSE(upper, s.word))
		case o.tie == nil || o.place == inReg:
			s.passIn(o.reg, s.asmInput(o))
		default:
			s.storeTiedInput(o)
		}
	}
	return defs
}

// storeTiedInput copies an input to the memory of the output that it is tied to.
func (s *selector) storeTiedInput(o *asmOperand) {
	if o.isIndirect {
		if o.value != o.tie.value {
			s.copyMemory(s.address(o.tie.value), s.address(o.value), min(o.size, o.tie.size))
		}
		return
	}
	// The output may be narrower than the input.
	t := o.typ
	if classOf(t) == mir.Integer && classOf(o.tie.typ) == mir.Integer {
		t = o.tie.typ
	}
	s.storeReg(t, s.reg(o.value), s.address(o.tie.value))
}

// spillAsmInputs stores each input that got no register in a new slot.
func (s *selector) spillAsmInputs(st *asmStatement) {
	for i := range st.operands {
		if o := &st.operands[i]; o.canUseMemory && o.reg == 0 && !o.isIndirect {
			o.memory = atSlot(s.out.NewSlot(16, 16))
			s.storeValue(o.value, o.memory)
		}
	}
}

// bindOperands matches the constraints with the call's arguments, results and labels, and chooses their places.
func (s *selector) bindOperands(st *asmStatement, args []ir.Value, attrs []ir.Attr, results []ir.Value) {
	var labels []ir.Block
	// Only the last asm of a block can be its asm goto.
	if end := s.f.Terminator(s.block); end.Op == ir.AsmJump && !slices.ContainsFunc(s.rest, s.isAsmCall) {
		labels = s.f.List(end)[1:]
		s.findEdgeInputs()
	}
	for i := range st.operands {
		o := &st.operands[i]
		switch {
		case o.codes == "!i":
			block := popOperand(&labels)
			o.place = asLabel
			o.label = s.asmGotoLabel(st, block)
			continue
		case o.isOutput && !o.isIndirect:
			o.result = popOperand(&results)
			o.typ = s.f.TypeOf(o.result)
		default:
			o.value = popOperand(&args)
			o.typ = s.f.TypeOf(o.value)
			if o.isIndirect {
				s.bindPointee(o, attrs[0])
			}
			attrs = attrs[1:]
		}
		s.choosePlace(st, o)
		if o.place != asImmediate {
			continue
		}
		// LLVM 14 names the targets of asm goto by their addresses.
		if in := &s.f.Insts[o.value]; in.Op == ir.BlockAddr {
			o.place = asLabel
			o.label = s.addressLabel(in)
			if slices.Contains(labels, in.AddressedBlock()) {
				o.label = s.asmGotoLabel(st, in.AddressedBlock())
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

// bindPointee gives an indirect operand the size and type of what it points to.
func (s *selector) bindPointee(o *asmOperand, attr ir.Attr) {
	if o.typ != s.word {
		ir.FailMalformed("an indirect operand of inline asm is no pointer")
	}
	if pointee := s.f.Module.ByValOf(attr); pointee != nil {
		o.size = pointee.Size
	}
	o.typ = s.typeOfSize(o.size)
}

// asmGotoLabel is the label that an asm goto jumps to for a block. It also lists it as a branch target.
func (s *selector) asmGotoLabel(st *asmStatement, to ir.Block) mir.LabelID {
	label := s.edgeLabel(to, plainStub)
	hasOutputs := slices.ContainsFunc(st.operands, func(o asmOperand) bool { return o.isOutput })
	if hasOutputs {
		exit := asmExit{label: s.out.NewLabel(), edge: label}
		st.exits = append(st.exits, exit)
		label = exit.label
	}
	s.out.TableLabels = append(s.out.TableLabels, label)
	return label
}

// typeOfSize is a type that holds so many bytes in registers, or Void.
func (a *arch) typeOfSize(size uint64) ir.Type {
	switch {
	case size == 0 || !ir.IsPow2(size) || size > 16:
		return ir.Void
	case size == uint64(a.words(2)):
		return a.pairType()
	case size == 16:
		return ir.V2I64
	}
	return ir.Int(8 * int(size))
}

// orderX87 lists the inputs on the x87 stack from the top down, and gives a depth to those that name none.
func (st *asmStatement) orderX87() (inputs []*asmOperand) {
	for i := range st.operands {
		if o := &st.operands[i]; o.place == inX87 && !o.isOutput {
			inputs = append(inputs, o)
		}
	}
	slices.SortStableFunc(inputs, func(a, b *asmOperand) int {
		return cmp.Compare(uint(a.x87Depth), uint(b.x87Depth)) // as unsigned, anyX87Depth sorts last
	})
	for depth, o := range inputs {
		if o.x87Depth != anyX87Depth && o.x87Depth != depth {
			ir.FailUnsupported("inline asm whose inputs leave a gap in the x87 stack")
		}
		o.x87Depth = depth
	}
	return inputs
}

// asmValue returns a virtual register with an input's value, or with its address if it stays in memory.
func (s *selector) asmValue(o *asmOperand) mir.Reg {
	if o.isIndirect && o.place != inMemory {
		return s.load(o.typ, s.address(o.value), false)
	}
	return s.reg(o.value)
}

// asmInput is asmValue, moved to the class of the input's physical register.
func (s *selector) asmInput(o *asmOperand) mir.Reg {
	r := s.asmValue(o)
	switch isInteger := classOf(o.typ) == mir.Integer; {
	case o.place == inMemory && !o.isIndirect && o.codes != "p":
		slot := atSlot(s.out.NewSlot(16, 16))
		s.storeReg(o.typ, r, slot)
		return s.lea(slot)
	case o.place == inReg && isInteger && isSSE(o.reg):
		return s.toSSE(r, s.word, mir.Vector)
	case o.place == inReg && !isInteger && !isSSE(o.reg):
		return s.fromSSE(r, s.word)
	}
	return r
}

func (s *selector) isAsmCall(v ir.Value) bool {
	in := &s.f.Insts[v]
	return in.Op == ir.Call && s.f.Insts[in.A].Op == ir.Asm
}
