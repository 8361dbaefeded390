// Package types describes the types of SkSL.
//
// A value is a flat list of 32-bit slots, one for each scalar in it: a matrix column by column, an array element by
// element, and a struct field by field, with no padding. That is also how Skia lays out a runtime effect's uniforms.
//
// half and short are float and int with a lower precision. Precision picks among overloads, and changes no result:
// as on Skia's CPU back end, all arithmetic has 32 bits.
package types

import (
	"fmt"
	"sort"
)

// Kind is the shape of a type.
type Kind uint8

// The kinds of type.
const (
	KindInvalid Kind = iota // of an expression with an error; never in a checked program
	KindVoid
	KindScalar
	KindVector
	KindMatrix
	KindArray
	KindStruct
	KindChild    // shader, colorFilter and blender
	KindPipeline // SkRasterPipeline, the first argument of append
)

// Number is what a slot holds.
type Number uint8

// The contents of a slot.
const (
	NoNumber Number = iota
	FloatNumber
	IntNumber
	UintNumber
	BoolNumber
)

// A Type is immutable. Arrays are compared with Equal, and all other types may be compared as pointers.
type Type struct {
	Name   string
	Kind   Kind
	Number Number  // of a scalar, a vector or a matrix
	Low    bool    // half, short or ushort, or a vector or matrix of them
	Rows   int     // 1 for a scalar, the length of a vector, or the length of a matrix's columns
	Cols   int     // of a matrix; 1 for a scalar or a vector
	Elem   *Type   // what an index gives: a vector's scalar, a matrix's column or an array's element
	Len    int     // how many of Elem there are
	Fields []Field // of a struct
	Slots  int
	Depth  int // how many structs and arrays nest in it

	scalar *Type
	shapes *[5][5]*Type // the types with the same scalar, by columns and rows
}

// A Field is a member of a struct.
type Field struct {
	Name   string
	Type   *Type
	Offset int // in slots
}

// The types without slots.
var (
	Invalid     = &Type{Name: "<invalid>"}
	Void        = &Type{Name: "void", Kind: KindVoid}
	Shader      = &Type{Name: "shader", Kind: KindChild}
	ColorFilter = &Type{Name: "colorFilter", Kind: KindChild}
	Blender     = &Type{Name: "blender", Kind: KindChild}
	Pipeline    = &Type{Name: "SkRasterPipeline", Kind: KindPipeline}
)

// The scalars. Their vectors and matrices come from Vector and Matrix.
var (
	Float  = newScalar("float", FloatNumber, false)
	Half   = newScalar("half", FloatNumber, true)
	Int    = newScalar("int", IntNumber, false)
	Short  = newScalar("short", IntNumber, true)
	Uint   = newScalar("uint", UintNumber, false)
	Ushort = newScalar("ushort", UintNumber, true)
	Bool   = newScalar("bool", BoolNumber, false)
)

func newScalar(name string, number Number, low bool) *Type {
	shapes := new([5][5]*Type)
	scalar := &Type{Name: name, Kind: KindScalar, Number: number, Low: low, Rows: 1, Cols: 1, Slots: 1, shapes: shapes}
	scalar.scalar = scalar
	shapes[1][1] = scalar
	for rows := 2; rows <= 4; rows++ {
		vector := *scalar
		vector.Name = name + string(rune('0'+rows))
		vector.Kind = KindVector
		vector.Rows, vector.Slots = rows, rows
		vector.Elem, vector.Len = scalar, rows
		shapes[1][rows] = &vector
		for cols := 2; cols <= 4 && number == FloatNumber; cols++ {
			matrix := vector
			matrix.Name = name + string([]rune{rune('0' + cols), 'x', rune('0' + rows)})
			matrix.Kind = KindMatrix
			matrix.Cols, matrix.Slots = cols, cols*rows
			matrix.Elem, matrix.Len = &vector, cols
			shapes[cols][rows] = &matrix
		}
	}
	return scalar
}

// NewArray returns the type of n elements.
func NewArray(elem *Type, n int) *Type {
	name := fmt.Sprintf("%s[%d]", elem.Name, n)
	return &Type{Name: name, Kind: KindArray, Elem: elem, Len: n, Slots: n * elem.Slots, Depth: elem.Depth + 1}
}

// NewStruct returns a struct that differs from all others, and sets the offsets of its fields.
func NewStruct(name string, fields []Field) *Type {
	t := &Type{Name: name, Kind: KindStruct, Fields: fields}
	for i := range fields {
		fields[i].Offset = t.Slots
		t.Slots += fields[i].Type.Slots
		t.Depth = max(t.Depth, fields[i].Type.Depth+1)
	}
	return t
}

func (t *Type) String() string { return t.Name }

// Scalar returns the type of the components of a scalar, a vector or a matrix, and nil for other types.
func (t *Type) Scalar() *Type { return t.scalar }

// Vector returns the vector of n components like t's, or the scalar if n is 1.
func (t *Type) Vector(n int) *Type { return t.shapes[1][n] }

// Matrix returns the type of that shape with components like t's. One column is a vector, and only floats have more.
func (t *Type) Matrix(cols, rows int) *Type { return t.shapes[cols][rows] }

// Equal reports whether the types are the same.
func (t *Type) Equal(u *Type) bool {
	return t == u || t.Kind == KindArray && u.Kind == KindArray && t.Len == u.Len && t.Elem.Equal(u.Elem)
}

// IsInteger reports whether t is a scalar or a vector of signed or unsigned integers.
func (t *Type) IsInteger() bool { return t.Number == IntNumber || t.Number == UintNumber }

// IsNumeric reports whether t is a scalar, a vector or a matrix that allows arithmetic.
func (t *Type) IsNumeric() bool { return t.Number == FloatNumber || t.IsInteger() }

// SlotNumber returns what slot i of a value holds.
func (t *Type) SlotNumber(i int) Number {
	switch t.Kind {
	case KindArray:
		return t.Elem.SlotNumber(i % t.Elem.Slots)
	case KindStruct:
		f := t.Fields[sort.Search(len(t.Fields), func(j int) bool { return t.Fields[j].Offset > i })-1]
		return f.Type.SlotNumber(i - f.Offset)
	}
	return t.Number
}
