// Package data flattens initializers to bytes, and to fixups for the fields that hold addresses.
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

// A Fixup is a field whose value needs the addresses of things.
type Fixup struct {
	Expression
	Offset uint64
	// Field is the field's bytes within a piece.
	Field []byte
}

// An Image is the contents of a variable, by offsets within it. What no piece covers is zero.
type Image struct {
	Pieces []object.Piece
	Fixups []Fixup
}

// A Flattener makes images. They stay valid as it makes more.
type Flattener struct {
	f *ir.Func
	// bytes, runs and fields describe the current image.
	bytes  []byte
	runs   []run
	fields []field
	// The arenas keep the finished images.
	stored arena.Of[byte]
	pieces arena.Of[object.Piece]
	fixups arena.Of[Fixup]
	// steps counts the work for the current constant.
	steps int
}

// A run is bytes[start:] up to the next run's start, at an offset in the variable.
type run struct {
	offset uint64
	start  int
}

// A field is a Fixup whose bytes, bytes[start:end], may still move.
type field struct {
	Expression
	offset     uint64
	start, end int
}

// maxSteps bounds the work for one initializer beyond its size, since members can be shared.
const maxSteps = 1 << 26

// Flatten returns the image of a constant of f.
func (fl *Flattener) Flatten(f *ir.Func, v ir.Value) Image {
	fl.f = f
	fl.steps = 0
	fl.bytes = fl.bytes[:0]
	fl.runs = fl.runs[:0]
	fl.fields = fl.fields[:0]
	fl.flatten(v, 0)
	if len(fl.fields) == 0 && !slices.ContainsFunc(fl.bytes, func(b byte) bool { return b != 0 }) {
		return Image{}
	}
	bytes := fl.stored.Clone(fl.bytes)
	image := Image{Pieces: fl.pieces.Make(len(fl.runs)), Fixups: fl.fixups.Make(len(fl.fields))}
	for i, field := range fl.fields {
		image.Fixups[i] = Fixup{field.Expression, field.offset, bytes[field.start:field.end]}
	}
	for i, r := range slices.Backward(fl.runs) {
		image.Pieces[i] = object.Piece{Offset: r.offset, Bytes: bytes[r.start:]}
		bytes = bytes[:r.start]
	}
	return image
}

// charge counts n steps of work, and fails if there have been too many.
func (fl *Flattener) charge(n int) {
	fl.steps += n
	if fl.steps > maxSteps+len(fl.f.Pool)+len(fl.f.Bytes) {
		ir.FailUnsupported("an initializer that unpacks to more than %d members", maxSteps)
	}
}

// put appends bytes at an offset, which is not below the end of those before.
func (fl *Flattener) put(offset uint64, bytes []byte) {
	gap := uint64(maxGap + 1)
	if len(fl.runs) > 0 {
		last := fl.runs[len(fl.runs)-1]
		gap = offset - last.offset - uint64(len(fl.bytes)-last.start)
	}
	if gap > maxGap {
		fl.runs = append(fl.runs, run{offset, len(fl.bytes)})
		gap = 0
	}
	fl.charge((int(gap) + len(bytes)) / 16)
	fl.bytes = append(fl.bytes, make([]byte, gap)...)
	fl.bytes = append(fl.bytes, bytes...)
}

func (fl *Flattener) flatten(v ir.Value, offset uint64) {
	f := fl.f
	in := &f.Insts[v]
	fl.charge(1)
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
		fl.putScalar(v, offset)
	}
}

func (fl *Flattener) putScalar(v ir.Value, offset uint64) {
	e := fl.expression(v)
	t := fl.f.Insts[v].Type
	size := t.Bytes()
	var bytes [8]byte
	if e.isNumber() {
		binary.LittleEndian.PutUint64(bytes[:], uint64(e.Addend)&ir.LowBits(t.Bits()))
	}
	fl.put(offset, bytes[:size])
	if !e.isNumber() {
		fl.fields = append(fl.fields, field{e, offset, len(fl.bytes) - size, len(fl.bytes)})
	}
}

// packLanes lays out a vector whose lanes don't start on byte boundaries.
func (fl *Flattener) packLanes(vector *ir.Inst, offset uint64) {
	fl.charge(vector.Type.TotalBits())
	packed := make([]byte, vector.Type.Bytes())
	width := vector.Type.Bits()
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
			value := lane[bit/8] >> (bit % 8) & 1
			packed[at/8] |= value << (at % 8)
		}
	}
	fl.put(offset, packed)
}
