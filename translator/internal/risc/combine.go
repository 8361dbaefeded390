package risc

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/mir"
)

// The selector translates one IR instruction at a time, but a machine often has one instruction for several. The
// Combiner scans forwards, and has the target fold into each instruction the definitions that only it uses. And
// since each access computes its own address, it shares the equal constants and sums of straight-line code.

// Folds is a target's half of combining.
type Folds interface {
	// Fold may change an instruction, and delete or replace those that it folds in.
	Fold(in *mir.Inst)
	// BitsOfResult is how many of the low bits of an instruction's result may be set.
	BitsOfResult(in *mir.Inst) uint8
	// IsWorthSharing picks the instructions, beside constants, that an equal one may replace. They read no memory.
	IsWorthSharing(in *mir.Inst) bool
	// IsCheapConstant reports whether a definition costs no more than a copy, and reads no register.
	IsCheapConstant(in *mir.Inst) bool
	// Run comes with the embedded Combiner.
	Run(folds Folds, m *Machine, code *mir.Func, uses []uint32)
}

// A Combiner keeps its buffers between functions.
type Combiner struct {
	mir.Folder
	// FlagsSince is the position after which the flags are unchanged.
	FlagsSince uint32

	machine *Machine
	classes []mir.RegClass
	// clearBits is indexed by register: how many of the highest of 64 bits are known to be zero.
	clearBits []uint8
	// available is a hash table of the results that can be shared: those defined after the position straightSince.
	available     [1 << availableBits]mir.Reg
	straightSince uint32
}

const availableBits = 7

// Run combines the instructions of a function. uses is what Prune returned.
func (c *Combiner) Run(folds Folds, m *Machine, code *mir.Func, uses []uint32) {
	c.Start(code, uses)
	c.machine = m
	c.classes = code.Classes
	c.clearBits = arena.Remake(c.clearBits, len(uses))
	c.clearBits[0] = 64
	clear(c.available[:])
	c.straightSince, c.FlagsSince = 0, 0
	for i := range code.Insts {
		in := &code.Insts[i]
		if in.Op == mir.Nop {
			c.Leave(i, in)
			continue
		}
		c.Enter(i)
		switch {
		case in.IsLabel() || m.Traits[in.Op]&(mir.Calls|mir.Branches) != 0:
			c.straightSince = uint32(i + 1)
		case in.Op == mir.Copy && !in.Def.IsVirtual():
			c.unshare(folds, in)
		case in.Op >= FirstTargetOp:
			folds.Fold(in)
		}
		if m.Traits[in.Op]&(mir.Pure|mir.SetsFlags) != mir.Pure {
			c.FlagsSince = uint32(i + 1)
		}
		if in.Def.IsVirtual() {
			c.setSignificantBits(in.Def, folds.BitsOfResult(in))
			if in.Rematerializable || folds.IsWorthSharing(in) {
				c.share(in)
			}
		}
		c.Leave(i, in)
	}
}

// Single is the definition of r, if that is near and has no other use, or else nil.
func (c *Combiner) Single(r mir.Reg) *mir.Inst { return c.DefWithUses(r, 1, c.BlockStart) }

// SignificantBits is how many of the low bits of a register may be set.
func (c *Combiner) SignificantBits(r mir.Reg) uint8 { return 64 - c.clearBits[r] }

func (c *Combiner) setSignificantBits(r mir.Reg, bits uint8) { c.clearBits[r] = 64 - bits }

// DropExtension deletes an instruction that moves a field, and reports whether it could: if that changes nothing, or
// if the load of its source can sign-extend by becoming signedLoad.
func (c *Combiner) DropExtension(in *mir.Inst, source mir.Reg, f Field, signedLoad mir.Op) bool {
	if !f.preserves(c.SignificantBits(source)) {
		load := c.DefWithUses(source, 1, 0)
		isNarrowLoad := load != nil && load.Op == c.machine.Load && load.Size < in.Size
		if !isNarrowLoad || f != (Field{Width: 8 * load.Size, Signed: true}) {
			return false
		}
		load.Op = signedLoad
		load.Rematerializable = false
		c.setSignificantBits(source, 8*in.Size)
	}
	c.Replace(in, source)
	return true
}

// share replaces an instruction by an equal one that is available.
func (c *Combiner) share(in *mir.Inst) {
	const goldenRatio = 0x9e3779b1
	hash := uint32(in.Op) + 3*uint32(in.Use[0]) + 5*uint32(in.Use[1]) + 7*uint32(in.Ref()) + uint32(in.Imm()+in.Disp())
	entry := &c.available[hash*goldenRatio>>(32-availableBits)]
	earlier := c.DefAfter(*entry, c.straightSince)
	if earlier != nil && earlier.Computes(in) && c.classes[*entry] == c.classes[in.Def] {
		c.Replace(in, *entry)
		return
	}
	*entry = in.Def
}

// unshare computes a constant straight into a physical register, in place of a copy of one that has other uses.
func (c *Combiner) unshare(folds Folds, move *mir.Inst) {
	source := move.Use[0]
	def := c.DefAfter(source, c.straightSince)
	if def == nil || c.DefWithUses(source, 1, 0) != nil || !folds.IsCheapConstant(def) {
		return
	}
	c.DropUse(source)
	to, position := move.Def, move.Position
	*move = *def
	move.Def, move.Position = to, position
	move.Rematerializable = false
}
