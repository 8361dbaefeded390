package arm32

import (
	"fmt"
	"math/bits"
	"strconv"
	"strings"

	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/risc"
)

// This file encodes and spells the instructions of neon_encodings.go and neon_intrinsics.go.

func neonEncodingOf(op mir.Op) *neonEncoding {
	if op >= firstIntrinsic {
		return &intrinsics[op-firstIntrinsic].neonEncoding
	}
	return &neonEncodings[op-numOps]
}

// A neonOperand is a register, with the two letters that a form's syntax has for it.
type neonOperand struct {
	kind, field byte
	r           mir.Reg
}

func isKind(letter byte) bool { return letter >= 'A' && letter <= 'Z' }

// operandsOf appends those of an instruction. For a half or a lane, the register is the double that has it.
func operandsOf(operands []neonOperand, in *mir.Inst) []neonOperand {
	e := neonEncodingOf(in.Op)
	all := [...]mir.Reg{in.Def, in.Use[0], in.Use[1], in.Use[2]}
	if e.traits&mir.Tied != 0 {
		all[1] = 0
	}
	next := 0
	for i, kind := range []byte(e.form.syntax) {
		if !isKind(kind) {
			continue
		}
		o := neonOperand{kind, e.form.syntax[i+1], in.Def + 1}
		if kind != 'U' {
			for all[next] == 0 {
				next++
			}
			o.r = all[next] + mir.Reg(in.Scale>>len(operands)&1)
			next++
		}
		if kind == 'E' {
			o.r += mir.Reg(in.Imm()) * mir.Reg(in.Size) / 8
		}
		operands = append(operands, o)
	}
	return operands
}

// laneInHalf is the number of an instruction's lane within its double.
func laneInHalf(in *mir.Inst) uint32 { return uint32(in.Imm()) % uint32(8/in.Size) }

func encodeNEON(in *mir.Inst) uint32 {
	e := neonEncodingOf(in.Op)
	code := e.bits | extraBits(in, e.form.extra)
	var buffer [3]neonOperand
	for _, o := range operandsOf(buffer[:0], in) {
		// The fifth bit of a double's number is where a float has its lowest.
		low, fifth := uint32(rm), uint32(upperM)
		switch o.field {
		case 'd':
			low, fifth = rd, upperD
		case 'n':
			low, fifth = rn, upperN
		}
		code |= number(o.r) * low
		if isVector(o.r) {
			code |= fifth
		}
	}
	return code
}

func extraBits(in *mir.Inst, extra neonExtra) uint32 {
	imm, size := uint32(in.Imm()), uint32(in.Size)
	log := uint32(bits.TrailingZeros32(size))
	// The highest bit of a shift's count tells the size of the lanes.
	count := func(n uint32) uint32 { return n&63<<16 | n>>6<<7 }
	switch extra {
	case sizeAt20:
		return log << 20
	case sizeAt18:
		return log << 18
	case sizeAt6:
		return log << 6
	case leftCount:
		return count(8*size + imm)
	case rightCount:
		return count(16*size - imm)
	case byteOffset:
		return imm << 8
	case splatLane:
		return (2*laneInHalf(in) + 1) * size << 16
	case splatInt:
		return [...]uint32{1 << 22, 1 << 5, 0}[log]
	case splatImm:
		return [...]uint32{14, 8, 0}[log]<<8 | imm>>7<<24 | imm>>4&7<<16 | imm&15
	case oneLane:
		code := laneInHalf(in)*size | [...]uint32{8, 1, 0}[log]
		return code>>2<<21 | code&3<<5
	case tableLength:
		return size / 16 << 8
	case listLength:
		return [...]uint32{7, 10}[size/16] << 8
	case smallNumber:
		return imm
	}
	return 0
}

// putNEON assembles one instruction. An access of bytes that is PostIndexed adds its size to its base.
func (a *assembler) putNEON(in *mir.Inst) {
	const addsSize = 2 // turns the register 15, which stands for none, into 13
	code, suffix := encodeNEON(in), ""
	if in.Mode == risc.PostIndexed {
		code, suffix = code^addsSize, "!"
	}
	a.putWord(code)
	switch {
	case !a.Lists:
	case isOfVersion8(in.Op):
		// The text declares version 7, so an assembler would not take its name.
		a.listLast(fmt.Sprintf(".inst\t%#x @ %s", code, neonText(in)))
	default:
		a.listLast(neonText(in) + suffix)
	}
}

func neonText(in *mir.Inst) string {
	e := neonEncodingOf(in.Op)
	laneBits := 8 * int(in.Size)
	pairs := []string{"*", strconv.Itoa(laneBits), "+", strconv.Itoa(2 * laneBits), "%", immediateText(in.Imm())}
	for _, o := range operandsOf(nil, in) {
		pairs = append(pairs, string([]byte{o.kind, o.field}), o.text(in))
	}
	return strings.NewReplacer(pairs...).Replace(e.name + "\t" + e.form.syntax)
}

func (o neonOperand) text(in *mir.Inst) string {
	switch o.kind {
	case 'Q':
		return quadName(o.r)
	case 'E':
		return fmt.Sprintf("%s[%d]", regName(o.r), laneInHalf(in))
	case 'T':
		return listText((1<<(in.Size/8) - 1) << o.r)
	case 'W':
		return listText(rowOf(in.Op) << (o.r - q8))
	}
	return regName(o.r)
}

// rowOf is the vectors that a load or a store of structures has. Its name counts them.
func rowOf(op mir.Op) mir.RegSet {
	count := neonEncodingOf(op).name[len("vld")] - '0'
	return allVectors & ((1<<(2*count) - 1) << q8)
}

// accessBytes emits the load or the store of a whole vector, whose only displacement is a step to add afterwards.
func (e *emitter) accessBytes(in *mir.Inst) {
	base, disp := in.Use[1], in.Disp()
	plain := mir.Inst{Op: opLoadBytes, Size: in.Size, Def: in.Def, Use: [3]mir.Reg{in.Use[0], base}}
	if in.Op == opStoreFloat {
		plain.Op = opStoreBytes
	}
	if in.Mode == risc.PostIndexed && disp == int32(in.Size) {
		plain.Mode, disp = in.Mode, 0
	}
	e.putNEON(&plain)
	e.AddOffset(base, base, disp, 0)
}

// accessStructures emits a load or a store for the low halves of a row, and then for any high ones. Disp has the
// number of halves.
func (e *emitter) accessStructures(in *mir.Inst) {
	one := mir.Inst{Op: in.Op, Size: in.Size, Use: [3]mir.Reg{q8, in.Use[1]}}
	e.putNEON(&one)
	if in.Disp() == 2 {
		e.UseScratch()
		e.AddOffset(ip, in.Use[1], 8*int32(rowOf(in.Op).Len()), 0)
		one.Use = [3]mir.Reg{q8 + 1, ip}
		e.putNEON(&one)
	}
}
