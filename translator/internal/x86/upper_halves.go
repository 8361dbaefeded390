package x86

import (
	"example.com/sz/translator/internal/arena"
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
type upperHalves struct {
	code *mir.Func
	// isDirtyAt is indexed by label.
	isDirtyAt []bool
	// isDirtyAfterIndirect holds for all labels that an indirect jump or inline asm may go to.
	isDirtyAfterIndirect, hasChanged bool
}

// run rewrites code. A function that preserves vector registers for its caller must never clear them.
func (u *upperHalves) run(code *mir.Func, isDirtyOnEntry, preservesVectors bool) {
	u.code = code
	u.findDirtyLabels(isDirtyOnEntry)
	isDirty := isDirtyOnEntry
	for _, in := range code.Rewrite() {
		switch {
		case in.Op == mir.Copy && isSSE(in.Def):
			in.Size = wideIf(isDirty || preservesVectors)
		case isDirty && !preservesVectors && u.leavesFunction(&in) && in.Size != wideBytes:
			code.Add(opVzeroupper, 0).Position = in.Position
		}
		code.Insts = append(code.Insts, in)
		isDirty = u.step(&in, isDirty)
	}
}

// findDirtyLabels iterates to a fixed point. If that takes long, it assumes the worst.
func (u *upperHalves) findDirtyLabels(isDirtyOnEntry bool) {
	const maxScans = 6
	u.isDirtyAt = arena.Remake(u.isDirtyAt, int(u.code.NumLabels))
	u.isDirtyAfterIndirect = false
	for range maxScans {
		u.hasChanged = false
		isDirty := isDirtyOnEntry
		for i := range u.code.Insts {
			isDirty = u.step(&u.code.Insts[i], isDirty)
		}
		if !u.hasChanged {
			return
		}
	}
	for label := range u.isDirtyAt {
		u.isDirtyAt[label] = true
	}
}

// step passes the state on to the labels that an instruction jumps to, and returns that of the next one.
func (u *upperHalves) step(in *mir.Inst, isDirty bool) bool {
	switch {
	case in.IsLabel():
		return isDirty || u.isDirtyAt[in.Label()]
	case in.Op == opVzeroupper || in.Op == opVzeroall:
		return false
	case u.leavesFunction(in):
		return in.Size == wideBytes && in.Op != opReturn && in.Op != opTailJump
	case in.Op == opAsm || encodings[in.Op].isWide(in):
		isDirty = true
	}
	isJump := in.Op == mir.Jump || in.Op == opJump || in.Op == opBranch
	switch {
	case !isDirty:
	case isJump && in.Mode != mir.AtGlobal:
		u.markDirty(in.Label())
	case (in.Op == opJumpIndirect || in.Op == opAsm) && !u.isDirtyAfterIndirect:
		u.isDirtyAfterIndirect = true
		for _, label := range u.code.TableLabels {
			u.markDirty(label)
		}
	}
	return isDirty && in.Op != mir.Jump && encodings[in.Op].traits&mir.NoFallthrough == 0
}

func (u *upperHalves) markDirty(label mir.LabelID) {
	u.hasChanged = u.hasChanged || !u.isDirtyAt[label]
	u.isDirtyAt[label] = true
}

// leavesFunction reports whether an instruction goes to other code, with no vector live but its operands.
func (u *upperHalves) leavesFunction(in *mir.Inst) bool {
	if encodings[in.Op].traits&mir.Calls != 0 {
		return u.code.ConstraintOf(in).Clobbers.Has(xmm0)
	}
	return in.Op == opReturn || in.Op == opTailJump
}
