package arena

// Remake is make([]T, n), except that it reuses the memory of s if that is large enough.
func Remake[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n, max(n, 2*cap(s)))
	}
	s = s[:n]
	clear(s)
	return s
}
