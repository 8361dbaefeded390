// Package frame gives stack slots their offsets, and has the limits of a frame that all targets share.
//
// A frame is laid out once register allocation has told how many spill slots and callee-saved registers there are.
// Its slots go outwards from the register that addresses them, the small ones first, where displacements are
// short. The stack protector's canary is the first slot. With one, the slots go down from it by their exposure.
package frame

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

const (
	// StackAlign is the alignment of the stack pointer at a call.
	StackAlign = 16
	// PageSize is the least size of the stack's guard page. A frame that is larger could step over it, so a
	// prologue probes each page on the way down.
	PageSize = 4096
	// ProbeInterval is how far the stack pointer may move between probes.
	ProbeInterval = PageSize - StackAlign
	// MaxUnrolledPages is the most that allocas may take in a frame without a frame pointer, which is probed in
	// straight-line code.
	MaxUnrolledPages = 4

	// maxBytes keeps every offset within a displacement.
	maxBytes     = 1<<31 - 1<<26
	maxSmallSlot = 16
)

// CheckSize rejects a frame, or a part of one, that is too large.
func CheckSize(size uint64) {
	if size > maxBytes {
		ir.FailUnsupported("a stack frame of more than %d bytes", maxBytes)
	}
}

// PlaceDown puts slots below an aligned address, from depth bytes below it on, and returns the depth that they
// reach. Their offsets are from base bytes below that address.
func PlaceDown(slots []mir.Slot, depth, base uint64) uint64 {
	place := func(slot *mir.Slot) {
		depth = ir.AlignUp(depth+uint64(slot.Size), uint64(slot.Align))
		slot.Offset = int32(base - depth)
	}
	for exposure := mir.Canary; exposure > 0 && len(slots) > 0 && slots[0].Exposure == mir.Canary; exposure-- {
		for i := range slots {
			if slots[i].Exposure == exposure {
				place(&slots[i])
			}
		}
	}
	for _, small := range [...]bool{true, false} {
		for i := range slots {
			slot := &slots[i]
			if isSmall := slot.Size <= maxSmallSlot; isSmall == small && slot.Exposure == 0 {
				place(slot)
			}
		}
	}
	return depth
}

// PlaceUp puts slots above an aligned address, from height bytes above it on, and returns the height that they
// reach. Their offsets are from that address.
func PlaceUp(slots []mir.Slot, height uint64) uint64 {
	for _, small := range [...]bool{true, false} {
		for i := range slots {
			slot := &slots[i]
			if isSmall := slot.Size <= maxSmallSlot; isSmall == small {
				height = ir.AlignUp(height, uint64(slot.Align))
				slot.Offset = int32(height)
				height += uint64(slot.Size)
			}
		}
	}
	return height
}
