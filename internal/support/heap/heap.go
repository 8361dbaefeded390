// Package heap sets up Go's heap for a process that translates a module and exits.
//
// Such a process touches a few megabytes once. In pages of 4 KiB, the faults take a fifth of its time, and in huge
// pages a tenth of that. Most kernels give huge pages only to a mapping that has asked for them, and the runtime maps
// its heap piece by piece as it grows. So the heap must be made to grow first.
//
// An object that does not fit the heap's free end starts there all the same, but the runtime maps its whole size,
// rounded up to a step. Allocating one byte more than is free therefore leaves almost a step more free than before.
// These objects are never touched, and cost only addresses. If a runtime grows otherwise, the advice is merely lost.
package heap

import (
	"math/bits"
	"runtime"
	"runtime/debug"
	"syscall"
	"unsafe"
)

const (
	// step is how much the runtime maps at a time, and also the size at which it first collects, by default.
	step = 4 << 20
	// maxSteps bounds the memory in huge pages, where even what is reserved and not used is resident.
	maxSteps = 6
	// uncollected is how much a process may allocate before the first collection.
	uncollected = 40 << 20
	// A module below smallInput fits one step, and about one more is needed each time that it doubles.
	smallInput = 96 << 10
	// The translation of a module below largeInput ends before its garbage matters.
	largeInput = 4 << 20

	hugePage, runtimePage = 2 << 20, 8 << 10
)

// padding is global so that the compiler cannot leave its allocation out.
var padding []byte

// Prepare readies the heap for an input of so many bytes. A command calls it once, before it reads the input.
func Prepare(inputBytes int64) {
	steps := min(1+bits.Len64(uint64(inputBytes/smallInput)), maxSteps)
	fillers := steps * (steps + 1) / 2 * step
	usualPercent := debug.SetGCPercent((fillers + uncollected) / step * 100)
	var filler []byte
	for i := range steps {
		filler = make([]byte, (i+1)*step+1)
	}
	if inputBytes >= largeInput {
		// The first collection frees the fillers.
		runtime.AddCleanup(&filler[0], func(percent int) { debug.SetGCPercent(percent) }, usualPercent)
	}

	// A huge page that the last filler shared would be cleared for little use.
	start := uintptr(unsafe.Pointer(&filler[0]))
	if rest := int(-(start + uintptr(len(filler))) % hugePage); rest > hugePage/8 {
		padding = make([]byte, rest&^(runtimePage-1))
	}

	// A kernel without huge pages refuses, and that does no harm.
	length := uintptr(len(filler) + (steps+2)*step)
	_, _, _ = syscall.RawSyscall(syscall.SYS_MADVISE, start, length, syscall.MADV_HUGEPAGE)
}
