package regalloc

import (
	"math"

	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/mir"
)

// A value is what OnePass knows of a virtual register.
type value struct {
	// lastUse is the position of the last use, or zero if there is none.
	lastUse uint32
	slot    lazySlot
	// reg is the physical register that holds it, or zero.
	reg uint8
	// hint is the physical register that a later copy or edge moves it to.
	hint uint8
	// isGlobal is set if it lives from one EBB into another.
	isGlobal bool
	// crossesCall is set if a call lies between its definition and its last use.
	crossesCall bool
}

// noRegister is the reg of the value zero, which stands for no operand. As a register it is zero too.
const noRegister = uint8(mir.FirstVirtual)

// register is the one that holds the value, or zero.
func (v *value) register() mir.Reg { return mir.Reg(v.reg % noRegister) }

// fixedValues is those of zero and of the physical registers. Each is in its own register for ever, so that an operand
// needs no test of its kind.
var fixedValues = func() (values [mir.FirstVirtual]value) {
	for r := range values {
		values[r] = value{lastUse: math.MaxUint32 - 1, reg: uint8(r)}
	}
	values[0] = value{lastUse: math.MaxUint32, reg: noRegister}
	return values
}()

// scan goes backwards to find the last use of each value, and removes dead instructions on the way.
// Selectors rely on that: they compute a value even if all its users fold it in.
func (a *OnePass) scan() {
	a.values = arena.Remake(a.values, len(a.f.Classes))
	copy(a.values, fixedValues[:])
	values := a.values
	insts := a.f.Insts
	traitsOf := a.machine.Traits
	a.ebbEnd = uint32(len(insts))
	a.nextCall = math.MaxUint32
	// liveFlags is SetsFlags while the flags are live.
	var liveFlags mir.Traits
	for i := len(insts) - 1; i >= 0; i-- {
		in := &insts[i]
		traits := traitsOf[in.Op]
		def := &values[in.Def]
		hasNoUsedResult := def.lastUse+1 <= 1
		if hasNoUsedResult && traits&(mir.Pure|liveFlags) == mir.Pure && canRemove(in) {
			in.Op = mir.Nop
			continue
		}
		def.isGlobal = def.lastUse > a.ebbEnd
		def.crossesCall = def.lastUse > a.nextCall
		liveFlags = liveFlags&^traits | traits&mir.ReadsFlags/(mir.ReadsFlags/mir.SetsFlags)
		position := uint32(i + 1)
		values[in.Use[0]].useAt(position)
		values[in.Use[1]].useAt(position)
		if in.Use[2] != 0 {
			values[in.Use[2]].useAt(position)
		}
		switch {
		case traits&mir.Calls != 0:
			a.nextCall = position
		case in.Op > mir.Edge:
		case in.Op == mir.Copy:
			if !in.Def.IsVirtual() {
				values[in.Use[0]].hint = uint8(in.Def)
			}
		case in.Op == mir.Label:
			block := &a.ebbs[in.Label()]
			block.end = a.ebbEnd
			block.nextCall = a.nextCall
			a.ebbEnd = position
		case in.Op == mir.Edge && in.ListLen() > 0:
			a.scanEdge(in, position)
		}
	}
}

func (v *value) useAt(position uint32) { v.lastUse = max(v.lastUse, position) }

// canRemove reports whether an unused Pure instruction may go. A copy out of a physical register
// stays, because it unlocks that register.
func canRemove(in *mir.Inst) bool {
	return in.IsRemovable() && (in.Op != mir.Copy || in.Use[0].IsVirtual())
}
