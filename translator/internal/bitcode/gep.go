package bitcode

import (
	"math/bits"

	"example.com/sz/translator/internal/ir"
)

// A gep turns the indices of a getelementptr into arithmetic: base + index<<shift + offset.
type gep struct {
	d           *Decoder
	current     ir.Type
	started     bool
	base, index ir.Value
	shift       uint8
	offset      uint64
}

func (d *Decoder) startGEP(source ir.Type, base ir.Value) gep {
	if d.f.TypeOf(base).Element() != d.word {
		badOperands("getelementptr")
	}
	return gep{d: d, current: d.sized(source), base: base}
}

// step applies the next index.
func (g *gep) step(index ir.Value) {
	d, m := g.d, g.d.Module
	in := &d.f.Insts[index]
	if !in.Type.IsInt() {
		badOperands("getelementptr")
	}
	if in.Type.IsVector() {
		g.base = g.spread(g.base, in.Type.Lanes())
		in = &d.f.Insts[index]
	}
	switch {
	case !g.started:
		g.started = true
	case g.current.IsVector():
		g.current = g.current.Element()
	case !g.current.IsAggregate():
		badOperands("getelementptr")
	case m.Aggregate(g.current).Fields == nil:
		g.current = m.Aggregate(g.current).Element
	default:
		field := d.fieldIndex(in)
		d.member(g.current, field)
		var offset uint64
		g.current, offset = m.Member(g.current, field)
		g.offset += offset
		return
	}
	if size := m.SizeOf(g.current); in.Op == ir.Const {
		g.offset += uint64(in.Signed()) * size
	} else if size != 0 {
		g.scale(index, size)
	}
}

// fieldIndex is a constant, or any lane of a vector that repeats one.
func (d *Decoder) fieldIndex(in *ir.Inst) uint64 {
	switch in.Op {
	case ir.Const:
		return in.Bits()
	case ir.Zero:
		return 0
	case ir.Members:
		return d.fieldIndex(&d.f.Insts[d.f.List(in)[0]])
	case ir.Data:
		var index uint64
		for i, b := range d.f.Image(in)[:min(in.Type.Element().Bytes(), 8)] {
			index |= uint64(b) << (8 * i)
		}
		return index
	}
	badOperands("getelementptr")
	return 0
}

func (g *gep) scale(index ir.Value, size uint64) {
	d := g.d
	t := d.f.TypeOf(index)
	if t.Bits() < d.word.Bits() {
		index = d.emit(ir.Inst{Op: ir.SExt, Type: t.With(d.word), A: index})
	} else if t.Bits() > d.word.Bits() {
		index = d.emit(ir.Inst{Op: ir.Trunc, Type: t.With(d.word), A: index})
	}
	t = d.f.TypeOf(g.base)
	if t.IsVector() {
		scaled := g.arithmetic(ir.Mul, g.spread(index, t.Lanes()), size)
		g.base = d.emit(ir.Inst{Op: ir.Add, Type: t, A: g.base, B: scaled})
		return
	}
	g.flush(0)
	switch shift := bits.TrailingZeros64(size); {
	case size == 1<<shift && shift <= 3:
		g.index, g.shift = index, uint8(shift)
	case size == 1<<shift:
		g.index, g.shift = g.arithmetic(ir.Shl, index, uint64(shift)), 0
	default:
		g.index, g.shift = g.arithmetic(ir.Mul, index, size), 0
	}
}

func (g *gep) arithmetic(op ir.Op, a ir.Value, b uint64) ir.Value {
	t := g.d.f.TypeOf(a)
	return g.d.emit(ir.Inst{Op: op, Type: t, A: a, B: g.d.splatConstant(t, g.d.f.NewConst(g.d.word, b))})
}

// flush adds the pending index, and a displacement, to the base.
func (g *gep) flush(displacement int32) {
	if g.index != 0 || displacement != 0 {
		g.base = g.d.emit(ir.MakeOffset(g.d.word, g.base, g.index, g.shift, int32(displacement)))
		g.index, g.shift = 0, 0
	}
}

// spread makes a scalar a vector. For the base, it first settles what is pending.
func (g *gep) spread(v ir.Value, lanes int) ir.Value {
	d, t := g.d, ir.Vector(lanes, g.d.word)
	if d.f.TypeOf(v).IsVector() {
		return d.expect(v, t)
	}
	if v == g.base && !d.f.TypeOf(g.base).IsVector() {
		g.flush(0)
		v = g.base
	}
	d.spend(lanes)
	zero := d.f.NewZero(t)
	first := d.emit(ir.Inst{Op: ir.InsertLane, Type: t, A: zero, B: v, C: d.f.NewConst(ir.I32, 0)})
	mask := len(d.f.Pool)
	d.f.Pool = append(d.f.Pool, make([]ir.Value, lanes)...)
	return d.emit(ir.MakeShuffle(t, first, zero, ir.PoolIndex(mask)))
}

func (g *gep) finish() ir.Value {
	f := g.d.f
	base := &f.Insts[g.base]
	switch {
	case g.offset == 0:
	case base.Op == ir.Address:
		g.base, g.offset = f.NewAddress(base.Global(), base.AddressOffset()+int64(g.offset)), 0
	case base.Op == ir.Const:
		g.base, g.offset = f.NewConst(base.Type, base.Bits()+g.offset), 0
	case base.Type.IsVector() || int64(g.offset) != int64(int32(g.offset)):
		g.base, g.offset = g.arithmetic(ir.Add, g.base, g.offset), 0
	}
	g.flush(int32(g.offset))
	return g.base
}
