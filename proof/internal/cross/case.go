package cross

import (
	"math/big"

	"example.com/sz/proof/internal/rig"
)

// Case is one function to compare.
type Case struct {
	Name string
	// Build is called only for the cases that are run.
	Build func() Function
	// Clang, if set, says that the text is C, and gives the version and level of the clang for it.
	Clang rig.LLC
}

func (c Case) isC() bool { return c.Clang.LLVM != 0 }

// Function is a case's code, with the layout of its buffers.
type Function struct {
	// Text is compiled by szc, and by llc unless there is a ReferenceText.
	Text, ReferenceText string
	In, Out             Layout
	// Rows, if set, overrides the number of rows of inputs.
	Rows int

	// valid, if set, says whether a lane's operands give a defined result.
	valid func(lane []*big.Int) bool
	slack slack
	model model
}

// accepts reports whether a lane's operands give a defined result.
func (f *Function) accepts(lane []*big.Int) bool { return f.valid == nil || f.valid(lane) }

// slack says which floating-point results count as equal, where LLVM leaves the choice open.
type slack int

const (
	exactBits    slack = iota
	anyNaN             // all NaNs are equal
	anyNaNOrZero       // so are the two zeros
)

// Slot is a value in a buffer.
type Slot struct {
	Name   string
	Type   Type
	Offset int
	// Echo, in an output, is the input whose value it must repeat.
	Echo *Slot

	// Only the low valueBits of each lane come from the pool; the rest is garbage.
	valueBits int
	pool      pool
	// fixed, if set, is a constant operand: it takes no room in the buffer.
	fixed []*big.Int
}

// Layout is the slots of a buffer.
type Layout struct {
	Slots []*Slot
	Size  int
}

const maxAlignment = 16

func alignment(t Type) int { return min(maxAlignment, CeilPow2(t.size())) }

// roundUp rounds n up to a multiple of a power of two.
func roundUp(n, multiple int) int { return (n + multiple - 1) &^ (multiple - 1) }

func (l *Layout) add(s *Slot) *Slot {
	s.Offset = roundUp(l.Size, alignment(s.Type))
	l.Size = s.Offset + s.Type.size()
	l.Slots = append(l.Slots, s)
	return s
}

// slotType returns the type in which a buffer holds t. An integer gets at least minimumBits.
func slotType(t Type, minimumBits int) Type {
	memory := t.container()
	if t.Kind == Integer {
		memory.Bits = max(memory.Bits, minimumBits)
	}
	return memory
}

// Input adds a slot for a value of type t. If the slot is wider than t, its upper bits are garbage.
func (f *Function) Input(name string, t Type, minimumBits int) *Slot {
	return f.In.add(&Slot{Name: name, Type: slotType(t, minimumBits), valueBits: t.Bits, pool: boundaries(t)})
}

// Output adds a slot for a result of type t.
func (f *Function) Output(name string, t Type, minimumBits int) *Slot {
	return f.Out.add(&Slot{Name: name, Type: slotType(t, minimumBits), valueBits: t.Bits})
}
