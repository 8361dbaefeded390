package ir

import "math/bits"

// Flags qualify an instruction. All but the first two belong to one family of operations. The families share
// their bits, so look at the Op first.
type Flags uint16

// The flags of any instruction.
const (
	ConstExpr Flags = 1 << iota // a constant expression, which is in no block yet
	FeedsPhi                    // an Add or Offset that is an operand of a phi; the simplifier sets it

	firstOfFamily
)

// The flags of arithmetic.
const (
	ZeroIsPoison = firstOfFamily << iota // a count of leading or trailing zeros
	exact                                // a division, or a shift to the right
	noSignedWrap                         // an Add, Sub, Mul or Shl
)

// The flag of a LandingPad.
const cleanup = firstOfFamily

// The flags of a Call.
const (
	Variadic = firstOfFamily << iota
	MustTail
	Tail    // it does not use its caller's frame
	Unwinds // an InvokeJump follows
	ReturnsTwice
	ResultZExt // the callee zero-extends its result
	resultInReg
	noBuiltin
	NoTrack // its callee need not be marked as the target of an indirect branch
)

// The flags of a memory access: a Load, Store, AtomicRMW, CompareSwap or Fence, or an Intrinsic that copies, fills
// or swaps. Two fields follow them, the Ordering and the log2 of Align. So with no flags, an access is plain and
// may be at any address.
const (
	Volatile     = firstOfFamily << iota // it is neither removed nor reordered
	SingleThread                         // it synchronizes only with its own thread's signal handlers

	orderingShift = 4
	alignShift    = 7
	fieldMask     = 7
)

// An Ordering is how an atomic access or a fence synchronizes. They are numbered as in bitcode.
type Ordering uint8

// The orderings. Monotonic is C's relaxed.
const (
	NotAtomic Ordering = iota
	Unordered
	Monotonic
	Acquire
	Release
	AcquireRelease
	SeqCst
)

func (o Ordering) String() string {
	return [...]string{"", "unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"}[o]
}

// Acquires reports whether later accesses must stay after this one.
func (o Ordering) Acquires() bool { return o == Acquire || o >= AcquireRelease }

// Releases reports whether earlier accesses must stay before this one.
func (o Ordering) Releases() bool { return o >= Release }

// Join is the weakest ordering that is as strong as both.
func (o Ordering) Join(other Ordering) Ordering {
	if min(o, other) == Acquire && max(o, other) == Release {
		return AcquireRelease
	}
	return max(o, other)
}

// Ordering is that of an access. A CompareSwap has one for both success and failure.
func (f Flags) Ordering() Ordering { return Ordering(f >> orderingShift & fieldMask) }

// IsAtomic reports whether an access cannot be split.
func (f Flags) IsAtomic() bool { return f&(fieldMask<<orderingShift) != 0 }

// IsPlain reports whether an access is neither volatile nor atomic.
func (f Flags) IsPlain() bool { return f&(Volatile|fieldMask<<orderingShift) == 0 }

// WithOrdering is f with another Ordering.
func (f Flags) WithOrdering(o Ordering) Flags {
	return f&^(fieldMask<<orderingShift) | Flags(o)<<orderingShift
}

// Align is a power of two, at most 128, that the address of an access is a multiple of. For a copy it holds for both.
func (f Flags) Align() uint64 { return 1 << (f >> alignShift & fieldMask) }

// WithAlign is f for an address that is a multiple of n.
func (f Flags) WithAlign(n uint64) Flags { return f.WithLog2Align(uint64(bits.TrailingZeros64(n))) }

// WithLog2Align is WithAlign(1 << log).
func (f Flags) WithLog2Align(log uint64) Flags {
	return f&^(fieldMask<<alignShift) | Flags(min(log, fieldMask))<<alignShift
}

// At is f for an access so many bytes further on.
func (f Flags) At(offset uint64) Flags { return f.WithAlign(f.Align() | offset) }

// AlignedTo is the flags of a plain access at a multiple of n.
func AlignedTo(n uint64) Flags { return Flags(0).WithAlign(n) }
