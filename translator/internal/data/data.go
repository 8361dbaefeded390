// Package data flattens initializers to bytes, and to fields that wait for addresses.
package data

import (
	"encoding/binary"
	"slices"

	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/object"
)

// maxGap is the longest run of zeros that is stored. Longer ones cost no memory.
const maxGap = 256

// A Place is a global, or a block of a function. The zero Place is nowhere.
type Place struct {
	Global  ir.GlobalID
	Block   ir.Block
	IsSet   bool
	IsBlock bool
}

// An Expression is Plus - Minus + Addend.
type Expression struct {
	Plus, Minus Place
	Addend      int64
}

// A Fixup is a field whose value needs the addresses of things.
type Fixup struct {
	Expression
	Offset uint64
	// Field is the field's bytes within a piece.
	Field []byte
}

// An Image is the bytes of a variable that are not zero, by offsets within it.
type Image struct {
	Pieces []object.Piece
	Fixups []Fixup
}

// A Flattener makes images. They stay valid as it makes more.
type Flattener struct {
	f *ir.Func
	// bytes, runs and fields describe the image at hand; stored keeps the finished ones.
	bytes  []byte
	runs   []run
	fields []field
	stored arena.Of[byte]
	pieces arena.Of[object.Piece]
	fixups arena.Of[Fixup]
	steps  int
}

// A run is bytes[start:] up to the next run's start, at an offset in the variable.
type run struct {
	offset uint64
	start  int
}

type field struct {
	Expression
	offset     uint64
	start, end int
}

// maxSteps bounds the work for one initializer beyond its size, since members can be shared.
const maxSteps = 1 << 26

// Flatten gives the image of a constant of f.
func (fl *Flattener) Flatten(f *ir.Func, v ir.Value) Image {
	fl.f, fl.bytes, fl.runs, fl.fields, fl.steps = f, fl.bytes[:0], fl.runs[:0], fl.fields[:0], 0
	fl.flatten(v, 0)
	if len(fl.fields) == 0 && !slices.ContainsFunc(fl.bytes, func(b byte) bool { return b != 0 }) {
		return Image{}
	}
	bytes := fl.stored.Clone(fl.bytes)
	image := Image{fl.pieces.Make(len(fl.runs)), fl.fixups.Make(len(fl.fields))}
	for i, field := range fl.fields {
		image.Fixups[i] = Fixup{field.Expression, field.offset, bytes[field.start:field.end]}
	}
	for i, r := range slices.Backward(fl.runs) {
		image.Pieces[i] = object.Piece{Offset: r.offset, Bytes: bytes[r.start:]}
		bytes = bytes[:r.start]
	}
	return image
}

func (fl *Flattener) step(n int) {
	fl.steps += n
	if fl.steps > maxSteps+len(fl.f.Pool)+len(fl.f.Bytes) {
		ir.FailUnsupported("an initializer that unpacks to more than %d members", maxSteps)
	}
}

// put appends bytes at an offset, which is not below the end of those before.
func (fl *Flattener) put(offset uint64, bytes []byte) {
	gap := uint64(maxGap + 1)
	if n := len(fl.runs); n > 0 {
		gap = offset - fl.runs[n-1].offset - uint64(len(fl.bytes)-fl.runs[n-1].start)
	}
	if gap > maxGap {
		fl.runs, gap = append(fl.runs, run{offset, len(fl.bytes)}), 0
	}
	fl.step((int(gap) + len(bytes)) / 16)
	fl.bytes = append(append(fl.bytes, make([]byte, gap)...), bytes...)
}

func (fl *Flattener) flatten(v ir.Value, offset uint64) {
	f, in := fl.f, &fl.f.Insts[v]
	fl.step(1)
	switch {
	case in.Op == ir.Zero:
	case in.Op == ir.Data:
		fl.put(offset, f.Image(in))
	case in.Op == ir.Members && in.Type.IsAggregate():
		for i, member := range f.List(in) {
			_, at := f.Module.Member(in.Type, uint64(i))
			fl.flatten(member, offset+at)
		}
	case in.Op == ir.Members && in.Type.Bits()%8 == 0:
		for i, lane := range f.List(in) {
			fl.flatten(lane, offset+uint64(i*in.Type.Element().Bytes()))
		}
	case in.Op == ir.Members:
		fl.packLanes(in, offset)
	default:
		e, size := fl.expression(v), in.Type.Bytes()
		var bytes [8]byte
		if e.Plus.IsSet || e.Minus.IsSet {
			fl.put(offset, bytes[:size])
			fl.fields = append(fl.fields, field{e, offset, len(fl.bytes) - size, len(fl.bytes)})
		} else {
			fl.put(offset, binary.LittleEndian.AppendUint64(bytes[:0], uint64(e.Addend)&ir.LowBits(in.Type.Bits()))[:size])
		}
	}
}

// packLanes lays out a vector whose lanes don't start at bytes.
func (fl *Flattener) packLanes(vector *ir.Inst, offset uint64) {
	fl.step(vector.Type.TotalBits())
	packed, width := make([]byte, vector.Type.Bytes()), vector.Type.Bits()
	for i, v := range fl.f.List(vector) {
		var lane []byte
		switch in := &fl.f.Insts[v]; in.Op {
		case ir.Zero:
		case ir.Const:
			lane = binary.LittleEndian.AppendUint64(nil, in.Bits())
		case ir.Data:
			lane = fl.f.Image(in)
		default:
			ir.FailUnsupported("an address within a vector of %v", vector.Type.Element())
		}
		for bit := range min(width, 8*len(lane)) {
			at := i*width + bit
			packed[at/8] |= lane[bit/8] >> (bit % 8) & 1 << (at % 8)
		}
	}
	fl.put(offset, packed)
}

// Evaluate reduces a scalar constant of f to what a relocation can express.
func (fl *Flattener) Evaluate(f *ir.Func, v ir.Value) Expression {
	fl.f, fl.steps = f, 0
	return fl.expression(v)
}

func (fl *Flattener) expression(v ir.Value) Expression {
	f, in := fl.f, &fl.f.Insts[v]
	fl.step(1)
	if in.Type.IsNumeric() && in.Type.TotalBits() <= 64 && !in.Type.IsVector() {
		if e, ok := fl.evaluate(in); ok {
			// Arithmetic on addresses wraps at the word, so a large addend is a small negative one.
			if spare := 64 - in.Type.Bits(); in.Type == f.Module.Layout.Word && (e.Plus.IsSet || e.Minus.IsSet) {
				e.Addend = e.Addend << spare >> spare
			}
			return e
		}
	}
	ir.FailUnsupported("an initializer that no relocation can express: %s", f.Format(v))
	return Expression{}
}

func (fl *Flattener) evaluate(in *ir.Inst) (e Expression, ok bool) {
	switch in.Op {
	case ir.Const:
		return Expression{Addend: int64(in.Bits())}, true
	case ir.Address:
		return Expression{Plus: Place{Global: in.Global(), IsSet: true}, Addend: in.AddressOffset()}, true
	case ir.BlockAddr:
		return Expression{Plus: Place{Global: in.Global(), Block: in.AddressedBlock(), IsSet: true, IsBlock: true}}, true
	case ir.Trunc, ir.Bitcast:
		return fl.expression(in.A), true
	case ir.ZExt, ir.SExt:
		e = fl.expression(in.A)
		spare := 64 - fl.f.TypeOf(in.A).Bits()
		e.Addend = e.Addend << spare >> spare
		if in.Op == ir.ZExt {
			e.Addend &= int64(ir.LowBits(64 - spare))
		}
		return e, e.Plus == Place{} && e.Minus == Place{} || in.Op == ir.SExt && e.Minus.IsSet
	case ir.Offset:
		e = fl.expression(in.A)
		e.Addend += int64(in.Disp())
		if in.B == 0 {
			return e, true
		}
		index := fl.expression(in.B)
		index.Addend <<= in.Scale()
		e, ok = e.add(index)
		return e, ok && (in.Scale() == 0 || !index.Plus.IsSet && !index.Minus.IsSet)
	case ir.Add:
		return fl.expression(in.A).add(fl.expression(in.B))
	case ir.Sub:
		b := fl.expression(in.B)
		return fl.expression(in.A).add(Expression{b.Minus, b.Plus, -b.Addend})
	}
	return e, false
}

func (e Expression) add(other Expression) (sum Expression, ok bool) {
	if e.Plus == other.Minus {
		e.Plus, other.Minus = Place{}, Place{}
	}
	if e.Minus == other.Plus {
		e.Minus, other.Plus = Place{}, Place{}
	}
	hasTwoAlike := e.Plus.IsSet && other.Plus.IsSet || e.Minus.IsSet && other.Minus.IsSet
	if other.Plus.IsSet {
		e.Plus = other.Plus
	}
	if other.Minus.IsSet {
		e.Minus = other.Minus
	}
	e.Addend += other.Addend
	return e, !hasTwoAlike
}
