package lower

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// This file appends instructions.

// Emit appends an instruction.
func (b *Builder) Emit(in mir.Inst) { b.Out.Insts = append(b.Out.Insts, in) }

// AddDef appends an instruction with a new register for its result, for the caller to fill in. Hot paths
// use it instead of EmitDef, whose copy of freshly written fields stalls store forwarding.
func (b *Builder) AddDef(class mir.RegClass, op mir.Op, size uint8) *mir.Inst {
	in := b.Out.Add(op, size)
	in.Def = b.Out.NewReg(class)
	return in
}

// EmitDef emits an instruction with a new register for its result.
func (b *Builder) EmitDef(class mir.RegClass, in mir.Inst) mir.Reg {
	in.Def = b.Out.NewReg(class)
	b.Emit(in)
	return in.Def
}

// CopyTo copies a value to a physical register.
func (b *Builder) CopyTo(physical, from mir.Reg) {
	in := b.Out.Add(mir.Copy, 0)
	in.Def, in.Use[0] = physical, from
}

// CopyFrom copies a value out of a physical register.
func (b *Builder) CopyFrom(physical mir.Reg, class mir.RegClass) mir.Reg {
	in := b.AddDef(class, mir.Copy, 0)
	in.Use[0] = physical
	return in.Def
}

// EmitConstrained emits an instruction that uses, defines or clobbers fixed registers.
func (b *Builder) EmitConstrained(in mir.Inst, uses, defs, clobbers mir.RegSet) *mir.Constraint {
	b.HasCalls = b.HasCalls || b.Traits[in.Op]&mir.Calls != 0
	id := b.Out.NewConstraint(mir.Constraint{Uses: uses, Defs: defs, Clobbers: clobbers})
	in.SetConstraint(id)
	b.Emit(in)
	return &b.Out.Constraints[id]
}

// AddConstrained is EmitConstrained for hot paths, as AddDef is EmitDef.
func (b *Builder) AddConstrained(op mir.Op, uses, defs, clobbers mir.RegSet) *mir.Inst {
	b.HasCalls = b.HasCalls || b.Traits[op]&mir.Calls != 0
	out := b.Out
	out.Constraints = append(out.Constraints, mir.Constraint{})
	id := len(out.Constraints) - 1
	c := &out.Constraints[id]
	c.Uses, c.Defs = uses, defs
	c.Clobbers = clobbers
	in := out.Add(op, 0)
	in.SetConstraint(mir.ConstraintID(id))
	return in
}

// MarkRematerializable notes that the load just added reads constant memory. It can then be rematerialized,
// unless it needs a base register.
func (b *Builder) MarkRematerializable() {
	in := &b.Out.Insts[len(b.Out.Insts)-1]
	in.Rematerializable = in.Use[1] == 0
}

// Trap emits an instruction that ends the program.
func (b *Builder) Trap() { b.Out.Add(b.TrapOp, 0) }

// KeepFramePointer gives the function a frame pointer.
func (b *Builder) KeepFramePointer() { b.Out.OmitsFramePointer = false }

// ScratchMemory is 32 bytes of stack for use within the code of one IR instruction.
func (b *Builder) ScratchMemory() mir.Address {
	if !b.hasScratchSlot {
		b.scratchSlot = b.Out.NewSlot(32, 16)
		b.hasScratchSlot = true
	}
	return mir.InSlot(b.scratchSlot)
}

// PoolConstant puts 8, 16 or 32 bytes in the function's constant pool, and returns their offset.
func (b *Builder) PoolConstant(image []byte) (offset int32) {
	// Searching only the latest bytes finds most repeats, and keeps the time linear.
	const window = 256
	pool := b.Out.Constants
	size := len(image)
	at := ir.AlignUp(len(pool), size)
	for old := at - size; old >= max(0, at-window); old -= size {
		if old+size <= len(pool) && string(pool[old:old+size]) == string(image) {
			return int32(old)
		}
	}
	pool = append(pool, make([]byte, at-len(pool))...)
	b.Out.Constants = append(pool, image...)
	return int32(at)
}
