package lower

import (
	"example.com/sz/translator/internal/frame"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// A tail call pops the frame and jumps to its callee. At -O2 an ordinary call becomes one, a sibling
// call, if it has no stack arguments and only the return of its result follows. A musttail call is
// one at any level, and may have stack arguments.

// IsInTailPosition reports whether the call v may become a jump, as far as the IR tells: only a return follows,
// and its value, if it has one, is the call's as it is. The target must still compare the two conventions.
func (b *Builder) IsInTailPosition(v ir.Value, call *ir.Inst) (isTail, returnsValue bool) {
	isAllowed := b.F.Global().FuncAttrs&ir.NoTailCalls == 0 && !b.Out.ReturnsTwice && !b.HasCanary
	if call.Flags&(ir.Tail|ir.ReturnsTwice|ir.NoTrack) != ir.Tail || len(b.Rest()) != 1 || !isAllowed {
		return false, false
	}
	end, result := b.lookThroughJump(&b.F.Insts[b.Rest()[0]], v)
	if end.Op != ir.Return || end.ListLen() > 1 {
		return false, false
	}
	if end.ListLen() == 0 {
		return true, false
	}
	attr := b.F.Global().ResultAttr
	needsExtension := attr&ir.AttrSExt != 0 || attr&ir.AttrZExt != 0 && call.Flags&ir.ResultZExt == 0
	return b.F.List(end)[0] == result && !needsExtension, true
}

// lookThroughJump returns the instruction that runs after the current block if its terminator, end, is a
// jump, and otherwise end. It skips the phi of a block that has just that and a terminator, and also
// returns the name that v has there.
func (b *Builder) lookThroughJump(end *ir.Inst, v ir.Value) (*ir.Inst, ir.Value) {
	if end.Op != ir.Jump {
		return end, v
	}
	code := b.F.BlockCode(end.Target())
	if len(code) != 2 || b.F.Insts[code[0]].Op != ir.Phi {
		return &b.F.Insts[code[0]], v
	}
	b.FindEdgeInputs()
	if b.edges.inputs[b.inputsTo(end.Target())].value == v {
		v = code[0]
	}
	return &b.F.Insts[code[1]], v
}

// PlaceMustTail is PlaceArguments for a musttail call. That overwrites the function's own size bytes of stack
// arguments, which have the same types as the callee's. The new ones are staged in a slot first, since one may
// be a copy of an old one.
func (b *Builder) PlaceMustTail(call *ir.Inst, a Assigner, size uint64) {
	if b.F.Insts[b.Rest()[len(b.Rest())-1]].Op != ir.Return {
		ir.FailMalformed("a musttail call is not followed by a return")
	}
	staging := mir.InSlot(b.Out.NewSlot(uint32(size), frame.StackAlign))
	b.PlaceArguments(call, a, staging)
	if a.StackBytes() != size {
		ir.FailMalformed("a musttail call's arguments differ from its function's")
	}
	b.target.CopyMemory(mir.Address{Mode: mir.AtIncoming}, staging, size)
}
