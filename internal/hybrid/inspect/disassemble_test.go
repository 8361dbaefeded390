package inspect

import (
	"slices"
	"testing"
)

func TestListingShowsTargetsAndComparesWithoutAddresses(t *testing.T) {
	got := parseListing("0000000000000000 <f>:\n" +
		"   0:\tjg     1a <f+0x1a>\n" +
		"   2:\tlea    0x0(%rip),%rdi        # 9 <f+0x9>\n\t\t\t5: R_X86_64_PC32\t.L.str.12-0x4\n" +
		"   9:\tcall   e <f+0xe>\n\t\t\ta: R_X86_64_PLT32\t.text._ZL1gi-0x4\n" +
		"   e:\tmov    $0x0,%eax\n\t\t\tf: R_X86_64_32\ttable+0x8\n")
	want := []Instruction{
		{"0", "jg     1a", "jg     "},
		{"2", "lea    .L.str.12(%rip),%rdi", "lea    (%rip),%rdi"},
		{"9", "call   g(int)", "call   g(int)"},
		{"e", "mov    $0x0,%eax  # table+0x8", "mov    $0x0,%eax  # table+0x8"},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestListingOfOtherTargets(t *testing.T) {
	got := parseListing("  14:\tb.lt\t24 <f+0x24>  // b.tstop\n" +
		"  18:\tadrp\tx0, 0 <f>\n\t\t\t18: R_AARCH64_ADR_PREL_PG_HI21\ttable-0x4\n" +
		"  1c:\tadd\tx0, x0, #0x0\n\t\t\t1c: R_AARCH64_ADD_ABS_LO12_NC\ttable-0x4\n" +
		"  21:\tcall   22 <f+0x22>\n\t\t\t22: R_386_PLT32\tputs\n")
	want := []Instruction{
		{"14", "b.lt 24", "b.lt "},
		{"18", "adrp x0, table-0x4", "adrp x0, table-0x4"},
		{"1c", "add x0, x0, #0x0  # table-0x4", "add x0, x0, #0x0  # table-0x4"},
		{"21", "call   puts", "call   puts"},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
