package x86

import "example.com/sz/translator/internal/mir"

// Tidy implements target.Backend. It goes backwards, to know where nothing reads the flags.
func (b *backend) Tidy(code *mir.Func) {
	insts := code.Insts
	// readers has a bit for each condition that is still to be read.
	var readers uint32
	for i := len(insts) - 1; i > 0; i-- {
		in, previous := &insts[i], &insts[i-1]
		switch in.Op {
		case mir.LoadImmediate, opMovImm:
			b.tidyImmediate(in, readers != 0)
		case opLea:
			if in.Mode == mir.AtRegister && in.Use[1] == in.Def && in.Use[2] == 0 && readers == 0 {
				addend := in.Disp()
				*in = mir.Inst{Op: opAddImm, Size: in.Size, Def: in.Def, Use: [3]mir.Reg{in.Def}}
				in.SetImm(addend)
			}
		case opAdd:
			if previous.Op == mir.Copy && previous.Def == in.Def && in.Mode == mir.NoMemory && in.Use[1] != in.Def && previous.Use[0] != rsp && readers == 0 {
				sum := atIndexed(previous.Use[0], in.Use[1], 0)
				in.Op, in.Use[0], *previous = opLea, 0, mir.Inst{}
				sum.set(in)
			}
		case opTest:
			const equalityOrSign = 1<<ifEqual | 1<<ifNotEqual | 1<<ifSign | 1<<ifNoSign
			if in.Use[0] == in.Use[1] && readers&^equalityOrSign == 0 && setsFlagsOf(previous, in.Use[0], in.Size) {
				*in = mir.Inst{}
				continue
			}
		}
		traits := encodings[in.Op].traits
		if traits&mir.SetsFlags != 0 || in.Op >= opAdd && in.Op <= opXorImm {
			readers = 0
		}
		if traits&mir.ReadsFlags != 0 {
			readers |= 1 << in.Cond()
		}
	}
}

func (a *arch) tidyImmediate(in *mir.Inst, keepsFlags bool) {
	switch {
	case in.Imm() == 0 && !keepsFlags:
		*in = mir.Inst{Op: opXor, Size: 4, Def: in.Def, Use: [3]mir.Reg{in.Def, in.Def}}
	case in.Imm() >= 0 || in.Op == opMovImm || a.is32:
		in.Op, in.Size = opMovImm, 4
	default:
		in.Op, in.Size = opStoreImm, 8
	}
}

// setsFlagsOf reports whether an instruction leaves the flags for zero and sign as a test of r would.
func setsFlagsOf(in *mir.Inst, r mir.Reg, size uint8) bool {
	return in.Op >= opAdd && in.Op <= opXorImm && in.Def == r && in.Size == size
}
