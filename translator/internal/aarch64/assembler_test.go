package aarch64

import (
	"bytes"
	"debug/elf"
	"fmt"
	"maps"
	"math"
	"math/bits"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mctest"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/risc"
	"example.com/sz/translator/internal/target"
)

// immediatesOf lists pairs of Imm and Scale for an operation, with those at the limits of each field.
func immediatesOf(e *encoding, size uint8) (pairs [][2]int64) {
	top, lanes := 8*int64(size)-1, 16/int64(size)
	f := &forms[e.form]
	pairs = map[immediate][][2]int64{
		noImmediate:  {{0, 0}},
		shiftOperand: {{0, 0}, {0, 1}, {1, top}, {2, 5}},
		extension3:   {{0, 0}, {1, 4}, {2, 1}, {4, 2}, {5, 0}, {6, 3}, {2 + int64(size/8), 0}},
		unsigned12:   {{0, 0}, {0xfff, 0}, {0x1000, 0}, {0xfff000, 0}},
		bitPattern:   {{1, 0}, {-2, 0}, {0x5555555555555555, 0}, {0x7ff0, 0}},
		bitRange:     {{0, 0}, {0, 7}, {3, top}, {top, top - 1}, {4, 9}, {9, 4}},
		bitPosition:  {{0, 0}, {top, 0}},
		halfword:     {{0, 0}, {0xffff, 1}, {0x1234, top / 16}},
		condition4:   {{0, 0}, {1, 0}, {6, 0}, {13, 0}},
		flagsElse:    {{0, 0}, {13, 15}},
		intSize:      {{4, 0}, {8, 0}},
		otherFloat:   {{2, 0}, {4, 0}, {8, 0}},
		laneIndex:    {{0, 0}, {lanes - 1, 0}},
		factorLane:   {{0, 0}, {1, 0}, {lanes - 1, 0}},
		byteIndex:    {{0, 0}, {15, 0}},
		byte8:        {{0, 0}, {0xa5, 0}, {0xff, 0}},
		leftCount:    {{0, 0}, {top, 0}},
		rightCount:   {{1, 0}, {top + 1, 0}},
		ordering:     {{0, 0}, {1, 0}, {2, 0}, {3, 0}},
		numberAt0:    {{0, 0}, {21, 0}},
		numberAt5:    {{0, 0}, {36, 0}, {127, 0}},
		numberAt8:    {{9, 0}, {15, 0}},
		rowOfLanes:   {{0, 0}, {0, min(lanes/4, 1)}},
		rowOfOneLane: {{0, 0}, {0, 1}, {0, lanes - 1}},
		tableLength:  {{0, 0}},
	}[f.immediate]
	switch {
	case f.immediate == float8:
		for imm := range int64(256) {
			pairs = append(pairs, [2]int64{imm})
		}
	case e.form == insertLane:
		pairs = append(pairs, [2]int64{1, lanes - 1})
	case e.name == "fmov" && f.immediate == intSize:
		pairs = [][2]int64{{int64(size)}}
	case e.form == resizeFloat:
		pairs = slices.DeleteFunc(pairs, func(p [2]int64) bool { return p[0] == int64(size) })
	case e.form == chainedImm:
		pairs = append(pairs, [2]int64{31, 4})
	case e.form == splatInt:
		pairs = pairs[:1]
	case strings.Contains(f.syntax, "H"):
		pairs = append(pairs, [2]int64{pairs[0][0], 1})
	}
	return pairs
}

// operandsOf makes an instruction with a different register in each field that its form uses.
func operandsOf(op mir.Op, size uint8, numbers [4]mir.Reg) mir.Inst {
	e := encodingOf(op)
	// Each operand first holds its own position, so that fields tells where it goes.
	in := mir.Inst{Op: op, Size: size, Def: 1, Use: [3]mir.Reg{2, 3, 4}}
	d, n, m, a := e.fields(&in)
	for field, position := range map[byte]mir.Reg{'d': d, 'n': n, 'm': m, 'a': a} {
		if position < 1 || position > 4 {
			continue
		}
		first := x0
		if regexp.MustCompile("[FGKVLBHEZ]" + string(field)).MatchString(forms[e.form].syntax) {
			first = v0
		}
		*[...]*mir.Reg{&in.Def, &in.Use[0], &in.Use[1], &in.Use[2]}[position-1] = first + numbers[position-1]
	}
	return in
}

func addressesOf(e *encoding, size uint8) []mir.Address {
	step := int32(size)
	all := []mir.Address{
		mir.Based(sp), mir.Based(x0 + 30).Plus(step),
		{Mode: risc.PreIndexed, Disp: -2 * step, AddressRegs: mir.AddressRegs{Base: sp}},
		{Mode: risc.PostIndexed, Disp: 15 * step, AddressRegs: mir.AddressRegs{Base: x0 + 3}},
	}
	if e.form == pair {
		return append(all, mir.Based(x0).Plus(-64*step), mir.Based(x0).Plus(63*step))
	}
	for _, mode := range []mir.Mode{mir.AtRegister, atUnsignedIndex, atSignedIndex} {
		for _, scale := range []uint8{0, uint8(log2(size))} {
			at := mir.Indexed(x0, x0+21, scale)
			at.Mode = mode
			all = append(all, at)
		}
	}
	symbol := mir.Address{Mode: inPage, Disp: 32, AddressRegs: mir.AddressRegs{Base: x0 + 2}}
	return append(all, symbol, mir.Based(x0).Plus(4095*step), mir.Based(x0).Plus(-256), mir.Based(x0).Plus(255))
}

// putForms assembles instructions that between them take every path of the encoder for an operation.
func putForms(a *assembler, op mir.Op, size uint8) {
	e := encodingOf(op)
	if forms[e.form].registers == memoryAccess {
		r := x0 + 9
		if e.bits&(1<<26) != 0 {
			r = v0 + 30
		}
		for _, at := range addressesOf(e, size) {
			in := at.With(op, size, r)
			if e.form == pair {
				in.Use[2] = r + 1
			}
			a.put(&in)
		}
		return
	}
	for _, numbers := range [][4]mir.Reg{{0, 1, 2, 3}, {30, 21, 10, 29}} {
		for _, imms := range immediatesOf(e, size) {
			in := operandsOf(op, size, numbers)
			in.SetImm64(imms[0])
			in.SetCond(condition(imms[0] % 14))
			in.Scale = uint8(imms[1])
			if op >= firstIntrinsic && e.traits&mir.Constrained != 0 {
				in.SetImm(int32(rowLength(intrinsics[op-firstIntrinsic].stem)))
			}
			a.put(&in)
		}
	}
}

// putReferences assembles the instructions with relocations, and those with labels, at a distance of so many bytes.
func putReferences(a *assembler, distance int) {
	a.putPage(x0+5, inPage, 1, -8)
	a.putAddSymbol(x0+6, x0+5, symbolModes[inPage].add, 1, -8)
	for _, mode := range []mir.Mode{risc.AtGOT, atGOTTPRel} {
		a.putPage(x0+7, mode, 2+ir.GlobalID(mode), 0)
		a.putLoadEntry(x0+8, x0+7, mode, 2+ir.GlobalID(mode))
	}
	a.putTLSCall(3)
	a.putTLSAdd(x0+1, x0+2, 3)
	a.putCall(4, true)
	a.putCall(4, false)
	behind, ahead := a.NewLabel(), a.NewLabel()
	a.Bind(behind)
	for _, label := range []mir.LabelID{ahead, behind} {
		a.Jump(label)
		for c := range ifBitSet + 1 {
			in := mir.Inst{Size: 4 << (c % 2), Scale: uint8(c%2*40 + 3), Use: [3]mir.Reg{x0 + 19}}
			in.SetCond(c)
			in.SetLabel(label)
			a.branch(&in)
		}
		if distance < int(dataReach.Max) {
			a.putLabelAddress(x0+4, label)
		}
		if label == ahead {
			start := a.Here()
			a.PutBytes(make([]byte, distance)...)
			a.List(start, fmt.Sprint("\t.skip\t", distance))
		}
	}
	a.Bind(ahead)
}

func newTestAssembler() *assembler {
	a := &assembler{globalName: func(id ir.GlobalID) string { return fmt.Sprint("global", id) }}
	a.Init(a, frames, 0, true)
	a.Reset(0, 0, 0, true)
	return a
}

func TestEncoderAgreesWithLLVM(t *testing.T) {
	a := newTestAssembler()
	for op := risc.FirstTargetOp; int(op) < len(description().Traits); op++ {
		before := a.Instructions
		for size := uint8(1); size <= 16; size *= 2 {
			if encodingOf(op).sizes&size != 0 {
				putForms(a, op, size)
			}
		}
		if isPseudo := op >= firstPseudo && op < firstIntrinsic; a.Instructions == before && !isPseudo {
			t.Errorf("operation %d (%s) has no forms", op, encodingOf(op).name)
		}
	}
	for _, distance := range []int{0, 1<<15 - 64, 1 << 15, 1 << 20} {
		putReferences(a, distance)
	}
	for size := uint8(4); size <= 16; size *= 2 {
		a.putLiteral(v0+7, size, 16)
	}
	a.Finish(&mir.Func{Constants: make([]byte, 32)}, &target.Selection{})
	compareWithLLVM(t, a)
	t.Logf("%d forms", a.Instructions)
}

// Every immediate that logic can have is some run of ones, rotated within an element that repeats.
func TestLogicalImmediatesAgreeWithLLVM(t *testing.T) {
	a := newTestAssembler()
	for period := 2; period <= 64; period *= 2 {
		for ones := 1; ones < period; ones++ {
			for rotation := range period {
				n := bits.RotateLeft64(ir.LowBits(ones)*(math.MaxUint64/ir.LowBits(period)), rotation)
				in := mir.Inst{Op: opAndImm, Size: 8, Def: x0, Use: [3]mir.Reg{x0}}
				in.SetImm64(int64(n))
				a.put(&in)
			}
		}
	}
	compareWithLLVM(t, a)
	for _, n := range []uint64{0, math.MaxUint64, 5, 0x00ff00ff00ff00fe, 0x1234, 0x0101010101010100, 0x700000007} {
		if want := n == 0x700000007; isLogicalImm(n, 8) != want {
			t.Errorf("%#x is an immediate: want %v", n, want)
		}
	}
}

func TestSimpleAsmAgreesWithLLVM(t *testing.T) {
	text := strings.Join(slices.Sorted(maps.Keys(simpleInstructions)), " // a comment; not a statement\n\t") + "\n"
	for name, operation := range prefetchOperations {
		text += fmt.Sprintf("prfm %s, [x%d]\n\t#a comment; isb\n", name, 9+operation)
	}
	ours, ok := newBackend(0, false).Assemble(text)
	theirs, _ := assembleWithLLVM(t, text)
	if !ok || !bytes.Equal(ours.Bytes, theirs) {
		t.Errorf("we give %x (%v), and llvm-mc %x", ours.Bytes, ok, theirs)
	}
}

func compareWithLLVM(t *testing.T, a *assembler) {
	code, relocs := assembleWithLLVM(t, mctest.AtOffsets(a.Listing))
	mctest.CompareCode(t, a.Listing, a.Bytes, code)
	mctest.CompareRelocs(t, a.Relocs, relocs)
}

func assembleWithLLVM(t *testing.T, text string) (code []byte, relocs []elf.Rela64) {
	return mctest.Assemble(t, Target().Triple, syntax.Opening+text)
}
