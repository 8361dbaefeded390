// Package heap sets up Go's heap for a process that translates a module and exits.
//
// Such a process touches a few megabytes once. In pages of 4 KiB, the faults take a fifth of its time, and in huge
// pages a tenth of that. Most kernels give huge pages only to a mapping that has asked for them, and the runtime maps
// its heap piece by piece as it grows. So the heap must be made to grow first.
//
// An object that does not fit the heap's free end starts there all the same, but the runtime maps its whole size,
// rounded up to a step. Allocating one byte more than is free therefore leaves almost a step more free than before.
// These fillers are never touched, and cost only addresses. If a runtime grows otherwise, the advice is merely lost.
package heap

import (
	"math/bits"
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"syscall"
	"unsafe"
)

const (
	// step is how much the runtime maps at a time, and also the size at which it first collects, by default.
	step = 4 << 20
	// maxSteps bounds what is mapped ahead, since the fillers grow with its square.
	maxSteps = 6
	// maxHeap is how far the advice reaches.
	maxHeap = 1<<32 - hugePage
	// uncollected is how much a process may allocate before the first collection.
	uncollected = 40 << 20
	// A module below smallInput fits one step, and about one more is needed each time that it doubles.
	smallInput = 96 << 10

	hugePage, runtimePage = 2 << 20, 8 << 10
	// An object of fewer than cachedPages comes from a cache of pages. A smallFiller is the least that has pages of
	// its own, and maxSmallFillers empty that cache twice.
	cachedPages, smallFiller, maxSmallFillers = 16, 5 * runtimePage, 26
)

var (
	// fillers stay alive. The runtime would clear their memory before using it again, and so touch all that is
	// reserved there.
	fillers [][]byte
	// start is the first address to advise on, or zero in a process that has not called Prepare.
	start atomic.Uintptr
)

// Prepare readies the heap for an input of so many bytes. A command calls it once, before it reads the input.
func Prepare(inputBytes int64) {
	steps := min(1+bits.Len64(uint64(inputBytes/smallInput)), maxSteps)
	fillerBytes := steps * (steps + 1) / 2 * step
	usualPercent := debug.SetGCPercent((fillerBytes + uncollected) / step * 100)
	// The first collection finds this object dead.
	runtime.AddCleanup(new([]byte), func(percent int) { debug.SetGCPercent(percent) }, usualPercent)
	fillers = make([][]byte, 0, steps+1+maxSmallFillers)
	for i := range steps {
		fillers = append(fillers, make([]byte, (i+1)*step+1))
	}

	// A huge page that the last filler shared would be cleared for little use, so the first starts after it.
	last := fillers[len(fillers)-1]
	end := addressOf(last) + uintptr(len(last))
	first := (end + hugePage - 1) &^ (hugePage - 1)
	start.Store(first)
	Advise()
	if rest := int(first-end) &^ (runtimePage - 1); rest >= cachedPages*runtimePage {
		fillers = append(fillers, make([]byte, rest))
	}
	// The runtime would first use up the small pages before it, and those that it has cached.
	for range maxSmallFillers {
		fillers = append(fillers, make([]byte, smallFiller))
		if addressOf(fillers[len(fillers)-1]) >= first {
			break
		}
	}
}

func addressOf(filler []byte) uintptr { return uintptr(unsafe.Pointer(&filler[0])) }

// Advise asks for huge pages in all that the heap has mapped so far. It pays between allocating a large buffer and
// touching it. Without Prepare it does nothing, since a library's heap is not ours to change.
func Advise() {
	// The call fails for the part that is not mapped, and in a kernel without huge pages. Neither does harm.
	if address := start.Load(); address != 0 {
		_, _, _ = syscall.RawSyscall(syscall.SYS_MADVISE, address, maxHeap, syscall.MADV_HUGEPAGE)
	}
}
