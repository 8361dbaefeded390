// Package isa knows Hexagon's instructions one at a time: their facts, their text and their encodings.
//
// Hexagon has 32 general registers, which pair up as r1:0, four predicates, and with HVX 32 vectors. An instruction
// is one word. Bits 15 and 14 say whether it ends its packet, and in a packet's first two words whether the packet
// ends a hardware loop. Three kinds of word are special:
//
//   - An extender holds the upper 26 bits of an immediate of the next word. Text shows that as ##.
//   - A compound is a compare or a copy, with a jump.
//   - A duplex holds two sub-instructions of 13 bits, and ends its packet.
//
// Text has neither compounds nor duplexes: the assembler makes them from pairs of instructions.
//
// The facts are in table.txt, which scripts/generate-hexagon writes.
package isa

import (
	"slices"

	"example.com/sz/szcheck/internal/expr"
)

// A Version is an index in Versions.
type Version uint8

// Versions are the processors that the table covers, oldest first.
var Versions = [...]string{"v60", "v62", "v65", "v66", "v67", "v68"}

// The versions that rules name.
const (
	V60 Version = iota
	V62
	V65
	V66
	V67
	V68
)

func (v Version) String() string { return "hexagon" + Versions[v] }

// A VersionSet has a bit for each Version.
type VersionSet uint8

// Has reports whether v is in the set.
func (s VersionSet) Has(v Version) bool { return s>>v&1 != 0 }

// A Register is compared by its address.
type Register struct {
	Name   string
	Number int
	// Parts are the registers without halves that overlap it. For a predicate, p3:0 is one of them.
	Parts []*Register
	Since Version
}

// IsPredicate reports whether r is one of p0 to p3.
func (r *Register) IsPredicate() bool { return len(r.Name) == 2 && r.Name[0] == 'p' && r.Name != "pc" }

// Overlaps reports whether two registers share a part.
func (r *Register) Overlaps(other *Register) bool {
	return slices.ContainsFunc(r.Parts, func(part *Register) bool { return slices.Contains(other.Parts, part) })
}

// A Class is the registers that an operand can name.
type Class struct {
	Name    string
	Members []*Register
	byField [128]*Register
}

// A Kind groups the instructions that the rules treat alike.
type Kind uint8

// The kinds, in the order of kindNames.
const (
	Other Kind = iota
	ALU32
	XType
	Compound
	Control
	Gather
	Histogram
	VectorLoad
	VectorLoadUnaligned
	VectorLoadTmp
	VectorStore
	VectorStoreUnaligned
	ZLoad
	Duplex
	Extender
	Jump
	NewValueJump
	Load
	Store
	Global // a load or a store, with an absolute address or one from gp
	MemOp
	Sub
)

var kindNames = []string{
	"other", "alu32", "xtype", "compound", "control", "gather", "histogram", "vload", "vloadu", "vloadtmp", "vstore",
	"vstoreu", "zload", "duplex", "extender", "jump", "newjump", "load", "store", "global", "memop", "sub",
}

// Flags are the facts of an opcode that are true or false.
type Flags uint32

// The flags, in the order of flagNames.
const (
	Solo         Flags = 1 << iota
	SoloAX             // shares a packet only with ALU32 and integer XTYPE instructions
	Slot1ALU           // allows only ALU32 in slot 1
	NoSlot1Store       // allows no store in slot 1
	PrefersSlot3
	Predicated
	PredicatedFalse
	PredicatedNew
	LatePredicate // writes its predicate too late for .new
	Consumer      // reads a register as .new
	Producer      // has a result that .new can read
	Producer2     // has two
	Extendable
	AlwaysExtended
	SignedExtent
	OneBranch    // is its packet's only branch, but for the next two flags
	FirstBranch  // may be the first of two
	SecondBranch // may be the second of two
	Float
	Accumulates
	Cur
	Vector
	Loads
	Stores
	Branches
	Calls
	Returns
	UpdatesBase
)

var flagNames = []string{
	"solo", "soloax", "slot1alu", "noslot1st", "slot3", "if", "not", "ifnew", "late", "consumer", "producer",
	"producer2", "ext", "mustext", "signed", "one", "first", "second", "float", "acc", "cur", "vector", "load", "store",
	"branch", "call", "return", "update",
}

// Resources are what an opcode needs to issue.
type Resources struct {
	Slots    uint8 // it takes one of these
	Reserved uint8 // and keeps others out of these
	Units    uint8 // of HVX: it starts at one of these
	Lanes    uint8 // and takes so many in a row
}

// A Field is where an operand is in a word.
type Field struct {
	Class  *Class // nil for an immediate
	Mask   uint32
	Shift  uint8
	Signed bool
	Target bool // an offset from the packet's address
}

// An Opcode has the facts of an instruction.
type Opcode struct {
	Name      string // LLVM's
	Syntax    string // with $N for operand N
	Kind      Kind
	Flags     Flags
	Versions  VersionSet
	Resources [len(Versions)]Resources
	Fields    []Field // one for each operand, results first
	Results   int
	// NewValue is the operand that a Consumer reads or a Producer writes. NewValue2 is that of a Producer2.
	NewValue, NewValue2 int
	// Extent is the operand that is Extendable, and ExtentBits its range without an extender.
	Extent, ExtentBits int
	Reads, Writes      []*Register // besides the operands
	Bits, Mask         uint32      // the fixed part of the encoding
}

// Is reports whether the opcode has any of the flags.
func (op *Opcode) Is(flags Flags) bool { return op.Flags&flags != 0 }

// An Operand is a register, or else a value.
type Operand struct {
	Register *Register
	expr.Value
}

// An Inst is an instruction with its operands.
type Inst struct {
	*Opcode
	Operands [6]Operand
	Extended bool // it follows an extender
}

// Outputs returns the operands that are written.
func (in *Inst) Outputs() []Operand { return in.Operands[:in.Results] }

// Inputs returns the operands that are read.
func (in *Inst) Inputs() []Operand { return in.Operands[in.Results:len(in.Fields)] }
