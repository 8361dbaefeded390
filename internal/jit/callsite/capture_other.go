//go:build !amd64 && !arm64

package callsite

import "runtime"

// Capture fills in a site that is all zeros.
func Capture(s *Site) { runtime.Callers(2, s[:]) }
