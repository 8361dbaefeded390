package inspect

import (
	"os"
	"reflect"
	"testing"
)

func parseFile(t *testing.T, path string) []Instruction {
	t.Helper()
	listing, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return parseListing(string(listing))
}

func TestListingShowsTargetsAndComparesWithoutAddresses(t *testing.T) {
	got := parseFile(t, "testdata/x8664.txt")
	want := []Instruction{
		{"0", "jg     1a", "jg     ", nil},
		{"2", "lea    .L.str.12(%rip),%rdi", "lea    (%rip),%rdi", nil},
		{"9", "call   g(int)", "call   g(int)", nil},
		{"e", "mov    $0x0,%eax  # table+0x8", "mov    $0x0,%eax  # table+0x8", nil},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestListingOfOtherTargets(t *testing.T) {
	got := parseFile(t, "testdata/other.txt")
	want := []Instruction{
		{"14", "b.lt 24", "b.lt ", nil},
		{"18", "adrp x0, table-0x4", "adrp x0, table-0x4", nil},
		{"1c", "add x0, x0, #0x0  # table-0x4", "add x0, x0, #0x0  # table-0x4", nil},
		{"21", "call   puts", "call   puts", nil},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}
