package hybrid

// A search need not spend runs on functions that the test never calls. A switchboard can show which it
// does call, in all its processes, and however they end. Each slot then starts with one more instruction:
//
//	f:  call mark       # a nop, unless the run is traced
//	    jmp f.good.3
//	    jmp f.bad.3
//
// The routine mark is at the start of the slots' section. It sets one byte of a file, chosen by its return
// address. Its first call maps that file as shared memory, by an absolute path that follows its code. So it
// needs no constructor, C library, variable of the environment or handler at exit, and a mark is safe as
// soon as it is made. Threads that race map the file twice, which does no harm. A process that cannot
// open it marks nothing.
//
// After the routine come its operands:
//
//	pointer  4 bytes: the distance to a word of .bss, which is 0, the mapping's address, or mmap's error
//	size     4 bytes: the file's
//	path     the file's, with a zero at its end

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"os"

	"example.com/sz/internal/hybrid/elfedit"
)

// A tracer is an architecture's code for tracing.
type tracer struct {
	routine []byte
	// call returns the instructions that call the routine, which is at a distance from their start.
	call func(distance int) []byte
	// distanceReloc is the type of relocation for a 32-bit distance.
	distanceReloc uint32
}

// bytesPerMark is how much of the slots' section one byte of the file stands for. No slot is shorter.
const bytesPerMark = 8

const (
	pointerOperand = 0
	sizeOperand    = 4
)

// CanTrace reports whether [Program.LinkTraceable] knows the program's architecture.
func (p *Program) CanTrace() bool { return p.arch.tracer != nil }

// addTracer starts the slots' section with the routine.
func (b *boardBuilder) addTracer() {
	const pointerSize = 8
	word := b.file.AddSection(elfedit.Section{
		Name:  ".bss",
		Type:  elf.SHT_NOBITS,
		Flags: elf.SHF_ALLOC | elf.SHF_WRITE,
		Size:  pointerSize,
		Align: pointerSize,
	})
	b.slots = &b.file.Sections[slotSectionIndex] // the sections may have moved
	b.emit(b.arch.tracer.routine)
	b.slots.Relocs = append(b.slots.Relocs, elfedit.Reloc{
		Offset: b.end() + pointerOperand,
		Type:   b.arch.tracer.distanceReloc,
		Symbol: b.file.AddSymbol(elfedit.Symbol{Type: elf.STT_SECTION, Section: word}),
	})
	b.emit(make([]byte, sizeOperand+4))
	b.emit([]byte(b.marks))
	const longestInstruction = 4 // of those that must be aligned
	b.emit(make([]byte, longestInstruction-b.end()%longestInstruction))
}

// finishTracer gives the routine the size of its file, once all the slots are there.
func (b *boardBuilder) finishTracer() {
	operand := b.slots.Data[len(b.arch.tracer.routine)+sizeOperand:]
	binary.LittleEndian.PutUint32(operand, uint32(markCount(b.slots.Data)))
}

func markCount(slots []byte) int { return len(slots)/bytesPerMark + 1 }

// removeCalls turns each slot's call of the routine into nops.
func (b *Switchboard) removeCalls(slots []byte) {
	arch := b.program.arch
	length := len(arch.tracer.call(0))
	for _, jump := range b.jumps {
		for at := jump - length; jump != noJump && at < jump; at += len(arch.nop) {
			copy(slots[at:], arch.nop)
		}
	}
}

// Trace is [Switchboard.Select] for a hybrid that also marks the functions that it calls.
func (b *Switchboard) Trace(badItems []int) error {
	if b.marks == "" {
		return errors.New("the switchboard was not linked for tracing")
	}
	patched, err := b.selected(badItems)
	if err != nil {
		return err
	}
	return b.writeSlots(patched)
}

// ClearMarks forgets what has been traced, in this switchboard and its copies. None may be running.
func (b *Switchboard) ClearMarks() error {
	// The file has no holes, or a full disk would kill the process that writes to one.
	return os.WriteFile(b.marks, make([]byte, markCount(b.linked)), 0o666)
}

// Marked lists the function items that have been called since [Switchboard.ClearMarks].
func (b *Switchboard) Marked() (items []int, err error) {
	marks, err := os.ReadFile(b.marks)
	if err != nil {
		return nil, err
	}
	if len(marks) != markCount(b.linked) {
		return nil, fmt.Errorf("%s has changed its size", b.marks)
	}
	for i, jump := range b.jumps {
		if jump != noJump && marks[jump/bytesPerMark] != 0 { // the call returns to the first jump
			items = append(items, i)
		}
	}
	return items, nil
}
