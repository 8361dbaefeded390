package x86

import (
	"encoding/binary"
	"slices"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/object"
	"example.com/sz/translator/internal/target"
)

// An assembler turns real instructions into bytes. Addresses of stack slots are already resolved.
type assembler struct {
	*arch
	target.Code
	// fixups are the displacements to labels, which wait until all have an offset.
	// Those of x86-32's operands are anchored: they count from the label anchor.
	fixups, anchored []fixup
	anchor           mir.LabelID
	relaxer
	// printer is nil unless a listing is wanted.
	printer *printer
}

// A fixup is a 32-bit field that holds a label's offset, once that is added to it.
type fixup struct {
	at    uint32
	label mir.LabelID
}

// longestInstruction is the room that put needs, stores that overshoot included.
const longestInstruction = 24

func (a *assembler) reset(labels uint32) {
	a.Code = target.Code{
		Bytes: a.Bytes[:0], Relocs: a.Relocs[:0], Labels: a.Labels[:0], SnippetOffsets: a.SnippetOffsets[:0], Align: 16,
	}
	a.stretches, a.before, a.anchored = a.stretches[:0], a.before[:0], a.anchored[:0]
	for a.fixups = a.fixups[:0]; labels > 0; labels-- {
		a.newLabel()
	}
}

func (a *assembler) here() uint32 { return uint32(len(a.Bytes)) }

func (a *assembler) newLabel() mir.LabelID {
	a.Labels, a.before = append(a.Labels, target.NoOffset), append(a.before, 0)
	return mir.LabelID(len(a.Labels) - 1)
}

func (a *assembler) bind(label mir.LabelID) {
	a.Labels[label], a.before[label] = a.here(), uint32(len(a.stretches))
	if a.printer != nil {
		a.list(a.here(), a.printer.label(label)+":")
	}
}

// list adds the line for the bytes from start on.
func (a *assembler) list(start uint32, text string) {
	a.Listing = append(a.Listing, object.Line{Offset: start, Length: a.here() - start, Text: text})
}

func (a *assembler) resolveLabels() {
	for _, f := range a.fixups {
		a.addToField(f.at, a.offsetOf(f.label))
	}
	for _, f := range a.anchored {
		a.addToField(f.at, a.offsetOf(f.label)-a.offsetOf(a.anchor))
	}
}

func (a *assembler) offsetOf(label mir.LabelID) uint32 {
	if a.Labels[label] == target.NoOffset {
		ir.FailInternal("label %d is used but stands nowhere", label)
	}
	return a.Labels[label]
}

func (a *assembler) addToField(at, n uint32) {
	binary.LittleEndian.PutUint32(a.Bytes[at:], binary.LittleEndian.Uint32(a.Bytes[at:])+n)
}

func fitsByte(n int32) bool { return n == int32(int8(n)) }

// put assembles one instruction.
func (a *assembler) put(in *mir.Inst) {
	start, e := a.here(), &encodings[in.Op]
	if cap(a.Bytes)-len(a.Bytes) < longestInstruction {
		a.Bytes = slices.Grow(a.Bytes, longestInstruction)
	}
	a.Instructions++
	if e.layout == branch {
		a.putBranch(in, e)
	} else {
		a.putOperation(in, e)
	}
	// The listing has bytes for what assemblers cannot spell, or would encode otherwise.
	if a.printer != nil && in.Mode < atForeignBlock && (!a.is32 || in.Mode != atThreadBlock) {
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
	case oneByte, twoBytes:
		f.immediateBytes = int(e.immediate)
	case fullSize, shortenable:
		f.immediateBytes = int(min(in.Size, 4))
		if e.immediate == shortenable && !isByte && fitsByte(in.Imm()) {
			f.opcode, f.immediateBytes = f.opcode+2, 1
		}
	case quadword:
		f.immediateBytes = 8
	}
	switch inRegister := in.Mode == mir.NoMemory; {
	case e.quirk == noQuirk:
	case e.quirk == conditional:
		f.opcode += uint32(in.Cond())
	case e.quirk == reversible && inRegister:
		f.opcode, f.reg, f.rm = f.opcode-2, f.rm, f.reg
	case e.quirk == accumulator && inRegister && f.rm == rax && f.opcode == e.opcode:
		f.opcode, f.layout = uint32(e.extension)<<3|5, bare
	case e.quirk == testsAccumulator && inRegister && f.rm == rax:
		f.opcode, f.layout = 0xa9, bare
	case e.quirk == shiftByCount && in.Imm() == 1:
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
		add(a.threadSegment().prefix)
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
	binary.LittleEndian.PutUint64(out[n:], uint64(in.Imm64()))
	a.Bytes = a.Bytes[:base+n+f.immediateBytes]
}

func (a *assembler) jump(label mir.LabelID) {
	in := mir.Inst{Op: opJump}
	in.SetLabel(label)
	a.put(&in)
}

func (a *assembler) jumpIf(c condition, label mir.LabelID) {
	in := mir.Inst{Op: opBranch}
	in.SetCond(c)
	in.SetLabel(label)
	a.put(&in)
}

// putBranch uses the short form where the target is behind and near, unless relax is to choose.
func (a *assembler) putBranch(in *mir.Inst, e *encoding) {
	if in.Mode != mir.AtGlobal && a.relaxes {
		a.stretchBranch(in)
		return
	}
	if in.Mode != mir.AtGlobal && a.Labels[in.Label()] != target.NoOffset {
		if distance := int32(a.Labels[in.Label()] - a.here() - 2); fitsByte(distance) {
			opcode := byte(shortJump)
			if in.Op == opBranch {
				opcode = shortBranch + byte(in.Cond())
			}
			a.Bytes = append(a.Bytes, opcode, byte(distance))
			return
		}
	}
	if in.Op == opBranch {
		a.Bytes = append(a.Bytes, byte(e.opcode>>8), byte(e.opcode)+byte(in.Cond()))
	} else {
		a.Bytes = append(a.Bytes, byte(e.opcode))
	}
	if in.Mode == mir.AtGlobal {
		a.relocate(a.here(), a.callReference(in).kind, in.Global(), -4)
		a.Bytes = append(a.Bytes, 0, 0, 0, 0)
	} else {
		a.putLabelOffset(in.Label(), a.here()+4)
	}
}

// putLabelOffset appends the distance from an offset to a label.
func (a *assembler) putLabelOffset(label mir.LabelID, from uint32) {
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
