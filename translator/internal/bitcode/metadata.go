package bitcode

import (
	"iter"
	"sync"

	"example.com/sz/translator/internal/bitstream"
	"example.com/sz/translator/internal/ir"
)

// Records of a metadata block that do not define exactly one node.
const (
	metadataName        = 4
	metadataKind        = 6
	metadataNamedNode   = 10
	metadataStrings     = 35
	metadataAttachment  = 36
	metadataIndexOffset = 38
	metadataIndex       = 39
)

// moduleMetadata is read lazily, when a constrained comparison needs its predicate. No other metadata
// changes what code means.
type moduleMetadata struct {
	blocks []bitstream.Cursor
	once   sync.Once
	// strings has an entry for each id; it is empty for nodes that are not strings.
	strings []string
}

// readModuleFlags finds out whether the module is PIC or PIE. The flags' nodes may come after all the debug
// information, so it only looks for their names among the strings that open a block.
func (f *File) readModuleFlags() {
	for _, body := range f.metadata.blocks {
		r := f.reader(body, blockMetadata)
		hasRecord := r.NextRecord()
		if !hasRecord || r.Code != metadataStrings {
			continue
		}
		var isPIC, isPIE bool
		for name := range eachString(r.Operands, r.Blob) {
			switch string(name) {
			case "PIC Level":
				isPIC = true
			case "PIE Level":
				isPIE = true
			}
		}
		f.Module.IsExecutable = isPIE
		f.Module.MayBeShared = isPIC && !isPIE
		return
	}
}

// metadataString is the string with a metadata id. The module's ids come first, then the function's.
func (d *Decoder) metadataString(id uint64) string {
	module := &d.metadata
	module.once.Do(func() {
		for _, body := range module.blocks {
			module.strings = d.appendMetadata(module.strings, body)
		}
	})
	if id < uint64(len(module.strings)) {
		return module.strings[id]
	}
	if len(d.localStrings) == 0 && d.localMetadata.BitsLeft() > 0 {
		d.localStrings = d.appendMetadata(d.localStrings, d.localMetadata)
	}
	id -= uint64(len(module.strings))
	if id >= uint64(len(d.localStrings)) {
		ir.FailMalformed("a call names metadata that is not defined")
	}
	return d.localStrings[id]
}

func (f *File) appendMetadata(strings []string, body bitstream.Cursor) []string {
	for r := f.reader(body, blockMetadata); r.NextRecord(); {
		if r.Code == metadataStrings {
			for s := range eachString(r.Operands, r.Blob) {
				strings = append(strings, string(s))
			}
		} else if definesNode(r.Code) {
			strings = append(strings, "")
		}
	}
	return strings
}

func definesNode(code uint64) bool {
	switch code {
	case metadataName, metadataKind, metadataNamedNode, metadataAttachment, metadataIndexOffset, metadataIndex:
		return false
	}
	return true
}

// stringsHeader checks and returns the operands of a metadataStrings record. The blob holds the lengths of
// count strings, and from offset on their bytes.
func stringsHeader(ops []uint64, blob []byte) (count, offset uint64) {
	need(ops, 2)
	count, offset = ops[0], ops[1]
	if offset > uint64(len(blob)) || count > 2*offset {
		tooShort()
	}
	return count, offset
}

// eachString iterates over the strings of a metadataStrings record.
func eachString(ops []uint64, blob []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		count, offset := stringsHeader(ops, blob)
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
