// This file cuts slots into parts.
//
// A cut goes wherever an access begins or ends, but never through a float or a vector, which would have to be put
// together again in other registers. A copy between two slots gives each the other's cuts and types.

package sroa

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/ir"
)

const (
	// maxPartBytes bounds a part that overlapping vectors make.
	maxPartBytes = 64
	// maxCopiedParts bounds the loads or stores that one copy from or to memory turns into.
	maxCopiedParts = 24
)

// A byteInfo describes one byte of a slot. Each slot has one more, for its end.
type byteInfo struct {
	// typ is that of the widest access that starts here.
	typ   ir.Type
	flags byteFlags
	// part is the index of its part.
	part uint32
}

type byteFlags uint8

const (
	cutBefore byteFlags = 1 << iota
	// joined means that the byte continues a float or a vector.
	joined
	// typed means that a load or a store reaches it.
	typed
	copied
)

// A part is a variable.
type part struct {
	typ ir.Type
	// first and end delimit it in Promoter.bytes.
	first, end uint32
	occurrences
}

// index is that of the byte at a pointer.
func (p *Promoter) index(at pointer) uint32 { return p.slots[at.slot-1].first + uint32(at.offset) }

// cutSlots makes the parts, and reports whether any slot is to be promoted.
func (p *Promoter) cutSlots() bool {
	total := uint32(0)
	for i := range p.slots {
		if s := &p.slots[i]; s.isUsed && !s.escapes {
			s.first = total
			total += uint32(p.f.Slots[i].Size) + 1
		} else {
			s.escapes = true
		}
	}
	if total == 0 {
		return false
	}
	p.bytes = arena.Remake(p.bytes, int(total))
	hasCopies := p.markAccesses()
	if hasCopies {
		p.shareCuts()
	}
	p.parts = p.parts[:0]
	for i := range p.slots {
		if s := &p.slots[i]; !s.escapes {
			s.escapes = !p.cut(s.first, s.first+uint32(p.f.Slots[i].Size))
		}
	}
	if hasCopies {
		p.keepLongCopies()
	}
	return true
}

func (p *Promoter) markAccesses() (hasCopies bool) {
	f := p.f
	for i := range p.accesses {
		a := &p.accesses[i]
		switch in := &f.Insts[a.inst]; {
		case in.Op == ir.Load && p.isPromoted(a.from):
			p.markTyped(p.index(a.from), in.Type)
		case in.Op == ir.Store && p.isPromoted(a.to):
			p.markTyped(p.index(a.to), f.TypeOf(in.A))
		case in.Op == ir.Intrinsic:
			hasCopies = true
			p.markCopied(a.from, a.size)
			p.markCopied(a.to, a.size)
		}
	}
	return hasCopies
}

func (p *Promoter) markTyped(first uint32, t ir.Type) {
	if t.IsAggregate() {
		for i := range p.f.Module.Aggregate(t).Length {
			member, offset := p.f.Module.Member(t, i)
			p.markTyped(first+uint32(offset), member)
		}
		return
	}
	if p.bytes[first].typ == t {
		return
	}
	bytes := p.bytes[first:][:t.Bytes()+1]
	bytes[0].typ = betterType(bytes[0].typ, t)
	bytes[0].flags |= cutBefore | typed
	bytes[t.Bytes()].flags |= cutBefore
	inner := typed
	if t.IsVector() || t.IsFloat() {
		inner |= joined
	}
	for i := 1; i < t.Bytes(); i++ {
		bytes[i].flags |= inner
	}
}

// betterType is the wider of two. At one width a vector wins, and other types that differ give an integer.
func betterType(a, b ir.Type) ir.Type {
	switch {
	case a == b || a.Bytes() > b.Bytes():
		return a
	case a.Bytes() < b.Bytes():
		return b
	case a.IsVector() && a.Bits()%8 == 0:
		return a
	case b.IsVector() && b.Bits()%8 == 0:
		return b
	}
	return ir.Int(8 * a.Bytes())
}

func (p *Promoter) markCopied(at pointer, size int32) {
	if !p.isPromoted(at) {
		return
	}
	bytes := p.bytes[p.index(at):][:size+1]
	bytes[0].flags |= cutBefore
	bytes[size].flags |= cutBefore
	for i := range size {
		bytes[i].flags |= copied
	}
}

// shareCuts goes along the copies between slots, forwards and then backwards. That does not reach every slot of every
// chain, which only makes for more conversions.
func (p *Promoter) shareCuts() {
	n := len(p.accesses)
	for i := range 2 * n {
		a := &p.accesses[min(i, 2*n-1-i)]
		if !p.isPromoted(a.from) || !p.isPromoted(a.to) {
			continue
		}
		from, to := p.bytes[p.index(a.from):][:a.size], p.bytes[p.index(a.to):][:a.size]
		for at := range from {
			flags := from[at].flags | to[at].flags
			if at == 0 {
				flags &^= joined
			}
			from[at].flags |= flags
			to[at].flags |= flags
			if t := betterType(from[at].typ, to[at].typ); at+t.Bytes() <= len(from) {
				from[at].typ, to[at].typ = t, t
			}
		}
	}
}

// cut makes the parts of one slot, and reports whether all are small enough.
func (p *Promoter) cut(start, limit uint32) bool {
	for first := start; first < limit; {
		end := first + 1
		for end < limit && p.bytes[end].flags&(cutBefore|joined) != cutBefore {
			end++
		}
		info := &p.bytes[first]
		t := info.typ
		switch {
		case info.flags&(typed|copied) == 0:
			first = end
			continue
		case info.flags&typed == 0:
			end = first + p.chunk(first-start, end-first)
		case end-first > maxPartBytes:
			return false
		}
		if t.Bytes() != int(end-first) || info.flags&copied != 0 && t.Bits()%8 != 0 {
			t = ir.Int(8 * int(end-first))
		}
		if info.flags&typed == 0 && end-first == 16 {
			t = ir.V2I64
		}
		for i := first; i < end; i++ {
			p.bytes[i].part = uint32(len(p.parts))
		}
		p.parts = append(p.parts, part{typ: t, first: first, end: end})
		first = end
	}
	return true
}

// chunk is the size of the next part among bytes that are only copied.
func (p *Promoter) chunk(offset, left uint32) uint32 {
	const vectorBytes = 16
	if left >= vectorBytes {
		return vectorBytes
	}
	size := uint32(p.f.Module.Layout.Word.Bytes())
	for size > left || offset%size != 0 {
		size /= 2
	}
	return size
}

// keepLongCopies leaves a slot in memory if a copy from or to other memory would take many instructions.
func (p *Promoter) keepLongCopies() {
	for i := range p.accesses {
		a := &p.accesses[i]
		if a.size <= maxCopiedParts || p.isPromoted(a.from) == p.isPromoted(a.to) {
			continue
		}
		at := a.to
		if p.isPromoted(a.from) {
			at = a.from
		}
		in := &p.f.Insts[a.inst]
		isCopy := in.Op == ir.Intrinsic && in.IntrinsicID() != ir.MemSet
		if first := p.index(at); isCopy && p.bytes[first+uint32(a.size)-1].part-p.bytes[first].part >= maxCopiedParts {
			p.escape(at)
		}
	}
}
