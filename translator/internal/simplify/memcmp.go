package simplify

import (
	"math/bits"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/legalize"
)

// The longest calls that are expanded inline, in words.
const (
	maxBcmpWords   = 4
	maxMemcmpWords = 2
)

const memcmpArguments = 3

// expandMemcmp expands a short call of memcmp inline, or one of bcmp, which LLVM makes of a memcmp that is only
// compared with zero. For any other call it returns zero.
func (s *Simplifier) expandMemcmp(call ir.Inst) ir.Value {
	f := s.f
	if call.ListLen() != memcmpArguments || call.Type != ir.I32 {
		return 0
	}
	args := f.List(&call)
	a, b := args[0], args[1]
	length := &f.Insts[args[2]]
	if length.Op != ir.Const || length.Bits() == 0 || f.TypeOf(a) != s.word || f.TypeOf(b) != s.word {
		return 0
	}
	size := length.Bits()
	wordBytes := uint64(s.word.Bytes())
	switch name := f.LibraryCallee(&call); {
	case name != "bcmp" && name != "memcmp" || !s.canCompareInline(size):
	case name == "bcmp" && size <= maxBcmpWords*wordBytes:
		return s.inlineBcmp(a, b, int(size))
	case name == "memcmp" && size <= maxMemcmpWords*wordBytes:
		return s.inlineMemcmp(a, b, int(size))
	}
	return 0
}

// canCompareInline reports whether the target has all that the expansions need. Nothing is known of the
// addresses, so that includes unaligned loads.
func (s *Simplifier) canCompareInline(size uint64) bool {
	t := s.target
	integers := legalize.Types(ir.I32, s.word)
	if size < 4 {
		integers |= legalize.Types(ir.I16)
	}
	hasSwaps := t.Allows(ir.ByteSwap, ir.I32, ir.I32) && t.Allows(ir.ByteSwap, s.word, s.word)
	hasArithmetic := t.Allows(ir.Offset, s.word, s.word) && s.hasArithmetic(ir.I32)
	return hasSwaps && hasArithmetic && t.UnalignedIn(s.f)&integers == integers
}

func (s *Simplifier) hasArithmetic(t ir.Type) bool {
	return s.target.Allows(ir.Xor, t, t) && s.target.Allows(ir.ICmp, ir.I1, t)
}

// eachPiece loads size bytes from a and from b, in pieces of one type. The last may overlap the one before.
func (s *Simplifier) eachPiece(a, b ir.Value, size int, visit func(t ir.Type, x, y ir.Value)) {
	largestPow2 := 1 << (bits.Len(uint(size)) - 1)
	t := min(ir.Int(8*largestPow2), s.word)
	for at := 0; at < size; at += t.Bytes() {
		offset := min(at, size-t.Bytes())
		x := s.load(t, a, offset)
		y := s.load(t, b, offset)
		visit(t, x, y)
	}
}

func (s *Simplifier) load(t ir.Type, base ir.Value, offset int) ir.Value {
	f := s.f
	address := f.New(ir.MakeOffset(s.word, f.Resolve(base), 0, 0, int32(offset)))
	s.foldAddress(address)
	return f.Emit(ir.Inst{Op: ir.Load, Type: t, A: s.cse(address)})
}

// compareToI32 is a comparison, zero-extended.
func (s *Simplifier) compareToI32(p ir.Pred, a, b ir.Value) ir.Value {
	return s.emit(ir.ZExt, ir.I32, s.f.Emit(ir.MakeCompare(ir.ICmp, p, ir.I1, a, b)), 0)
}

func (s *Simplifier) inlineBcmp(a, b ir.Value, size int) ir.Value {
	var differences ir.Value
	s.eachPiece(a, b, size, func(t ir.Type, x, y ir.Value) {
		if !s.hasArithmetic(t) {
			t = ir.I32
			x = s.emit(ir.ZExt, t, x, 0)
			y = s.emit(ir.ZExt, t, y, 0)
		}
		difference := s.emit(ir.Xor, t, x, y)
		if differences == 0 {
			differences = difference
		} else {
			differences = s.emit(ir.Or, t, differences, difference)
		}
	})
	return s.compareToI32(ir.NE, differences, s.f.NewConst(s.f.TypeOf(differences), 0))
}

// inlineMemcmp compares each pair of pieces as big-endian numbers, which gives -1, 0 or 1. The result so far
// is doubled before the next is added, so the first difference decides the sign.
func (s *Simplifier) inlineMemcmp(a, b ir.Value, size int) (result ir.Value) {
	s.eachPiece(a, b, size, func(t ir.Type, x, y ir.Value) {
		if t < ir.I32 {
			t = ir.I32
			x = s.emit(ir.ZExt, t, x, 0)
			y = s.emit(ir.ZExt, t, y, 0)
		}
		x = s.emit(ir.ByteSwap, t, x, 0)
		y = s.emit(ir.ByteSwap, t, y, 0)
		greater := s.compareToI32(ir.ULT, y, x)
		less := s.compareToI32(ir.ULT, x, y)
		sign := s.emit(ir.Sub, ir.I32, greater, less)
		if result == 0 {
			result = sign
		} else {
			doubled := s.emit(ir.Add, ir.I32, result, result)
			result = s.emit(ir.Add, ir.I32, doubled, sign)
		}
	})
	return result
}
