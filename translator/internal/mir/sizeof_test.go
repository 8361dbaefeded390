package mir

import (
	"testing"
	"unsafe"
)

// Every pass walks the instructions, so their size decides much of the cache misses and page faults.
func TestInstSize(t *testing.T) {
	const want = 40
	if got := unsafe.Sizeof(Inst{}); got != want {
		t.Errorf("an Inst takes %d bytes, want %d", got, want)
	}
}
