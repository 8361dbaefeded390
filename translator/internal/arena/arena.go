// Package arena keeps many small results in few allocations.
package arena

// An Of hands out slices of larger blocks. Its zero value is ready.
type Of[T any] struct {
	free      []T
	blockSize int
}

// Blocks start small, for small modules, and double.
const minBlock, maxBlock = 256, 1 << 16

// Make gives n zero elements.
func (a *Of[T]) Make(n int) []T {
	if n > len(a.free) {
		a.blockSize = min(max(2*a.blockSize, minBlock), maxBlock)
		if n > a.blockSize/2 {
			return make([]T, n)
		}
		a.free = make([]T, a.blockSize)
	}
	s := a.free[:n:n]
	a.free = a.free[n:]
	return s
}

// Keep gives a copy of s.
func (a *Of[T]) Keep(s []T) []T { return append(a.Make(len(s))[:0], s...) }
