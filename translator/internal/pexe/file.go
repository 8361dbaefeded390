// Package pexe reads finalized PNaCl bitcode into the translator's IR, and prints it as LLVM text.
//
// A pexe is a whole program in a frozen subset of LLVM 3.3. It has no pointers, aggregates,
// attributes or variadic functions: an address is an i32, and a variable is bytes and relocations.
// The records are those of the PNaCl Bitcode Reference Manual.
//
// As in package bitcode, Open reads the tables and skips the bodies, each worker has a Decoder
// of its own, and whatever would break a later pass is rejected here. A comment such as [type, value]
// lists the operands of a record.
package pexe

import (
	"bytes"
	"encoding/binary"

	"example.com/sz/translator/internal/bitstream"
	"example.com/sz/translator/internal/ir"
)

// Block ids.
const (
	blockInfo      = 0
	blockModule    = 8
	blockConstants = 11
	blockFunction  = 12
	blockNames     = 14
	blockTypes     = 17
	blockVariables = 19
)

const (
	magic = "PEXE"
	// header announces one field, of four bytes: the version, which follows it.
	header     = magic + "\x01\x00\x08\x00\x11\x00\x04\x00"
	headerSize = len(header) + 4
	version    = 2
)

// word is the type of an address.
const word = ir.I32

// maxParameters keeps the work linear in the size of the file, where many functions can share a signature.
const maxParameters = 1 << 12

// A File is an opened pexe. It does not change, so decoders share it.
//
// The ids of Module.Globals are those of the pexe's values: the functions, then the variables. One
// more global follows them: llvm.trap, which a division by zero calls.
type File struct {
	Module *ir.Module

	machine   *machine
	info      bitstream.BlockInfo
	types     []typeEntry
	functions []function
	variables []variable
	elements  []element
	data      []byte
}

// A typeEntry is a type of values, or else a signature.
type typeEntry struct {
	ir.Type
	signature signature
}

// A signature is a result and then the parameters.
type signature []ir.Type

func (s signature) result() ir.Type { return s[0] }

func (s signature) parameters() []ir.Type { return s[1:] }

type function struct {
	signature signature
	body      bitstream.Cursor
	// intrinsic is nil for an ordinary function.
	intrinsic *intrinsic
}

// IsPexe reports whether data starts as a pexe does.
func IsPexe(data []byte) bool { return bytes.HasPrefix(data, []byte(magic)) }

// Open reads the tables of the program in data, as a module for a triple. Like the passes, it raises an *ir.Error.
func Open(data []byte, triple string) *File {
	checkHeader(data)
	f := &File{machine: machineFor(triple), Module: &ir.Module{
		SourceFile: "pexe",
		Triple:     triple,
		// Versions of LLVM agree on how each type that a pexe can have is passed.
		LLVMVersion: 14,
		// PNaCl aligns an i64 to 8 where x86 does to 4, but a pexe's structs are laid out already.
		Layout: ir.Layout{Word: word, I64Align: 4, WideIntAlign: 4, F80Align: 4},
	}}
	r := f.reader(bitstream.NewCursor(data, headerSize), 0)
	hasModule := r.BitsLeft() >= 64 && r.Next() == bitstream.SubBlock && r.Code == blockModule
	if !hasModule {
		ir.FailMalformed("the pexe holds no module; it is truncated or damaged")
	}
	f.readModule(r.Body)
	return f
}

func checkHeader(data []byte) {
	switch {
	case len(data) < headerSize:
		ir.FailMalformed("the pexe is truncated within its header")
	case !bytes.HasPrefix(data, []byte(header)):
		ir.FailMalformed("the pexe's header is not that of a finalized program; run pnacl-finalize")
	}
	if v := binary.LittleEndian.Uint32(data[len(header):]); v != version {
		ir.FailUnsupported("a pexe of version %d; the stable format is version %d", v, version)
	}
}

func (f *File) reader(body bitstream.Cursor, id uint64) *bitstream.Reader {
	r := &bitstream.Reader{}
	r.Enter(body, id, &f.info)
	return r
}

func (f *File) readModule(body bitstream.Cursor) {
	var bodies []bitstream.Cursor
	hasVariables := false
	r := f.reader(body, blockModule)
	for entry := r.Next(); entry != bitstream.End; entry = r.Next() {
		switch {
		case hasVariables && (entry == bitstream.Record || r.Code == blockVariables):
			ir.FailMalformed("a declaration follows the block of variables")
		case entry == bitstream.Record:
			f.moduleRecord(r.Code, r.Operands)
		case r.Code == blockInfo:
			f.info.Read(r.Body)
		case r.Code == blockTypes:
			f.readTypes(r.Body)
		case r.Code == blockVariables:
			f.readVariables(r.Body)
			hasVariables = true
		case r.Code == blockNames:
			f.readNames(r.Body)
		case r.Code == blockFunction:
			bodies = append(bodies, r.Body)
		default:
			ir.FailMalformed("the module has the unknown block %d", r.Code)
		}
	}
	f.assignBodies(bodies)
	f.assignSymbols()
	f.checkRelocations()
	f.Module.Globals = append(f.Module.Globals, ir.Global{
		Name: "llvm.trap", Kind: ir.Function, IsCode: true, Intrinsic: ir.Trap, Personality: ir.NoGlobal,
	})
}

// globalCount is the number of the pexe's own globals, without llvm.trap.
func (f *File) globalCount() int { return len(f.functions) + len(f.variables) }

func (f *File) moduleRecord(code uint64, ops []uint64) {
	const codeVersion, codeFunction = 1, 8
	switch code {
	case codeVersion:
		need(ops, 1)
		if ops[0] != 1 {
			ir.FailUnsupported("version %d of a pexe's module block", ops[0])
		}
	case codeFunction:
		f.declareFunction(ops)
	default:
		ir.FailMalformed("the module has the unknown record %d", code)
	}
}

// declareFunction reads [type, convention, is declaration, linkage].
func (f *File) declareFunction(ops []uint64) {
	const external, internal = 0, 3
	need(ops, 4)
	sig := f.entryAt(ops[0]).signature
	convention := ops[1]
	defined := ops[2] == 0
	linkage := ops[3]
	isValidLinkage := linkage == external || linkage == internal && defined
	if sig == nil || convention != uint64(ir.CConv) || !isValidLinkage {
		ir.FailMalformed("function %d has a type, convention or linkage that a pexe cannot have", len(f.functions))
	}
	g := ir.Global{
		Kind: ir.Function, Type: sig.result(), IsCode: true,
		Defined: defined, DSOLocal: defined, Personality: ir.NoGlobal,
	}
	if linkage == internal {
		g.Linkage = ir.Internal
	}
	f.Module.Globals = append(f.Module.Globals, g)
	f.functions = append(f.functions, function{signature: sig})
}

func (f *File) assignBodies(bodies []bitstream.Cursor) {
	defined := 0
	for id := range f.functions {
		if !f.Module.Globals[id].Defined {
			continue
		}
		if defined < len(bodies) {
			f.functions[id].body = bodies[defined]
		}
		defined++
	}
	if defined != len(bodies) {
		ir.FailMalformed("the module defines %d functions but holds %d bodies", defined, len(bodies))
	}
}

var errTooShort = &ir.Error{Kind: ir.Malformed, Message: "a record has too few operands"}

// need rejects a record that has fewer than n operands.
func need(operands []uint64, n int) {
	if len(operands) < n {
		panic(errTooShort)
	}
}

// alignment decodes log2(bytes)+1. Zero means unspecified, and no type of a pexe needs more than 8.
func alignment(encoded uint64) uint64 {
	const largest = 29
	switch {
	case encoded == 0:
		return 8
	case encoded-1 > largest:
		ir.FailMalformed("an alignment of 2^%d", encoded-1)
	}
	return 1 << (encoded - 1)
}

// signed decodes a number whose sign is in its lowest bit.
func signed(encoded uint64) uint64 {
	switch {
	case encoded&1 == 0:
		return encoded >> 1
	case encoded == 1:
		return 1 << 63
	}
	return -(encoded >> 1)
}
