package build

import (
	"reflect"
	"testing"
)

func TestFindDisputes(t *testing.T) {
	got := findDisputes("a.ll", `
@table = global ptr @"taken half"
define internal fastcc i96 @wide(i32 %x) {
  %r = call i96 @llvm.bswap.i96(i96 1)
}
define void @"taken half"(ptr noundef %p, half %h) {
}
define i128 @fits(i128 %a, i128 %b, ptr %c) {
  %r = tail call fastcc i96 @wide(i32 1)
}
define void @spills(i64 %a, i128 %b, i128 %c, i128 %d) {
}
define void @indirect(ptr %f) {
  invoke void %f(ptr null, half 0xH0000) to label %a unwind label %b
}
define void @innocent() {
  %r = call i128 @fits(i128 1, i128 2, ptr null)
}
!0 = !{!"Debian clang version 19.1.7"}
`, 6)
	want := disputes{Producer: 19, Ties: map[string][]string{
		"wide": {"a.ll:wide"}, "fits": {"a.ll:wide"}, "spills": {"spills"},
		"taken half": {"taken half", "*"}, "indirect": {"*"},
	}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestWideValuesAreDisputedWhereAllGoOnTheStack(t *testing.T) {
	const module = "define void @integer(i128 %x) {\n}\ndefine void @quad(float %f, fp128 %x) {\n}\ndefine void @plain(i64 %x) {\n}\n"
	if got := findDisputes("a.ll", module, 6).Ties; len(got) != 0 {
		t.Errorf("with registers: got %v", got)
	}
	want := map[string][]string{"integer": {"integer"}, "quad": {"quad"}}
	if got := findDisputes("a.ll", module, 0).Ties; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
