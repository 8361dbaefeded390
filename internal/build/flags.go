package build

import (
	"slices"
	"strings"
)

func hasAnyPrefix(word string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(word, prefix) })
}

// flags returns all the flags for a module. The later ones override the earlier.
func (b *Build) flags(cc *compiler, m *module, defaults, spec []string) []string {
	if m.triple == "" { // clang would put ours in place of the module's own
		defaults = append(b.targetFlags(cc.family), defaults...)
	} else if b.Target.Cross() {
		defaults = append([]string{"--target=" + m.triple}, defaults...)
	}
	model := "-fPIE"
	if slices.Contains(strings.Fields(b.settings.Link+" "+b.settings.LDFlags), "-shared") {
		model = "-fPIC"
	}
	return slices.DeleteFunc(slices.Concat(defaults, []string{model}, m.flags, b.cflags, spec), func(flag string) bool {
		if strings.HasPrefix(flag, "-flto") {
			b.note("compiling without -flto, since only machine code can be mixed; a fault that needs it will not show")
			return true
		}
		return hasAnyPrefix(flag, "-ffat-lto-objects", "-fno-fat-lto-objects", "-fuse-linker-plugin", "-fwhole-program",
			"-fvirtual-function-elimination", "-gsplit-dwarf", "-gz")
	})
}

// runtimeFlags returns the compilers' flags that a link needs too, for the libraries that they imply.
func (b *Build) runtimeFlags() []string {
	lists := [][]string{b.cflags}
	for _, m := range b.modules {
		lists = append(lists, m.flags)
	}
	for _, side := range []*Side{b.Good, b.Bad} {
		if side.kind == compilerSide {
			lists = append(lists, side.args)
		}
	}
	var flags []string
	for _, flag := range slices.Concat(lists...) {
		if hasAnyPrefix(flag, "-pthread", "-fopenmp", "-fsanitize=", "-stdlib=", "--coverage", "--sysroot=", "--target=", "-no-pie", "-fuse-ld=") &&
			!slices.Contains(flags, flag) {
			flags = append(flags, flag)
		}
	}
	return flags
}

// wantsFixedAddress reports whether a compiler's flags turn position independence off.
func wantsFixedAddress(cflags []string) (fixed bool) {
	for _, flag := range cflags {
		switch strings.ToLower(flag) {
		case "-fno-pic", "-fno-pie":
			fixed = true
		case "-fpic", "-fpie":
			fixed = false
		}
	}
	return fixed
}
