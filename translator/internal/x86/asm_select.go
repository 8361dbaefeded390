package x86

import (
	"cmp"
	"slices"
	"strings"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// inlineAsm picks the registers of a statement's operands here rather than in the allocator, so
// its text is known early, and to the allocator it is one more constrained instruction.
func (s *selector) inlineAsm(v ir.Value, in *ir.Inst) {
	asm := &s.f.Asms[s.f.Insts[in.A].AsmIndex()]
	st := s.parseConstraints(asm.Constraints)
	var single [1]ir.Value
	results := s.resultsOf(v, &single)
	firstLabel := len(s.out.TableLabels)
	s.bindOperands(&st, s.f.List(in), s.f.Extras(in), results)
	st.assignRegisters(s.arch)
	s.fixValues(&st)
	x87Inputs := st.orderX87()
	s.snippets = append(s.snippets, s.expandTemplate(asm, &st))
	// With a frame pointer, an unwinder finds the frame whatever the text does to the stack.
	if slices.ContainsFunc([]string{"sp", "bp", "push", "call"}, func(word string) bool { return strings.Contains(asm.Text, word) }) {
		s.keepFramePointer()
	}

	for _, o := range slices.Backward(x87Inputs) {
		s.pushX87(s.asmInput(o), o.typ)
	}
	s.locations, s.operands = s.locations[:0], s.operands[:0]
	var defs mir.RegSet
	for i := range st.operands {
		switch o := &st.operands[i]; {
		case o.place > inMemory || o.reg == rsp:
		case o.isOutput && o.place == inReg:
			defs |= o.reg.Bit()
			if o.isPair {
				defs |= o.high.Bit()
			}
		case o.tie == nil && o.reg == 0:
		case o.high != 0 && o.typ == s.pairType():
			both := s.asmValue(o)
			s.locations = append(s.locations, location{reg: o.reg}, location{reg: o.high})
			s.operands = append(s.operands, s.fromSSE(both, s.word), s.fromSSE(s.sseImm(opPsrldqImm, both, 0, s.words(1)), s.word))
		case o.tie == nil || o.place == inReg:
			r := s.asmInput(o)
			s.locations, s.operands = append(s.locations, location{reg: o.reg}), append(s.operands, r)
		case o.isIndirect:
			if o.value != o.tie.value {
				s.copyMemory(s.address(o.tie.value), s.address(o.value), min(o.size, o.tie.size))
			}
		default:
			// The output may be narrower than the input that is tied to it.
			t := o.typ
			if classOf(t) == mir.Integer && classOf(o.tie.typ) == mir.Integer {
				t = o.tie.typ
			}
			s.storeReg(t, s.reg(o.value), s.address(o.tie.value))
		}
	}
	asmInst := mir.Inst{Op: opAsm}
	asmInst.SetSnippet(len(s.snippets) - 1)
	s.constrained(asmInst, s.fillRegisters(), defs, st.clobbers)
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

// fixValues gives a slot to each input value that got no register.
func (s *selector) fixValues(st *asmStatement) {
	for i := range st.operands {
		if o := &st.operands[i]; o.canBeFixed && o.reg == 0 && !o.isIndirect {
			o.fixed = atSlot(s.out.NewSlot(16, 16))
			s.storeValue(o.value, o.fixed)
		}
	}
}

// An asmExit is a jump of an asm goto that has outputs. It goes to a label where those are taken
// from their registers, and from there on to the edge.
type asmExit struct{ label, edge mir.LabelID }

// asmExits makes the outputs like phis: every way out of the asm moves them to the same registers.
func (s *selector) asmExits(st *asmStatement, results []ir.Value, defs mir.RegSet, x87Inputs []*asmOperand) {
	if slices.ContainsFunc(s.rest[:len(s.rest)-1], func(v ir.Value) bool { return s.f.Insts[v].Op != ir.Result }) {
		ir.FailUnsupported("an output of asm goto that does not fill a register")
	}
	out, first := s.out, mir.Reg(len(s.out.Classes))
	for _, v := range results {
		out.NewReg(classOf(s.f.TypeOf(v)))
	}
	leave := func(label mir.LabelID) {
		s.take(edge{label, int32(len(out.Moves)), int32(len(results))})
		out.Insts[len(out.Insts)-1].MarkCarriesResults()
		for i, v := range results {
			out.Moves = append(out.Moves, mir.Move{To: first + mir.Reg(i), From: s.regs[v]})
		}
	}
	fallThrough := out.NewLabel()
	leave(fallThrough)
	for _, exit := range st.exits {
		s.label(exit.label)
		s.constrained(mir.Inst{Op: mir.LiveIn}, 0, defs, 0)
		s.asmOutputs(st, x87Inputs)
		leave(exit.edge)
	}
	s.label(fallThrough)
	for i, v := range results {
		s.regs[v] = first + mir.Reg(i)
	}
}

// bindOperands matches the constraints with the call's arguments, results and labels.
func (s *selector) bindOperands(st *asmStatement, args []ir.Value, attrs []ir.Attr, results []ir.Value) {
	var labels []ir.Block
	if end := s.f.Terminator(s.block); end.Op == ir.AsmJump && !slices.ContainsFunc(s.rest, s.isAsmCall) {
		labels = s.f.List(end)[1:]
		s.findEdgeInputs()
	}
	hasOutputs := slices.ContainsFunc(st.operands, func(o asmOperand) bool { return o.isOutput })
	exitTo := func(b ir.Block) int {
		label := s.edgeLabel(b, plainStub)
		if hasOutputs {
			st.exits = append(st.exits, asmExit{s.out.NewLabel(), label})
			label = st.exits[len(st.exits)-1].label
		}
		s.out.TableLabels = append(s.out.TableLabels, label)
		return int(label)
	}
	take := func(from *[]ir.Value) (v ir.Value) {
		if len(*from) == 0 {
			ir.FailMalformed("inline asm has more constraints than operands")
		}
		v, *from = (*from)[0], (*from)[1:]
		return v
	}
	for i := range st.operands {
		switch o := &st.operands[i]; {
		case o.codes == "!i":
			o.place, o.number = atBlock, exitTo(take(&labels))
			continue
		case o.isOutput && !o.isIndirect:
			o.result = take(&results)
			o.typ = s.f.TypeOf(o.result)
		default:
			o.value = take(&args)
			o.typ = s.f.TypeOf(o.value)
			if o.isIndirect {
				if o.typ != s.word {
					ir.FailMalformed("an indirect operand of inline asm is no pointer")
				}
				if pointee := s.f.Module.ByValOf(attrs[0]); pointee != nil {
					o.size = pointee.Size
				}
				o.typ = s.typeOfSize(o.size)
			}
			attrs = attrs[1:]
		}
		o := &st.operands[i]
		s.choosePlace(st, o)
		if o.place != inText {
			continue
		}
		// LLVM 14 names the targets of asm goto by their addresses.
		if in := &s.f.Insts[o.value]; in.Op == ir.BlockAddr {
			o.place, o.number = atBlock, int(s.addressLabel(in))
			if slices.Contains(labels, in.AddressedBlock()) {
				o.number = exitTo(in.AddressedBlock())
			}
		}
	}
	if len(args)+len(results) > 0 {
		ir.FailMalformed("inline asm has more operands than constraints")
	}
}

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

// orderX87 gives the inputs on the x87 stack from the top down. Those that name no depth go last.
func (st *asmStatement) orderX87() (inputs []*asmOperand) {
	for i := range st.operands {
		if o := &st.operands[i]; o.place == inX87 && !o.isOutput {
			inputs = append(inputs, o)
		}
	}
	slices.SortStableFunc(inputs, func(a, b *asmOperand) int { return cmp.Compare(uint(a.number), uint(b.number)) })
	for depth, o := range inputs {
		if o.number >= 0 && o.number != depth {
			ir.FailUnsupported("inline asm whose inputs leave a gap in the x87 stack")
		}
		o.number = depth
	}
	return inputs
}

func (s *selector) asmValue(o *asmOperand) mir.Reg {
	if o.isIndirect && o.place != inMemory {
		return s.load(o.typ, s.address(o.value), false)
	}
	return s.reg(o.value)
}

// asmInput gives a virtual register of the class that an input's register is in.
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

func (s *selector) asmOutputs(st *asmStatement, x87Inputs []*asmOperand) {
	var outputs, onStack []*asmOperand
	for i := range st.operands {
		if o := &st.operands[i]; o.isOutput && o.place != inMemory {
			outputs = append(outputs, o)
			if o.place == inX87 && (o.isIndirect || o.number < 0) {
				ir.FailUnsupported("the inline asm constraint \"=%s\" here", o.codes)
			}
		}
	}
	// The registers are taken over, and the flags read, before anything else needs either.
	for _, o := range outputs {
		if o.place == inReg {
			o.output = s.copyFrom(o.reg, physicalKind(o.reg))
			if o.isPair {
				o.highOutput = s.copyFrom(o.high, mir.Integer)
			}
		}
	}
	for _, o := range outputs {
		if o.place == inFlags {
			o.output = s.apply(opMovzx8, 4, 0, s.setIf(condition(o.number)))
		}
	}
	for _, o := range outputs {
		switch r, isInteger := &o.output, classOf(o.typ) == mir.Integer; {
		case o.place == inX87:
			onStack = append(onStack, o)
		case o.isPair:
			*r = s.sse(opPunpcklbw+laneVariant(s.word), s.toSSE(*r, s.word, mir.Vector), s.toSSE(o.highOutput, s.word, mir.Vector))
		case o.place == inReg && isInteger && isSSE(o.reg):
			*r = s.fromSSE(*r, s.word)
		case o.place == inReg && !isInteger && !isSSE(o.reg):
			*r = s.toSSE(*r, s.word, mir.Float)
		default:
			*r = s.received(*r, o.typ, false)
		}
	}
	slices.SortFunc(onStack, func(a, b *asmOperand) int { return cmp.Compare(a.number, b.number) })
	for _, o := range onStack {
		o.output = s.popX87(o.typ)
	}
	for _, o := range outputs {
		if o.isIndirect {
			s.storeReg(o.typ, o.output, s.address(o.value))
		} else {
			s.regs[o.result] = o.output
		}
	}
	// The asm has popped the inputs that it clobbers or replaces by outputs.
	for _, o := range x87Inputs {
		if o.tie == nil && st.x87Clobbers>>o.number&1 == 0 {
			s.emit(mir.Inst{Op: opFpop})
		}
	}
}

func (s *selector) isAsmCall(v ir.Value) bool {
	in := &s.f.Insts[v]
	return in.Op == ir.Call && s.f.Insts[in.A].Op == ir.Asm
}
