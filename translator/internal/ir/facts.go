package ir

// Facts are what the optimiser knows of a global or of one call. The back end looks at none.
type Facts uint64

// What a function or a call does, declared or inferred.
const (
	NoUnwind Facts = 1 << iota
	NoReturn
	// WillReturn means that it returns or unwinds: it neither loops for ever nor ends the program.
	WillReturn
	NoReads
	NoWrites
	// OnlyArgMemory means that it touches only what its arguments point into.
	OnlyArgMemory
	// ReturnsFresh means that the result points to memory that nothing else does, as malloc's.
	ReturnsFresh
	Cold

	// What the source asks of the optimiser.

	NoInline
	AlwaysInline
	InlineHint
	NoOptimize
	// NoTail keeps a call from becoming a jump.
	NoTail
	OptimizeForSize
	// MustProgress means that a loop without side effects ends, as in C++.
	MustProgress
	// NullIsValid means that there may be an object at address zero.
	NullIsValid

	// The linkage of a global, more finely than an object file has it.

	// Discardable means that the definition may go if this module does not use it.
	Discardable
	// Interposable means that the program may get another definition, which does something else.
	Interposable
	// Inexact means that it may get another from the same source, optimised in another way.
	Inexact
	// AvailableExternally means that the global is not Defined, but that the module has a copy of its definition.
	AvailableExternally

	// Two fields have a bit for each of the first parameters.
	uncapturedShift = 32
	unaliasedShift  = 48
	factParameters  = 16
)

// Uncaptured is the fact that a function keeps no copy of a pointer parameter, and does not return it.
// It is empty for a parameter that has no bit.
func Uncaptured(parameter int) Facts { return parameterFact(parameter) << uncapturedShift }

// Unaliased is the fact that a parameter is noalias, as with C's restrict.
func Unaliased(parameter int) Facts { return parameterFact(parameter) << unaliasedShift }

func parameterFact(parameter int) Facts {
	if uint(parameter) >= factParameters {
		return 0
	}
	return 1 << parameter
}

// Has reports whether all of some facts hold. It is false for none.
func (f Facts) Has(facts Facts) bool { return facts != 0 && f&facts == facts }

// HasOwnFacts marks a Call whose arguments' attributes are followed in the pool by the low half of its Facts.
// A pass that gives a call a new list must copy that word, or clear the flag.
const HasOwnFacts Flags = 1 << 15

// DirectCallee is the global that a call names, or nil.
func (f *Func) DirectCallee(call *Inst) *Global {
	callee := &f.Insts[call.A]
	if callee.Op != Address || callee.AddressOffset() != 0 {
		return nil
	}
	return f.GlobalAt(callee.Global())
}

// OwnFacts is those that a Call has, whatever its callee.
func (f *Func) OwnFacts(call *Inst) Facts {
	if call.Flags&HasOwnFacts == 0 {
		return 0
	}
	return Facts(f.Pool[call.B+2*call.C])
}

// CallFacts is those of a Call and of its callee.
func (f *Func) CallFacts(call *Inst) Facts {
	if g := f.DirectCallee(call); g != nil {
		return f.OwnFacts(call) | g.Facts
	}
	return f.OwnFacts(call)
}

// EffectsOf is Inst.Effects, less what the facts of a call or of a target's intrinsic rule out.
func (f *Func) EffectsOf(in *Inst) Effects {
	e := in.Effects()
	if in.Op == Intrinsic && in.IntrinsicID() == Prefetch {
		return IsObservable
	}
	isCall := in.Op == Call || in.Op == Intrinsic && in.IntrinsicID() == TargetIntrinsic
	if !isCall || in.Flags&(ReturnsTwice|MustTail) != 0 {
		return e
	}
	facts := f.CallFacts(in)
	if facts&NoReads != 0 {
		e &^= ReadsMemory
	}
	if facts&NoWrites != 0 {
		e &^= WritesMemory
	}
	if facts.Has(NoWrites|NoUnwind|WillReturn) && in.Flags&Unwinds == 0 && f.Insts[in.A].Op != Asm {
		e &^= IsObservable
	}
	return e
}
