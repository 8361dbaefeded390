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
	"example.com/sz/internal/program"
	"example.com/sz/internal/support/mangled"
)

var (
	rustcMixing = []string{
		"--cap-lints=allow", "-Ccodegen-units=1", "-Clto=off", "-Clink-dead-code",
		"-Zmerge-functions=disabled",
	}
	rustcPreparation = map[hybrid.Split][]string{
		hybrid.Inlined:   rustcMixing,
		hybrid.Functions: append([]string{"-Zinline-mir=no"}, rustcMixing...),
	}
)

// Since Rust 1.75, a small function counts as #[inline]. oldRustc matches the banner of an earlier version.
const noImplicitInline = "-Zcross-crate-inline-threshold=never"

var oldRustc = regexp.MustCompile(`^rustc 1\.(?:[0-6]?\d|7[0-4])\.`)

// rustcPreparationFor returns the flags for a split that do not depend on the crate.
func rustcPreparationFor(compiler *toolchain.Compiler, split hybrid.Split) []string {
	flags := slices.Clone(rustcPreparation[split])
	if !oldRustc.MatchString(compiler.Banner) {
		flags = append(flags, noImplicitInline)
	}
	return flags
}

func compilePreparedByRustc(
	ctx context.Context, c toolchain.RustCompilation, split hybrid.Split,
) (crate toolchain.Crate, err error) {
	c.Added, err = rustcFlagsFor(ctx, c, split, nil)
	if err != nil {
		return crate, err
	}
	crate, err = c.Crate(ctx)
	crate.LinkFlags = append(crate.LinkFlags, "-Wl,--gc-sections") // dead code may call what does not exist
	return crate, err
}

// rustcFlagsFor returns the compilation's added flags, with those for a split. The functions of the named crates
// count as its own.
func rustcFlagsFor(
	ctx context.Context, c toolchain.RustCompilation, split hybrid.Split, crates []string,
) ([]string, error) {
	c.Added = slices.Concat(c.Added, rustcPreparationFor(c.Compiler, split))
	if options, err := program.ReadRustOptions(c.Module.Dir, c.Flags); err != nil || !options.Optimises() {
		return c.Added, err
	}
	name, definitions, err := c.Definitions(ctx)
	if err != nil {
		return nil, err
	}
	isOwn := func(crate string) bool { return crate == name || slices.Contains(crates, crate) }
	for _, line := range definitions {
		match := irFunction.FindSubmatch(line)
		if match == nil || len(match[1]) > 0 {
			continue
		}
		symbol := symbolOf(string(match[2]))
		force := "-Cllvm-args=-force-attribute=" + symbol
		c.Added = append(c.Added, force+":nobuiltin")
		if split == hybrid.Functions && (!mangled.IsRust(symbol) || ownerOf(mangled.Demangle(symbol), isOwn) != "") {
			c.Added = append(c.Added, force+":noinline")
		}
	}
	return c.Added, nil
}

// owningCrate matches the crate in crate::f, <crate::T>::f, <crate::T as Trait>::f and <T as crate::Trait>::f.
var owningCrate = regexp.MustCompile(`(?:^(?:[<&]|mut |dyn )*| as )(\w+)::`)

// ownerOf returns which of some crates a function's path belongs to, or "".
func ownerOf(path string, isWanted func(crate string) bool) string {
	for _, match := range owningCrate.FindAllStringSubmatch(path, -1) {
		if isWanted(match[1]) {
			return match[1]
		}
	}
	return ""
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
