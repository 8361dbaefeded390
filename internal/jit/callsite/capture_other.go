//go:build !amd64 && !arm64

package callsite

import (
	"runtime"
	"unsafe"
)

// capture stores up to depth return addresses.
func capture(addresses *uintptr, depth int) { runtime.Callers(2, unsafe.Slice(addresses, depth)) }
