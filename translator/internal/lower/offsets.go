package lower

import "example.com/sz/translator/internal/ir"

// IsFoldedOffset reports whether v is an Offset that a memory operand should compute again, in place of using its
// register. That lengthens the live ranges of the base and the index. So an Offset with an index is folded only
// within its EBB, and one that feeds a phi, which needs a register anyway, is never folded.
func (b *Builder) IsFoldedOffset(v ir.Value) bool {
	in := &b.F.Insts[v]
	return in.Op == ir.Offset && isFoldableOffset(in) && (in.B == 0 || b.IsInEBB(v))
}

func isFoldableOffset(in *ir.Inst) bool { return in.Flags&ir.FeedsPhi == 0 && IsSmallOffset(in) }

// IsRematerialized reports whether an Offset is computed at each use instead of where it stands. That suits
// a small displacement from a base that is likely to be in a register anyway.
func (b *Builder) IsRematerialized(in *ir.Inst) bool {
	return b.Optimizes && in.B == 0 && isFoldableOffset(in) && b.F.Insts[in.A].Op != ir.Offset
}

// IsSmallOffset reports whether the displacement leaves room to add the offset of a slot or a symbol, and
// that of a part of the value.
func IsSmallOffset(in *ir.Inst) bool {
	return in.Disp() > -MaxSymbolOffset && in.Disp() < MaxSymbolOffset
}
