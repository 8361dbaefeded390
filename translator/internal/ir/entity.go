package ir

import "debug/dwarf"

// An Entity is something that the source declares: a type, a member, a scope, a function or a variable. Entities form
// a graph with cycles. Each has one address within a module, and does not change once it is read.
type Entity struct {
	Tag               dwarf.Tag
	Flags             EntityFlags
	Line              uint32
	Name, LinkageName string
	File              *SourceFile
	// Scope is nil at the top level, and Type for void. The Type of a function is a subroutine type, and that of a
	// subroutine type its result.
	Scope, Type *Entity
	// Related is the declaration of a definition, the class of a member pointer, the class that has a class's table
	// of virtual functions, the discriminant of a variant part, the variable with an array's length, or what is
	// imported.
	Related *Entity
	// Members is those of a composite type or a pack, the types of a subroutine type's parameters with nil for "...",
	// or the variables that a function declares. Templates is the parameters of a template.
	Members, Templates []*Entity
	// Statics is the static variables of a function or a lexical block, and Storage where such a variable is.
	Statics []*Entity
	Storage []Storage
	// Bits is the size, and Offset a member's place in bits or the lower bound of a subrange.
	Bits, Offset uint64
	// Number is a base type's encoding, a parameter's position from one, a virtual function's index, a subrange's
	// length, or the value of a constant.
	Number uint64
}

// TagPack is GNU's tag for a pack of a template's parameters.
const TagPack dwarf.Tag = 0x4107

// EntityFlags starts with those of LLVM's DIFlags that DWARF has a use for.
type EntityFlags uint64

// The flags.
const (
	AccessMask      EntityFlags = 3 // private, protected or public
	IsDeclaration   EntityFlags = 1 << 2
	IsVirtual       EntityFlags = 1 << 5
	IsArtificial    EntityFlags = 1 << 6
	IsPrototyped    EntityFlags = 1 << 8
	IsVectorType    EntityFlags = 1 << 11
	IsStaticMember  EntityFlags = 1 << 12
	ExportsSymbols  EntityFlags = 1 << 15
	IsBitField      EntityFlags = 1 << 19
	NeverReturns    EntityFlags = 1 << 20
	PassedByValue   EntityFlags = 1 << 22
	PassedByAddress EntityFlags = 1 << 23
	IsEnumClass     EntityFlags = 1 << 24
	IsLocalToUnit   EntityFlags = 1 << 32
	IsMain          EntityFlags = 1 << 33
	HasNumber       EntityFlags = 1 << 34
	NumberIsSigned  EntityFlags = 1 << 35
	NumberIsFloat   EntityFlags = 1 << 36 // of so many Bits
	HasLowerBound   EntityFlags = 1 << 37
)

// Has reports whether e has any of some flags.
func (e *Entity) Has(flags EntityFlags) bool { return e.Flags&flags != 0 }

// Is reports whether there is an entity, with a tag.
func (e *Entity) Is(tag dwarf.Tag) bool { return e != nil && e.Tag == tag }

// TypeBits is the size of an entity's type, or zero if that is not known.
func (e *Entity) TypeBits() uint64 {
	const maxAliases = 64
	t := e.Type
	for i := 0; i < maxAliases && t != nil; i++ {
		if t.Bits != 0 || t.Tag == dwarf.TagArrayType || t.Tag == dwarf.TagPointerType {
			return t.Bits
		}
		t = t.Type
	}
	return 0
}

// A Storage is where a static variable, or a fragment of it, is. Global is NoGlobal for a constant.
type Storage struct {
	Global GlobalID
	Expression
}

// An Expression leads from an operand to a variable. Its zero value says that the operand is the variable's value.
type Expression struct {
	// Operations is in DWARF's encoding. They find the operand on their stack.
	Operations string
	Result     ResultKind
	Fragment
}

// A ResultKind is what an Expression gives.
type ResultKind uint8

// The kinds of result.
const (
	TheOperand ResultKind = iota // there are no operations
	TheValue
	TheAddress
	TheConstant // the operations take no operand
	Inexpressible
)

// A Fragment is some bits of a variable. With no Bits it is the whole.
type Fragment struct{ Offset, Bits uint32 }

// Overlaps reports whether two fragments share a bit.
func (f Fragment) Overlaps(other Fragment) bool {
	if f.Bits == 0 || other.Bits == 0 {
		return true
	}
	return f.Offset < other.Offset+other.Bits && other.Offset < f.Offset+f.Bits
}
