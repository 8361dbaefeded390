package bitcode

import (
	"example.com/sz/translator/internal/bitstream"
	"example.com/sz/translator/internal/ir"
)

// This file applies the rules for operand bundles, and for the metadata that is attached to functions and variables.
// Records name those by numbers. The blocks that give the numbers' names are parsed only if one is needed.

// firstRareKind is the first kind of metadata that may be dropped. The kinds before it are the same in all versions.
const firstRareKind = 31

const associatedKind = 22

// An attachment is a node on a global.
type attachment struct {
	global, kind uint64
	node         ref
}

// associate reads an !associated, whose one operand is another global, or null.
func (f *File) associate(table *metadataTable, a attachment) {
	m := f.Module
	other := table.node(table.node(a.node).ref(0))
	id := uint64(other.operand(1))
	if other.code != metadataValue || max(id, a.global) >= uint64(len(m.Globals)) || id == a.global {
		return
	}
	if m.Associated == nil {
		m.Associated = map[ir.GlobalID]ir.GlobalID{}
	}
	m.Associated[ir.GlobalID(a.global)] = ir.GlobalID(id)
}

// readKindNames is File.kindNames. Its records are [kind, name...].
func (f *File) readKindNames() map[uint64]string {
	kinds := map[uint64]string{}
	f.eachRecord(f.kindBlocks, blockMetadataKinds, func(ops []uint64) {
		need(ops, 1)
		kinds[ops[0]] = text(ops[1:])
	})
	return kinds
}

// readBundleNames is File.bundleNames.
func (f *File) readBundleNames() (tags []string) {
	f.eachRecord(f.bundleBlocks, blockBundleTags, func(ops []uint64) { tags = append(tags, text(ops)) })
	return tags
}

func (f *File) eachRecord(blocks []bitstream.Cursor, id uint64, visit func(ops []uint64)) {
	for _, body := range blocks {
		for r := f.reader(body, id); r.NextRecord(); {
			visit(r.Operands)
		}
	}
}

func (f *File) enforceKind(kind uint64) {
	if kind >= firstRareKind {
		f.enforce(ruleFor(metadataKindName, f.kindNames()[kind]))
	}
}

// checkAttachments looks at the function's own, [(kind, node)...]. They come before those of its instructions, whose
// records have an odd length.
func (d *Decoder) checkAttachments(body bitstream.Cursor) {
	r := &d.nested
	r.Enter(body, blockAttachments, &d.info)
	if !r.NextRecord() || len(r.Operands)%2 != 0 {
		return
	}
	for pairs := r.Operands; len(pairs) > 0; pairs = pairs[2:] {
		d.enforceKind(pairs[0])
	}
}

// checkBundles applies the rules for those that came before the current call.
func (d *Decoder) checkBundles(callee ir.Value) {
	tags := d.bundles
	d.bundles = tags[:0]
	if in := &d.f.Insts[callee]; in.Op == ir.Address && d.Module.Globals[in.Global()].Intrinsic == ir.Ignored {
		return
	}
	known := d.bundleNames()
	for _, tag := range tags {
		if tag >= uint64(len(known)) {
			ir.FailMalformed("the operand bundle %d has no name", tag)
		}
		r := ruleFor(operandBundle, known[tag])
		if r == nil {
			d.Module.Warnings.Add(unknownWarning(operandBundle, known[tag]))
		}
		d.enforce(r)
	}
}
