package bitcode

import (
	"iter"
	"math"

	"example.com/sz/translator/internal/bitstream"
	"example.com/sz/translator/internal/ir"
)

// This file indexes metadata, for branch weights, debug information, module flags and constrained comparisons.
//
// Strings and nodes share one series of ids: the module's, and then those of the current function. Most functions
// need none of their own, so those are parsed on first use. Metadata does not change what code means, so a
// reference to a node that is missing, or of the wrong kind, reads as none.

// Records of a metadata block. The operands that name a string or a node hold a ref, unless a comment says "id".
// The code that reads an entity lists its operands.
const (
	metadataValue            = 2 // [type, value]
	metadataNode             = 3 // [operands...]
	metadataName             = 4
	metadataKind             = 6
	metadataLocation         = 7 // [is distinct, line, column, id of the scope, inlined at]
	metadataNamedNode        = 10
	metadataSubrange         = 13
	metadataEnumerator       = 14
	metadataBasicType        = 15
	metadataFile             = 16 // [is distinct, name, directory]
	metadataDerivedType      = 17
	metadataComposite        = 18
	metadataSubroutineType   = 19
	metadataUnit             = 20
	metadataSubprogram       = 21
	metadataBlock            = 22 // [is distinct, scope, file]
	metadataBlockFile        = 23 // likewise
	metadataNamespace        = 24 // [flags, scope, name]
	metadataTemplateType     = 25
	metadataTemplateValue    = 26
	metadataGlobalVariable   = 27
	metadataLocalVariable    = 28
	metadataExpression       = 29
	metadataImport           = 31
	metadataStrings          = 35
	metadataAttachment       = 36
	metadataGlobalExpression = 37
	metadataIndexOffset      = 38
	metadataIndex            = 39
)

// keptOperands is how many of a record's operands may be needed.
var keptOperands = [...]int{
	metadataValue: 2, metadataNode: math.MaxInt, metadataLocation: 5, metadataFile: 3,
	metadataSubrange: 4, metadataEnumerator: 4, metadataBasicType: 6, metadataDerivedType: 12, metadataComposite: 17,
	metadataSubroutineType: 3, metadataUnit: unitImports + 1, metadataSubprogram: subprogramRetained + 1,
	metadataBlock: 3, metadataBlockFile: 3, metadataNamespace: 3, metadataTemplateType: 3, metadataTemplateValue: 6,
	metadataGlobalVariable: 10, metadataLocalVariable: 8, metadataExpression: math.MaxInt, metadataImport: 6,
	metadataGlobalExpression: 3,
}

// A ref is one more than the id of a string or a node, or zero for none.
type ref uint32

// A node is the first operands of a record.
type node struct {
	code     uint8
	operands []uint32
	// highs follows the operands, with their high halves, if any has one.
	highs []uint32
}

func (n node) wide(i int) uint64 {
	if i < len(n.highs) {
		return uint64(n.highs[i])<<32 | uint64(n.operands[i])
	}
	return uint64(n.operand(i))
}

func (n node) operand(i int) uint32 {
	if i < len(n.operands) {
		return n.operands[i]
	}
	return 0
}

func (n node) ref(i int) ref { return ref(n.operand(i)) }

// A metadataTable holds the strings and nodes of some blocks, by id.
type metadataTable struct {
	entries  []metadataEntry
	operands []uint32
	text     []byte
	// names is those of the named nodes that are not empty, and flags the ids in the one for the module's flags.
	names []string
	flags []uint64
	// attached is the metadata of variables and declarations that may matter.
	attached []attachment
	// described is their debug information, and units the ids of the compile units.
	described []attachment
	units     []uint64
	// entities is indexed like entries, once it is filled in.
	entities []*ir.Entity
}

// A metadataEntry delimits a node's operands, or with the code metadataStrings a string's text.
type metadataEntry struct {
	code       uint8
	hasHighs   bool
	start, end uint32
}

func (t *metadataTable) reset() {
	t.entries = t.entries[:0]
	t.operands = t.operands[:0]
	t.text = t.text[:0]
	t.entities = t.entities[:0]
}

func (t *metadataTable) read(r *bitstream.Reader) {
	var name string
	for r.NextRecord() {
		switch r.Code {
		case metadataKind, metadataIndexOffset, metadataIndex:
		case metadataName:
			name = text(r.Operands)
		case metadataNamedNode:
			if name == unitsName {
				t.units = append(t.units, r.Operands...)
			}
			if name == moduleFlagsName {
				t.flags = append(t.flags, r.Operands...)
			} else if len(r.Operands) > 0 {
				t.names = append(t.names, name)
			}
		case metadataAttachment: // [global, (kind, node)...]
			for i := 1; i < len(r.Operands); i += 2 {
				a := attachment{r.Operands[0], r.Operands[i], ref(optional(r.Operands, i+1) + 1)}
				if a.kind >= firstRareKind || a.kind == associatedKind {
					t.attached = append(t.attached, a)
				} else if a.kind == debugKind {
					t.described = append(t.described, a)
				}
			}
		case metadataStrings:
			for s := range eachString(r.Operands, r.Blob) {
				start := uint32(len(t.text))
				t.text = append(t.text, s...)
				t.entries = append(t.entries, metadataEntry{metadataStrings, false, start, uint32(len(t.text))})
			}
		default:
			t.addNode(r.Code, r.Operands)
		}
	}
}

func (t *metadataTable) addNode(code uint64, operands []uint64) {
	if code >= uint64(len(keptOperands)) {
		code = 0
	}
	start := uint32(len(t.operands))
	operands = operands[:min(len(operands), keptOperands[code])]
	var highs uint64
	for _, operand := range operands {
		t.operands = append(t.operands, uint32(operand))
		highs |= operand >> 32
	}
	t.entries = append(t.entries, metadataEntry{uint8(code), highs != 0, start, uint32(len(t.operands))})
	for i := 0; highs != 0 && i < len(operands); i++ {
		t.operands = append(t.operands, uint32(operands[i]>>32))
	}
}

func (t *metadataTable) node(r ref) node {
	if r == 0 || int(r) > len(t.entries) || t.entries[r-1].code == metadataStrings {
		return node{}
	}
	e := t.entries[r-1]
	n := node{code: e.code, operands: t.operands[e.start:e.end]}
	if e.hasHighs {
		n.highs = t.operands[e.end:][:len(n.operands)]
	}
	return n
}

func (t *metadataTable) string(r ref) string {
	if r == 0 || int(r) > len(t.entries) || t.entries[r-1].code != metadataStrings {
		return ""
	}
	e := t.entries[r-1]
	return string(t.text[e.start:e.end])
}

// readMetadata is File.metadata.
func (f *File) readMetadata() *metadataTable {
	t := new(metadataTable)
	for _, body := range f.metadataBlocks {
		t.read(f.reader(body, blockMetadata))
	}
	return t
}

// tableOf finds the table that a ref is in, and its ref there.
func (d *Decoder) tableOf(r ref) (*metadataTable, ref) {
	module := d.metadata()
	if int(r) <= len(module.entries) {
		return module, r
	}
	if d.localBlock.BitsLeft() > 0 {
		d.nested.Enter(d.localBlock, blockMetadata, &d.info)
		d.localMetadata.read(&d.nested)
		d.localBlock = bitstream.Cursor{}
	}
	return &d.localMetadata, r - ref(len(module.entries))
}

func (d *Decoder) node(r ref) node {
	table, r := d.tableOf(r)
	return table.node(r)
}

func (d *Decoder) metadataString(r ref) string {
	table, r := d.tableOf(r)
	return table.string(r)
}

// eachString iterates over the strings of a metadataStrings record: [count, offset]. The blob holds their lengths,
// and from offset on their bytes.
func eachString(ops []uint64, blob []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		need(ops, 2)
		count, offset := ops[0], ops[1]
		if offset > uint64(len(blob)) || count > 2*offset {
			tooShort()
		}
		lengths := bitstream.NewCursor(blob[:offset], 0)
		rest := blob[offset:]
		for range count {
			n := lengths.VBR(6)
			if n > uint64(len(rest)) {
				tooShort()
			}
			if !yield(rest[:n]) {
				return
			}
			rest = rest[n:]
		}
	}
}
