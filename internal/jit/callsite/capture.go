//go:build amd64 || arm64

package callsite

// capture stores up to depth return addresses, which is at least two. It stops at a frame pointer that leaves the
// goroutine's stack, as that of a callback from C may.
//
//go:noescape
func capture(addresses *uintptr, depth int)
