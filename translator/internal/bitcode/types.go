package bitcode

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"

	"example.com/sz/translator/internal/bitstream"
	"example.com/sz/translator/internal/ir"
)

// Records of the type block.
const (
	typeCount         = 1
	typeVoid          = 2
	typeFloat         = 3
	typeDouble        = 4
	typeLabel         = 5
	typeOpaque        = 6
	typeInteger       = 7
	typePointer       = 8
	typeHalf          = 10
	typeArray         = 11
	typeVector        = 12
	typeFP80          = 13
	typeFP128         = 14
	typePPCFP128      = 15
	typeMetadata      = 16
	typeMMX           = 17
	typeLiteralStruct = 18
	typeStructName    = 19
	typeNamedStruct   = 20
	typeFunction      = 21
	typeToken         = 22
	typeBFloat        = 23
	typeAMX           = 24
	typeOpaquePointer = 25
	typeTarget        = 26
)

// metadataType is the first of the opaque types, so that calls can recognize it without a look-up.
var metadataType = ir.Indexed(ir.KindOpaque, 0)

// maxObjectSize keeps sums of offsets from overflowing.
const maxObjectSize = 1 << 62

type typeEntry struct {
	ir.Type
	// depth is how deeply aggregates nest in the type.
	depth uint32
	isMMX bool
	// hasPointers is ir.AttrPointers for a value of the type. isPointer is only for finding that out.
	hasPointers, isPointer bool
	signature              *signature
}

type signature struct {
	// types is the result, then the parameters.
	types    []ir.Type
	variadic bool
	hasMMX   bool
	// withPointers lists the parameters that get ir.AttrPointers.
	withPointers []int
}

// markPointers sets ir.AttrPointers in attrs, which has an entry for each argument that is not metadata.
func (s *signature) markPointers(attrs []ir.Attr) {
	for _, i := range s.withPointers {
		if i < len(attrs) {
			attrs[i] |= ir.AttrPointers
		}
	}
}

func (s *signature) result() ir.Type { return s.types[0] }

func (s *signature) parameters() []ir.Type { return s.types[1:] }

func (f *File) typeAt(id uint64) ir.Type {
	if id >= uint64(len(f.types)) {
		badType(id)
	}
	return f.types[id].Type
}

func badType(id uint64) { ir.FailMalformed("type %d is not defined", id) }

func (f *File) signatureAt(id uint64) *signature {
	f.typeAt(id)
	if f.types[id].signature == nil {
		ir.FailMalformed("type %d is not a function's", id)
	}
	return f.types[id].signature
}

type typeReader struct {
	*File
	// interned gives all structs or arrays with the same members one id. Pointers are read as integers,
	// so one value may be used at types that LLVM tells apart.
	interned map[string]ir.Type
	// key identifies the aggregate being read, in interned.
	key []byte
}

func (f *File) readTypes(body bitstream.Cursor) {
	t := typeReader{File: f, interned: map[string]ir.Type{}}
	f.pairs = map[ir.Type]ir.Type{}
	f.Module.OpaqueNames = append(f.Module.OpaqueNames, "metadata", "function")
	for r := f.reader(body, blockTypes); r.NextRecord(); {
		if r.Code != typeCount && r.Code != typeStructName {
			f.types = append(f.types, t.entry(r.Code, r.Operands))
		}
	}
}

func (t *typeReader) entry(code uint64, ops []uint64) typeEntry {
	switch code {
	case typeFunction: // [is variadic, result, parameters...]
		need(ops, 2)
		s := &signature{variadic: ops[0] != 0, types: t.list(ops[1:])}
		s.hasMMX = slices.ContainsFunc(ops[1:], func(id uint64) bool { return t.types[id].isMMX })
		for i, id := range ops[2:] {
			if t.hasPointers(id) {
				s.withPointers = append(s.withPointers, i)
			}
		}
		return typeEntry{Type: ir.Indexed(ir.KindOpaque, 1), signature: s}
	case typeArray: // [length, element]
		need(ops, 2)
		array := t.array(ops[0], t.typeAt(ops[1]))
		return typeEntry{Type: array, depth: t.depthAbove(ops[1:2]), hasPointers: t.isOrHasPointers(ops[1])}
	case typeLiteralStruct, typeNamedStruct: // [is packed, fields...]
		need(ops, 1)
		structure := t.structure(ops[0] != 0, t.list(ops[1:]))
		hasPointers := slices.ContainsFunc(ops[1:], t.hasPointers)
		return typeEntry{Type: structure, depth: t.depthAbove(ops[1:]), hasPointers: hasPointers}
	case typeVector:
		vector := t.simple(code, ops)
		return typeEntry{Type: vector, hasPointers: t.isOrHasPointers(ops[1])}
	}
	isPointer := code == typePointer || code == typeOpaquePointer
	return typeEntry{Type: t.simple(code, ops), isMMX: code == typeMMX, isPointer: isPointer}
}

func (t *typeReader) hasPointers(id uint64) bool { return t.types[id].hasPointers }

func (t *typeReader) isOrHasPointers(id uint64) bool {
	return t.types[id].isPointer || t.hasPointers(id)
}

func (t *typeReader) list(ids []uint64) []ir.Type {
	types := make([]ir.Type, len(ids))
	for i, id := range ids {
		types[i] = t.typeAt(id)
	}
	return types
}

// depthAbove is the depth of an aggregate that has these members.
func (t *typeReader) depthAbove(members []uint64) (depth uint32) {
	for _, id := range members {
		depth = max(depth, t.types[id].depth)
	}
	if depth >= MaxNesting {
		ir.FailUnsupported("a type nested more than %d deep", MaxNesting)
	}
	return depth + 1
}

var plainTypes = [...]ir.Type{
	typeFloat:  ir.F32,
	typeDouble: ir.F64,
	typeHalf:   ir.F16,
	typeBFloat: ir.BF16,
	typeFP80:   ir.F80,
	typeFP128:  ir.F128,
	typeMMX:    ir.F64, // it lives in an SSE register, whose instructions can do all that MMX does
}

var opaqueNames = [...]string{
	typeLabel:    "label",
	typeOpaque:   "an opaque struct",
	typePPCFP128: "ppc_fp128",
	typeToken:    "token",
	typeAMX:      "x86_amx",
	typeTarget:   "a target extension type",
}

func (t *typeReader) simple(code uint64, ops []uint64) ir.Type {
	switch code {
	case typeVoid:
		return ir.Void
	case typeMetadata:
		return metadataType
	case typeFloat, typeDouble, typeHalf, typeBFloat, typeFP80, typeFP128, typeMMX:
		return plainTypes[code]
	case typeLabel, typeOpaque, typePPCFP128, typeToken, typeAMX, typeTarget:
		return t.opaque(opaqueNames[code])
	case typeInteger:
		need(ops, 1)
		width := ops[0]
		if width == 0 || width > ir.MaxIntBits {
			ir.FailMalformed("an integer type of %d bits", width)
		}
		return ir.Int(int(width))
	case typePointer: // [pointee, address space]
		return t.pointer(optional(ops, 1))
	case typeOpaquePointer: // [address space]
		return t.pointer(optional(ops, 0))
	case typeVector: // [lanes, element, is scalable]
		need(ops, 2)
		return t.vector(ops[0], t.typeAt(ops[1]), optional(ops, 2) != 0)
	}
	ir.FailMalformed("the unknown type record %d", code)
	return ir.Void
}

// opaque stands for a type that we cannot translate. Only its use is an error.
func (t *typeReader) opaque(name string) ir.Type {
	t.Module.OpaqueNames = append(t.Module.OpaqueNames, name)
	return ir.Indexed(ir.KindOpaque, len(t.Module.OpaqueNames)-1)
}

func (t *typeReader) pointer(addressSpace uint64) ir.Type {
	if addressSpace != 0 {
		return t.opaque(fmt.Sprintf("ptr addrspace(%d)", addressSpace))
	}
	return t.Module.Layout.Word
}

func (t *typeReader) vector(lanes uint64, element ir.Type, scalable bool) ir.Type {
	if lanes == 0 || element.IsVector() || element.IsAggregate() || element == ir.Void {
		ir.FailMalformed("a vector of %d times %v", lanes, element)
	}
	if scalable {
		return t.opaque(fmt.Sprintf("<vscale x %d x %s>", lanes, t.Module.TypeName(element)))
	}
	if !element.IsNumeric() || lanes > ir.MaxLanes || element.Bits() > ir.MaxElementBits {
		return t.opaque(fmt.Sprintf("<%d x %s>", lanes, t.Module.TypeName(element)))
	}
	return ir.Vector(int(lanes), element)
}

func (t *typeReader) nodes(member ir.Type) uint64 {
	if member.IsAggregate() {
		return t.Module.Aggregate(member).Nodes
	}
	return 0
}

// saturatingProduct multiplies, and saturates at maxObjectSize.
func saturatingProduct(a, b uint64) uint64 {
	if high, low := bits.Mul64(a, b); high == 0 {
		return min(low, maxObjectSize)
	}
	return maxObjectSize
}

func (t *typeReader) array(length uint64, element ir.Type) ir.Type {
	t.key = append(t.key[:0], 'a')
	t.key = binary.AppendUvarint(t.key, length)
	t.key = binary.AppendUvarint(t.key, uint64(element))
	a := ir.Aggregate{Element: element, Length: length, Align: 1, Unsized: !t.Module.IsSized(element)}
	if !a.Unsized {
		a.Size = saturatingProduct(length, t.Module.SizeOf(element))
		a.Align = t.Module.AlignOf(element)
		a.Nodes = saturatingProduct(length, t.nodes(element)+1)
	}
	return t.intern(a)
}

func (t *typeReader) structure(packed bool, fields []ir.Type) ir.Type {
	t.key = append(t.key[:0], 's')
	if packed {
		t.key[0] = 'p'
	}
	a := ir.Aggregate{Fields: fields, Offsets: make([]uint64, len(fields)), Length: uint64(len(fields)), Align: 1}
	for i, field := range fields {
		t.key = binary.AppendUvarint(t.key, uint64(field))
		if !t.Module.IsSized(field) {
			a.Unsized = true
			continue
		}
		if !packed {
			align := t.Module.AlignOf(field)
			a.Size = ir.AlignUp(a.Size, align)
			a.Align = max(a.Align, align)
		}
		a.Offsets[i] = a.Size
		a.Size = min(a.Size+t.Module.SizeOf(field), maxObjectSize)
		a.Nodes = min(a.Nodes+t.nodes(field)+1, maxObjectSize)
	}
	a.Size = ir.AlignUp(a.Size, a.Align)
	result := t.intern(a)
	if !packed && len(fields) == 2 && fields[1] == ir.I1 {
		t.pairs[fields[0]] = result
	}
	return result
}

func (t *typeReader) intern(a ir.Aggregate) ir.Type {
	known, ok := t.interned[string(t.key)]
	if !ok {
		a.Unsized = a.Unsized || a.Size >= maxObjectSize
		known = ir.Indexed(ir.KindAggregate, len(t.Module.Aggregates))
		t.Module.Aggregates = append(t.Module.Aggregates, a)
		t.interned[string(t.key)] = known
	}
	return known
}

// sized checks that t has a size, so that values of it can exist, and returns it.
func (f *File) sized(t ir.Type) ir.Type {
	if !t.IsNumeric() {
		f.checkSized(t)
	}
	return t
}

// checkSized descends into an unsized type, to name the member at fault.
func (f *File) checkSized(t ir.Type) {
	m := f.Module
	for !m.IsSized(t) {
		if !t.IsAggregate() {
			ir.FailUnsupported("a value of type %s", m.TypeName(t))
		}
		a := m.Aggregate(t)
		t = a.Element
		for _, field := range a.Fields {
			t = field
			if !m.IsSized(field) {
				break
			}
		}
		if m.IsSized(t) {
			ir.FailUnsupported("a type of 2^62 bytes or more")
		}
	}
}

// passable checks that a call can pass and return all the types of s, and returns it.
func (s *signature) passable() *signature {
	if s.hasMMX {
		ir.FailUnsupported("passing x86_mmx")
	}
	return s
}
