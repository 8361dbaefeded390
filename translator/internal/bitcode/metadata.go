package bitcode

import (
	"iter"
	"sync"

	"example.com/sz/translator/internal/bitstream"
	"example.com/sz/translator/internal/ir"
)

// Records of a metadata block that give no node an id.
const (
	metadataName        = 4
	metadataKind        = 6
	metadataNamedNode   = 10
	metadataStrings     = 35
	metadataAttachment  = 36
	metadataIndexOffset = 38
	metadataIndex       = 39
)

// moduleMetadata stays unread unless a constrained comparison asks for its predicate, the only
// metadata that changes what code means.
type moduleMetadata struct {
	blocks []bitstream.Cursor
	once   sync.Once
	// strings has an entry for each id; it is empty for nodes that are not strings.
	strings []string
}

// readModuleFlags looks for the names of two flags, which are among the strings that open a block.
// Their nodes may come after all the debug information, so they stay unread.
func (f *File) readModuleFlags() {
	for _, body := range f.metadata.blocks {
		if r := f.reader(body, blockMetadata); r.NextRecord() && r.Code == metadataStrings {
			var isPIC, isPIE bool
			for name := range eachString(r.Operands, r.Blob) {
				isPIC, isPIE = isPIC || string(name) == "PIC Level", isPIE || string(name) == "PIE Level"
			}
			f.Module.IsExecutable, f.Module.MayBeShared = isPIE, isPIC && !isPIE
			return
		}
	}
}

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

func stringCount(ops []uint64, blob []byte) uint64 {
	need(ops, 2)
	if ops[1] > uint64(len(blob)) || ops[0] > 2*ops[1] {
		tooShort()
	}
	return ops[0]
}

// eachString splits a blob that holds the strings' lengths and then their bytes.
func eachString(ops []uint64, blob []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		count := stringCount(ops, blob)
		lengths, rest := bitstream.NewCursor(blob[:ops[1]], 0), blob[ops[1]:]
		for range count {
			n := lengths.Variable(6)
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
