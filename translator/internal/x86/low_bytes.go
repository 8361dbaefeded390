package x86

import "example.com/sz/translator/internal/mir"

// putWithLowBytes assembles an instruction of x86-32, where only eax, ecx, edx and ebx have a low byte.
// A byte operand in another register is exchanged with one of those around the instruction:
//
//	sete %sil   =>   xchg %esi, %eax; sete %al; xchg %esi, %eax
//
// The allocators prefer those four, so this is rare enough that they need no register class for bytes.
func (e *emitter) putWithLowBytes(in *mir.Inst) {
	enc := &encodings[in.Op]
	reg, rm := enc.operands(in)
	var byteRegs mir.RegSet
	if enc.reg.size(in) == 1 && (enc.layout == toReg || enc.layout == toRM) {
		byteRegs |= reg.Bit()
	}
	if enc.rm.size(in) == 1 && in.Mode == mir.NoMemory && enc.layout != bare && enc.layout != branch {
		byteRegs |= rm.Bit()
	}
	lacking := byteRegs &^ withLowByte
	if lacking != 0 && in.Op == opTestImm && in.Imm() >= 0 {
		in.Size = 4 // this mask sets the same flags at any width
		lacking = 0
	}
	if lacking == 0 {
		e.put(in)
		return
	}
	free := withLowByte &^ byteRegs
	if enc.traits&mir.Constrained != 0 {
		free &^= e.code.ConstraintOf(in).Uses
	}
	r, other := lacking.First(), free.First()
	for _, field := range [...]*mir.Reg{&in.Def, &in.Use[0], &in.Use[1], &in.Use[2]} {
		switch *field {
		case r:
			*field = other
		case other:
			*field = r
		}
	}
	e.exchange(r, other)
	e.putWithLowBytes(in)
	e.exchange(r, other)
}

func (e *emitter) exchange(a, b mir.Reg) {
	e.Instructions++
	if b == rax {
		e.PutBytes(0x90 + hwEncoding(a))
	} else {
		e.PutBytes(byte(encodings[opXchg].opcode), modRegister|hwEncoding(a)<<3|hwEncoding(b))
	}
}
