package toolchain

// Hexagon has no libraries in Debian, and its only linker there, lld, has no relocations for small data. LLVM's
// versions also differ in their default processor, and qemu 7 refuses that of LLVM 22.

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/sz/internal/build/llvm"
	"example.com/sz/internal/support/platform"
)

const (
	smallDataOption = "hexagon-small-data-threshold"
	oldestHexagon   = "hexagonv60"
)

var hexagonProcessor = regexp.MustCompile(`^-m(?:cpu=hexagon)?(v\d+t?)$`)

// HexagonClangFlags go before the user's own, which are given since LLVM 14 refuses an option that is there twice.
func (t *Toolchain) HexagonClangFlags(family Family, users []string, isShared bool) (flags []string) {
	if t.Target != platform.Hexagon || family != Clang {
		return nil
	}
	if t.PinsHexagon {
		flags = append(flags, "-mcpu="+oldestHexagon)
	}
	if !slices.ContainsFunc(users, func(flag string) bool { return strings.Contains(flag, smallDataOption) }) {
		flags = append(flags, "-G0")
	}
	if !isShared { // lld would leave the calls of __tls_get_addr to a loader, even in a static link
		flags = append(flags, "-ftls-model=initial-exec")
	}
	return flags
}

// HexagonLLCFlags are for an llc that has its own, and gets IR that clang makes with cflags. llc writes its own
// processor in the object's header, whichever the functions name.
func (t *Toolchain) HexagonLLCFlags(own, cflags []string) (flags []string) {
	if t.Target != platform.Hexagon {
		return nil
	}
	processor := ""
	if t.PinsHexagon {
		processor = oldestHexagon
	}
	for _, flag := range cflags {
		if match := hexagonProcessor.FindStringSubmatch(flag); match != nil {
			processor = "hexagon" + match[1]
		}
	}
	if processor != "" && !llvm.HasOption(own, "mcpu") {
		flags = append(flags, "-mcpu="+processor)
	}
	if !llvm.HasOption(own, smallDataOption) {
		flags = append(flags, "-"+smallDataOption+"=0")
	}
	return flags
}

// smallDataRelocation matches what lld says of R_HEX_GPREL16_0 to R_HEX_GPREL16_3.
var smallDataRelocation = regexp.MustCompile(`unknown relocation \((9|10|11|12)\)`)

func (t *Toolchain) withHexagonCure(err error) error {
	switch text := err.Error(); {
	case smallDataRelocation.MatchString(text):
		return fmt.Errorf("%w\nlld cannot link small data: compile with -G0, or give llc -%s=0", err, smallDataOption)
	case t.IsFreestanding && (missingLibrary.MatchString(text) || strings.Contains(text, "undefined symbol")):
		return fmt.Errorf("%w\nA program for hexagon has no C library: it gets only exit, abort, read, write and what "+
			"the compiler calls by itself. Define the rest, or give a --sysroot that has one", err)
	}
	return err
}
