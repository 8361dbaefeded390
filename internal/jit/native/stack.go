package native

import (
	"fmt"
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A stack has a slot of the address space, aligned to its size, so the stack pointer leads to the control block:
//
//	| guard | frames, growing down | stack arguments | control |
const (
	slotShift = 24
	slotBytes = 1 << slotShift
	// StackBytes is the size of the stack on which each call runs.
	StackBytes = slotBytes / 2
	guardBytes = slotBytes - StackBytes
	// MaxFrameBytes keeps code from stepping over the guard. It touches each frame, so no step is two frames long.
	MaxFrameBytes = guardBytes / 2
	controlBytes  = 512
	// addressBits bounds the addresses that Linux gives to a mapping without a hint.
	addressBits = 48
)

// A control is what Go and the assembly tell each other about a call. It is outside the heap.
type control struct {
	// ints and floats are C's registers for arguments. The first of each is also the result.
	ints   [8]uint64
	floats [8]uint64
	// entry is the code to start, or zero to resume after a callback.
	entry uintptr
	// sp is the stack pointer of the machine code, and saved has its callee-saved registers during a callback.
	sp    unsafe.Pointer
	saved [20]uint64
	// These are the goroutine's registers while the code runs.
	goSP, goFP, goLR, goG uintptr

	// stop says why the code has stopped: returned, called, or the number of a signal.
	stop int64
	// callback is for called. The rest is for a signal.
	callback    *Callback
	pc, address uintptr
}

const (
	returned = 0
	called   = -1
)

var _ [controlBytes - unsafe.Sizeof(control{})]byte

// stackSlots has a bit for each slot that holds a stack, for the signal handler. Few of its pages are ever touched.
var stackSlots [1 << (addressBits - slotShift) / 32]atomic.Uint32

func (c *control) slot() unsafe.Pointer { return unsafe.Add(unsafe.Pointer(c), controlBytes-slotBytes) }

func (c *control) slotBit() (word *atomic.Uint32, bit uint32) {
	index := uintptr(c.slot()) >> slotShift
	return &stackSlots[index/32], 1 << (index % 32)
}

func (c *control) isInGuard(address uintptr) bool { return address-uintptr(c.slot()) < guardBytes }

func mapStack() (*control, error) {
	const flags = unix.MAP_PRIVATE | unix.MAP_ANONYMOUS | unix.MAP_NORESERVE | unix.MAP_STACK
	region, err := unix.MmapPtr(-1, 0, nil, 2*slotBytes, unix.PROT_NONE, flags)
	if err != nil {
		return nil, fmt.Errorf("cannot map a stack for the call: %w", err)
	}
	before := -uintptr(region) % slotBytes
	slot := unsafe.Add(region, before)
	// What cannot be trimmed costs only addresses.
	_ = unix.MunmapPtr(region, before)
	_ = unix.MunmapPtr(unsafe.Add(slot, slotBytes), slotBytes-before)

	c := (*control)(unsafe.Add(slot, slotBytes-controlBytes))
	frames := unsafe.Slice((*byte)(unsafe.Add(slot, guardBytes)), StackBytes)
	if err := unix.Mprotect(frames, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		c.unmap()
		return nil, fmt.Errorf("cannot map a stack for the call: %w", err)
	}
	_ = unix.Madvise(frames, unix.MADV_NOHUGEPAGE) // fails only if the kernel has none
	word, bit := c.slotBit()
	word.Or(bit)
	return c, nil
}

func (c *control) unmap() {
	word, bit := c.slotBit()
	word.And(^bit)
	_ = unix.MunmapPtr(c.slot(), slotBytes) // a whole mapping of our own
}

// The pool is no sync.Pool, which would drop stacks without unmapping them. A goroutine first tries a shelf that few
// others share, and then the spares.
var (
	shelves [1 << shelfBits]shelf
	spares  struct {
		sync.Mutex
		stacks []*control
	}
)

const (
	shelfBits = 6
	maxSpares = 64
)

// A shelf holds an idle stack, in a cache line of its own.
type shelf struct {
	stack atomic.Pointer[control]
	_     [120]byte
}

// ownShelf tells goroutines apart by the addresses of their stacks.
func ownShelf() *shelf {
	const smallestStackBits, goldenRatio = 11, 0x9e3779b97f4a7c15
	var local byte
	return &shelves[uintptr(unsafe.Pointer(&local))>>smallestStackBits*goldenRatio>>(64-shelfBits)]
}

func (s *shelf) take() (*control, error) {
	if c := s.stack.Swap(nil); c != nil {
		return c, nil
	}
	if c := takeSpare(); c != nil {
		return c, nil
	}
	if err := handleFaults(); err != nil {
		return nil, err
	}
	return mapStack()
}

func takeSpare() (c *control) {
	spares.Lock()
	defer spares.Unlock()
	if last := len(spares.stacks) - 1; last >= 0 {
		c = spares.stacks[last]
		spares.stacks = spares.stacks[:last]
	}
	return c
}

func (s *shelf) put(c *control) {
	// After an overflow, all of a stack's pages are in use.
	hasFaulted := c.stop > returned
	if hasFaulted || !s.stack.CompareAndSwap(nil, c) && !putSpare(c) {
		c.unmap()
	}
}

func putSpare(c *control) bool {
	spares.Lock()
	defer spares.Unlock()
	hasRoom := len(spares.stacks) < maxSpares
	if hasRoom {
		spares.stacks = append(spares.stacks, c)
	}
	return hasRoom
}
