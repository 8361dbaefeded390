// Package arena saves allocations: it packs many small results into a few blocks, and reuses scratch slices.
package arena

// An Of is a bump allocator for slices of T. Its zero value is ready to use.
type Of[T any] struct {
	free      []T
	blockSize int
}

// Blocks start small, for small modules, and double in size.
const (
	minBlock = 256
	maxBlock = 1 << 14
)

// Make returns n zero elements.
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

// Clone returns a copy of s in the arena.
func (a *Of[T]) Clone(s []T) []T { return append(a.Make(len(s))[:0], s...) }
