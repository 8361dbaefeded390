package x86

import (
	"debug/elf"
	"encoding/binary"
	"slices"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/object"
	"example.com/sz/translator/internal/target"
)

// An assembler turns real instructions into bytes. Addresses of stack slots are already resolved.
type assembler struct {
	target.Code
	// fixups are the displacements to labels, which wait until all have an offset.
	fixups []fixup
	relaxer
	// printer is nil unless a listing is wanted.
	printer *printer
}

// A fixup is a 32-bit field that holds a label's offset, once that is added to it.
type fixup struct{ at, label uint32 }

// longestInstruction is the room that put needs, stores that overshoot included.
const longestInstruction = 24

func (a *assembler) reset(labels uint32) {
	a.Code = target.Code{
		Bytes: a.Bytes[:0], Relocs: a.Relocs[:0], Labels: a.Labels[:0], SnippetOffsets: a.SnippetOffsets[:0], Align: 16,
	}
	a.stretches, a.before = a.stretches[:0], a.before[:0]
	for a.fixups = a.fixups[:0]; labels > 0; labels-- {
		a.newLabel()
	}
}

func (a *assembler) here() uint32 { return uint32(len(a.Bytes)) }

func (a *assembler) newLabel() uint32 {
	a.Labels, a.before = append(a.Labels, target.NoOffset), append(a.before, 0)
	return uint32(len(a.Labels) - 1)
}

func (a *assembler) bind(label uint32) {
	if a.Labels[label], a.before[label] = a.here(), uint32(len(a.stretches)); a.printer != nil {
		a.list(a.here(), a.printer.label(label)+":")
	}
}

// list adds the line for the bytes from start on.
func (a *assembler) list(start uint32, text string) {
	a.Listing = append(a.Listing, object.Line{Offset: start, Length: a.here() - start, Text: text})
}

func (a *assembler) resolveLabels() {
	for _, f := range a.fixups {
		if a.Labels[f.label] == target.NoOffset {
			ir.Broken("label %d is used but stands nowhere", f.label)
		}
		field := a.Bytes[f.at:]
		binary.LittleEndian.PutUint32(field, binary.LittleEndian.Uint32(field)+a.Labels[f.label])
	}
}

func fitsByte(n int32) bool { return n == int32(int8(n)) }

// put assembles one instruction.
func (a *assembler) put(in *mir.Inst) {
	start, e := a.here(), &encodings[in.Op]
	if cap(a.Bytes)-len(a.Bytes) < longestInstruction {
		a.Bytes = slices.Grow(a.Bytes, longestInstruction)
	}
	if a.Instructions++; e.layout == branch {
		a.putBranch(in, e)
	} else {
		a.putOperation(in, e)
	}
	if a.printer != nil && in.Mode != atForeignBlock {
		a.list(start, a.printer.instruction(in, a.here()-start))
	}
}

// form is the choices that an instruction's operands make among its encodings.
type form struct {
	opcode         uint32
	layout         layout
	reg, rm        mir.Reg
	immediateBytes int
}

func (f *form) choose(e *encoding, in *mir.Inst) {
	f.opcode, f.layout = e.opcode, e.layout
	f.reg, f.rm = e.operands(in)
	isByte := e.sizing == withByte && in.Size == 1
	switch e.immediate {
	case oneByte:
		f.immediateBytes = 1
	case fullSize, shortenable:
		if f.immediateBytes = int(min(in.Size, 4)); e.immediate == shortenable && !isByte && fitsByte(in.Imm) {
			f.opcode, f.immediateBytes = f.opcode+2, 1
		}
	case quadword:
		f.immediateBytes = 8
	}
	switch inRegister := in.Mode == mir.NoMemory; {
	case e.quirk == noQuirk:
	case e.quirk == conditional:
		f.opcode += uint32(in.Cond)
	case e.quirk == reversible && inRegister:
		f.opcode, f.reg, f.rm = f.opcode-2, f.rm, f.reg
	case e.quirk == accumulator && inRegister && f.rm == rax && f.opcode == e.opcode:
		f.opcode, f.layout = uint32(e.extension)<<3|5, bare
	case e.quirk == testsAccumulator && inRegister && f.rm == rax:
		f.opcode, f.layout = 0xa9, bare
	case e.quirk == shiftByCount && in.Imm == 1:
		f.opcode, f.immediateBytes = 0xd1, 0
	}
	if isByte {
		f.opcode--
	}
}

// The bits of a REX prefix.
const (
	rexB = 0x40 | 1<<iota
	rexX
	rexR
	rexW
	rex = 0x40
)

// rexFor is the prefix that a register needs in a field. Without one, the bytes of rsp to rdi
// would mean ah to bh.
func rexFor(r mir.Reg, size uint8, bit byte) byte {
	switch n := number(r); {
	case n >= 8:
		return bit
	case n >= 4 && size == 1:
		return rex
	}
	return 0
}

func (a *assembler) putOperation(in *mir.Inst, e *encoding) {
	var f form
	f.choose(e, in)
	base := len(a.Bytes)
	out := (*[longestInstruction]byte)(a.Bytes[base : base+longestInstruction])
	n := 0
	add := func(b byte) {
		out[n] = b
		n++
	}
	if in.Mode == atThreadBlock {
		add(0x64)
	}
	if in.Size == 2 && e.sizing >= byWidth {
		add(0x66)
	}
	if e.prefix != 0 {
		add(e.prefix)
	}
	prefix, regField := byte(0), e.extension
	if e.sizing == always64 || e.sizing != unsized && in.Size == 8 {
		prefix = rexW
	}
	if f.layout == toReg || f.layout == toRM {
		prefix, regField = prefix|rexFor(f.reg, e.reg.size(in), rexR), number(f.reg)&7
	}
	switch {
	case f.layout == bare:
	case in.Mode == mir.NoMemory:
		prefix |= rexFor(f.rm, e.rm.size(in), rexB)
	default:
		if in.Use[1] >= r8 {
			prefix |= rexB
		}
		if in.Use[2] >= r8 {
			prefix |= rexX
		}
	}
	if prefix != 0 {
		add(prefix)
	}
	if f.opcode > 0xffff {
		add(byte(f.opcode >> 16))
	}
	if f.opcode > 0xff {
		add(byte(f.opcode >> 8))
	}
	add(byte(f.opcode))
	switch {
	case f.layout == bare:
	case f.layout == inOpcode:
		out[n-1] += number(f.rm) & 7
	case in.Mode == mir.NoMemory:
		add(0xc0 | regField<<3 | number(f.rm)&7)
	default:
		n += a.putAddress(out[n:], uint32(base+n), in, regField<<3, f.immediateBytes)
	}
	binary.LittleEndian.PutUint64(out[n:], uint64(uint32(in.Imm))|uint64(in.Disp)<<32)
	a.Bytes = a.Bytes[:base+n+f.immediateBytes]
}

// Fields of the ModRM and SIB bytes.
const (
	modDisp8, modDisp32 = 0x40, 0x80
	rmSIB, rmNoBase     = 4, 5
	sibNoIndex          = 4 << 3
)

// putAddress writes the ModRM byte and what follows it into out, which is at an offset in the
// function, and gives their length.
func (a *assembler) putAddress(out []byte, at uint32, in *mir.Inst, modRM byte, immediateBytes int) int {
	if in.Mode != mir.AtRegister && in.Mode != atThreadOffset {
		return a.putBaseless(out, at, in, modRM, immediateBytes)
	}
	base, n := number(in.Use[1])&7, 1
	if out[0] = modRM | base; in.Use[2] != 0 {
		out[0], out[1], n = modRM|rmSIB, in.Scale<<6|number(in.Use[2])&7<<3|base, 2
	} else if base == rmSIB {
		out[1], n = sibNoIndex|base, 2
	}
	binary.LittleEndian.PutUint32(out[n:], uint32(in.Disp))
	switch {
	case in.Mode == atThreadOffset:
		clear(out[n : n+4])
		a.relocate(at+uint32(n), elf.R_X86_64_TPOFF32, in.Ref, int64(in.Disp))
	case in.Disp == 0 && base != rmNoBase:
		return n
	case fitsByte(in.Disp):
		out[0] |= modDisp8
		return n + 1
	}
	out[0] |= modDisp32
	return n + 4
}

func (a *assembler) putBaseless(out []byte, at uint32, in *mir.Inst, modRM byte, immediateBytes int) int {
	if in.Mode == atThreadBlock {
		out[0], out[1] = modRM|rmSIB, sibNoIndex|rmNoBase
		binary.LittleEndian.PutUint32(out[2:], uint32(in.Disp))
		return 6
	}
	// The displacement counts from the instruction's end.
	field, addend, value := at+1, int64(in.Disp)-4-int64(immediateBytes), uint32(0)
	switch in.Mode {
	case mir.AtLabel:
		a.fixups, value = append(a.fixups, fixup{field, in.Ref}), uint32(addend)-field
	case mir.AtGlobal:
		a.relocate(field, elf.R_X86_64_PC32, in.Ref, addend)
	case atForeignBlock:
		r := object.Reloc{Offset: uint64(field), Type: uint32(elf.R_X86_64_PC32), Symbol: object.SymbolID(in.Ref), Addend: addend - int64(in.Disp)}
		a.BlockUses = append(a.BlockUses, target.BlockUse{Reloc: r, Block: ir.Block(in.Disp)})
	case atGOT:
		a.relocate(field, elf.R_X86_64_REX_GOTPCRELX, in.Ref, addend)
	case atThreadGOT:
		a.relocate(field, elf.R_X86_64_GOTTPOFF, in.Ref, addend)
	case atTLSIndex:
		a.relocate(field, elf.R_X86_64_TLSGD, in.Ref, addend)
	}
	out[0] = modRM | rmNoBase
	binary.LittleEndian.PutUint32(out[1:], value)
	return 5
}

func (a *assembler) relocate(at uint32, kind elf.R_X86_64, global uint32, addend int64) {
	a.Relocs = append(a.Relocs, object.Reloc{Offset: uint64(at), Type: uint32(kind), Symbol: object.SymbolID(global), Addend: addend})
}

// putBranch uses the short form where the target is behind and near, unless relax is to choose.
func (a *assembler) putBranch(in *mir.Inst, e *encoding) {
	if in.Mode != mir.AtGlobal && a.relaxes {
		a.stretchBranch(in)
		return
	}
	if in.Mode != mir.AtGlobal && a.Labels[in.Ref] != target.NoOffset {
		if distance := int32(a.Labels[in.Ref] - a.here() - 2); fitsByte(distance) {
			opcode := byte(shortJump)
			if in.Op == opBranch {
				opcode = shortBranch + in.Cond
			}
			a.Bytes = append(a.Bytes, opcode, byte(distance))
			return
		}
	}
	if in.Op == opBranch {
		a.Bytes = append(a.Bytes, byte(e.opcode>>8), byte(e.opcode)+in.Cond)
	} else {
		a.Bytes = append(a.Bytes, byte(e.opcode))
	}
	if in.Mode == mir.AtGlobal {
		a.relocate(a.here(), elf.R_X86_64_PLT32, in.Ref, -4)
		a.Bytes = append(a.Bytes, 0, 0, 0, 0)
	} else {
		a.putLabelOffset(in.Ref, a.here()+4)
	}
}

// putLabelOffset appends the distance from an offset to a label.
func (a *assembler) putLabelOffset(label, from uint32) {
	a.fixups = append(a.fixups, fixup{a.here(), label})
	a.Bytes = binary.LittleEndian.AppendUint32(a.Bytes, -from)
}

// putBytes appends bytes that have no instruction of their own. A listing prints them as bytes.
func (a *assembler) putBytes(bytes ...byte) { a.Bytes = append(a.Bytes, bytes...) }

func (a *assembler) align(to uint32, fill byte) {
	for a.Align = max(a.Align, to); a.here()%to != 0; {
		a.putBytes(fill)
	}
}
