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
