package recording

// A build may have both C and Rust. The sides' language is searched, and the other stays as the build made it.
// This file has the links where the two meet: a C compiler's with a Rust library, and rustc's with C in it.

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"example.com/sz/internal/build/cache"
	"example.com/sz/internal/program"
	"example.com/sz/internal/support/words"
)

// linkStaticLibraries runs the build's own C compiler, and records a link that takes a staticlib.
func (w wrapper) linkStaticLibraries(dir string, args []string) error {
	call, err := program.NewCall(dir, w.Driver, args)
	if err != nil || call.Action() != program.Links {
		return w.compiler(args).Run()
	}
	s := store{w.Store}
	record := link{Call: call, Output: call.Output("a.out"), Linker: w.Commands[w.Driver][0]}
	record.Call.Args = nil
	options := call.Options()
	for _, option := range options {
		// The library goes by the path that rustc wrote, whichever copy this is.
		if original := s.staticLibrary(archiveOf(option, options, dir)); original != "" {
			option = []string{original}
			if !slices.Contains(record.Crates, original) {
				record.Crates = append(record.Crates, original)
			}
		}
		record.Call.Args = append(record.Call.Args, option...)
	}
	if record.Crates == nil {
		return w.compiler(args).Run()
	}
	if err := w.compiler(args, "-Wl,--build-id").Run(); err != nil {
		return err
	}
	return s.addLink(record)
}

// archiveOf returns the archive that an option names, as a path or by -l, or else "".
func archiveOf(option []string, all [][]string, dir string) string {
	if program.IsOperand(option) && filepath.Ext(option[0]) == ".a" {
		return program.Within(dir, option[0])
	}
	name, isLibrary := strings.CutPrefix(strings.Join(option, ""), "-l")
	if !isLibrary {
		return ""
	}
	file, isExact := strings.CutPrefix(name, ":")
	if !isExact {
		file = "lib" + name + ".a"
	}
	wantsStatic := isExact || words.AnyHasPrefix(slices.Concat(all...), "-static", "-Wl,-Bstatic")
	for _, other := range all {
		searched, isDir := strings.CutPrefix(strings.Join(other, ""), "-L")
		searched = program.Within(dir, searched)
		switch {
		case !isDir:
		case !wantsStatic && exists(filepath.Join(searched, "lib"+name+".so")):
			return ""
		case exists(filepath.Join(searched, file)):
			return filepath.Join(searched, file)
		}
	}
	return ""
}

// staticLibrary returns where rustc wrote an archive with those contents, or "".
func (s store) staticLibrary(path string) string {
	data, ok := readRegular(path)
	if !ok {
		return ""
	}
	original, _ := os.ReadFile(s.path("archives", cache.Sum(data))) // most are not rustc's
	return string(original)
}

// rustcTemporary matches a file that rustc removes after its link: an object, or any in a directory of its own.
// The first group is what precedes the path in the argument.
var rustcTemporary = regexp.MustCompile(`^(-Wl,[-\w]+[=,])?([^-].*\.rcgu\.o|(?:[^-].*)?/rustc\w{6}/[^/]+)$`)

// keepRustcFiles has the record of a link by rustc name copies of its temporary files.
func (s store) keepRustcFiles(record *link) error {
	isSearched := func(in linkInput) bool { return exists(s.path("compiled", in.Hash)) }
	if !slices.ContainsFunc(record.Inputs, isSearched) {
		return nil
	}
	for i, arg := range record.Call.Args {
		match := rustcTemporary.FindStringSubmatch(arg)
		if match == nil {
			continue
		}
		data, ok := readRegular(program.Within(record.Call.Dir, match[2]))
		if !ok {
			continue
		}
		hash, err := s.addObject(data)
		if err != nil {
			return err
		}
		record.Call.Args[i] = match[1] + s.path("objects", hash)
	}
	return nil
}
