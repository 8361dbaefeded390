package arm32

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mctest"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/nzcv"
	"example.com/sz/translator/internal/risc"
	"example.com/sz/translator/internal/target"
)

func newTestEmitter() *emitter {
	e := new(emitter)
	e.f = &ir.Func{Module: &ir.Module{Globals: []ir.Global{{Name: "shared"}}}}
	e.code = new(mir.Func)
	e.Init(&e.assembler, frames, 0, true)
	e.Reset(0, 0, 0, true)
	return e
}

// immediatesOf lists pairs of Imm and Scale for a form, with those at the limits of each field.
func immediatesOf(f *form) (pairs [][2]int32) {
	switch f.extra {
	case shifted:
		return [][2]int32{{0, 0}, {shiftLeft, 31}, {shiftRight, 1}, {shiftRightSigned, 17}, {rotateRight, 31}}
	case rotated:
		return [][2]int32{{0}, {255}, {256}, {0x3fc}, {-1 << 31}, {-0x0ffffff1}, {0x00ab0000}}
	case halfword:
		return [][2]int32{{0}, {0x1234}, {0xffff}}
	case bitField:
		return [][2]int32{{0, 1}, {0, 32}, {31, 1}, {5, 9}}
	case floatBits:
		for imm := range int32(256) {
			pairs = append(pairs, [2]int32{imm})
		}
		return pairs
	}
	return [][2]int32{{}}
}

func sizesOf(f *form) []uint8 {
	switch f.extra {
	case sized, floatBits:
		return []uint8{4, 8}
	case exclusive:
		return []uint8{1, 2, 4, 8}
	}
	return []uint8{4}
}

// withRegisters gives each operand of an operation a register of the kind that its syntax has.
func withRegisters(op mir.Op, numbers [4]mir.Reg) mir.Inst {
	in := mir.Inst{Op: op}
	for i, r := range [...]*mir.Reg{&in.Def, &in.Use[0], &in.Use[1], &in.Use[2]} {
		*r = r0 + numbers[i]
		for _, kind := range "suDf" {
			if strings.Contains(encodings[op].form.syntax, string(kind)+"d012"[i:i+1]) {
				*r = d0 + numbers[i]
			}
		}
	}
	return in
}

// registerSets has each bit of each field both set and clear. The first two are even, for the pairs.
var registerSets = [][4]mir.Reg{{0, 2, 5, 7}, {10, 4, 9, 14}, {6, 8, 3, 1}}

func TestEveryFormAgreesWithLLVM(t *testing.T) {
	e := newTestEmitter()
	for op := opAdd; op < firstPseudo; op++ {
		for _, numbers := range registerSets {
			if in := withRegisters(op, numbers); isAccess(op) {
				putAccesses(e, in)
			} else {
				putForms(e, in)
			}
		}
	}
	lists := []mir.RegSet{r4.Bit(), mir.SetOf(r4, fp, lr), 0x0ff0 << r0, floatScratch.Bit(), 0x7e << floatScratch}
	for _, regs := range lists {
		e.Push(regs)
		e.Pop(regs, regs.Has(lr))
	}
	checkAgainstLLVM(t, e)
}

func putForms(e *emitter, in mir.Inst) {
	f := encodings[in.Op].form
	for _, size := range sizesOf(f) {
		for _, pair := range immediatesOf(f) {
			in.Size, in.Scale = size, uint8(pair[1])
			in.SetImm(pair[0])
			for c := range nzcv.Always {
				in.SetCond(c)
				if c == 0 || isConditional(in.Op) {
					e.put(&in)
				}
			}
		}
	}
}

func putAccesses(e *emitter, in mir.Inst) {
	base, index := in.Use[1], in.Use[2]
	for log, a := range accesses[in.Op-opLoad] {
		if a.name == "" {
			continue
		}
		in.Size = 1 << log
		addresses := []mir.Address{mir.Based(base), mir.Based(base).Plus(a.reach), mir.Based(base).Plus(-a.reach)}
		if a.reach != floatReach {
			addresses = append(addresses, mir.Indexed(base, index, 0))
			for _, mode := range []mir.Mode{risc.PreIndexed, risc.PostIndexed} {
				update := mir.Based(base)
				update.Mode = mode
				addresses = append(addresses, update.Plus(0x5a), update.Plus(-halfReach))
			}
		}
		if a.reach == wordReach {
			addresses = append(addresses, mir.Indexed(base, index, 2), mir.Indexed(base, index, 31))
		}
		for _, address := range addresses {
			e.put(address.Set(&in))
		}
	}
}

// neonImmediates lists those of a form at the limits of its field.
func neonImmediates(f *neonForm, size int32) []int32 {
	switch f.extra {
	case leftCount:
		if f != oneLong {
			return []int32{0, 1, 8*size - 1}
		}
	case rightCount:
		return []int32{1, 5, 8 * size}
	case splatLane, oneLane:
		return []int32{0, 1, 8 / size, 16/size - 1}
	case byteOffset, smallNumber:
		return []int32{1, 4, 15}
	case splatImm:
		return []int32{0, 0x5a, 0xa5}
	}
	return []int32{0}
}

// withNEONRegisters gives an operation the registers that its syntax asks for, with its halves high or low.
func withNEONRegisters(op mir.Op, first mir.Reg, areHigh bool) mir.Inst {
	in := mir.Inst{Op: op}
	regs := []*mir.Reg{&in.Def, &in.Use[1], &in.Use[2]}
	kinds := slices.DeleteFunc([]byte(neonEncodingOf(op).form.syntax), func(b byte) bool { return !isKind(b) })
	for i, kind := range kinds {
		switch r := (first + 6*mir.Reg(i)) % 16; {
		case kind == 'R':
			*regs[i] = r0 + r%11
		case kind == 'W':
			*regs[i] = q8
		case kind == 'D' && !areHigh && op != opZipHalves && op != opZipWords:
			*regs[i] = d0 + r + 1
		default:
			*regs[i] = q8 + r
		}
		if areHigh && kind == 'D' && op != opZipHalves && op != opZipWords {
			in.Scale |= 1 << i
		}
	}
	return in
}

func TestEveryFormOfNEONAgreesWithLLVM(t *testing.T) {
	e := newTestEmitter()
	for op := opLoadBytes; int(op-firstIntrinsic) < len(intrinsics) || op < firstIntrinsic; op++ {
		encoding := neonEncodingOf(op)
		for size := uint8(1); size <= 16; size *= 2 {
			for _, imm := range neonImmediates(encoding.form, int32(size)) {
				for first := mir.Reg(0); first < 16 && encoding.sizes&size != 0; first += 2 {
					in := withNEONRegisters(op, first, first%4 == 0)
					in.Size = size
					in.SetImm(imm)
					if encoding.form == ofBytes && first > 8 {
						in.Mode = risc.PostIndexed
					}
					e.putNEON(&in)
				}
			}
		}
	}
	e.loadFloat(q8+3, 8, 0)
	e.code.Constants = make([]byte, 8)
	for i, line := range e.Listing {
		if _, text, isRaw := strings.Cut(line.Text, " @ "); isRaw {
			const version8 = ".arch armv8.4-a\n.fpu crypto-neon-fp-armv8\n"
			e.Listing[i].Text = version8 + text + "\n" + syntax.Opening
		}
	}
	checkAgainstLLVM(t, e)
}

func TestReferencesAgreeWithLLVM(t *testing.T) {
	e := newTestEmitter()
	back, ahead := e.NewLabel(), e.NewLabel()
	e.Bind(back)
	for _, label := range []mir.LabelID{back, ahead} {
		for c := range nzcv.Always + 1 {
			e.branch(c, label)
		}
		e.putLabelAddress(r4, label)
	}
	e.branchBy(nzcv.Higher, -12)
	e.branchToGlobal(0, true)
	e.branchToGlobal(0, false)
	e.loadLiteral(lr, literal{})
	e.loadFloat(d0+9, 4, 0)
	e.loadFloat(d0+6, 8, 0)
	e.Bind(ahead)
	checkAgainstLLVM(t, e)
}

// TestLongReferencesReach follows the instructions of each form to the address that they make.
func TestLongReferencesReach(t *testing.T) {
	const code = uint32(opLoad)<<16 | wordBytes<<8 | uint32(r4)
	for _, c := range []struct {
		distance int32
		want     string
	}{
		{0x12348, "add r4, pc, #0x12000; ldr r4, [r4, #0x340]"},
		{-0x12338, "sub r4, pc, #0x12000; ldr r4, [r4, #-0x340]"},
		{0x123450, "movw r4, #0x3440; movt r4, #0x12; add r4, pc, r4; ldr r4, [r4]"},
	} {
		want := assembleWithLLVM(t, c.want)
		got := make([]byte, len(want))
		new(assembler).EncodeReference(got, code, c.distance)
		if !bytes.Equal(got, want) {
			t.Errorf("%#x: we give % x, and %q is % x", c.distance, got, c.want, want)
		}
	}
}

func TestFloatImmediatesRoundTrip(t *testing.T) {
	for imm := range int32(256) {
		if got, ok := floatImmediate(expandFloat(imm)); !ok || got != imm {
			t.Errorf("%#x comes back as %#x, %v", imm, got, ok)
		}
	}
	for _, value := range []float64{0, 0.1, 32, 0.0625, 1.03125} {
		if _, ok := floatImmediate(value); ok {
			t.Errorf("%v is taken for an immediate", value)
		}
	}
}

func checkAgainstLLVM(t *testing.T, e *emitter) {
	t.Helper()
	e.Finish(e.code, new(target.Selection))
	var text strings.Builder
	for _, line := range e.Listing {
		if strings.HasPrefix(line.Text, e.LabelName(e.Pool)+":") {
			text.WriteString(".balign 16\n")
		}
		text.WriteString(line.Text + "\n")
	}
	mctest.CompareCode(t, e.Listing, e.Bytes, assembleWithLLVM(t, text.String()))
}

func assembleWithLLVM(t *testing.T, text string) []byte {
	code, _ := mctest.Assemble(t, Target().Triple, syntax.Opening+text)
	return code
}
