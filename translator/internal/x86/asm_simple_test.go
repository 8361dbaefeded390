package x86

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"testing"

	"example.com/sz/translator/internal/mctest"
)

func TestSimpleAsmAgreesWithLLVM(t *testing.T) {
	lines := slices.Sorted(maps.Keys(bareInstructions))
	for _, name := range slices.Sorted(maps.Keys(simpleOps())) {
		if encodings[simpleOps()[name]].layout == toReg {
			name += " %xmm1,%xmm6"
		}
		lines = append(lines, name)
	}
	text := strings.Join(lines, " # a comment; not a statement\n\t")
	text += "; nop # a comment ends at either kind of line end\rcld\n"
	for machine, triple := range map[*arch]string{&arch64: Target64().Triple, &arch32: Target32().Triple} {
		ours, ok := machine.newBackend(0, false).Assemble(text)
		theirs, _ := mctest.Assemble(t, triple, text+".long x\n")
		if !ok || !bytes.Equal(ours.Bytes, theirs[:len(theirs)-4]) {
			t.Errorf("%s: we give %x (%v), and llvm-mc %x", triple, ours.Bytes, ok, theirs)
		}
	}
}

func TestOtherAsmIsLeftToTheAssembler(t *testing.T) {
	backend := arch32.newBackend(0, false)
	if snippet, ok := backend.Assemble("\t.p2align 5"); !ok || snippet.Align != 32 || len(snippet.Bytes) != 0 {
		t.Errorf("an alignment gives %+v, %v", snippet, ok)
	}
	for _, text := range []string{
		"nop; .p2align 4", ".p2align 4,,10", ".p2align 70",
		"1: nop", "nop 4",
		"maxpd (%eax), %xmm0", "maxpd %xmm9, %xmm0", "maxpd %xmm0",
		"rep; nop", "movl %eax, %ebx",
	} {
		if _, ok := backend.Assemble(text); ok {
			t.Errorf("took %q", text)
		}
	}
}
