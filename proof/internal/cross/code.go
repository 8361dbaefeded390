package cross

import (
	"fmt"
	"strings"
)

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

// Offset returns the address of some bytes past base.
func (c *Code) Offset(base string, bytes int) string {
	if bytes == 0 {
		return base
	}
	return c.Let("getelementptr i8, ptr %s, i32 %d", base, bytes)
}

// Load reads a slot of %in as a value of type t.
func (c *Code) Load(s *Slot, t Type) string {
	address := c.Offset("%in", s.Offset)
	whole := c.Let("load %s, ptr %s, align %d", s.Type, address, alignment(s.Type))
	return c.Resize(whole, s.Type, t, "")
}

// Store widens a value of type t to fill a slot of %out.
func (c *Code) Store(s *Slot, t Type, value, extend string) {
	value = c.Resize(value, t, s.Type, extend)
	address := c.Offset("%out", s.Offset)
	c.Do("store %s %s, ptr %s, align %d", s.Type, value, address, alignment(s.Type))
}

// StoreLanes fills a slot of %out with a vector, a lane at a time. The lanes must be whole bytes.
func (c *Code) StoreLanes(s *Slot, value string) {
	lane := s.Type.elem()
	for i := range s.Type.Lanes {
		address := c.Offset("%out", s.Offset+i*lane.size())
		c.Do("store %s %s, ptr %s, align 1", lane, c.Let("extractelement %s %s, i32 %d", s.Type, value, i), address)
	}
}

// Entry wraps the code in the function that the driver calls.
func (c *Code) Entry(attributes string) string {
	const signature = "define void @FN(ptr %out, ptr %in, ptr %peer) nounwind "
	return signature + attributes + "{\nentry:\n" + c.String() + "  ret void\n}\n"
}
