package mir

import (
	"example.com/sz/translator/internal/arena"
)

// Prune is dead code elimination: it turns the instructions whose results are unused into Nops. It
// returns the number of uses of each virtual register, reusing the memory of its argument.
func (m *Machine) Prune(f *Func, uses []uint32) []uint32 {
	uses = arena.Remake(uses, len(f.Classes))
	// With these counts, one test finds the dead instructions, and the walk has no other branch to mispredict.
	for r := range uses[:FirstVirtual] {
		uses[r] = 1
	}
	insts, allTraits := f.Insts, m.Traits
	for _, i := range f.EdgesWithMoves {
		for _, move := range f.MovesOf(&insts[i]) {
			uses[move.From]++
		}
	}
	// needed is SetsFlags while the flags are live.
	var needed Traits
	for i := len(insts) - 1; i >= 0; i-- {
		in := &insts[i]
		traits := allTraits[in.Op]
		uses[0] = 0
		if uses[in.Def]|uint32(traits&needed|Pure&^traits) == 0 && !in.HasSideEffects {
			*in = Inst{}
			continue
		}
		needed &^= traits
		if traits&ReadsFlags != 0 {
			needed = SetsFlags
		}
		uses[in.Use[0]]++
		uses[in.Use[1]]++
		uses[in.Use[2]]++
	}
	return uses
}
