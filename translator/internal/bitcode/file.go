// Package bitcode reads LLVM 14 to 22 bitcode into the translator's IR.
//
// Open reads the module's tables and skips the function bodies, which state their length.
// Each worker then has a Decoder of its own for the bodies and initializers that it takes.
// Whatever would break a later pass is rejected here: ids out of range, operands of the wrong
// type, blocks without a terminator.
//
// A comment such as [type, value, flags] lists the operands of a record.
package bitcode

import (
	"bytes"
	"encoding/binary"
	"strconv"
	"strings"
	"sync"

	"example.com/sz/translator/internal/bitstream"
	"example.com/sz/translator/internal/cpu"
	"example.com/sz/translator/internal/ir"
)

// The versions of LLVM whose bitcode we read.
const (
	OldestVersion = 14
	NewestVersion = 22
)

// MaxNesting bounds the depth of types and of constants.
const MaxNesting = 10_000

// Block ids.
const (
	blockInfo           = 0
	blockModule         = 8
	blockAttributeLists = 9
	blockAttributeGroup = 10
	blockConstants      = 11
	blockFunction       = 12
	blockIdentification = 13
	blockMetadata       = 15
	blockAttachments    = 16
	blockTypes          = 17
	blockBundleTags     = 21
	blockMetadataKinds  = 22
	blockStrings        = 23
)

const (
	magic        = "BC\xc0\xde"
	wrapperMagic = "\xde\xc0\x17\x0b"
)

// A File is an opened module. Its tables do not change, so decoders share it.
type File struct {
	Module *ir.Module

	info        bitstream.BlockInfo
	stringTable string
	types       []typeEntry
	pairs       map[ir.Type]ir.Type // T to {T, i1}, the result of a cmpxchg
	attributes  []attributeList
	constants   constantTable
	globals     []globalEntry

	defaults                      cpu.Defaults
	lastFeatures, defaultFeatures resolvedFeatures

	metadataBlocks []bitstream.Cursor
	// metadata parses those on its first call.
	metadata            func() *metadataTable
	hasDebugInformation bool
	// flagsProtectAll is set if Module.Protection holds for every function, whatever its attributes.
	flagsProtectAll bool
	// kindNames and bundleNames parse their blocks on their first call.
	kindBlocks, bundleBlocks []bitstream.Cursor
	kindNames                func() map[uint64]string
	bundleNames              func() []string
	// hasSemanticInterposition is the module flag of that name.
	hasSemanticInterposition bool
	// objects has what decoders have made of the module's debug information, by ref.
	objects sync.Map
}

// IsBitcode reports whether data starts as a bitcode file does.
func IsBitcode(data []byte) bool {
	return bytes.HasPrefix(data, []byte(magic)) || bytes.HasPrefix(data, []byte(wrapperMagic))
}

// Open reads the tables of the module in data, which IsBitcode. layoutOf returns the data layout
// for a target triple, or fails. Like the passes, Open raises an *ir.Error.
func Open(data []byte, defaults cpu.Defaults, layoutOf func(triple string) ir.Layout) *File {
	f := &File{Module: &ir.Module{}, defaults: defaults}
	f.metadata = sync.OnceValue(f.readMetadata)
	f.kindNames = sync.OnceValue(f.readKindNames)
	f.bundleNames = sync.OnceValue(f.readBundleNames)
	var r bitstream.Reader
	r.Enter(bitstream.NewCursor(unwrap(data), len(magic)), 0, &f.info)
	var module bitstream.Cursor
	modules := 0
	hasStringTable := false
	for nextTopLevelBlock(&r) {
		switch r.Code {
		case blockIdentification:
			f.readIdentification(r.Body)
		case blockModule:
			module = r.Body
			modules++
		case blockStrings:
			f.readStringTable(r.Body)
			hasStringTable = true
		}
	}
	switch {
	case modules > 1:
		ir.FailUnsupported("the file holds %d modules; split it with llvm-modextract", modules)
	case modules == 0:
		ir.FailMalformed("the file holds no module; it is truncated or damaged")
	case f.Module.LLVMVersion == 0:
		ir.FailMalformed("the file does not say which LLVM wrote it")
	case !hasStringTable:
		ir.FailMalformed("the file has no string table; it is truncated or damaged")
	}
	m := moduleReader{File: f, layoutOf: layoutOf}
	m.read(module)
	return f
}

// nextTopLevelBlock advances r to the next block of the file, if there is one.
func nextTopLevelBlock(r *bitstream.Reader) bool {
	// A block's header alone takes 64 bits; less than that, or zeros, is padding.
	if r.BitsLeft() < 64 {
		return false
	}
	return r.Next() == bitstream.SubBlock
}

// unwrap strips the header that some platforms put before the stream. Its words are magic, version, offset and size.
func unwrap(data []byte) []byte {
	if !bytes.HasPrefix(data, []byte(wrapperMagic)) {
		return data
	}
	if len(data) >= 16 {
		offset := uint64(binary.LittleEndian.Uint32(data[8:]))
		size := uint64(binary.LittleEndian.Uint32(data[12:]))
		if offset+size <= uint64(len(data)) && bytes.HasPrefix(data[offset:offset+size], []byte(magic)) {
			return data[offset : offset+size]
		}
	}
	ir.FailMalformed("the wrapper header points at no bitcode; the file is truncated or damaged")
	return nil
}

func (f *File) reader(body bitstream.Cursor, id uint64) *bitstream.Reader {
	r := &bitstream.Reader{}
	r.Enter(body, id, &f.info)
	return r
}

func (f *File) readIdentification(body bitstream.Cursor) {
	const codeProducer, codeEpoch = 1, 2
	for r := f.reader(body, blockIdentification); r.NextRecord(); {
		switch r.Code {
		case codeProducer:
			f.Module.LLVMVersion = producerVersion(text(r.Operands))
		case codeEpoch:
			need(r.Operands, 1)
			if epoch := r.Operands[0]; epoch != 0 {
				ir.FailUnsupported("bitcode of epoch %d, which is newer than LLVM %d's", epoch, NewestVersion)
			}
		}
	}
}

func producerVersion(producer string) int {
	major, _, _ := strings.Cut(strings.TrimPrefix(producer, "LLVM"), ".")
	version, err := strconv.Atoi(major)
	const outOfRange = "bitcode from LLVM %d is %s than the versions that the translator reads, %d to %d"
	switch {
	case err != nil:
		const format = "bitcode from %q; the translator reads that of LLVM %d to %d"
		ir.FailUnsupported(format, producer, OldestVersion, NewestVersion)
	case version > NewestVersion:
		ir.FailUnsupported(outOfRange, version, "newer", OldestVersion, NewestVersion)
	case version < OldestVersion:
		ir.FailUnsupported(outOfRange+"; a newer opt upgrades it", version, "older", OldestVersion, NewestVersion)
	}
	return version
}

func (f *File) readStringTable(body bitstream.Cursor) {
	for r := f.reader(body, blockStrings); r.NextRecord(); {
		f.stringTable = string(r.Blob)
	}
}
