package fold

import (
	"encoding/binary"
	"slices"

	"example.com/sz/translator/internal/edit"
	"example.com/sz/translator/internal/ir"
)

// This file folds vectors and aggregates, and reads constants as the bytes that they are in memory.

const (
	// maxImage bounds the bytes of a constant that is folded.
	maxImage = 64
	// maxChain bounds the insertions that an extraction looks through.
	maxChain = 16
)

// HasImage reports whether the values of t are whole bytes, and so are its lanes.
func HasImage(t ir.Type) bool {
	if t.IsVector() {
		return t.Bits() >= 8 && t.Bits() <= 64 && ir.IsPow2(t.Bits()) && t.Bytes() <= maxImage
	}
	return t.IsNumeric() && t.Bits()%8 == 0 && t.Bytes() <= maxImage
}

// AppendImage appends the bytes of a constant number or vector. It fails for any other value.
func AppendImage(image []byte, f *edit.Func, v ir.Value) (_ []byte, ok bool) {
	in := &f.Insts[v]
	if !in.Type.IsNumeric() || in.Type.Bytes() > maxImage {
		return image, false
	}
	switch in.Op {
	case ir.Const:
		return binary.LittleEndian.AppendUint64(image, in.Bits())[:len(image)+in.Type.Bytes()], true
	case ir.Zero:
		return append(image, make([]byte, in.Type.Bytes())...), true
	case ir.Data:
		return append(image, f.Image(in)...), true
	}
	return image, false
}

// FromImage makes the scalar, or the vector that HasImage, with some bytes.
func FromImage(f *edit.Func, t ir.Type, image []byte) ir.Value {
	if !t.IsVector() && t.Bits() <= 64 {
		return f.Const(t, littleEndian(image[:t.Bytes()]))
	}
	image = image[:t.Bytes()]
	if !slices.ContainsFunc(image, func(b byte) bool { return b != 0 }) {
		return f.Zero(t)
	}
	start := len(f.Bytes)
	f.Bytes = append(f.Bytes, image...)
	return f.NewData(t, start)
}

func littleEndian(bytes []byte) uint64 {
	var word [8]byte
	copy(word[:], bytes)
	return binary.LittleEndian.Uint64(word[:])
}

// Reinterpret is the constant of type t that has the bits of v, or zero.
func Reinterpret(f *edit.Func, v ir.Value, t ir.Type) ir.Value {
	if f.TypeOf(v) == t {
		return v
	}
	var buffer [maxImage + 8]byte
	image, ok := AppendImage(buffer[:0], f, v)
	if !ok || !HasImage(t) {
		return 0
	}
	return FromImage(f, t, image)
}

// lane is the bits of a lane of a constant vector.
func lane(f *edit.Func, vector ir.Value, i int) (bits uint64, ok bool) {
	switch in := &f.Insts[vector]; {
	case in.Type.Bits() > 64:
		return 0, false
	case in.Op == ir.Zero:
		return 0, true
	case in.Op == ir.Data:
		size := in.Type.Element().Bytes()
		return littleEndian(f.Image(in)[i*size:][:size]), true
	case in.Op == ir.Members:
		member := &f.Insts[f.List(in)[i]]
		return member.Bits(), member.Op == ir.Const
	}
	return 0, false
}

// newVector makes a constant from the bits of each lane. It returns zero if one is not known.
func newVector(f *edit.Func, t ir.Type, laneAt func(i int) (uint64, bool)) ir.Value {
	var lanes [maxImage]uint64
	if t.Lanes() > len(lanes) || t.Bits() > 64 || t.Bytes() > maxImage {
		return 0
	}
	for i := range t.Lanes() {
		bits, ok := laneAt(i)
		if !ok {
			return 0
		}
		lanes[i] = bits
	}
	if HasImage(t) {
		var image [maxImage + 8]byte
		for i, bits := range lanes[:t.Lanes()] {
			binary.LittleEndian.PutUint64(image[i*t.Element().Bytes():], bits)
		}
		return FromImage(f, t, image[:])
	}
	start := ir.PoolIndex(len(f.Pool))
	for _, bits := range lanes[:t.Lanes()] {
		f.Pool = append(f.Pool, f.Const(t.Element(), bits))
	}
	return f.New(ir.MakeWithList(ir.Members, t, start, t.Lanes()))
}

func lanewise(f *edit.Func, in ir.Inst) ir.Value {
	from := f.TypeOf(in.A)
	if !from.SameShape(in.Type) {
		return 0
	}
	return newVector(f, in.Type, func(i int) (uint64, bool) {
		a, ok := lane(f, in.A, i)
		var b uint64
		if ok && in.B != 0 {
			b, ok = lane(f, in.B, i)
		}
		if !ok {
			return 0, false
		}
		return scalar(&in, from.Element(), in.Type.Element(), a, b)
	})
}

func extractLane(f *edit.Func, in ir.Inst) ir.Value {
	index := &f.Insts[in.B]
	if index.Op != ir.Const || index.Bits() >= uint64(f.TypeOf(in.A).Lanes()) {
		return 0
	}
	vector, i := in.A, int(index.Bits())
	for range maxChain {
		switch source := &f.Insts[vector]; {
		case source.Op == ir.InsertLane && f.Insts[source.C].Op == ir.Const:
			if f.Insts[source.C].Bits() == uint64(i) {
				return source.B
			}
			vector = source.A
		case source.Op == ir.Shuffle && f.Mask(source)[i] != ir.UndefinedLane:
			vector, i = picked(f, source, i)
		default:
			if bits, ok := lane(f, vector, i); ok {
				return f.Const(in.Type, bits)
			}
			return 0
		}
	}
	return 0
}

// picked is where a lane of a shuffle comes from.
func picked(f *edit.Func, shuffle *ir.Inst, i int) (vector ir.Value, index int) {
	pick, lanes := int(f.Mask(shuffle)[i]), f.TypeOf(shuffle.A).Lanes()
	if pick < lanes {
		return shuffle.A, pick
	}
	return shuffle.B, pick - lanes
}

func insertLane(f *edit.Func, in ir.Inst) ir.Value {
	inserted, index := f.Insts[in.B], f.Insts[in.C]
	if inserted.Op == ir.ExtractLane && inserted.A == in.A && inserted.B == in.C {
		return in.A
	}
	if inserted.Op != ir.Const || index.Op != ir.Const || !f.Insts[in.A].Op.IsConstant() {
		return 0
	}
	return newVector(f, in.Type, func(i int) (uint64, bool) {
		if uint64(i) == index.Bits() {
			return inserted.Bits(), true
		}
		return lane(f, in.A, i)
	})
}

func shuffle(f *edit.Func, in ir.Inst) ir.Value {
	isFirst := in.Type == f.TypeOf(in.A)
	for i, pick := range f.Mask(&in) {
		isFirst = isFirst && (int(pick) == i || pick == ir.UndefinedLane)
	}
	if isFirst {
		return in.A
	}
	if !f.Insts[in.A].Op.IsConstant() {
		return 0
	}
	return newVector(f, in.Type, func(i int) (uint64, bool) {
		if f.Mask(&in)[i] == ir.UndefinedLane {
			return 0, true
		}
		vector, index := picked(f, &in, i)
		return lane(f, vector, index)
	})
}

func extractMember(f *edit.Func, in ir.Inst) ir.Value {
	aggregate, i := in.A, in.ExtractedMember()
	for range maxChain {
		switch source := &f.Insts[aggregate]; source.Op {
		case ir.InsertMember:
			if source.InsertedMember() == i {
				return source.B
			}
			aggregate = source.A
		case ir.Zero:
			return f.Zero(in.Type)
		case ir.Members:
			if member := f.List(source)[i]; f.Insts[member].Op.IsConstant() {
				return interned(f, member)
			}
			return 0
		case ir.Data:
			return FromImage(f, in.Type, f.Image(source)[i*in.Type.Bytes():])
		default:
			return 0
		}
	}
	return 0
}

// interned is the one value for a member of a constant.
func interned(f *edit.Func, v ir.Value) ir.Value {
	switch in := &f.Insts[v]; in.Op {
	case ir.Const:
		return f.Const(in.Type, in.Bits())
	case ir.Address:
		return f.Address(in.Global(), in.AddressOffset())
	}
	return v
}
