package ir

import (
	"maps"
	"slices"
	"sync"
)

// This file has what attributes and module flags ask of the code generator, where a bit of FuncAttrs is too little.

// Requests are the rare attributes of a function that have a value. Functions may share one.
type Requests struct {
	// StackAlign is the alignment to which the prologue forces the stack, or zero.
	StackAlign uint64
	// PrefixNops stand before the function's entry, and PatchNops after it. PatchSection, if set, replaces
	// the usual section for the list of those places.
	PrefixNops, PatchNops uint64
	PatchSection          string
	// EntryHooks are called first, in order, and ExitHooks before each return.
	EntryHooks, ExitHooks []string
	Zeroed                ZeroedRegisters
	// MaxFrame is the size of the stack frame above which to warn, if HasMaxFrame is set.
	MaxFrame    uint64
	HasMaxFrame bool
	// A call of the function is an error if IsForbidden is set, and worth a warning if IsDiscouraged is.
	IsForbidden, IsDiscouraged bool
	Complaint                  string
}

// ZeroedRegisters says which of the registers that a call clobbers are cleared before a return.
type ZeroedRegisters uint8

// ZeroAll means all of them, and each of the others narrows that.
const (
	ZeroAll ZeroedRegisters = 1 << iota
	OnlyUsed
	OnlyGeneral
	OnlyArguments
)

// A CodeModel bounds the distances between code and data.
type CodeModel uint8

// The code models.
const (
	SmallModel CodeModel = iota
	// KernelModel is as small, with all symbols in one image.
	KernelModel
	// MediumModel lets variables over a threshold be at any distance, and LargeModel all.
	MediumModel
	LargeModel
)

// A StackGuard is where the stack protector finds its secret. The zero value is the C library's usual place.
type StackGuard struct {
	// IsGlobal asks for the variable __stack_chk_guard.
	IsGlobal bool
	// Register is a segment register of x86, or a system register of AArch64.
	Register string
	// Symbol, if set, gives the offset from that register. Otherwise Offset does, if HasOffset is set.
	Symbol    string
	Offset    int32
	HasOffset bool
}

// ModuleRequests are the module flags that change the code, and a summary of the rarest attributes.
type ModuleRequests struct {
	CodeModel CodeModel
	// LargeDataThreshold is the size above which a variable is far in the medium model, if HasThreshold is set.
	LargeDataThreshold uint64
	HasThreshold       bool
	// StackAlign is the alignment of the stack at calls, or zero for the ABI's.
	StackAlign uint64
	Guard      StackGuard
	// LibraryRegisters is how many words of arguments the library's routines take in registers, on x86-32.
	LibraryRegisters uint64
	// LibraryAvoidsPLT extends AvoidsPLT to those routines.
	LibraryAvoidsPLT bool
	// Associated maps a variable to the global with whose section the linker must keep or drop its own.
	Associated map[GlobalID]GlobalID
	// TrapFunctions is indexed by a trap's Inst.TrapFunction, less one.
	TrapFunctions []string
	// HasComplaints is set if any function IsForbidden or IsDiscouraged.
	HasComplaints bool
}

// Warnings collects the ways in which the output falls short of what a module asks. Any worker may add to it.
type Warnings struct {
	mutex sync.Mutex
	texts map[string]bool
}

// Add notes a warning, unless it is there already.
func (w *Warnings) Add(text string) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.texts == nil {
		w.texts = map[string]bool{}
	}
	w.texts[text] = true
}

// Sorted lists the warnings, in an order that does not depend on the workers. They must have finished.
func (w *Warnings) Sorted() []string { return slices.Sorted(maps.Keys(w.texts)) }

// AvoidsPLT reports whether a call of a global goes through the GOT, as -fno-plt asks.
func (f *Func) AvoidsPLT(id GlobalID) bool {
	if int(id) >= len(f.Module.Globals) {
		return f.Module.LibraryAvoidsPLT
	}
	g := &f.Module.Globals[id]
	return g.FuncAttrs&AvoidsPLT != 0 && !g.DSOLocal
}
