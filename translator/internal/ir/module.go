package ir

// A GlobalID is an index in Module.Globals or, past its end, in a Func's Externs.
type GlobalID uint32

// NoGlobal is the absence of a global.
const NoGlobal = ^GlobalID(0)

// A Module is the tables that all functions share. It is frozen before any of them is compiled.
type Module struct {
	SourceFile string
	Triple     string
	// LLVMVersion is the major version that wrote the module, whose ABI we follow.
	LLVMVersion int
	Layout      Layout
	// MayBeShared is set if the module was compiled for a shared library.
	MayBeShared bool
	// IsExecutable is set if it was compiled with -fPIE, which fixes where thread-local variables are.
	IsExecutable bool
	Asm          string
	Globals      []Global
	Comdats      []Comdat
	Aggregates   []Aggregate
	OpaqueNames  []string
	ByVals       []ByVal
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

// TLSModel is how a thread-local variable is reached.
type TLSModel uint8

// The models, numbered as in bitcode.
const (
	NotThreadLocal TLSModel = iota
	GeneralDynamic
	LocalDynamic
	InitialExec
	LocalExec
)

// A Global is a function, variable, alias or ifunc.
type Global struct {
	Name    string
	Section string
	// Sections is where a variable that names no section goes, or nil for the usual places.
	Sections *SectionsByKind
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
	IsCode bool

	CallConv   CallConv
	Variadic   bool
	FuncAttrs  FuncAttrs
	ResultAttr Attr
	Intrinsic  IntrinsicID
	// IntrinsicOp is the instruction that a call stands for, or that a reduction repeats.
	IntrinsicOp Op
}

// SectionsByKind is what "#pragma clang section" chose. Any may be empty.
type SectionsByKind struct{ Zeros, Data, ReadOnly, Relocated string }

// A Comdat is a set of sections that the linker keeps or drops together.
type Comdat struct {
	Name string
	// KeepAll is set when copies from other objects don't replace this one.
	KeepAll bool
}

// CallConv is a calling convention, numbered as in LLVM.
type CallConv uint8

// The conventions.
const (
	CConv        CallConv = 0
	FastConv     CallConv = 8
	ColdConv     CallConv = 9
	PreserveMost CallConv = 14
	PreserveAll  CallConv = 15
	StdCallConv  CallConv = 64
	FastCallConv CallConv = 65
	ThisCallConv CallConv = 70
	SysVConv     CallConv = 78
	Win64Conv    CallConv = 79
)

// Traits are the attributes of a function that change its code.
type FuncAttrs uint16

// The traits.
const (
	Naked FuncAttrs = 1 << iota
	CallReturnsTwice
	// RealignStack means that callers may leave the stack misaligned.
	RealignStack
	// WideVectors means that LLVM passes vectors over 128 bits in registers of that size.
	WideVectors
	// MaskRegisters means that LLVM passes vectors of i1 by other rules.
	MaskRegisters
	// SoftFloat means that LLVM keeps floating-point values out of vector registers.
	SoftFloat
	ProtectStack
	// SaveEverything means that the function preserves all registers, whatever its convention.
	SaveEverything
	// Instrumented asks the code generator to add calls of its own, as for -pg or -fsplit-stack.
	Instrumented
	KeepFramePointer
	NoTailCalls
	CallIsNoBuiltin
)

// An Attr says how an argument or result is passed: flags below, and above them one more than an
// index in Module.ByVals. It shares Value's type since the pool holds both.
type Attr = Value

// The flags of an Attr.
const (
	AttrZExt Attr = 1 << iota
	AttrSExt
	AttrInReg
	AttrNest
	AttrSRet
	// AttrSplit marks the first of the parts of a value.
	AttrSplit
	// AttrQuad marks the first word of an argument that is a scalar of 128 bits.
	AttrQuad
	// AttrLibrary marks an argument of a routine of libc or libgcc.
	AttrLibrary
	// AttrUnsupported marks a way of passing that no target implements.
	AttrUnsupported

	ByValShift = iota
)

// ByVal is the memory behind an argument that is passed as a copy on the stack, or behind an
// indirect operand of inline asm.
type ByVal struct{ Size, Align uint64 }

// ByValOf is what an argument copies, or nil.
func (m *Module) ByValOf(a Attr) *ByVal {
	if a>>ByValShift == 0 {
		return nil
	}
	return &m.ByVals[a>>ByValShift-1]
}

// Externs interns the names of library routines. A name comes in pieces so that finding it again
// builds no string.
type Externs struct {
	Globals []Global
	ids     map[[3]string]GlobalID
}

// Extern is the global for the library routine with the concatenated name.
func (f *Func) Extern(prefix, stem, suffix string) GlobalID {
	e, key := &f.Externs, [3]string{prefix, stem, suffix}
	index, known := e.ids[key]
	if !known {
		if e.ids == nil {
			e.ids = map[[3]string]GlobalID{}
		}
		index = GlobalID(len(e.Globals))
		e.ids[key] = index
		e.Globals = append(e.Globals, Global{Name: prefix + stem + suffix, Kind: Function, IsCode: true})
	}
	return GlobalID(len(f.Module.Globals)) + index
}

// GlobalAt is the module's global or the extern with an id.
func (f *Func) GlobalAt(id GlobalID) *Global {
	if n := GlobalID(len(f.Module.Globals)); id >= n {
		return &f.Externs.Globals[id-n]
	}
	return &f.Module.Globals[id]
}
