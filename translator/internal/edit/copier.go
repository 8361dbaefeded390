package edit

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/ir"
)

// A Copier copies instructions from one function into another, with the constants that they use.
type Copier struct {
	from *ir.Func
	to   *Func
	// Values maps those of the source to their copies. Zero is not copied yet.
	Values    []ir.Value
	positions positionMap
	// call is the position of the one that is being inlined.
	call    ir.Position
	operand func(ir.Value) ir.Value
}

// StartInlining forgets all copies. The next are in a new frame, which the instruction call calls.
func (c *Copier) StartInlining(from *ir.Func, to *Func, call ir.Value) {
	c.start(from, to)
	c.call = to.PositionOf(call)
	// A callee keeps the operands of code that has gone, so its size does not bound them.
	const operandsAtLeast, operandsForEachValue = 1 << 16, 16
	c.positions.maxOperands = operandsAtLeast + operandsForEachValue*len(to.Insts)
	if !from.HasPositions() {
		c.positions.fallback = c.call
	} else if to.HasPositions() {
		c.positions.addFrame(0, to.Source.Places[c.call])
	}
}

func (c *Copier) start(from *ir.Func, to *Func) {
	c.from, c.to = from, to
	c.call = 0
	c.Values = arena.Remake(c.Values, len(from.Insts))
	c.positions.start(&from.Source, &to.Source)
	if c.operand == nil {
		c.operand = c.Operand
	}
}

// Operand is the copy of a value. A constant is copied on its first use, and any other must have been already.
func (c *Copier) Operand(v ir.Value) ir.Value {
	if c.Values[v] == 0 && v != 0 {
		c.Values[v] = c.constant(v)
	}
	return c.Values[v]
}

func (c *Copier) constant(v ir.Value) ir.Value {
	from, to := c.from, c.to
	in := from.Insts[v]
	switch in.Op {
	case ir.Const, ir.Zero:
		return to.intern(in)
	case ir.Address:
		if id := in.Global(); int(id) >= len(from.Module.Globals) {
			return to.Address(to.Extern(from.GlobalAt(id).Name, "", ""), in.AddressOffset())
		}
		return to.intern(in)
	case ir.Data:
		start := len(to.Bytes)
		to.Bytes = append(to.Bytes, from.Image(&in)...)
		return to.NewData(in.Type, start)
	case ir.Slot:
		slot := from.Slots[in.SlotIndex()]
		slot.Address = to.NewSlot(slot.Size, slot.Align)
		to.Slots[len(to.Slots)-1] = slot
		return slot.Address
	case ir.Asm:
		to.Asms = append(to.Asms, from.Asms[in.AsmIndex()])
		return to.New(ir.MakeAsm(in.Type, len(to.Asms)-1))
	}
	if !in.Op.IsConstant() && in.Flags&ir.ConstExpr == 0 {
		ir.FailMalformed("a value is used where its definition does not reach")
	}
	to.CopyEntries(&in, from)
	c.copyOperands(&in)
	return to.New(in)
}

// copyOperands comes before the copy of an instruction is made, so that only a phi precedes an operand.
func (c *Copier) copyOperands(in *ir.Inst) {
	var buffer [3]ir.Value
	fixed, list := c.to.Operands(in, &buffer)
	for i, v := range fixed {
		fixed[i] = c.Operand(v)
	}
	for i := range list {
		// A new constant may move the pool.
		copied := c.Operand(c.to.List(in)[i])
		c.to.List(in)[i] = copied
	}
	in.A, in.B = buffer[0], buffer[1]
	in.C = buffer[2]
}

// Inst copies an instruction, into no block. Its blocks stay those of the source, and so do the inputs of a phi.
func (c *Copier) Inst(v ir.Value) ir.Value {
	to := c.to
	in := c.from.Insts[v]
	to.CopyEntries(&in, c.from)
	if in.Op != ir.Phi {
		c.copyOperands(&in)
	}
	copied := to.New(in)
	if to.HasPositions() {
		position := c.positions.position(c.from.PositionOf(v))
		// The stores of the parameters must not count as the callee's first line.
		if position == 0 && in.Op == ir.Store && c.from.HasVariables() {
			position = c.call
		}
		to.SetPositions(copied, position)
	}
	c.Values[v] = copied
	return copied
}

// FinishPhi gives the copy of a phi the copies of its inputs.
func (c *Copier) FinishPhi(v ir.Value) { c.to.MapOperands(c.Values[v], c.operand) }

// A Packer copies a function without what edits have left unused in it.
type Packer struct {
	copier Copier
	packed Func
	body   ir.Func
	blocks []ir.Block
}

// Pack copies a committed function. The copy is good until the next call. Its blocks are numbered in Order, unless
// they must keep their numbers because their addresses are taken.
func (p *Packer) Pack(f *ir.Func, keepsNumbers bool) *ir.Func {
	to := &p.body
	to.Reset(f.Module, f.ID)
	to.HasStrictFloats = f.HasStrictFloats
	p.packed.Func = to
	p.packed.resetConstants(len(f.Code))
	p.copier.start(f, &p.packed)
	if f.HasPositions() {
		noteStaleHomes(f)
		p.copier.positions.addFrame(0, ir.Place{})
		to.Source.Places = append(to.Source.Places, f.Source.Places[0])
	}
	p.number(f, keepsNumbers)
	for _, b := range f.Order {
		start := len(to.Code)
		for _, v := range f.BlockCode(b) {
			to.Code = append(to.Code, p.copier.Inst(v))
		}
		span := f.Blocks[b]
		span.Start, span.End = uint32(start), uint32(len(to.Code))
		to.Blocks[p.blocks[b]] = span
		to.MapSuccessors(to.Terminator(p.blocks[b]), func(s ir.Block) ir.Block { return p.blocks[s] })
	}
	for _, b := range to.Order {
		for _, v := range p.packed.Phis(b) {
			to.MapOperands(v, p.copier.operand)
			preds := to.Extras(&to.Insts[v])
			for i, from := range preds {
				preds[i] = p.blocks[from]
			}
		}
	}
	p.copier.Finish()
	return to
}

func (p *Packer) number(f *ir.Func, keepsNumbers bool) {
	p.blocks = arena.Remake(p.blocks, len(f.Blocks))
	count := len(f.Order)
	if keepsNumbers {
		count = len(f.Blocks)
	}
	p.body.Blocks = arena.Remake(p.body.Blocks, count)
	for i, b := range f.Order {
		p.blocks[b] = ir.Block(i)
		if keepsNumbers {
			p.blocks[b] = b
		}
		p.body.Order = append(p.body.Order, p.blocks[b])
	}
}
