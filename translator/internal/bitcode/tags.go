// This file reads the !tbaa attachments of loads and stores, for the optimiser.
//
// An attachment is a node [struct's type, access's type, offset]. A type is [name, (type, offset)...], with a pair for
// each field of a struct, one for the parent of a scalar, and none for a root. Anything else reads as no tag.

package bitcode

import (
	"sort"

	"example.com/sz/translator/internal/ir"
)

const (
	tbaaKind = 1
	// maxAccessPath bounds the steps of a path, which bad input could make a cycle.
	maxAccessPath = 64
)

// noteAccess remembers a load or a store, for readAccessTags.
func (d *Decoder) noteAccess(v ir.Value) {
	if d.Optimises {
		d.accesses = append(d.accesses, numberedValue{d.instructions, v})
	}
}

func (d *Decoder) readAccessTags() {
	d.eachAttachment(d.accesses, tbaaKind, func(access *ir.Inst, r ref) {
		key := d.identity(r)
		tag, isKnown := d.tags[key]
		if !isKnown {
			if path := d.accessPath(d.node(r)); path != nil {
				tag = d.Module.AccessPaths.Intern(key, path)
			}
			if d.tags == nil {
				d.tags = map[uint64]ir.AccessTag{}
			}
			d.tags[key] = tag
		}
		access.SetAccessTag(tag)
	})
}

// identity tells a node from all others of the module. One that only this function uses has a ref that others reuse.
func (d *Decoder) identity(r ref) uint64 {
	if int(r) <= len(d.metadata().entries) {
		return uint64(r)
	}
	return uint64(d.f.ID+1)<<32 | uint64(r)
}

// accessPath is nil unless the tag is well formed.
func (d *Decoder) accessPath(tag node) (path ir.AccessPath) {
	current, offset := tag.ref(0), uint64(d.weight(tag.ref(2)))
	hasAccessType := false
	for range maxAccessPath {
		t := d.node(current)
		// In the format of -new-struct-path-tbaa, a type starts with its parent.
		if t.code != metadataNode || d.node(t.ref(0)).code != 0 {
			return nil
		}
		path = append(path, ir.AccessStep{Type: d.identity(current), Offset: offset})
		hasAccessType = hasAccessType || current == tag.ref(1) && offset == 0
		if len(t.operands) < 2 {
			break
		}
		// The fields are sorted by offset.
		isBeyond := func(i int) bool { return uint64(d.weight(t.ref(2*i+4))) > offset }
		field := 1 + 2*sort.Search(len(t.operands)/2-1, isBeyond)
		current = t.ref(field)
		offset -= uint64(d.weight(t.ref(field + 1)))
	}
	if !hasAccessType || len(path) == maxAccessPath {
		return nil
	}
	return path
}
