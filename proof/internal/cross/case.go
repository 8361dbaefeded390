// Package cross compares a function compiled by szc with the same function compiled by llc.
//
// Every case is `void @FN(ptr %out, ptr %in, ptr %peer)`. One driver calls both versions on each
// row of inputs, and compares all of the output buffer with the bytes around it. Poison and
// undefined behaviour are kept out by the choice of rows, so a function holds nothing but the
// operation under test. A case that also defines @FN.peer gets it as %peer, from either compiler.
package cross

import (
	"fmt"
	"math/big"
	"strings"

	"example.com/sz/proof/internal/rig"
)

// Case is one function to compare.
type Case struct {
	Name string
	// Build is called only for the cases that are run.
	Build func() Function
	// Clang, if set, says that the text is C, and for which compiler.
	Clang rig.LLC
}

// Function is a case's code, with the layout of its buffers.
type Function struct {
	// Text is compiled by szc, and by llc unless there is a ReferenceText.
	Text, ReferenceText string
	In, Out             Layout
	// Rows, if set, overrides the number of rows of inputs.
	Rows int

	// valid says whether a lane's operands give a defined result.
	valid func(lane []*big.Int) bool
	slack slack
	model model
}

// slack is the freedom that LLVM leaves in a floating-point result.
type slack int

const (
	exactBits slack = iota
	anyNaN
	anyNaNOrZero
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

func alignment(t Type) int { return min(16, CeilPow2(t.size())) }

func (l *Layout) add(s *Slot) *Slot {
	align := alignment(s.Type)
	s.Offset = (l.Size + align - 1) &^ (align - 1)
	l.Size = s.Offset + s.Type.size()
	l.Slots = append(l.Slots, s)
	return s
}

// Input adds a slot for a value of type t, which sits among garbage in the slot's wider type.
func (f *Function) Input(name string, t Type, minimumBits int) *Slot {
	memory := t.container()
	if t.Kind == Integer {
		memory.Bits = max(memory.Bits, minimumBits)
	}
	return f.In.add(&Slot{Name: name, Type: memory, valueBits: t.Bits, pool: boundaries(t)})
}

// Output adds a slot for a result of type t.
func (f *Function) Output(name string, t Type, minimumBits int) *Slot {
	memory := t.container()
	if t.Kind == Integer {
		memory.Bits = max(memory.Bits, minimumBits)
	}
	return f.Out.add(&Slot{Name: name, Type: memory, valueBits: t.Bits})
}

// Code is the body of a function being written.
type Code struct {
	text  strings.Builder
	temps int
}

func (c *Code) String() string { return c.text.String() }

// Do adds a line.
func (c *Code) Do(format string, args ...any) { fmt.Fprintf(&c.text, "  "+format+"\n", args...) }

// Let adds an instruction, and returns the name of its value.
func (c *Code) Let(format string, args ...any) string {
	c.temps++
	name := fmt.Sprintf("%%t%d", c.temps)
	c.Do("%s = %s", name, fmt.Sprintf(format, args...))
	return name
}

// Resize truncates an integer, or widens it with the given instruction. Other values pass through.
func (c *Code) Resize(value string, from, to Type, extend string) string {
	if from == to {
		return value
	}
	if to.Bits < from.Bits {
		extend = "trunc"
	}
	return c.Let("%s %s %s to %s", extend, from, value, to)
}

// Offset is base plus some bytes.
func (c *Code) Offset(base string, bytes int) string {
	if bytes == 0 {
		return base
	}
	return c.Let("getelementptr i8, ptr %s, i32 %d", base, bytes)
}

// Load reads a slot of %in as a value of type t.
func (c *Code) Load(s *Slot, t Type) string {
	whole := c.Let("load %s, ptr %s, align %d", s.Type, c.Offset("%in", s.Offset), alignment(s.Type))
	return c.Resize(whole, s.Type, t, "")
}

// Store widens a value of type t to fill a slot of %out.
func (c *Code) Store(s *Slot, t Type, value, extend string) {
	value = c.Resize(value, t, s.Type, extend)
	c.Do("store %s %s, ptr %s, align %d", s.Type, value, c.Offset("%out", s.Offset), alignment(s.Type))
}

// Entry wraps the code in the function that the driver calls.
func (c *Code) Entry(attributes string) string {
	return "define void @FN(ptr %out, ptr %in, ptr %peer) nounwind " + attributes + "{\nentry:\n" + c.String() + "  ret void\n}\n"
}
