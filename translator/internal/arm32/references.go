package arm32

// This file assembles the instructions that name a label or a symbol.
//
// A branch reaches 32 MiB. The distance to a global is a literal after the function, which the linker fills in:
//
//	    ldr r0, 2f
//	1:  add r0, pc, r0
//	    ...
//	2:  .long x - (1b + 8)
//
// A load reaches only 4 KiB, and that of a float or the address of a label 1 KiB. Beyond that an addition comes
// first. In a function of over 256 KiB, the whole distance is built in a register:
//
//	add r0, pc, #high; ldr r0, [r0, #low]
//	movw r0, #low; movt r0, #high; add r0, pc, r0; ldr r0, [r0]

import (
	"debug/elf"
	"encoding/binary"

	"example.com/sz/translator/internal/codebuf"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/nzcv"
	"example.com/sz/translator/internal/object"
	"example.com/sz/translator/internal/target"
)

const (
	// pcAhead is how far past an instruction the pc is when that reads it.
	pcAhead = 8
	// nearBytes is how far two instructions reach.
	nearBytes = 1 << 18

	branchBits, callBits = 0x0a000000, 0xeb000000
)

var (
	branchReach = codebuf.Reach{ShortBytes: 4, LongBytes: 4, Min: pcAhead - 1<<25, Max: pcAhead + 1<<25 - 4}
	// These are for a near function, and then for any.
	wordReaches  = [2]codebuf.Reach{reachOf(wordReach, 8), reachOf(wordReach, 16)}
	shortReaches = [2]codebuf.Reach{reachOf(floatReach, 8), reachOf(floatReach, 16)}
)

func reachOf(distance int32, longBytes uint32) codebuf.Reach {
	return codebuf.Reach{ShortBytes: wordBytes, LongBytes: longBytes, Min: pcAhead - distance, Max: pcAhead + distance}
}

// A literalPool is the state of one function's literals. They follow its other constants.
type literalPool struct {
	f    *ir.Func
	code *mir.Func
	// far is 1 if the function may be longer than nearBytes, and otherwise 0.
	far      int
	literals []literal
}

// A literal is a word that the linker fills in.
type literal struct {
	// Reloc has its offset in the pool.
	target.BlockReloc
	isOfBlock bool
	// sum is the label of the instruction that adds the pc to it, if isRelative is set.
	sum        mir.LabelID
	isRelative bool
}

func (a *assembler) branch(c condition, label mir.LabelID) {
	a.Instructions++
	a.Reference(label, 0, &branchReach, uint32(c)<<28|branchBits)
	if a.Lists {
		a.listLast("b" + nzcv.Names[c] + "\t" + a.LabelName(label))
	}
}

// Jump implements risc.Encoder.
func (a *assembler) Jump(label mir.LabelID) { a.branch(nzcv.Always, label) }

func distanceBits(distance int32) uint32 { return uint32(distance-pcAhead) / wordBytes & (1<<24 - 1) }

// branchBy assembles a branch over so many bytes from its own start, within a pseudo-instruction.
func (a *assembler) branchBy(c condition, distance int32) {
	a.putWord(uint32(c)<<28 | branchBits | distanceBits(distance))
	if a.Lists {
		a.listLast("b" + nzcv.Names[c] + "\t" + object.WithOffset(".", int64(distance)))
	}
}

// loopBack ends a loop of that kind, which starts at an offset.
func (a *assembler) loopBack(c condition, start uint32) { a.branchBy(c, int32(start-a.Here())) }

// branchToGlobal assembles a call, or else a jump.
func (a *assembler) branchToGlobal(id ir.GlobalID, isCall bool) {
	code, kind := uint32(nzcv.Always)<<28|branchBits, elf.R_ARM_JUMP24
	name := "b\t"
	if isCall {
		code, kind = callBits, elf.R_ARM_CALL
		name = "bl\t"
	}
	a.Relocate(a.Here(), uint32(kind), id, -pcAhead)
	a.putWord(code | distanceBits(0))
	if a.Lists {
		a.listLast(name + object.QuoteName(a.f.GlobalAt(id).Name))
	}
}

// reference assembles a load, or the address of a label, that counts from the pc.
func (a *assembler) reference(in mir.Inst, name string, label mir.LabelID, offset int32, reaches *[2]codebuf.Reach) {
	a.Instructions++
	a.Reference(label, offset, &reaches[a.far], uint32(in.Op)<<16|uint32(in.Size)<<8|uint32(in.Def))
	if a.Lists {
		r := regName(in.Def)
		if in.Op == opLoadFloat && in.Size == wordBytes {
			r = singleName(in.Def, 0)
		}
		a.ListReference("\t"+name+"\t"+r+", "+object.WithOffset(a.LabelName(label), int64(offset)), "")
	}
}

func (a *assembler) putLabelAddress(r mir.Reg, label mir.LabelID) {
	a.reference(mir.Inst{Op: opAdd, Def: r}, "adr", label, 0, &shortReaches)
}

// loadFloat loads one from an offset in the pool. It may overwrite ip.
func (a *assembler) loadFloat(r mir.Reg, size uint8, offset int32) {
	a.reference(mir.Inst{Op: opLoadFloat, Size: size, Def: r}, "vldr", a.Pool, offset, &shortReaches)
}

// loadLiteral adds one to the pool, and loads it.
func (a *assembler) loadLiteral(r mir.Reg, l literal) {
	offset := len(a.code.Constants)
	a.code.Constants = append(a.code.Constants, 0, 0, 0, 0)
	a.reference(mir.Inst{Op: opLoad, Size: wordBytes, Def: r}, "ldr", a.Pool, int32(offset), &wordReaches)
	l.Offset = uint64(offset)
	if l.isRelative {
		l.sum = a.NewLabel()
		a.Bind(l.sum)
	}
	a.literals = append(a.literals, l)
}

// relocateLiterals gives them their relocations, once the code is finished.
func (a *assembler) relocateLiterals() {
	for _, l := range a.literals {
		l.Offset += uint64(a.Labels[a.Pool])
		if l.isRelative {
			l.Addend += int64(l.Offset) - int64(a.Labels[l.sum]+pcAhead)
		}
		if l.isOfBlock {
			a.BlockRelocs = append(a.BlockRelocs, l.BlockReloc)
		} else {
			a.Relocs = append(a.Relocs, l.Reloc)
		}
	}
	a.literals = a.literals[:0]
}

// EncodeReference implements codebuf.Encoder. code is a branch, or else has an operation, its size and its result.
func (*assembler) EncodeReference(out []byte, code uint32, distance int32) {
	if code&branchBits == branchBits {
		if distance < branchReach.Min || distance > branchReach.Max {
			ir.FailUnsupported("a function of more than 32 MiB, on ARM")
		}
		binary.LittleEndian.PutUint32(out, code|distanceBits(distance))
		return
	}
	put := func(in mir.Inst) {
		binary.LittleEndian.PutUint32(out, encode(&in))
		out = out[wordBytes:]
	}
	last := mir.Inst{Op: mir.Op(code >> 16), Size: uint8(code >> 8), Def: mir.Reg(code & 0xff)}
	base, sum := pc, last.Def
	if isFloat(sum) {
		sum = ip
	}
	distance -= pcAhead
	switch len(out) / wordBytes {
	case 2:
		if distance <= -nearBytes || distance >= nearBytes {
			ir.FailInternal("a function is longer than was foreseen")
		}
		const lowBytes = 1 << 10
		put(addition(sum, pc, distance-distance%lowBytes))
		base, distance = sum, distance%lowBytes
	case 4:
		distance -= 2 * wordBytes
		put(instruction(opMovw, sum, 0, 0, distance&0xffff))
		put(instruction(opMovt, sum, 0, 0, int32(uint32(distance)>>16)))
		put(instruction(opAdd, sum, pc, sum, 0))
		base, distance = sum, 0
	}
	if last.Op == opAdd {
		put(addition(last.Def, base, distance))
	} else {
		put(*mir.Based(base).Plus(distance).Set(&last))
	}
}

// addition adds a number whose magnitude is an immediate.
func addition(to, from mir.Reg, n int32) mir.Inst {
	if n < 0 {
		return instruction(immediateForm(opSub), to, from, 0, -n)
	}
	return instruction(immediateForm(opAdd), to, from, 0, n)
}
