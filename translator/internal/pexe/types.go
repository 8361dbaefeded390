package pexe

import (
	"slices"

	"example.com/sz/translator/internal/bitstream"
	"example.com/sz/translator/internal/ir"
)

// Records of the type block.
const (
	typeCount    = 1
	typeVoid     = 2
	typeFloat    = 3
	typeDouble   = 4
	typeInteger  = 7  // [width]
	typeVector   = 12 // [lanes, element]
	typeFunction = 21 // [is variadic, result, parameters...]
)

// valueTypes is all the types that a value of a pexe can have.
var valueTypes = [...]ir.Type{
	ir.I1, ir.I8, ir.I16, ir.I32, ir.I64, ir.F32, ir.F64, ir.V16I8, ir.V8I16, ir.V4I32, ir.V4F32,
	ir.Vector(4, ir.I1), ir.Vector(8, ir.I1), ir.Vector(16, ir.I1),
}

func (f *File) readTypes(body bitstream.Cursor) {
	const tooMany = 256 // bits or lanes
	for r := f.reader(body, blockTypes); r.NextRecord(); {
		var entry typeEntry
		switch ops := r.Operands; r.Code {
		case typeCount:
			continue
		case typeVoid:
		case typeFloat:
			entry.Type = ir.F32
		case typeDouble:
			entry.Type = ir.F64
		case typeInteger:
			need(ops, 1)
			entry.Type = ir.Int(int(min(ops[0], tooMany)))
		case typeVector:
			need(ops, 2)
			element := f.valueType(ops[1])
			if element.IsVector() {
				ir.FailMalformed("a vector of vectors")
			}
			entry.Type = ir.Vector(int(min(ops[0], tooMany)), element)
		case typeFunction:
			entry.signature = f.readSignature(ops)
		default:
			ir.FailMalformed("the unknown type record %d", r.Code)
		}
		if entry.Type != ir.Void && !slices.Contains(valueTypes[:], entry.Type) {
			ir.FailMalformed("a pexe cannot have the type %v", entry.Type)
		}
		f.types = append(f.types, entry)
	}
}

func (f *File) readSignature(ops []uint64) signature {
	need(ops, 2)
	if ops[0] != 0 {
		ir.FailMalformed("a pexe cannot have a variadic function")
	}
	if len(ops)-2 > maxParameters {
		ir.FailUnsupported("a function of more than %d parameters", maxParameters)
	}
	sig := append(make(signature, 0, len(ops)-1), f.resultType(ops[1]))
	for _, id := range ops[2:] {
		sig = append(sig, f.valueType(id))
	}
	return sig
}

func (f *File) entryAt(id uint64) *typeEntry {
	if id >= uint64(len(f.types)) {
		ir.FailMalformed("type %d does not exist", id)
	}
	return &f.types[id]
}

// resultType is a type of values, or void.
func (f *File) resultType(id uint64) ir.Type {
	entry := f.entryAt(id)
	if entry.signature != nil {
		ir.FailMalformed("a value has the type of a function")
	}
	return entry.Type
}

func (f *File) valueType(id uint64) ir.Type {
	t := f.resultType(id)
	if t == ir.Void {
		ir.FailMalformed("a value has the type void")
	}
	return t
}

// checkPassed rejects small integers as arguments and results, since a pexe has no zeroext or signext.
func checkPassed(t ir.Type) {
	if t == ir.I1 || t == ir.I8 || t == ir.I16 {
		ir.FailMalformed("a function of a pexe cannot take or give an %v", t)
	}
}
