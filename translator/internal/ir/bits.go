package ir

import "math/bits"

// AlignUp rounds n up to a multiple of a power of two.
func AlignUp[N ~int | ~int64 | ~uint64](n, align N) N { return (n + align - 1) &^ (align - 1) }

// CeilPow2 is the least power of two that is not below n.
func CeilPow2[N ~int | ~uint64](n N) N {
	if n <= 1 {
		return 1
	}
	return 1 << bits.Len64(uint64(n-1))
}

// IsPow2 reports whether n is a power of two.
func IsPow2[N ~int | ~uint64](n N) bool { return n != 0 && n&(n-1) == 0 }

// LowBits is the mask of the n lowest bits, which is all ones if n is 64 or more.
func LowBits(n int) uint64 { return 1<<uint(n) - 1 }
