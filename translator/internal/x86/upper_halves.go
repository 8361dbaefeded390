package x86

import (
	"example.com/sz/translator/internal/mir"
)

// While the upper half of any ymm register is in use, many processors run code without VEX much more slowly. Callers
// and callees may be such code. So a function that may have left the upper halves dirty clears them with vzeroupper
// before each call and return, unless that passes a ymm register. No vector register is live across a call.
//
// The same analysis sizes the copies, which the allocators emit without one. Where the upper halves are clean they
// are zero, so a copy of 16 bytes is a whole one, and keeps them clean. Elsewhere a copy has 32 bytes.

// upperHalves is the pass that does this, on allocated code. A call, return or tail jump with a Size of 32 has an
// argument or a result in a ymm register.
type upperHalves struct{ dirtyFlow }

// run rewrites code. A function that preserves vector registers for its caller must never clear them.
func (u *upperHalves) run(code *mir.Func, isDirtyOnEntry, preservesVectors bool) {
	var dirty mir.RegSet
	if isDirtyOnEntry {
		dirty = allSSE
	}
	u.solve(code, u, dirty, allSSE)
	input := code.Rewrite()
	for i := range input {
		in := &input[i]
		switch {
		case in.Op == mir.Copy && isSSE(in.Def):
			in.Size = wideIf(dirty != 0 || preservesVectors)
		case dirty != 0 && !preservesVectors && u.leavesFunction(in) && in.Size != wideBytes:
			code.Add(opVzeroupper, 0).Position = in.Position
		}
		code.Insts = append(code.Insts, *in)
		dirty = u.step(in, dirty)
	}
}

func (u *upperHalves) after(in *mir.Inst, dirty mir.RegSet) mir.RegSet {
	switch {
	case in.Op == opVzeroupper || in.Op == opVzeroall || u.leavesFunction(in) && in.Size != wideBytes:
		return 0
	case u.leavesFunction(in) || in.Op == opAsm || encodings[in.Op].isWide(in):
		return allSSE
	}
	return dirty
}

// leavesFunction reports whether an instruction goes to other code, with no vector live but its operands.
func (u *upperHalves) leavesFunction(in *mir.Inst) bool {
	if encodings[in.Op].traits&mir.Calls != 0 {
		return u.code.ConstraintOf(in).Clobbers.Has(xmm0)
	}
	return in.Op == opReturn || in.Op == opTailJump
}
