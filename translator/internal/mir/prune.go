package mir

import (
	"example.com/sz/translator/internal/arena"
)

// IsRemovable reports whether a Pure instruction is dead when its result is unused.
func (in *Inst) IsRemovable() bool { return !in.HasSideEffects && (in.Def == 0 || in.Def.IsVirtual()) }

// Prune is dead code elimination: it turns the instructions whose results are unused into Nops. It
// returns the number of uses of each register, reusing the memory of its argument.
func (m *Machine) Prune(f *Func, uses []uint32) []uint32 {
	uses = arena.Remake(uses, len(f.Classes))
	flagsLive := false
	for i := len(f.Insts) - 1; i >= 0; i-- {
		in := &f.Insts[i]
		traits := m.Traits[in.Op]
		isUsed := in.Def != 0 && uses[in.Def] != 0 || flagsLive && traits&SetsFlags != 0
		if !isUsed && traits&Pure != 0 && in.IsRemovable() {
			*in = Inst{}
			continue
		}
		flagsLive = flagsLive && traits&SetsFlags == 0 || traits&ReadsFlags != 0
		uses[in.Use[0]]++
		uses[in.Use[1]]++
		if in.Use[2] != 0 {
			uses[in.Use[2]]++
		}
		if in.Op == Edge {
			for _, move := range f.MovesOf(in) {
				uses[move.From]++
			}
		}
	}
	return uses
}
