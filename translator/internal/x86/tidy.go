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
		role := b.tidyRoles[in.Op]
		if role&mayBeTidied != 0 {
			b.tidyInst(in, previous, liveConds)
			role = b.tidyRoles[in.Op]
		}
		if role&killsFlags != 0 {
			liveConds = 0
		}
		liveConds |= uint32(role&readsFlags) << (in.Cond() % 32)
	}
}

// A tidyRole is what Tidy needs to know of an operation, in a form that takes few branches.
type tidyRole uint8

const (
	readsFlags tidyRole = 1 << iota
	killsFlags
	mayBeTidied
)

func (b *backend) findTidyRoles() {
	for op := range numOps {
		if encodings[op].traits&mir.SetsFlags != 0 || isBasicALU(op) {
			b.tidyRoles[op] |= killsFlags
		}
		if encodings[op].traits&mir.ReadsFlags != 0 {
			b.tidyRoles[op] |= readsFlags
		}
	}
	for _, op := range [...]mir.Op{mir.LoadImmediate, opMovImm, opLea, opAdd, opTest} {
		b.tidyRoles[op] |= mayBeTidied
	}
}

func (b *backend) tidyInst(in, previous *mir.Inst, liveConds uint32) {
	switch in.Op {
	case mir.LoadImmediate, opMovImm:
		b.tidyImmediate(in, liveConds != 0)
	case opLea:
		if in.Use[1] == in.Def && in.Mode == mir.AtRegister && in.Use[2] == 0 && liveConds == 0 {
			addend := in.Disp()
			*in = mir.Inst{Op: opAddImm, Size: in.Size, Def: in.Def, Use: [3]mir.Reg{in.Def}, Position: in.Position}
			in.SetImm(addend)
		}
	case opAdd:
		if isThreeAddressAdd(previous, in) && liveConds == 0 {
			turnIntoLea(in, mir.Indexed(previous.Use[0], in.Use[1], 0))
			*previous = mir.Inst{}
		}
	case opTest:
		const zeroOrSign = 1<<ifEqual | 1<<ifNotEqual | 1<<ifSign | 1<<ifNoSign
		if setsFlagsOf(previous, in.Use[0], in.Size) && in.Use[0] == in.Use[1] && liveConds&^zeroOrSign == 0 {
			*in = mir.Inst{}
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
		*in = mir.Inst{Op: opXor, Size: 4, Def: in.Def, Use: [3]mir.Reg{in.Def, in.Def}, Position: in.Position}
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
