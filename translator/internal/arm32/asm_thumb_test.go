package arm32

import "testing"

func TestOnlyPlainReturnsAreReplaced(t *testing.T) {
	for text, want := range map[string]string{
		"mov pc, lr":                  "bx lr",
		"1: MOV\tPC ,LR; mov pc,lr\n": "1: bx lr; bx lr\n",
		"mov pc, lr2":                 "mov pc, lr2",
		"vmov pc, lr":                 "vmov pc, lr",
		"mov r0, lr\nmov pc":          "mov r0, lr\nmov pc",
	} {
		if got := exchangingReturns(text); got != want {
			t.Errorf("%q becomes %q, want %q", text, got, want)
		}
	}
}
