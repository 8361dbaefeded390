package simplify

import (
	"math/bits"

	"example.com/sz/translator/internal/ir"
)

// maxComparedWords is the longest comparison of memory that is written out.
const maxComparedWords = 4

// compareMemory writes out a short call of bcmp, which LLVM makes of a memcmp that is only
// compared with zero. For any other call it gives zero.
func (s *Simplifier) compareMemory(call ir.Inst) ir.Value {
	f := s.f
	callee := &f.Insts[call.A]
	if call.C != 3 || call.Type != ir.I32 || callee.Op != ir.Address || call.Flags&(ir.Unwinds|ir.MustTail|ir.NoBuiltin) != 0 {
		return 0
	}
	args := [3]ir.Value(f.List(&call))
	length := &f.Insts[args[2]]
	if g := f.GlobalAt(ir.GlobalID(callee.A)); length.Op != ir.Const || g.Defined || g.Name != "bcmp" ||
		length.Bits()-1 >= maxComparedWords*uint64(s.word.Bytes()) || f.TypeOf(args[0]) != s.word || f.TypeOf(args[1]) != s.word {
		return 0
	}
	size := int(length.Bits())
	t := min(ir.Int(8<<(bits.Len(uint(size))-1)), s.word)
	var differences ir.Value
	for at := 0; at < size; at += t.Bytes() {
		// The last piece may overlap the one before.
		piece := func(base ir.Value) ir.Value {
			address := f.Emit(ir.Inst{Op: ir.Offset, Type: s.word, A: f.Resolve(base), C: ir.Value(min(at, size-t.Bytes()))})
			return f.Emit(ir.Inst{Op: ir.Load, Type: t, A: address})
		}
		if difference := s.emit(ir.Xor, t, piece(args[0]), piece(args[1])); differences == 0 {
			differences = difference
		} else {
			differences = s.emit(ir.Or, t, differences, difference)
		}
	}
	return s.emit(ir.ZExt, ir.I32, f.Emit(ir.Inst{Op: ir.ICmp, Aux: uint8(ir.NE), Type: ir.I1, A: differences, B: f.NewConst(t, 0)}), 0)
}
