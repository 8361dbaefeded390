// Package libc lets the routines of package jit call C functions by name. A program imports it for its effect:
//
//	import _ "example.com/sz/jit/libc"
//
// Names are then looked up in the C library, its mathematical functions, and whatever [Open] has loaded.
//
// It needs no cgo and no C compiler. But it makes the program a dynamic executable whose threads the C library starts,
// even with CGO_ENABLED=0, and that is why it is a package of its own.
package libc

import (
	"fmt"
	"sync"

	"github.com/ebitengine/purego"

	"example.com/sz/internal/jit/native"
)

func init() { native.LookUpC = lookUp }

// Open loads a shared library for good, so that modules which are compiled later can call its functions.
// As for dlopen, a name without a slash, such as "libz.so.1", is searched for.
func Open(library string) error {
	if _, err := purego.Dlopen(library, purego.RTLD_NOW|purego.RTLD_GLOBAL); err != nil {
		return fmt.Errorf("cannot load a C library: %w", err)
	}
	return nil
}

// openMath may fail: only glibc keeps those functions apart.
var openMath = sync.OnceValue(func() error { return Open("libm.so.6") })

func lookUp(name string) uintptr {
	_ = openMath()
	address, _ := purego.Dlsym(purego.RTLD_DEFAULT, name) // zero if there is none
	return address
}
