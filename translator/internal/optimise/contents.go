// This file reads variables that never change.

package optimise

import (
	"encoding/binary"
	"slices"
	"sort"
	"sync"

	"example.com/sz/translator/internal/data"
	"example.com/sz/translator/internal/edit"
	"example.com/sz/translator/internal/ir"
)

// contents is a variable's initializer, which the first worker that needs it flattens.
type contents struct {
	once    sync.Once
	image   data.Image
	isKnown bool
}

// maxConstantBytes is the size of the widest vector.
const maxConstantBytes = 64

// ConstantAt implements edit.Program.
func (w *Worker) ConstantAt(f *edit.Func, id ir.GlobalID, offset int64, t ir.Type) ir.Value {
	if !t.IsNumeric() || t.Bits()%8 != 0 || t.Bytes() > maxConstantBytes {
		return 0
	}
	size := uint64(t.Bytes())
	image := w.imageOf(id, offset, size)
	if image == nil {
		return 0
	}
	start, end := uint64(offset), uint64(offset)+size
	fixups := image.Fixups
	i := sort.Search(len(fixups), func(i int) bool { return fixups[i].Offset+uint64(len(fixups[i].Field)) > start })
	if i < len(fixups) && fixups[i].Offset < end {
		fixup := &fixups[i]
		isWhole := fixup.Offset == start && len(fixup.Field) == t.Bytes() && t == f.Module.Layout.Word
		if !isWhole || !fixup.Plus.IsSet || fixup.Plus.IsBlock || fixup.Minus.IsSet {
			return 0
		}
		return f.Address(fixup.Plus.Global, fixup.Addend)
	}
	var bytes [maxConstantBytes]byte
	pieces := image.Pieces
	i = sort.Search(len(pieces), func(i int) bool { return pieces[i].Offset+uint64(len(pieces[i].Bytes)) > start })
	for ; i < len(pieces) && pieces[i].Offset < end; i++ {
		from := max(pieces[i].Offset, start)
		copy(bytes[from-start:size], pieces[i].Bytes[from-pieces[i].Offset:])
	}
	switch {
	case !t.IsVector() && size <= 8:
		return f.Const(t, binary.LittleEndian.Uint64(bytes[:]))
	case !slices.ContainsFunc(bytes[:size], func(b byte) bool { return b != 0 }):
		return f.Zero(t)
	case t.IsVector() && (!ir.IsPow2(t.Bits()) || t.Bits() > 64):
		return 0
	}
	f.Bytes = append(f.Bytes, bytes[:size]...)
	return f.NewData(t, len(f.Bytes)-int(size))
}

// markConstants finds the local variables that are only ever loaded from. A large one is likely to be all zeros, and
// would take up room in the file as a constant.
func (p *Program) markConstants() {
	const maxBytes = 1 << 16
	m := p.module
	if slices.ContainsFunc(p.live, func(id ir.GlobalID) bool { return p.globals[id].failure != nil }) {
		return
	}
	for _, id := range p.live {
		g := &m.Globals[id]
		isPlain := g.Kind == ir.Variable && g.Section == "" && g.Sections == nil && g.TLS == ir.NotThreadLocal
		isSmall := m.IsSized(g.Type) && m.SizeOf(g.Type) <= maxBytes
		if isPlain && isSmall && g.Linkage.IsLocal() && !p.globals[id].mayChange {
			g.Constant = true
		}
	}
}

// imageOf is the contents of a variable that never changes and has size bytes at an offset, or nil.
func (w *Worker) imageOf(id ir.GlobalID, offset int64, size uint64) *data.Image {
	m := w.program.module
	if int(id) >= len(m.Globals) {
		return nil
	}
	g := &m.Globals[id]
	hasInitializer := g.Defined || g.Facts&ir.AvailableExternally != 0
	if g.Kind != ir.Variable || !g.Constant || !hasInitializer || g.Facts&ir.Interposable != 0 || !m.IsSized(g.Type) {
		return nil
	}
	if offset < 0 || uint64(offset)+size > m.SizeOf(g.Type) {
		return nil
	}
	c := &w.program.globals[id].contents
	c.once.Do(func() {
		c.isKnown = ir.Catch(func() {
			value := w.Reader.Initializer(id, &w.initializer)
			c.image = w.flattener.Flatten(&w.initializer, value)
		}) == nil
	})
	if !c.isKnown {
		return nil
	}
	return &c.image
}
