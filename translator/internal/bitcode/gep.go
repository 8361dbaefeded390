package bitcode

import (
	"math/bits"

	"example.com/sz/translator/internal/ir"
)

// A gep lowers a getelementptr to arithmetic, one index at a time.
//
// The address so far is base + index<<shift + offset. Constant indices add to offset. The last variable index
// stays pending, so that most GEPs end as one ir.Offset: &p[i].y, for a struct of two i32, is p + i<<3 + 4.
// A vector of addresses has no pending index.
type gep struct {
	d *Decoder
	// current is the type that the address so far points to.
	current ir.Type
	// started is set after the first index, which steps over whole objects and not into one.
	started     bool
	base, index ir.Value
	shift       uint8
	offset      uint64
}

// maxShift is the largest scale of an ir.Offset.
const maxShift = 3

// start begins at a base that points to a sized type.
func (g *gep) start(d *Decoder, source ir.Type, base ir.Value) {
	if d.f.TypeOf(base).Element() != d.word {
		badOperands("getelementptr")
	}
	g.d = d
	g.current = source
	g.base = base
}

// step applies the next index.
func (g *gep) step(index ir.Value) {
	d := g.d
	m := d.Module
	in := &d.f.Insts[index]
	if !in.Type.IsInt() {
		badOperands("getelementptr")
	}
	if in.Type.IsVector() {
		g.base = g.splat(g.base, in.Type.Lanes())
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
		g.addScaled(index, size)
	}
}

// fieldIndex is the value of an index into a struct: a constant, or a splat of one.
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

// addScaled adds index*size to the address.
func (g *gep) addScaled(index ir.Value, size uint64) {
	d := g.d
	t := d.f.TypeOf(index)
	if t.Bits() < d.word.Bits() {
		index = d.emit(ir.Inst{Op: ir.SExt, Type: t.With(d.word), A: index})
	} else if t.Bits() > d.word.Bits() {
		index = d.emit(ir.Inst{Op: ir.Trunc, Type: t.With(d.word), A: index})
	}
	t = d.f.TypeOf(g.base)
	if t.IsVector() {
		scaled := g.binaryImm(ir.Mul, g.splat(index, t.Lanes()), size)
		g.base = d.emit(ir.Inst{Op: ir.Add, Type: t, A: g.base, B: scaled})
		return
	}
	if g.index != 0 {
		g.flush(0)
	}
	switch shift := bits.TrailingZeros64(size); {
	case size == 1<<shift && shift <= maxShift:
		g.index = index
		g.shift = uint8(shift)
	case size == 1<<shift:
		g.index = g.binaryImm(ir.Shl, index, uint64(shift))
	default:
		g.index = g.binaryImm(ir.Mul, index, size)
	}
}

// binaryImm applies op to a, a word or a vector of words, and a constant.
func (g *gep) binaryImm(op ir.Op, a ir.Value, imm uint64) ir.Value {
	d := g.d
	t := d.f.TypeOf(a)
	b := d.splatConstant(t, d.f.NewConst(d.word, imm))
	return d.emit(ir.Inst{Op: op, Type: t, A: a, B: b})
}

// flush adds the pending index, and a displacement, to the base.
func (g *gep) flush(displacement int32) {
	if g.index != 0 || displacement != 0 {
		v, in := g.d.add(ir.Offset, g.d.word, g.base, g.index)
		in.SetScale(g.shift)
		in.SetDisp(displacement)
		g.base = v
		g.index = 0
		g.shift = 0
	}
}

// splat turns a scalar into a vector, and leaves a vector alone. For the base, it first adds the pending index.
func (g *gep) splat(v ir.Value, lanes int) ir.Value {
	d := g.d
	t := ir.Vector(lanes, d.word)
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

// finish returns the address. The offset is folded into a constant base, or else is a displacement if it fits.
func (g *gep) finish() ir.Value {
	f := g.d.f
	base := &f.Insts[g.base]
	var displacement int32
	switch {
	case g.offset == 0:
	case base.Op == ir.Address:
		g.base = f.NewAddress(base.Global(), base.AddressOffset()+int64(g.offset))
	case base.Op == ir.Const:
		g.base = f.NewConst(base.Type, base.Bits()+g.offset)
	case base.Type.IsVector() || int64(g.offset) != int64(int32(g.offset)):
		g.base = g.binaryImm(ir.Add, g.base, g.offset)
	default:
		displacement = int32(g.offset)
	}
	g.flush(displacement)
	return g.base
}
