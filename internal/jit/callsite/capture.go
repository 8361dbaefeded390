//go:build amd64 || arm64

package callsite

// Capture fills in a site that is all zeros. It stops at a frame pointer that leaves the goroutine's stack, as that
// of a callback from C may.
//
//go:noescape
func Capture(s *Site)
