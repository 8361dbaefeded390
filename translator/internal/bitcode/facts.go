// This file reads what only the optimiser needs: ir.Facts, and the intrinsics that the back end ignores.

package bitcode

import (
	"strings"

	"example.com/sz/translator/internal/ir"
)

// functionFacts is indexed by the key of a function's attribute.
var functionFacts = [...]ir.Facts{
	2:  ir.AlwaysInline,
	4:  ir.InlineHint,
	6:  ir.OptimizeForSize, // minsize
	12: ir.NoInline,        // noduplicate
	14: ir.NoInline,
	17: ir.NoReturn,
	18: ir.NoUnwind,
	19: ir.OptimizeForSize,
	20: ir.NoReads | ir.NoWrites, // readnone
	21: ir.NoWrites,              // readonly
	36: ir.Cold,
	37: ir.NoOptimize,
	45: ir.OnlyArgMemory,
	52: ir.NoReads, // writeonly
	61: ir.WillReturn,
	67: ir.NullIsValid,
	70: ir.MustProgress,
}

// attributeFacts is what an attribute with a key, and perhaps a value, says at a position.
func attributeFacts(position, key, value uint64) ir.Facts {
	const noAlias, noCapture, memory, captures = 9, 11, 86, 102
	parameter := int(min(position, functionPosition>>1)) - 1
	switch {
	case position == functionPosition && key == memory:
		return memoryFacts(value)
	case position == functionPosition && key < uint64(len(functionFacts)):
		return functionFacts[key]
	case position == resultPosition && key == noAlias:
		return ir.ReturnsFresh
	case key == noAlias:
		return ir.Unaliased(parameter)
	case key == noCapture, key == captures && value == 0:
		return ir.Uncaptured(parameter)
	}
	return 0
}

// memoryFacts decodes two bits for each kind of memory, that of the arguments first. The top byte is a version.
func memoryFacts(effects uint64) (facts ir.Facts) {
	const reads, writes, arguments = 0x55555555555555, 0xaaaaaaaaaaaaaa, 3
	if effects&reads == 0 {
		facts |= ir.NoReads
	}
	if effects&writes == 0 {
		facts |= ir.NoWrites
	}
	if effects&(reads|writes)&^arguments == 0 {
		facts |= ir.OnlyArgMemory
	}
	return facts
}

func linkageFacts(linkage uint64) ir.Facts {
	switch linkage {
	case linkageInternal, linkagePrivate:
		return ir.Discardable
	case linkageExternWeak, linkageCommon, linkageWeak, linkageAppending:
		return ir.Interposable | ir.Inexact
	case linkageLinkOnce:
		return ir.Interposable | ir.Inexact | ir.Discardable
	case linkageWeakODR:
		return ir.Inexact
	case linkageLinkOnceODR:
		return ir.Inexact | ir.Discardable
	case linkageAvailableExternally:
		return ir.Inexact | ir.Discardable | ir.AvailableExternally
	}
	return 0
}

// isInterposable reports whether -fsemantic-interposition lets another shared object replace a definition.
func (f *File) isInterposable(g *ir.Global) bool {
	return f.hasSemanticInterposition && !g.DSOLocal && g.Facts&ir.Inexact == 0
}

// keepCallFacts appends a call's own facts to the pool, just after its attributes, and returns the flag for them.
func (d *Decoder) keepCallFacts(attributes *attributeList) ir.Flags {
	if !d.Optimises || ir.Value(attributes.facts) == 0 {
		return 0
	}
	d.f.Pool = append(d.f.Pool, ir.Value(attributes.facts))
	return ir.HasOwnFacts
}

// keepForOptimiser reads the arguments of an intrinsic that is otherwise dropped or folded, if it is one that the
// optimiser uses, and reports whether it is.
func (d *Decoder) keepForOptimiser(g *ir.Global, callee ir.Value, sig *signature) bool {
	const prefix = len("llvm.")
	switch name := g.Name[prefix:]; {
	case g.Intrinsic == ir.Ignored && strings.HasPrefix(name, "lifetime.") && sig.result() == ir.Void:
		d.arguments(sig)
		op := ir.LifeEnd
		if strings.HasPrefix(name, "lifetime.start") {
			op = ir.LifeStart
		}
		if n := len(d.scratch); n > 0 {
			d.f.Emit(ir.Inst{Op: op, A: d.scratch[n-1]})
		}
	case g.Intrinsic == ir.FirstArgument && strings.HasPrefix(name, "expect."),
		g.Intrinsic == ir.AlwaysFalse && strings.HasPrefix(name, "is.constant"):
		d.arguments(sig)
		d.emitIntrinsic(g.Intrinsic, callee, sig.result())
	default:
		return false
	}
	return true
}
