package x86

import (
	"encoding/binary"

	"example.com/sz/translator/internal/cpu"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// The x87 unit does the arithmetic on x86_fp80, and holds float results on x86-32. x87.go says how its stack serves
// as ordinary registers. Values reach other registers only through memory.

// isX87Type reports whether an x87 register can hold a float of this type.
func isX87Type(t ir.Type) bool { return t == ir.F32 || t == ir.F64 || t == ir.F80 }

// x87Variant is the distance from opFlds or opFstps to the form for a type.
func x87Variant(t ir.Type) mir.Op {
	switch t {
	case ir.F80:
		return 2
	case ir.I32:
		return 3
	case ir.I64:
		return 4
	}
	return floatVariant(t)
}

// onX87 is the pseudo-instruction that wraps one of the x87's own.
func onX87(pseudo, op mir.Op, a, b mir.Reg) mir.Inst {
	in := mir.Inst{Op: pseudo, Use: [3]mir.Reg{a, b}}
	in.SetWrapped(op)
	return in
}

func (s *selector) x87Operation(in *ir.Inst, a mir.Reg) mir.Reg {
	var op mir.Op
	var b mir.Reg
	switch in.Op {
	case ir.FNeg:
		op = opFchs
	case ir.FAbs:
		op = opFabs
	case ir.Sqrt:
		op = opFsqrt
	default:
		op, b = opFadd+mir.Op(in.Op-ir.FAdd), s.Reg(in.B)
	}
	return s.EmitDef(mir.Extended, onX87(opComputeX87, op, a, b))
}

func (s *selector) selectOnX87(in *ir.Inst) mir.Reg {
	choose := onX87(opSelectX87, opFcmovne, s.Reg(in.C), s.Reg(in.B))
	choose.SetCond(ifNotEqual)
	s.compareImmediate(1, s.Reg(in.A), 0)
	return s.EmitDef(mir.Extended, choose)
}

// loadX87 converts a float or an integer in memory to x86_fp80.
func (s *selector) loadX87(t ir.Type, from mir.Address, hasSideEffects bool) mir.Reg {
	load := onX87(opLoadX87, opFlds+x87Variant(t), 0, 0)
	load.HasSideEffects = hasSideEffects
	return s.EmitDef(mir.Extended, *from.Set(&load))
}

func (s *selector) storeX87(op mir.Op, r mir.Reg, to mir.Address) {
	store := onX87(opStoreX87, op, r, 0)
	s.Emit(*to.Set(&store))
}

// toX87 converts a float or an integer to x86_fp80.
func (s *selector) toX87(r mir.Reg, t ir.Type) mir.Reg {
	if t == ir.F80 {
		return r
	}
	s.StoreReg(t, r, s.ScratchMemory())
	return s.loadX87(t, s.ScratchMemory(), false)
}

// fromX87 is the inverse. It rounds by the current mode.
func (s *selector) fromX87(r mir.Reg, t ir.Type) mir.Reg {
	if t == ir.F80 {
		return r
	}
	s.storeX87(opFstps+x87Variant(t), r, s.ScratchMemory())
	return s.Load(t, s.ScratchMemory(), false)
}

// x87Constant loads a double if the constant is a normal one or zero, since loading ten bytes is slow.
func (s *selector) x87Constant(image []byte) mir.Reg {
	const (
		spareBits = 11
		rebias    = 16383 - 1023
	)
	var padded [16]byte
	copy(padded[:], image)
	significand, top := binary.LittleEndian.Uint64(padded[:]), uint64(binary.LittleEndian.Uint16(padded[8:]))
	exponent := top&0x7fff - rebias
	isNormalDouble := significand>>63 == 1 && significand%(1<<spareBits) == 0 && exponent > 0 && exponent < 0x7ff
	t, pooled := ir.F80, padded[:]
	if isNormalDouble {
		binary.LittleEndian.PutUint64(padded[:], top>>15<<63|exponent<<52|significand<<1>>(1+spareBits))
	}
	if isNormalDouble || significand|top == 0 {
		t, pooled = ir.F64, padded[:8]
	}
	r := s.loadX87(t, s.atCode(mir.AtConstant, 0, s.PoolConstant(pooled)), false)
	s.MarkRematerializable()
	return r
}

// bitcastX87 moves the ten bytes of an x86_fp80 to or from a vector, whose other bytes are zero.
func (s *selector) bitcastX87(a mir.Reg, from, to ir.Type) mir.Reg {
	memory := s.ScratchMemory()
	s.StoreReg(from, a, memory)
	if to == ir.F80 {
		return s.Load(to, memory, false)
	}
	// One load of all would have to wait for the store to retire.
	significand := s.Load(ir.F64, memory, false)
	rest := memory.Plus(8).With(opPinsrw, 0, significand)
	rest.SetImm(4)
	return s.EmitDef(mir.Vector, rest)
}

// x87Control stores the x87 control word, and returns its address and its value.
func (s *selector) x87Control() (mir.Address, mir.Reg) {
	saved := s.ScratchMemory().Plus(16)
	s.Emit(saved.Into(opFnstcw, 0))
	return saved, s.Load(ir.I16, saved, false)
}

// truncateX87 converts to an integer. Without fisttp, the rounding mode is "toward zero" meanwhile.
func (s *selector) truncateX87(a mir.Reg, to ir.Type) mir.Reg {
	const towardsZero = 0xc00
	if s.features.Has(cpu.SSE3) {
		s.storeX87(opFisttpl+x87Variant(to)-x87Variant(ir.I32), a, s.ScratchMemory())
		return s.Load(to, s.ScratchMemory(), false)
	}
	saved, control := s.x87Control()
	truncating := s.aluImm(opOrImm, 4, control, towardsZero)
	temporary := saved.Plus(2)
	s.StoreReg(ir.I16, truncating, temporary)
	s.Emit(temporary.Into(opFldcw, 0))
	result := s.fromX87(a, to)
	s.Emit(saved.Into(opFldcw, 0))
	return result
}

// roundingMode maps the rounding control field, bits 10 and 11 of the control word, to C's FLT_ROUNDS.
// The field indexes a constant of four 2-bit entries.
func (s *selector) roundingMode() mir.Reg {
	const table = 1 | 3<<2 | 2<<4 | 0<<6
	_, control := s.x87Control()
	shifted := s.aluImm(opShrImm, 4, control, 9)
	position := s.aluImm(opAndImm, 4, shifted, 6)
	entry := s.shiftBy(opShr, 4, s.intConstant(table), position)
	return s.aluImm(opAndImm, 4, entry, 3)
}
