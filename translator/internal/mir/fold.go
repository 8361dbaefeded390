package mir

import "example.com/sz/translator/internal/arena"

// A Folder is the bookkeeping for a target's combiner: a forward scan that folds into each instruction the
// definitions that only it uses. A folded instruction becomes a Nop. The scan calls Enter and Leave around each
// other one. A position is one more than an instruction's index.
type Folder struct {
	// Instructions after the position BlockStart can be folded into the current one. Nothing is folded across a label.
	BlockStart uint32

	code *Func
	// uses, definedAt and renamed are indexed by register. They hold its number of uses, the position of
	// its definition, and the register that replaces it, or zero.
	uses      []uint32
	definedAt []uint32
	renamed   []Reg
	// stale counts the operands that have yet to be renamed.
	stale uint32
}

// maxFoldDistance is how many instructions a fold may span. More would lengthen its operands' live ranges too much.
const maxFoldDistance = 16

// Start begins a scan. uses is what Prune returned.
func (f *Folder) Start(code *Func, uses []uint32) {
	f.code = code
	f.uses = uses
	f.definedAt = arena.Remake(f.definedAt, len(uses))
	f.renamed = arena.Remake(f.renamed, len(uses))
	f.stale = 0
	f.BlockStart = 0
}

// Enter makes instruction i the current one, and gives it the registers that replace its operands.
func (f *Folder) Enter(i int) {
	if f.stale > 0 {
		f.renameOperands(i)
	}
}

// Leave records what instruction i has come to define.
func (f *Folder) Leave(i int, in *Inst) {
	f.definedAt[in.Def] = uint32(i + 1)
	start := max(int(f.BlockStart), i+2-maxFoldDistance)
	if in.IsLabel() {
		start = i + 1
	}
	f.BlockStart = uint32(start)
}

func (f *Folder) renameOperands(i int) {
	in := &f.code.Insts[i]
	if in.Op == Edge {
		moves := f.code.MovesOf(in)
		for i := range moves {
			f.rename(&moves[i].From)
		}
		return
	}
	f.rename(&in.Use[0])
	f.rename(&in.Use[1])
	f.rename(&in.Use[2])
}

func (f *Folder) rename(r *Reg) {
	if other := f.renamed[*r]; other != 0 {
		*r = other
		f.stale--
	}
}

// DefAfter is the definition of r, if that is after a position, or else nil.
func (f *Folder) DefAfter(r Reg, after uint32) *Inst {
	if r.IsVirtual() && f.definedAt[r] > after {
		return &f.code.Insts[f.definedAt[r]-1]
	}
	return nil
}

// DefWithUses is DefAfter, if r also has exactly so many uses, and its definition no side effects.
func (f *Folder) DefWithUses(r Reg, uses, after uint32) *Inst {
	if def := f.DefAfter(r, after); def != nil && f.uses[r] == uses && !def.HasSideEffects {
		return def
	}
	return nil
}

// IsInSmallLoop reports whether r is defined in a block that is jumped back to from a little further on.
func (f *Folder) IsInSmallLoop(r Reg) bool {
	const maxLength = 256
	insts := f.code.Insts
	at := int(f.definedAt[r])
	start := at - 1
	for start > 0 && insts[start].Op != Label && at-start < maxLength {
		start--
	}
	for i := at; i < min(start+maxLength, len(insts)) && insts[start].Op == Label; i++ {
		if insts[i].Op == Edge && insts[i].Label() == insts[start].Label() {
			return true
		}
	}
	return false
}

// HasOneUse reports whether only the current instruction reads r.
func (f *Folder) HasOneUse(r Reg) bool { return f.uses[r] == 1 }

// DropUse notes that r has one use less.
func (f *Folder) DropUse(r Reg) { f.uses[r]-- }

// Replace deletes the current instruction, and has its users read another register.
func (f *Folder) Replace(in *Inst, by Reg) {
	for _, r := range &in.Use {
		f.DropUse(r)
	}
	f.renamed[in.Def] = by
	f.stale += f.uses[in.Def]
	f.uses[by] += f.uses[in.Def]
	*in = Inst{}
}

// Computes reports whether two instructions are equal but for their results.
func (in *Inst) Computes(other *Inst) bool {
	return in.Op == other.Op && in.Size == other.Size && in.cond == other.cond && in.imm == other.imm &&
		in.Use[0] == other.Use[0] && in.HasSameAddress(other)
}
