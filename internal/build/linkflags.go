package build

// This file sorts a compiler's flags by what they mean to a link.

import (
	"slices"
	"strings"

	"example.com/sz/internal/program"
	"example.com/sz/internal/support/words"
)

var (
	// bringsRuntime are the flags whose objects need a library, or a kind of executable.
	bringsRuntime = []string{
		"-pthread", "-fopenmp", "-fsanitize=", "-stdlib=", "--sysroot=", "--target=", "-no-pie",
		"--coverage", "-fprofile-arcs", "-fprofile-generate", "-fprofile-instr-generate",
	}
	// onlyForLink mean nothing to a compilation, and clang warns of them there.
	onlyForLink = []string{"-Wl,", "-Xlinker", "-l", "-L", "-fuse-ld=", "--ld-path=", "-rdynamic", "-no-pie", "-pie"}
	// changesCode change what a link adds or generates.
	changesCode = []string{"-Ofast", "-ffast-math", "-funsafe-math-optimizations", "-flto", "-pg"}

	changesLink = slices.Concat(onlyForLink, changesCode)
)

// linkFlagsWithValue are the flags whose value is the next word, of those that are likely in a link.
var linkFlagsWithValue = strings.Fields(`-Xlinker -Xclang -Xassembler -Xpreprocessor -mllvm --param -target
	-x -z -u -e -T -l -L -B -I -J -D -U -MF -MT -MQ -include -imacros -isystem -iquote -idirafter --sysroot --config`)

// groupFlags puts each flag together with its value.
func groupFlags(flags []string) (groups [][]string) {
	for len(flags) > 0 {
		length := 1
		if slices.Contains(linkFlagsWithValue, flags[0]) && len(flags) > 1 {
			length = 2
		}
		groups = append(groups, flags[:length:length])
		flags = flags[length:]
	}
	return groups
}

// matching returns the flags, with their values, that start with one of the prefixes.
func matching(flags []string, prefixes ...string) []string {
	return keepGroups(flags, func(flag []string) bool { return words.HasAnyPrefix(flag[0], prefixes...) })
}

// notMatching returns the others.
func notMatching(flags []string, prefixes ...string) []string {
	return keepGroups(flags, func(flag []string) bool { return !words.HasAnyPrefix(flag[0], prefixes...) })
}

// withoutRepeats keeps only the first of each flag with one of the prefixes.
func withoutRepeats(flags []string, prefixes ...string) []string {
	seen := map[string]bool{}
	return keepGroups(flags, func(flag []string) bool {
		text := strings.Join(flag, " ")
		isRepeat := seen[text] && words.HasAnyPrefix(text, prefixes...)
		seen[text] = true
		return !isRepeat
	})
}

func keepGroups(flags []string, keep func(flag []string) bool) (kept []string) {
	for _, flag := range groupFlags(flags) {
		if keep(flag) {
			kept = append(kept, flag...)
		}
	}
	return kept
}

// settingOf returns what a flag has in common with those that override it: -O for every level, -fuse-ld for
// every linker, and one name for a flag and its negation.
func settingOf(flag []string) string {
	if strings.HasPrefix(flag[0], "-O") {
		return "-O"
	}
	name, _, _ := strings.Cut(strings.Join(flag, " "), "=")
	return strings.Replace(name, "no-", "", 1)
}

// linkFlagsOf returns those of a compiler's flags that `cc FLAGS *.o` can take and could act on.
func linkFlagsOf(flags []string) []string {
	return notMatching(flags, "-x", "-M", "-D", "-U", "-I", "-J", "-i", "-std=", "-Wp,", "-Werror", "-save-temps")
}

// bringsLibrary reports whether the good side's objects may not link without a flag of its link.
func bringsLibrary(flag []string) bool {
	isOperand := !strings.HasPrefix(flag[0], "-")
	return isOperand || words.HasAnyPrefix(flag[0], "-l", "-L") || words.HasAnyPrefix(flag[0], bringsRuntime...)
}

// moduleLinkFlags guesses at what the user's own link has of the modules' flags: whatever any of them needs,
// and what they all share. The sides' compilers may not know the others.
func moduleLinkFlags(modules []*program.Module) []string {
	var flags []string
	for _, m := range modules {
		flags = append(flags, matching(m.Flags, bringsRuntime...)...)
		flags = append(flags, matching(m.Flags, "-fuse-ld=")...)
		if words.AnyHasPrefix(m.Flags, "-flto") {
			flags = append(flags, "-flto")
		}
	}
	for _, flag := range matching(modules[0].Flags, "-O", "-ffast-math", "-funsafe-math-optimizations", "-pg") {
		lacksIt := func(m *program.Module) bool { return m.Is(program.Source) && !slices.Contains(m.Flags, flag) }
		if !slices.ContainsFunc(modules, lacksIt) {
			flags = append(flags, flag)
		}
	}
	return withoutRepeats(flags, "-")
}
