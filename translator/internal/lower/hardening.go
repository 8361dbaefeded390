package lower

import (
	"slices"

	"example.com/sz/translator/internal/frame"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// This file has the shared half of the attributes that harden or restrict a function's code.

// Has reports whether the function has any of these attributes.
func (b *Builder) Has(attrs ir.FuncAttrs) bool { return b.F.Global().FuncAttrs&attrs != 0 }

// exposure ranks a variable of a function that has a canary.
func exposure(slot *ir.StackSlot) mir.Exposure {
	const largeArray = 8
	switch {
	case slot.ArrayBytes >= largeArray:
		return mir.LargeArray
	case slot.ArrayBytes > 0:
		return mir.SmallArray
	}
	return mir.Variable
}

// incomingAlign is the alignment that the function's callers give the stack. It sees to realigning, if they owe none.
func (b *Builder) incomingAlign() uint64 {
	if b.Has(ir.RealignStack) {
		b.OutgoingAlign = 2 * frame.StackAlign
		if r := b.F.Global().Requests; r != nil {
			b.OutgoingAlign = max(b.OutgoingAlign, r.StackAlign)
		}
		return uint64(b.Word.Bytes())
	}
	if align := b.F.Module.StackAlign; align != 0 && align < b.StackAlign {
		return uint64(b.Word.Bytes())
	}
	return b.StackAlign
}

// checkRestrictions is the last defence against touching a register that the function may not.
func (b *Builder) checkRestrictions() {
	isVector := func(class mir.RegClass) bool { return class != mir.Integer }
	if b.Has(ir.NoVectorRegisters) && slices.ContainsFunc(b.Out.Classes[mir.FirstVirtual:], isVector) {
		ir.FailUnsupported("an operation that needs vector registers, in a function that may not use them")
	}
}

// copyTypes leaves out of a list for CopyPieces the vectors, if the function may not use them for that.
func (b *Builder) copyTypes(pieces []ir.Type) []ir.Type {
	for b.Has(ir.NoImplicitFloat) && pieces[0].IsVector() {
		pieces = pieces[1:]
	}
	return pieces
}
