package x86

import "example.com/sz/translator/internal/mir"

// Tidy implements target.Backend. It scans backwards, to know where the flags are live, and rewrites:
//
//	mov $0, r            =>  xor r, r
//	lea n(r), r          =>  add $n, r
//	mov a, r; add b, r   =>  lea (a,b), r
//	and b, r; test r, r  =>  and b, r
func (b *backend) Tidy(code *mir.Func) {
	insts := code.Insts
	// liveConds has a bit for each condition that a later instruction reads.
	var liveConds uint32
	for i := len(insts) - 1; i > 0; i-- {
		in, previous := &insts[i], &insts[i-1]
		switch in.Op {
		case mir.LoadImmediate, opMovImm:
			b.tidyImmediate(in, liveConds != 0)
		case opLea:
			if in.Mode == mir.AtRegister && in.Use[1] == in.Def && in.Use[2] == 0 && liveConds == 0 {
				addend := in.Disp()
				*in = mir.Inst{Op: opAddImm, Size: in.Size, Def: in.Def, Use: [3]mir.Reg{in.Def}}
				in.SetImm(addend)
			}
		case opAdd:
			if isThreeAddressAdd(previous, in) && liveConds == 0 {
				turnIntoLea(in, mir.Indexed(previous.Use[0], in.Use[1], 0))
				*previous = mir.Inst{}
			}
		case opTest:
			const zeroOrSign = 1<<ifEqual | 1<<ifNotEqual | 1<<ifSign | 1<<ifNoSign
			if in.Use[0] == in.Use[1] && liveConds&^zeroOrSign == 0 && setsFlagsOf(previous, in.Use[0], in.Size) {
				*in = mir.Inst{}
				continue
			}
		}
		traits := encodings[in.Op].traits
		if traits&mir.SetsFlags != 0 || isBasicALU(in.Op) {
			liveConds = 0
		}
		if traits&mir.ReadsFlags != 0 {
			liveConds |= 1 << in.Cond()
		}
	}
}

// isThreeAddressAdd reports whether an add and the instruction before it just sum two registers into a third.
func isThreeAddressAdd(previous, add *mir.Inst) bool {
	if previous.Op != mir.Copy || previous.Def != add.Def {
		return false
	}
	return add.Mode == mir.NoMemory && add.Use[1] != add.Def && previous.Use[0] != rsp
}

// turnIntoLea makes an add compute the address sum instead.
func turnIntoLea(add *mir.Inst, sum mir.Address) {
	add.Op = opLea
	add.Use[0] = 0
	sum.Set(add)
}

// tidyImmediate picks the shortest instruction that sets a register to a constant.
func (a *arch) tidyImmediate(in *mir.Inst, flagsLive bool) {
	switch {
	case in.Imm() == 0 && !flagsLive:
		*in = mir.Inst{Op: opXor, Size: 4, Def: in.Def, Use: [3]mir.Reg{in.Def, in.Def}}
	case in.Imm() >= 0 || in.Op == opMovImm || a.is32:
		in.Op = opMovImm
		in.Size = 4
	default:
		in.Op = opStoreImm
		in.Size = 8
	}
}

// setsFlagsOf reports whether an instruction sets the zero and sign flags as a test of r would.
func setsFlagsOf(in *mir.Inst, r mir.Reg, size uint8) bool {
	return isBasicALU(in.Op) && in.Def == r && in.Size == size
}
