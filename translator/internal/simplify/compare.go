package simplify

import (
	"math/bits"

	"example.com/sz/translator/internal/ir"
)

// The longest comparisons of memory that are written out.
const maxEqualWords, maxOrderedWords = 4, 2

// compareMemory writes out a short call of memcmp, or of bcmp, which LLVM makes of one that is only
// compared with zero. For any other call it gives zero.
func (s *Simplifier) compareMemory(call ir.Inst) ir.Value {
	f := s.f
	if call.ListLen() != 3 || call.Type != ir.I32 {
		return 0
	}
	args, name := [3]ir.Value(f.List(&call)), f.LibraryCallee(&call)
	length := &f.Insts[args[2]]
	if length.Op != ir.Const || length.Bits() == 0 || f.TypeOf(args[0]) != s.word || f.TypeOf(args[1]) != s.word {
		return 0
	}
	switch size, word := length.Bits(), uint64(s.word.Bytes()); {
	case name == "bcmp" && size <= maxEqualWords*word:
		return s.differs(args[0], args[1], int(size))
	case name == "memcmp" && size <= maxOrderedWords*word:
		return s.order(args[0], args[1], int(size))
	}
	return 0
}

// eachPiece loads equal pieces of two blocks, in order. The last may overlap the one before.
func (s *Simplifier) eachPiece(a, b ir.Value, size int, visit func(t ir.Type, x, y ir.Value)) {
	f, t := s.f, min(ir.Int(8<<(bits.Len(uint(size))-1)), s.word)
	for at := 0; at < size; at += t.Bytes() {
		piece := func(base ir.Value) ir.Value {
			address := f.New(ir.MakeOffset(s.word, f.Resolve(base), 0, 0, int32(min(at, size-t.Bytes()))))
			s.inferAddress(address)
			return f.Emit(ir.Inst{Op: ir.Load, Type: t, A: s.share(address)})
		}
		visit(t, piece(a), piece(b))
	}
}

// holds is 1 or 0, as an i32.
func (s *Simplifier) holds(p ir.Pred, a, b ir.Value) ir.Value {
	return s.emit(ir.ZExt, ir.I32, s.f.Emit(ir.MakeCompare(ir.ICmp, p, ir.I1, a, b)), 0)
}

func (s *Simplifier) differs(a, b ir.Value, size int) ir.Value {
	var differences ir.Value
	s.eachPiece(a, b, size, func(t ir.Type, x, y ir.Value) {
		if difference := s.emit(ir.Xor, t, x, y); differences == 0 {
			differences = difference
		} else {
			differences = s.emit(ir.Or, t, differences, difference)
		}
	})
	return s.holds(ir.NE, differences, s.f.NewConst(s.f.TypeOf(differences), 0))
}

// order compares pieces as numbers with their first byte highest. An earlier piece counts double, so it decides the sign.
func (s *Simplifier) order(a, b ir.Value, size int) (result ir.Value) {
	s.eachPiece(a, b, size, func(t ir.Type, x, y ir.Value) {
		if t < ir.I32 {
			t, x, y = ir.I32, s.emit(ir.ZExt, ir.I32, x, 0), s.emit(ir.ZExt, ir.I32, y, 0)
		}
		x, y = s.emit(ir.ByteSwap, t, x, 0), s.emit(ir.ByteSwap, t, y, 0)
		if sign := s.emit(ir.Sub, ir.I32, s.holds(ir.ULT, y, x), s.holds(ir.ULT, x, y)); result == 0 {
			result = sign
		} else {
			result = s.emit(ir.Add, ir.I32, s.emit(ir.Add, ir.I32, result, result), sign)
		}
	})
	return result
}
