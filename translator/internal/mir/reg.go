package mir

import "math/bits"

// A Reg is no register (zero), a physical register, or from FirstVirtual on a virtual one.
type Reg uint32

// FirstVirtual is above every physical register.
const FirstVirtual Reg = 64

// IsVirtual reports whether r awaits allocation.
func (r Reg) IsVirtual() bool { return r >= FirstVirtual }

// IsPhysical reports whether r is a register of the machine.
func (r Reg) IsPhysical() bool { return r-1 < FirstVirtual-1 }

// Bit is the set of just this physical register.
func (r Reg) Bit() RegSet { return 1 << (r & 63) }

// A RegSet is a set of physical registers.
type RegSet uint64

// SetOf makes a set of the given registers.
func SetOf(regs ...Reg) (s RegSet) {
	for _, r := range regs {
		s |= r.Bit()
	}
	return s
}

// Has reports whether r is in s.
func (s RegSet) Has(r Reg) bool { return s&r.Bit() != 0 }

// First is the lowest register of a set that is not empty.
func (s RegSet) First() Reg { return Reg(bits.TrailingZeros64(uint64(s))) }

// Last is the highest register of a set that is not empty.
func (s RegSet) Last() Reg { return Reg(bits.Len64(uint64(s)) - 1) }

// Len is the number of registers in s.
func (s RegSet) Len() int { return bits.OnesCount64(uint64(s)) }

// All yields the registers from the lowest up.
func (s RegSet) All(yield func(Reg) bool) {
	for ; s != 0; s &= s - 1 {
		if !yield(s.First()) {
			return
		}
	}
}

// A RegClass decides which physical registers a virtual one may get, and the size of its spill slot.
type RegClass uint8

// The register classes.
const (
	Integer  RegClass = iota
	Float             // up to eight bytes of a vector register
	Vector            // sixteen bytes
	Wide              // thirty-two
	Extended          // a float wider than those, in a register of its own kind
	NumClasses
)
