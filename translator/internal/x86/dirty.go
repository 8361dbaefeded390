package x86

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/mir"
)

// A dirtyFlow finds which registers of allocated code may be dirty at each label, so that a pass can clean just those
// before other code runs.
type dirtyFlow struct {
	code *mir.Func
	rule dirtyRule
	// dirtyAt is indexed by label.
	dirtyAt []mir.RegSet
	// afterIndirect holds for all labels that an indirect jump or inline asm may go to.
	afterIndirect mir.RegSet
	hasChanged    bool
}

// A dirtyRule says which registers are dirty after an instruction.
type dirtyRule interface {
	after(in *mir.Inst, dirty mir.RegSet) mir.RegSet
}

// isInert reports whether an instruction falls through, and matters to no rule. Most are so.
func isInert(in *mir.Inst) bool { return mayBeInert[in.Op] && in.Size != wideBytes && !isX87(in.Def) }

var mayBeInert = func() (table [numOps]bool) {
	for op := mir.FirstTargetOp; op < firstPseudo; op++ {
		e := &encodings[op]
		table[op] = e.forms == legacy && e.layout != branch && e.traits&(mir.Calls|mir.NoFallthrough) == 0
	}
	table[mir.Spill] = true
	table[mir.Reload] = true
	return table
}()

// solve iterates to a fixed point. If that takes long, it assumes the worst.
func (d *dirtyFlow) solve(code *mir.Func, rule dirtyRule, onEntry, worst mir.RegSet) {
	const maxScans = 6
	d.code = code
	d.rule = rule
	d.dirtyAt = arena.Remake(d.dirtyAt, int(code.NumLabels))
	d.afterIndirect = 0
	for range maxScans {
		d.hasChanged = false
		dirty := onEntry
		for i := range code.Insts {
			if in := &code.Insts[i]; !isInert(in) {
				dirty = d.step(in, dirty)
			}
		}
		if !d.hasChanged {
			return
		}
	}
	for label := range d.dirtyAt {
		d.dirtyAt[label] = worst
	}
}

// step passes the state on to the labels that an instruction jumps to, and returns that of the next one.
func (d *dirtyFlow) step(in *mir.Inst, dirty mir.RegSet) mir.RegSet {
	if in.IsLabel() {
		return dirty | d.dirtyAt[in.Label()]
	}
	dirty = d.rule.after(in, dirty)
	isJump := in.Op == mir.Jump || in.Op == opJump || in.Op == opBranch
	switch {
	case dirty == 0:
	case isJump && in.Mode != mir.AtGlobal:
		d.mark(in.Label(), dirty)
	case (in.Op == opJumpIndirect || in.Op == opAsm) && dirty&^d.afterIndirect != 0:
		d.afterIndirect |= dirty
		for _, label := range d.code.TableLabels {
			d.mark(label, dirty)
		}
	}
	if in.Op == mir.Jump || encodings[in.Op].traits&mir.NoFallthrough != 0 {
		return 0
	}
	return dirty
}

func (d *dirtyFlow) mark(label mir.LabelID, dirty mir.RegSet) {
	d.hasChanged = d.hasChanged || dirty&^d.dirtyAt[label] != 0
	d.dirtyAt[label] |= dirty
}
