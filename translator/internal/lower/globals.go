package lower

import "example.com/sz/translator/internal/ir"

// This file decides how position-independent code may reach a global.

// MaxSymbolOffset is how far from a symbol a relocation may point and still be sure to reach.
const MaxSymbolOffset = 1 << 24

// IsAtFixedDistance reports whether the linker knows the distance from the code to an Address, which then needs no GOT.
func (b *Builder) IsAtFixedDistance(in *ir.Inst) bool {
	g := b.F.GlobalAt(in.Global())
	offset := in.AddressOffset()
	if g.TLS != ir.NotThreadLocal || g.Distance == ir.Far || offset <= -MaxSymbolOffset || offset >= MaxSymbolOffset {
		return false
	}
	if !g.Defined {
		// It may be null, or in a shared library, unless it is hidden or this is a kernel.
		isInImage := g.Visibility == ir.Hidden || g.DSOLocal && b.F.Module.CodeModel == ir.KernelModel
		return isInImage && g.Linkage == ir.External
	}
	if !g.DSOLocal || g.Kind == ir.IFunc {
		return false
	}
	// With -fno-semantic-interposition a library's exported functions are DSOLocal, yet the linker
	// rejects direct references to them.
	isExportedFunction := g.IsCode && g.Visibility == ir.DefaultVisibility && !g.Linkage.IsLocal()
	return !isExportedFunction || !b.RelaxesGOT && !b.F.Module.MayBeShared
}

// IsDirect reports whether a call can name its callee.
func (b *Builder) IsDirect(callee *ir.Inst) bool {
	if callee.Op != ir.Address || callee.AddressOffset() != 0 {
		return false
	}
	g := b.F.GlobalAt(callee.Global())
	return g.TLS == ir.NotThreadLocal && g.Intrinsic == ir.NotIntrinsic
}

// TLSModel is the fastest model that is sure to link: local-exec, initial-exec or general-dynamic.
func (b *Builder) TLSModel(id ir.GlobalID) ir.TLSModel {
	switch g := b.F.GlobalAt(id); {
	case g.TLS == ir.LocalExec || b.F.Module.IsExecutable && g.Defined && g.DSOLocal:
		return ir.LocalExec
	case g.TLS == ir.InitialExec || b.F.Module.IsExecutable:
		return ir.InitialExec
	}
	return ir.GeneralDynamic
}
