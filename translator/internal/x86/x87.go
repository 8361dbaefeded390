package x86

import (
	"example.com/sz/translator/internal/mir"
)

// The x87 unit has a stack of eight registers, and most of its instructions work on the top. The allocators know no
// stacks. So the top stays put between operations, and st0 to st6 are ordinary registers. Each operation pushes an
// operand into the eighth, works on it, and pops it into the result:
//
//	st2 = st0 + st1        fld %st(0); fadd %st(2); fstp %st(3)
//
// Processors do such moves by renaming. Other code expects an empty stack, so the registers that may be in use are
// freed before each call, return and inline asm.

// belowPush is where a register is while one more value is on the stack.
func belowPush(r mir.Reg) mir.Reg { return r + 1 }

func (e *emitter) putX87(op mir.Op, r mir.Reg) { e.put(&mir.Inst{Op: op, Use: [3]mir.Reg{1: r}}) }

// expandX87 pushes Use[0] unless the pseudo-instruction is a load, and pops into Def if it has one.
func (e *emitter) expandX87(in *mir.Inst) {
	if in.Op != opLoadX87 {
		e.putX87(opFld, in.Use[0])
	}
	wrapped := mir.Inst{Op: in.Wrapped()}
	if in.Mode != mir.NoMemory {
		wrapped.CopyAddress(in)
	} else if in.Use[1] != 0 {
		wrapped.Use[1] = belowPush(in.Use[1])
	}
	e.put(&wrapped)
	if in.Def != 0 {
		e.putX87(opFstp, belowPush(in.Def))
	}
}

// moveX87 is a Copy, a Spill or a Reload.
func (e *emitter) moveX87(in *mir.Inst) {
	switch in.Op {
	case mir.Spill:
		in.Op = opStoreX87
		in.SetWrapped(opFstpt)
	case mir.Reload:
		in.Op = opLoadX87
		in.SetWrapped(opFldt)
	default:
		e.putX87(opFld, in.Use[0])
		e.putX87(opFstp, belowPush(in.Def))
		return
	}
	e.expandX87(in)
}

// popResults moves the results that a callee has pushed to the registers from st0 on.
func (e *emitter) popResults(results mir.RegSet) {
	count := mir.Reg((results & allX87).Len())
	for range count {
		e.putX87(opFstp, st0+count)
	}
}

// pushResults is the inverse, for a return.
func (e *emitter) pushResults(results mir.RegSet) {
	count := mir.Reg((results & allX87).Len())
	for range count {
		e.putX87(opFld, st0+count-1)
		e.putX87(opFfree, st0+count)
	}
}

// x87Freer is the pass that frees registers, on allocated code.
type x87Freer struct{ dirtyFlow }

func (x *x87Freer) run(code *mir.Func) {
	x.solve(code, x, 0, code.Clobbered&allX87)
	var dirty mir.RegSet
	input := code.Rewrite()
	for i := range input {
		in := &input[i]
		if isInert(in) {
			code.Insts = append(code.Insts, *in)
			continue
		}
		if needsEmptyStack(in) {
			for r := range (dirty &^ code.ConstraintOf(in).Uses).All {
				free := code.Add(opFfree, 0)
				free.Use[1] = r
				free.Position = in.Position
			}
		}
		code.Insts = append(code.Insts, *in)
		dirty = x.step(in, dirty)
	}
}

func (x *x87Freer) after(in *mir.Inst, dirty mir.RegSet) mir.RegSet {
	if needsEmptyStack(in) {
		return x.code.ConstraintOf(in).Defs & allX87
	}
	return dirty | in.Def.Bit()&allX87
}

func needsEmptyStack(in *mir.Inst) bool {
	return encodings[in.Op].traits&mir.Calls != 0 || in.Op == opReturn || in.Op == opTailJump || in.Op == opEmptyX87
}
