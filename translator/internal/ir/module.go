package ir

import "example.com/sz/translator/internal/cpu"

// A GlobalID is an index in Module.Globals or, past its end, in a Func's Externs.
type GlobalID uint32

// NoGlobal is the absence of a global.
const NoGlobal = ^GlobalID(0)

// A Module holds the tables that all functions share. It is frozen before any of them is compiled.
type Module struct {
	SourceFile string
	Triple     string
	// LLVMVersion is the major version that wrote the module, whose ABI we follow.
	LLVMVersion int
	Layout      Layout
	// MayBeShared is set if the module was compiled for a shared library.
	MayBeShared bool
	// IsExecutable is set if it was compiled with -fPIE, so its thread-local variables have fixed offsets.
	IsExecutable bool
	// Protection is the attributes of branch protection that the whole module claims to have.
	Protection  FuncAttrs
	Asm         string
	Globals     []Global
	Comdats     []Comdat
	Aggregates  []Aggregate
	OpaqueNames []string
	ByVals      []ByVal
	// Units is the compile units that have variables.
	Units []*Unit
	ModuleRequests
	// Warnings and AccessPaths are the parts that are not frozen.
	Warnings    Warnings
	AccessPaths AccessPaths
}

// GlobalKind tells functions from data.
type GlobalKind uint8

// The kinds of global.
const (
	Variable GlobalKind = iota
	Function
	Alias
	IFunc
)

// Linkage is how the linker treats a global.
type Linkage uint8

// The linkages that differ in an object file.
const (
	External Linkage = iota
	Weak
	Common
	Internal
	Private
	Appending
)

// IsLocal reports whether other modules cannot name the global.
func (l Linkage) IsLocal() bool { return l == Internal || l == Private }

// Visibility is how far outside its shared object a global is seen.
type Visibility uint8

// The visibilities, numbered as in bitcode.
const (
	DefaultVisibility Visibility = iota
	Hidden
	Protected
)

// TLSModel is how code finds the address of a thread-local variable.
type TLSModel uint8

// The models, numbered as in bitcode.
const (
	NotThreadLocal TLSModel = iota
	GeneralDynamic
	LocalDynamic
	InitialExec
	LocalExec
)

// A Distance says whether a variable may lie over 2 GiB from the code.
type Distance uint8

// The distances. ByCodeModel is replaced before any code is made, if the model is not small.
const (
	ByCodeModel Distance = iota
	Near
	Far
)

// A Global is a function, variable, alias or ifunc.
type Global struct {
	Name    string
	Section string
	// Sections is where a variable that names no section goes, or nil for the usual places.
	Sections *SectionsByKind
	// Requests is nil for most functions, and for all other globals.
	Requests *Requests
	// Type is a variable's, or a function's result.
	Type  Type
	Align uint64
	// Comdat is one more than an index in Module.Comdats, or zero.
	Comdat      uint32
	Personality GlobalID
	Kind        GlobalKind
	Linkage     Linkage
	Visibility  Visibility
	TLS         TLSModel
	Defined     bool
	Constant    bool
	// DSOLocal promises that the definition is in the same shared object or executable.
	DSOLocal bool
	// IsCode is set for functions, and for aliases of them.
	IsCode   bool
	Distance Distance
	Facts    Facts

	CallConv   CallConv
	Variadic   bool
	FuncAttrs  FuncAttrs
	ResultAttr Attr
	Intrinsic  IntrinsicID
	// IntrinsicOp is the instruction that an Operation becomes, or that a Reduce applies to the lanes.
	IntrinsicOp Op
	// Features is the extensions of x86 that a function may use.
	Features cpu.Features
}

// SectionsByKind is what "#pragma clang section" chose. Any may be empty.
type SectionsByKind struct{ Zeros, Data, ReadOnly, Relocated string }

// A Comdat is a set of sections that the linker keeps or drops together.
type Comdat struct {
	Name string
	// KeepAll is set when copies from other objects don't replace this one.
	KeepAll bool
}
