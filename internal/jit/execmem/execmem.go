// Package execmem holds machine code in memory that is never writable.
//
// Small routines share pages, so a page must take new code while other threads run what it has. Changing its
// protection would stop those, and a second, writable view would let a stray store change code. So the pages are a
// file in memory, mapped only to be read and executed, and code gets there by a write to the file. That is also ten
// times as fast as swapping in a new copy of the page.
package execmem

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	// granule is the least size and alignment of a block.
	granule = 64
	// chunkBytes is how much of the file is mapped at a time, unless a block needs more.
	chunkBytes = 1 << 20
	// residentBytes, at the start of the file, are not given back when they are free. They are the first to be used.
	residentBytes = chunkBytes

	readAndExecute = unix.PROT_READ | unix.PROT_EXEC
)

var pageBytes = os.Getpagesize()

// A Block is room for code.
type Block struct {
	// Memory can be read and executed once the code has been written.
	Memory []byte
	// chunk is nil for a private block.
	chunk *chunk
	extent
}

// An extent is the offsets from start up to end.
type extent struct{ start, end int }

// A chunk is a mapped part of the file.
type chunk struct {
	memory     []byte
	fileOffset int64
	// free is sorted, and none of it touches the next. None is longer than longest.
	free    []extent
	longest int
}

var heap struct {
	sync.Mutex
	file      int
	fileBytes int64
	chunks    []*chunk
}

func alignUp(n, align int) int { return (n + align - 1) &^ (align - 1) }

// Allocate returns a block that may share its pages. align is a power of two, and no more than a page.
func Allocate(size, align int) (Block, error) {
	size = alignUp(max(size, 1), granule)
	heap.Lock()
	defer heap.Unlock()
	for _, c := range heap.chunks {
		if b, ok := c.take(size, align); ok {
			return b, nil
		}
	}
	c, err := addChunk(alignUp(size, chunkBytes))
	if err != nil {
		return Block{}, fmt.Errorf("cannot get memory for code: %w", err)
	}
	b, _ := c.take(size, align)
	return b, nil
}

// AllocatePrivate returns a block of anonymous pages of its own. Only there does perf look for names, and only there
// can a debugger set a breakpoint.
func AllocatePrivate(size int) (Block, error) {
	memory, err := unix.Mmap(-1, 0, max(size, 1), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		return Block{}, fmt.Errorf("cannot get memory for code: %w", err)
	}
	return Block{Memory: memory}, nil
}

func addChunk(size int) (*chunk, error) {
	if heap.file == 0 {
		file, err := createFile()
		if err != nil {
			return nil, err
		}
		heap.file = file
	}
	if err := unix.Ftruncate(heap.file, heap.fileBytes+int64(size)); err != nil {
		return nil, os.NewSyscallError("ftruncate", err)
	}
	memory, err := unix.Mmap(heap.file, heap.fileBytes, size, readAndExecute, unix.MAP_SHARED)
	if err != nil {
		return nil, os.NewSyscallError("mmap", err)
	}
	c := &chunk{memory: memory, fileOffset: heap.fileBytes, free: []extent{{0, size}}, longest: size}
	heap.fileBytes += int64(size)
	heap.chunks = append(heap.chunks, c)
	return c, nil
}

// createFile never gives the descriptor 0, which Go's runtime opens at the start if it is closed.
func createFile() (int, error) {
	file, err := unix.MemfdCreate("sz-jit", unix.MFD_CLOEXEC)
	return file, os.NewSyscallError("memfd_create", err)
}

// take finds the first extent that fits.
func (c *chunk) take(size, align int) (Block, bool) {
	if size > c.longest {
		return Block{}, false
	}
	longest := 0
	for i, e := range c.free {
		longest = max(longest, e.end-e.start)
		start := alignUp(e.start, align)
		end := start + size
		if end > e.end {
			continue
		}
		rest := slices.DeleteFunc([]extent{{e.start, start}, {end, e.end}}, extent.isEmpty)
		c.free = slices.Replace(c.free, i, i+1, rest...)
		return Block{Memory: c.memory[start:end], chunk: c, extent: extent{start, end}}, true
	}
	c.longest = longest
	return Block{}, false
}

func (e extent) isEmpty() bool { return e.start >= e.end }

// Address is where the block starts.
func (b *Block) Address() uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(b.Memory))) }

// Write gives the block its code, once.
func (b *Block) Write(code []byte) error {
	if err := b.store(code); err != nil {
		return fmt.Errorf("cannot write code to memory: %w", err)
	}
	synchronizeCaches(b.Address(), b.Address()+uintptr(len(code)))
	return nil
}

func (b *Block) store(code []byte) error {
	if b.chunk == nil {
		copy(b.Memory, code)
		return os.NewSyscallError("mprotect", unix.Mprotect(b.Memory, readAndExecute))
	}
	for done := 0; done < len(code); {
		n, err := unix.Pwrite(heap.file, code[done:], b.chunk.fileOffset+int64(b.start+done))
		if err != nil && err != unix.EINTR {
			return os.NewSyscallError("pwrite", err)
		}
		done += max(n, 0)
	}
	return nil
}

// Free gives a block back. No thread may be running its code. Memory that the kernel will not take back stays in use.
func (b *Block) Free() {
	c := b.chunk
	if c == nil {
		_ = unix.Munmap(b.Memory)
		return
	}
	pages := extent{b.start &^ (pageBytes - 1), alignUp(b.end, pageBytes)}
	if c.remap(pages) != nil {
		return
	}
	heap.Lock()
	defer heap.Unlock()
	merged := c.release(b.extent)
	unused := extent{max(pages.start, alignUp(merged.start, pageBytes)), min(pages.end, merged.end&^(pageBytes-1))}
	if c.fileOffset == 0 {
		unused.start = max(unused.start, residentBytes)
	}
	if !unused.isEmpty() {
		const punch = unix.FALLOC_FL_PUNCH_HOLE | unix.FALLOC_FL_KEEP_SIZE
		_ = unix.Fallocate(heap.file, punch, c.fileOffset+int64(unused.start), int64(unused.end-unused.start))
	}
}

// remap maps pages again as they are, in one step, which other threads do not notice. An emulator such as qemu sees no
// write to the file, and only so forgets the code that was there.
func (c *chunk) remap(pages extent) error {
	_, err := unix.MmapPtr(heap.file, c.fileOffset+int64(pages.start), unsafe.Pointer(&c.memory[pages.start]),
		uintptr(pages.end-pages.start), readAndExecute, unix.MAP_SHARED|unix.MAP_FIXED)
	return err
}

// release adds an extent to the free ones, and returns it joined with its neighbours.
func (c *chunk) release(e extent) extent {
	first, _ := slices.BinarySearchFunc(c.free, e, func(a, b extent) int { return cmp.Compare(a.start, b.start) })
	last := first
	if first > 0 && c.free[first-1].end == e.start {
		first--
		e.start = c.free[first].start
	}
	if last < len(c.free) && c.free[last].start == e.end {
		e.end = c.free[last].end
		last++
	}
	c.free = slices.Replace(c.free, first, last, e)
	c.longest = max(c.longest, e.end-e.start)
	return e
}
