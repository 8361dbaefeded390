package build

// rustc cannot compile IR, so its definitions cannot be made weak as clang's are. The same comes of three
// things. -Clink-dead-code leaves a function external, so that it keeps its calling convention. LLVM draws no
// conclusion from the body of a nobuiltin function, just as for a weak_odr one. And noinline does the rest.
// LLVM's -force-attribute gives those to the functions that a first compilation has listed.
//
// Only the crate's own functions are noinline: the standard library's iterators are meant to melt into them.
// A function that rustc leaves internal all the same is private to its side.

import (
	"bytes"
	"context"
	"debug/elf"
	"regexp"
	"slices"

	"example.com/sz/internal/build/toolchain"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/support/mangled"
)

var (
	rustcMixing = []string{
		"--cap-lints=allow", "-Ccodegen-units=1", "-Clto=off", "-Clink-dead-code",
		"-Zcross-crate-inline-threshold=never", // or a small function counts as #[inline]
		"-Zmerge-functions=disabled",
	}
	rustcPreparation = map[hybrid.Split][]string{
		hybrid.Inlined:   rustcMixing,
		hybrid.Functions: append([]string{"-Zinline-mir=no"}, rustcMixing...),
	}
)

func compilePreparedByRustc(
	ctx context.Context, c toolchain.RustCompilation, split hybrid.Split,
) (toolchain.Crate, error) {
	c.Added = slices.Clone(rustcPreparation[split])
	name, definitions, err := c.Definitions(ctx)
	if err != nil {
		return toolchain.Crate{}, err
	}
	// The crate's own are crate::f, <crate::T>::f, <crate::T as Trait>::f and <T as crate::Trait>::f.
	own := regexp.MustCompile(`^(?:<(?:&|mut |dyn |.* as )*)?` + regexp.QuoteMeta(name) + `::|^\w+$`)
	for _, line := range definitions {
		match := irFunction.FindSubmatch(line)
		if match == nil || len(match[1]) > 0 {
			continue
		}
		symbol := symbolOf(string(match[2]))
		force := "-Cllvm-args=-force-attribute=" + symbol
		c.Added = append(c.Added, force+":nobuiltin")
		if split == hybrid.Functions && own.MatchString(mangled.Demangle(symbol)) {
			c.Added = append(c.Added, force+":noinline")
		}
	}
	crate, err := c.Crate(ctx)
	crate.LinkFlags = append(crate.LinkFlags, "-Wl,--gc-sections") // dead code may call what does not exist
	return crate, err
}

// localFunctionsOf lists an object's functions whose calling convention LLVM was free to change.
func localFunctionsOf(object []byte) (names []string, err error) {
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		return nil, err
	}
	all, err := file.Symbols()
	for _, s := range all {
		if elf.ST_TYPE(s.Info) == elf.STT_FUNC && elf.ST_BIND(s.Info) == elf.STB_LOCAL {
			names = append(names, s.Name)
		}
	}
	return names, err
}
