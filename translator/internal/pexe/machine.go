package pexe

import (
	"slices"
	"strings"

	"example.com/sz/translator/internal/ir"
)

// Triple is the target that a pexe becomes a module for, unless it is given another.
const Triple = "i686-unknown-linux-gnu"

// A machine is what a module must say to be for a target. A pexe suits any that is little-endian and has 32 bits.
type machine struct {
	// arches has what its triples may start with.
	arches                 []string
	dataLayout, attributes string
	// lockFreeBytes is the size of its widest atomic instruction.
	lockFreeBytes uint64
}

var machines = [...]machine{
	{
		arches:     []string{"i386", "i486", "i586", "i686"},
		dataLayout: "e-m:e-p:32:32-p270:32:32-p271:32:32-p272:64:64-f64:32:64-f80:32-n8:16:32-S128",
		// Without SSE2, llc would compute in the x87's precision and pass vectors in other places.
		attributes:    `"target-cpu"="pentium4"`,
		lockFreeBytes: 8,
	},
	{
		arches:        []string{"arm"},
		dataLayout:    "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64",
		attributes:    `"target-features"="+armv7-a,+neon,+vfp3,+d32,-thumb-mode"`,
		lockFreeBytes: 8,
	},
	{
		arches:        []string{"mipsel"},
		dataLayout:    "e-m:m-p:32:32-i8:8:32-i16:16:32-i64:64-n32-S64",
		attributes:    `"target-cpu"="mips32r2" "target-features"="+fpxx,+mips32r2,+nooddspreg"`,
		lockFreeBytes: 4,
	},
}

func machineFor(triple string) *machine {
	arch, _, _ := strings.Cut(triple, "-")
	arch, _, _ = strings.Cut(arch, "v")
	for i := range machines {
		if slices.Contains(machines[i].arches, arch) {
			return &machines[i]
		}
	}
	ir.FailUnsupported("a PNaCl pexe, whose addresses have 32 bits, for %s; it needs x8632, arm32 or mips32", triple)
	return nil
}
