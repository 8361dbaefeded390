package x86

import (
	"bytes"
	"slices"
	"testing"

	"example.com/sz/translator/internal/mir"
)

// withDestination gives a result to an instruction of assembler.forms, which has that in Use[0] where it can.
func withDestination(in mir.Inst) mir.Inst {
	if in.Def == 0 && encodings[in.Op].layout == toReg {
		in.Def = in.Use[0]
	}
	return in
}

func TestTemplatesAgreeWithTheGeneralEncoder(t *testing.T) {
	fillRoleBits()
	for _, vex := range []bool{false, true} {
		e := &emitter{assembler: assembler{arch: &arch64, vex: vex}}
		e.Init(&arch64, arch64.frames(), 0, false)
		e.Reset(0, 1, 0, false)
		plainWithVEX := 0
		for op := mir.FirstTargetOp; op < firstPseudo; op++ {
			if encodings[op].layout == branch || !e.exists(op) {
				continue
			}
			for _, form := range e.forms(op) {
				in := []mir.Inst{withDestination(form)}
				e.Bytes = slices.Grow(e.Bytes[:0], 4*plainRoom)
				// The first attempt may only make the template.
				if rest := e.putPlain(in); len(rest) > 0 && len(e.putPlain(rest)) > 0 {
					continue
				}
				length := len(e.Bytes)
				e.put(&in[0])
				if got, want := e.Bytes[:length], e.Bytes[length:]; !bytes.Equal(got, want) {
					t.Fatalf("%s %+v: its template gives % x, not % x", encodings[op].name, in[0], got, want)
				}
				if encodings[op].usesVEX(vex) {
					plainWithVEX++
				}
			}
		}
		if plainWithVEX == 0 {
			t.Error("no instruction with VEX has a template")
		}
	}
}
