package mips32

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"maps"
	"slices"
	"strings"
	"testing"

	"example.com/sz/internal/support/elfformat"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mctest"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/risc"
	"example.com/sz/translator/internal/target"
)

// The globals of a test.
const shared, static ir.GlobalID = 0, 1

func newTestEmitter() *emitter {
	e := new(emitter)
	e.f = &ir.Func{Module: &ir.Module{Globals: []ir.Global{{Name: "shared"}, {Name: "static", Linkage: ir.Internal}}}}
	e.Init(&e.assembler, frames, 0, true)
	e.Reset(0, 0, 0, true)
	return e
}

// immediatesOf lists pairs of Imm and Scale for an operation, with those at the limits of each field.
func immediatesOf(op mir.Op) [][2]int32 {
	switch f := encodings[op].form; {
	case f == extract, f == insert:
		return [][2]int32{{0, 1}, {0, 32}, {31, 1}, {5, 9}}
	case op == opAddiu, op == opSlti, op == opSltiu:
		return [][2]int32{{0}, {-1}, {-1 << 15}, {1<<15 - 1}}
	case op == opFcmp:
		return [][2]int32{{0}, {1}, {2}, {3}, {4}, {5}, {6}, {7}}
	default:
		return slices.Compact([][2]int32{{0}, {int32(f.immMask & 0x1234)}, {int32(f.immMask)}})
	}
}

// floatOperands has the operands, as a form's syntax names them, that are floats.
func floatOperands(op mir.Op) string {
	switch {
	case op == opMfc1, op == opMfhc1, op == opStoreFloat:
		return "0"
	case op == opMtc1, op == opMthc1, op == opLoadFloat:
		return "d"
	case op == opFmovz, op == opFmovn:
		return "d1"
	case op >= opFadd && op <= opWordToDouble:
		return "d012"
	}
	return ""
}

// putForms assembles an operation with each of its sizes and immediates, on a different register in each field.
func putForms(e *emitter, op mir.Op, numbers [4]mir.Reg) {
	in := mir.Inst{Op: op}
	for i, r := range [...]*mir.Reg{&in.Def, &in.Use[0], &in.Use[1], &in.Use[2]} {
		switch {
		case encodings[op].form.fields[i] == 0:
		case strings.Contains(floatOperands(op), "d012"[i:i+1]):
			*r = f0 + numbers[i]&^1
		default:
			*r = numbers[i]
		}
	}
	for in.Size = 1; in.Size <= 8; in.Size *= 2 {
		switch {
		case isAccess(op) && accessOf(&in).name != "":
			for _, disp := range [...]int32{0, -1, -1 << 15, 1<<15 - 1} {
				in.SetDisp(disp)
				e.put(&in)
			}
		case !isAccess(op) && (in.Size == 4 || in.Size == 8 && encodings[op].form.double != 0):
			for _, pair := range immediatesOf(op) {
				in.SetImm(pair[0])
				in.Scale = uint8(pair[1])
				e.put(&in)
			}
		}
	}
}

func TestFormsAgreeWithLLVM(t *testing.T) {
	e := newTestEmitter()
	for op := risc.FirstTargetOp; op < firstPseudo; op++ {
		for _, numbers := range [...][4]mir.Reg{{2, 5, 10, 21}, {31, 26, 21, 10}} {
			putForms(e, op, numbers)
		}
	}
	compareWithLLVM(t, e)
	t.Logf("%d forms", e.Instructions)
}

func TestPseudoInstructionsAgreeWithLLVM(t *testing.T) {
	e := newTestEmitter()
	e.got = gotPlan{isUsed: true, reloads: make([]bool, 3)}
	e.BeforeFrame()
	for _, id := range [...]ir.GlobalID{shared, static} {
		for _, offset := range [...]int32{0, -4, 0x8000, 0x12345} {
			e.putGlobalAddress(v0, id, offset)
		}
		call := risc.CallOf(id)
		e.Put(&call)
	}
	e.Attrs = ir.LargeGOT
	e.putGlobalAddress(v0, shared, 4)
	farCall := risc.CallOf(shared)
	e.Put(&farCall)
	for mode := atTLSIndex; mode <= atFixedTLSOffset; mode++ {
		in := risc.OfGlobal(mode, shared).Into(risc.Address, wordBytes)
		in.Def = a0
		e.Put(&in)
	}
	for _, op := range [...]mir.Op{opLoad, opStore} {
		in := wordAccess(op, s0, risc.OfGlobal(mir.AtGlobal, static).Plus(0xfffc))
		e.Put(&in)
	}
	for op := opThreadPointer; op <= opSwapLoop; op++ {
		e.Put(&mir.Inst{Op: op, Def: v0, Use: [3]mir.Reg{v0, a0, t0}})
	}
	e.copyBlocks(false)
	e.GrowStack(a0, 1<<20, 64)
	compareWithLLVM(t, e)
}

// At the limit of its reach a reference has the short form, which has text. A word further it has the long one.
func TestReferencesAgreeWithLLVM(t *testing.T) {
	for c := ifEqual; c <= ifTrue; c++ {
		operands := [...][2]mir.Reg{{a0, t9}, {s0}, {s0}, {}}[c/2]
		checkReach(t, 1<<17, func(e *emitter, label mir.LabelID) { e.branch(c, operands[0], operands[1], label) })
	}
	checkReach(t, 1<<17, func(e *emitter, label mir.LabelID) { e.Jump(label) })
	checkReach(t, 1<<15, func(e *emitter, label mir.LabelID) { e.putLabelAddress(v1, label) })
}

func checkReach(t *testing.T, reach int, put func(*emitter, mir.LabelID)) {
	for _, isBackward := range [...]bool{false, true} {
		var lengths []int
		// The reference and one more word lie between the two places, or just one of them.
		limit := reach - 2*wordBytes
		for _, gap := range [...]int{limit - wordBytes, limit + 2*wordBytes} {
			e := newTestEmitter()
			label := e.NewLabel()
			if isBackward {
				e.Bind(label)
				e.PutBytes(make([]byte, gap)...)
				put(e, label)
			} else {
				put(e, label)
				e.PutBytes(make([]byte, gap)...)
				e.Bind(label)
			}
			e.Finish(&mir.Func{}, &target.Selection{})
			lengths = append(lengths, len(e.Bytes)-gap)
			if len(lengths) == 1 {
				compareWithLLVM(t, e)
			}
		}
		if lengths[0] != 2*wordBytes || lengths[1] <= lengths[0] {
			t.Errorf("around the reach of %d, the forms have %v bytes", reach, lengths)
		}
	}
}

// A relocated instruction without a line of its own is decoded for its text.
func TestRespellingKeepsInstructions(t *testing.T) {
	e := newTestEmitter()
	for op := opAddiu; op <= opStoreFloat; op++ {
		if op <= opLui || isAccess(op) {
			putForms(e, op, [4]mir.Reg{2, 5, 10})
		}
	}
	for _, line := range e.Listing {
		code := binary.LittleEndian.Uint32(e.Bytes[line.Offset:])
		if in, ok := decodeImmediate(code); !ok || encode(&in) != code&^0xffff {
			t.Errorf("%s is decoded as %+v", line.Text, in)
		}
	}
}

func TestSimpleAsmAgreesWithLLVM(t *testing.T) {
	text := strings.Join(slices.Sorted(maps.Keys(simpleInstructions)), " # a comment; not a statement\n\t") + "\n"
	ours, ok := newBackend(0, false).Assemble(text)
	theirs, _ := assembleWithLLVM(t, text)
	if !ok || !bytes.Equal(ours.Bytes, theirs) {
		t.Errorf("we give %x (%v), and llvm-mc %x", ours.Bytes, ok, theirs)
	}
}

func compareWithLLVM(t *testing.T, e *emitter) {
	code, relocs := assembleWithLLVM(t, mctest.AtOffsets(e.Listing))
	// llvm-mc sorts them in an order of its own.
	ours, theirs := map[uint64]uint32{}, map[uint64]uint32{}
	for _, r := range relocs {
		theirs[r.Off] = elf.R_TYPE64(r.Info)
	}
	for _, r := range e.Relocs {
		ours[r.Offset] = r.Type
		elfformat.MIPS.AppendReloc(nil, e.Bytes, elfformat.Reloc{Offset: r.Offset, Type: r.Type, Addend: r.Addend})
	}
	if !maps.Equal(ours, theirs) {
		t.Errorf("we give the relocations %v, and llvm-mc %v", ours, theirs)
	}
	mctest.CompareCode(t, e.Listing, e.Bytes, code)
}

func assembleWithLLVM(t *testing.T, text string) (code []byte, relocs []elf.Rela64) {
	const opening = ".set noreorder\n.set noat\n.data\nstatic:\n.text\n"
	return mctest.Assemble(t, Target().Triple, syntax.Opening+opening+text)
}
