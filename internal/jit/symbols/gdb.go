// This file is the JIT interface of gdb's manual. The program keeps a list of object files in memory, and calls an
// empty function, on which gdb has a breakpoint, after each change. gdb finds both by their names, which are in the
// assembly.

package symbols

import (
	"debug/elf"
	"encoding/binary"
	"slices"
	"sync"
	"unsafe"
)

// An Entry is gdb's jit_code_entry.
type Entry struct {
	next, previous *Entry
	file           *byte
	size           uint64
}

// A descriptor is gdb's jit_descriptor. The collector does not see its pointers, so first repeats the list's.
type descriptor struct {
	_              uint32 // the version
	action         uint32
	changed, first uintptr
}

const (
	register = 1 + iota
	unregister
)

var list struct {
	sync.Mutex
	first *Entry
}

// gdbInterface has the address of the descriptor. The assembly fills it in.
var gdbInterface struct{ descriptor *descriptor }

func notifyGDB()

// TellGDB registers an object that is loaded at base, with its sections at the given offsets from that.
func TellGDB(object []byte, sections map[elf.SectionIndex]int, base uintptr) *Entry {
	object = slices.Clone(object)
	var section elf.Section64
	table := object[binary.LittleEndian.Uint64(object[unsafe.Offsetof(elf.Header64{}.Shoff):]):]
	for index, offset := range sections {
		address := table[uintptr(index)*unsafe.Sizeof(section)+unsafe.Offsetof(section.Addr):]
		binary.LittleEndian.PutUint64(address, uint64(base)+uint64(offset))
	}
	list.Lock()
	defer list.Unlock()
	e := &Entry{next: list.first, file: &object[0], size: uint64(len(object))}
	if e.next != nil {
		e.next.previous = e
	}
	list.first = e
	e.announce(register)
	return e
}

// Remove undoes TellGDB.
func (e *Entry) Remove() {
	list.Lock()
	defer list.Unlock()
	if e.previous != nil {
		e.previous.next = e.next
	} else {
		list.first = e.next
	}
	if e.next != nil {
		e.next.previous = e.previous
	}
	e.announce(unregister)
}

func (e *Entry) announce(action uint32) {
	d := gdbInterface.descriptor
	d.action = action
	d.changed = uintptr(unsafe.Pointer(e))
	d.first = uintptr(unsafe.Pointer(list.first))
	notifyGDB()
}
