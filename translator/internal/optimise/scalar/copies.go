package scalar

import (
	"example.com/sz/translator/internal/alias"
	"example.com/sz/translator/internal/ir"
)

// This file is the part of GVN that forwards copies. After "b = a", "c = b" becomes "c = a" if neither a nor b has
// changed. That often leaves the first copy dead.

// maxCopyDistance bounds the accesses between the two copies.
const maxCopyDistance = 16

func (g *GVN) visitCopy(b ir.Block, second *access) {
	f, m := g.f, &g.memory
	in := f.Insts[second.value]
	source := g.aliases.Source(&in)
	earlier := m.accesses[max(m.blocks[b].first+maxCopyDistance, m.next)-maxCopyDistance : m.next]
	at := g.lastWriter(earlier, &source)
	if at < 0 {
		return
	}
	first := f.Insts[earlier[at].value]
	isCopy := alias.IsBlockOperation(&first) && first.IntrinsicID() != ir.MemSet && first.Flags.IsPlain()
	if !isCopy || !earlier[at].location.Covers(&source) || earlier[at].location.Offset != source.Offset {
		return
	}
	original := g.aliases.Source(&first)
	if g.lastWriter(earlier[at:], &original) >= 0 || g.aliases.MayOverlap(&original, &second.location) {
		return
	}
	args := f.NewList(f.List(&in)...)
	f.Pool[args+1] = f.Resolve(f.List(&first)[1])
	in.SetList(args, in.ListLen())
	in.Flags = in.Flags.At(first.Flags.Align())
	g.combiner.Change(second.value, in)
}

// lastWriter is the index of the last access that may write a location, or -1.
func (g *GVN) lastWriter(accesses []access, l *alias.Location) int {
	for i := len(accesses) - 1; i >= 0; i-- {
		if g.aliases.MayWrite(accesses[i].value, l) {
			return i
		}
	}
	return -1
}
