package x86

import "example.com/sz/translator/internal/mir"

// putWithLowBytes assembles an instruction of x86-32, where only four registers have a low byte.
// One that needs another's trades places with one of those for the moment. That is rare enough,
// since allocators take those four first, for them not to know of it.
func (e *emitter) putWithLowBytes(in *mir.Inst) {
	enc := &encodings[in.Op]
	reg, rm := enc.operands(in)
	var bytes mir.RegSet
	if enc.reg.size(in) == 1 && (enc.layout == toReg || enc.layout == toRM) {
		bytes |= reg.Bit()
	}
	if enc.rm.size(in) == 1 && in.Mode == mir.NoMemory && enc.layout != bare && enc.layout != branch {
		bytes |= rm.Bit()
	}
	lacking := bytes &^ withLowByte
	if lacking != 0 && in.Op == opTestImm && in.Imm() >= 0 {
		in.Size, lacking = 4, 0
	}
	if lacking == 0 {
		e.put(in)
		return
	}
	free := withLowByte &^ bytes
	if enc.traits&mir.Constrained != 0 {
		free &^= e.code.ConstraintOf(in).Uses
	}
	r, other := lacking.First(), free.First()
	for _, field := range [...]*mir.Reg{&in.Def, &in.Use[0], &in.Use[1], &in.Use[2]} {
		if *field == r || *field == other {
			*field ^= r ^ other
		}
	}
	e.exchange(r, other)
	e.putWithLowBytes(in)
	e.exchange(r, other)
}

func (e *emitter) exchange(a, b mir.Reg) {
	e.Instructions++
	if b == rax {
		e.putBytes(0x90 + number(a))
	} else {
		e.putBytes(byte(encodings[opXchg].opcode), 0xc0|number(a)<<3|number(b))
	}
}
