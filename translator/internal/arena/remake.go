package arena

import "example.com/sz/internal/support/heap"

// Remake is make([]T, n), except that it reuses the memory of s if that is large enough.
func Remake[T any](s []T, n int) []T {
	if n > cap(s) {
		return makeAtLeast[T](n, 2*cap(s))
	}
	s = s[:n]
	clear(s)
	return s
}

// Resize is Remake for a caller that sets each element before reading it. It does not clear them.
func Resize[T any](s []T, n int) []T {
	if n > cap(s) {
		return makeAtLeast[T](n, 2*cap(s))
	}
	return s[:n]
}

func makeAtLeast[T any](n, capacity int) []T {
	const hugeLength = 1 << 16
	s := make([]T, n, max(n, capacity))
	if n >= hugeLength {
		heap.Advise()
	}
	return s
}
