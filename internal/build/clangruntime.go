package build

// gcc links the hybrids if it is the bad side, but clang's objects call into clang's own run-time
// libraries. Those serve gcc's code too, so they take the place of gcc's.

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"example.com/sz/internal/build/toolchain"
	"example.com/sz/internal/program"
)

var (
	sanitizerFlags = []string{"-fsanitize="}
	profileFlags   = []string{"--coverage", "-fprofile-arcs", "-fprofile-generate", "-fprofile-instr-generate"}

	// clangLibrary matches a run-time library in a command that clang prints, and whether all of it is linked.
	clangLibrary = regexp.MustCompile(`("--whole-archive" )?"([^"]*/libclang_rt\.[^"/]*\.(?:a|so))"`)
)

// withClangRuntimes completes gcc's flags for the objects of a side that clang compiles. If clang cannot
// say where its libraries are, it leaves the flags alone, and the link says what is missing.
func (l *linker) withClangRuntimes(ctx context.Context, clangSide linkLine, flags []string) []string {
	needsOpenMP := slices.Contains(clangSide.flags, "-fopenmp") || slices.Contains(clangSide.flags, "-fopenmp=libomp")
	sanitizers := matching(clangSide.flags, sanitizerFlags...)
	profiles := matching(clangSide.flags, profileFlags...)
	if !needsOpenMP && len(sanitizers)+len(profiles) == 0 {
		return flags
	}
	command := []string{"clang"}
	if clangSide.by.kind.takesSource {
		command = clangSide.by.command
	}
	clang, err := l.tools.Find(ctx, program.C, command...)
	if err != nil {
		return flags
	}
	if needsOpenMP {
		flags = withLLVMOpenMP(ctx, clang, flags)
	}
	if len(sanitizers) > 0 {
		// The shared libraries have the parts for C++ too. ASan's must come before any other.
		both := append(matching(flags, sanitizerFlags...), "-shared-libsan")
		if libraries := l.clangLibraries(ctx, clang, both); len(libraries) > 0 {
			flags = slices.Concat(libraries, notMatching(flags, sanitizerFlags...))
		}
	}
	if len(profiles) > 0 {
		// gcc's counters still need libgcov.
		flags = slices.Concat(notMatching(flags, "-fprofile-instr-generate"), l.clangLibraries(ctx, clang, profiles))
	}
	return flags
}

// withLLVMOpenMP links LLVM's OpenMP library. With gcc's too, each side would have its own threads and locks.
func withLLVMOpenMP(ctx context.Context, clang *toolchain.Compiler, flags []string) []string {
	resources, _, _ := clang.Run(ctx, "", nil, "-print-resource-dir")
	dir := filepath.Join(strings.TrimSpace(string(resources)), "..", "..")
	flags = slices.DeleteFunc(flags, func(flag string) bool { return flag == "-fopenmp" || flag == "-fopenmp=libomp" })
	return append(flags, "-pthread", "-L"+dir, "-Wl,-rpath,"+dir, "-lomp")
}

// clangLibraries returns flags by which any compiler links the run-time libraries that clang would for these.
func (l *linker) clangLibraries(ctx context.Context, clang *toolchain.Compiler, flags []string) (libraries []string) {
	args := slices.Concat(l.tools.TargetFlags(toolchain.Clang), flags, []string{"-###", "/dev/null"})
	_, commands, err := clang.Run(ctx, "", nil, args...)
	if err != nil {
		return nil
	}
	for _, match := range clangLibrary.FindAllStringSubmatch(commands, -1) {
		isWhole, path := match[1] != "", match[2]
		switch {
		case isWhole:
			libraries = append(libraries, "-Wl,--whole-archive,"+path+",--no-whole-archive")
		case filepath.Ext(path) == ".so":
			libraries = append(libraries, path, "-Wl,-rpath,"+filepath.Dir(path))
		default:
			libraries = append(libraries, path)
		}
	}
	return libraries
}
