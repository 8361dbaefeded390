package toolchain

// Compilers name a profile after the object, and our objects are in scratch directories.
//
// To read one, gcc is told the name that the user's own object has (-dumpdir and -dumpbase). That must be
// spelled as in the user's command, since it also goes into the ids of static functions.
//
// Instrumented code gets /dev/null as its profile. So its bytes are the same each time, hybrids with
// different counters do not meet in one file, and the user's own data stay as they are.

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"example.com/sz/internal/build/cache"
	"example.com/sz/internal/build/fingerprint"
	"example.com/sz/internal/support/words"
)

// profiling is what a compilation does with profiles.
type profiling struct {
	family        Family
	reads, writes bool
	// words are the flags as the compiler proper gets them, and dir is where it runs.
	words []string
	dir   string
	// stem is the path, less its extension, after which gcc names the profile.
	stem string
}

// nowhere is a directory that cannot exist. gcc must not be given /dev/null itself, since it may unlink the profile.
const nowhere = os.DevNull + "/sz"

func newProfiling(j *job) profiling {
	p := profiling{family: j.Compiler.Family, words: slices.Concat(j.flags, j.setup.words), dir: j.dir}
	switch p.family {
	case GCC:
		// Unless gcc reads the counts, it may unlink them, and so must not be told where they are.
		isImplied := p.isOn("profile-use") || p.isOn("auto-profile")
		p.reads = p.isOn("branch-probabilities") || isImplied && !slices.Contains(p.words, "-fno-branch-probabilities")
		p.writes = p.isOn("profile-generate") || p.isOn("profile-arcs") || p.isOn("condition-coverage")
	case Clang:
		p.reads = words.AnyHasPrefix(p.words, "-fprofile-instrument-use", "-fprofile-sample-use")
		p.writes = words.AnyHasPrefix(p.words, "-coverage-data-file", "-coverage-notes-file", "-fprofile-instrument=")
	}
	if p.family == GCC && p.reads {
		p.stem = p.findStem(j.Module.Path, j.Module.OutputArgument)
	} else if p.family == GCC && p.writes {
		p.stem = nowhere + "/" + cache.Key(j.Module.Path, j.Module.OutputArgument)[:16]
	}
	if p.writes {
		j.Toolchain.Events.Notef("instrumented code writes no profile here, so that yours stays as it is")
	}
	return p
}

// isOn reports whether the last of -fNAME, -fNAME=VALUE and -fno-NAME is one of the former.
func (p profiling) isOn(name string) (on bool) {
	for _, word := range p.words {
		if flag, _, _ := strings.Cut(word, "="); flag == "-f"+name || flag == "-fno-"+name {
			on = flag == "-f"+name
		}
	}
	return on
}

// value returns that of the last flag with one of the prefixes.
func (p profiling) value(prefixes ...string) (value string) {
	for _, word := range p.words {
		if words.HasAnyPrefix(word, prefixes...) {
			_, value, _ = strings.Cut(word, "=")
		}
	}
	return value
}

func withoutExtension(file string) string { return strings.TrimSuffix(file, path.Ext(file)) }

// findStem goes by the user's -o. Without one, the profile of dir/a.c has the name that "gcc -c dir/a.c"
// gives it, or else that of "-c -o dir/a.o", or else that of the only "gcc dir/a.c -o prog".
func (p profiling) findStem(source, output string) string {
	if output != "" {
		return withoutExtension(output)
	}
	base := withoutExtension(path.Base(source))
	for _, stem := range []string{base, withoutExtension(source)} {
		if fingerprint.File(within(p.dir, p.dataFile(stem))) != "" {
			return stem
		}
	}
	dir, prefix := path.Split(within(p.dir, withoutExtension(p.dataFile("x"))))
	prefix = strings.TrimSuffix(prefix, "x")
	var stems []string
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		name, ok := strings.CutPrefix(file.Name(), prefix)
		if ok && strings.HasSuffix(name, "-"+base+".gcda") && !strings.Contains(name, "#") {
			stems = append(stems, withoutExtension(name))
		}
	}
	if len(stems) == 1 {
		return stems[0]
	}
	return base
}

// dataFile returns the path of the profile for a stem, as gcc spells it.
func (p profiling) dataFile(stem string) string {
	prefix := p.value("-fprofile-use=", "-fprofile-generate=", "-fprofile-dir=")
	if !p.reads {
		prefix = nowhere
	}
	switch {
	case prefix == "":
		return within(p.dir, stem) + ".gcda"
	case path.IsAbs(stem):
		return prefix + "/" + stem + ".gcda"
	}
	full := within(p.dir, stem)
	if root := p.value("-fprofile-prefix-path="); root != "" && strings.HasPrefix(full, root) {
		full = strings.TrimLeft(full[len(root):], "/")
	}
	parts := strings.Split(full, "/")
	for i, part := range parts {
		if part == ".." {
			parts[i] = "^"
		}
	}
	return prefix + "/" + strings.Join(parts, "#") + ".gcda"
}

// key covers the profiles that gcc finds by itself. Those that a command names are in the setup's key.
func (p profiling) key() string {
	if p.family != GCC || !p.reads && !p.isOn("auto-profile") {
		return p.stem
	}
	samples := cmp.Or(p.value("-fauto-profile="), "fbdata.afdo")
	return cache.Key(p.stem,
		fingerprint.File(within(p.dir, p.dataFile(p.stem))), fingerprint.File(within(p.dir, samples)))
}

// adapt returns the arguments of a compilation, changed for its profiles.
func (p profiling) adapt(args []string, scratch string) []string {
	if p.reads {
		args = withProfileWarnings(args, p.family)
	}
	if p.family == Clang && p.writes {
		return append(args, p.clangOutputFlags()...)
	}
	if p.stem == "" {
		return args
	}
	args = slices.DeleteFunc(args, writesBesideObject)
	dir, base := path.Split(p.stem)
	args = append(args, "-dumpdir", dir, "-dumpbase", base+".c", "-dumpbase-ext", ".c")
	if p.isOn("test-coverage") {
		// The scratch path must not be recorded in the object.
		args = append(args, "-fprofile-note="+filepath.Join(scratch, "notes"),
			"-gno-record-gcc-switches", "-fno-record-gcc-switches")
	}
	if p.writes && !p.reads {
		args = append(args, "-fprofile-dir="+nowhere)
	}
	if p.writes && !p.isOn("random-seed") {
		args = append(args, "-frandom-seed="+p.stem) // or else the time is the profile's stamp
	}
	return args
}

// writesBesideObject reports whether a flag only asks for a report, which -dumpdir would put in the user's tree.
func writesBesideObject(flag string) bool {
	if strings.HasPrefix(flag, "-fdump-") {
		return !strings.Contains(flag, "=")
	}
	return words.HasAnyPrefix(flag, "-fstack-usage", "-fcallgraph-info", "-fsave-optimization-record", "-save-temps")
}

func (p profiling) clangOutputFlags() (flags []string) {
	for _, name := range []string{"-coverage-data-file", "-coverage-notes-file"} {
		if words.AnyHasPrefix(p.words, name) {
			flags = append(flags, "-Xclang", name+"="+os.DevNull)
		}
	}
	if words.AnyHasPrefix(p.words, "-fprofile-instrument=") {
		flags = append(flags, "-Xclang", "-fprofile-instrument-path="+os.DevNull)
	}
	return flags
}

// discardCounts has an object of gcc's write its profile to /dev/null, which no flag can.
func (p profiling) discardCounts(object []byte) []byte {
	if p.family != GCC || !p.writes {
		return object
	}
	name := []byte(p.dataFile(p.stem) + "\x00")
	discarded := make([]byte, len(name))
	if copy(discarded, os.DevNull) == len(name) {
		return object
	}
	return bytes.ReplaceAll(object, name, discarded)
}

// withProfileWarnings turns on the warnings about profiles, and lets none of them stop the compilation.
// No flag undoes -w, so that goes, along with all that would now make an error of another warning.
func withProfileWarnings(args []string, family Family) []string {
	if slices.Contains(args, "-w") {
		args = slices.DeleteFunc(args, func(flag string) bool {
			return flag == "-w" || flag == "-pedantic-errors" || strings.HasPrefix(flag, "-Werror")
		})
	}
	names := []string{"missing-profile", "coverage-mismatch"}
	if family == Clang {
		names = []string{"profile-instr-out-of-date", "profile-instr-unprofiled", "backend-plugin"}
	}
	for _, name := range names {
		args = append(args, "-W"+name, "-Wno-error="+name)
	}
	return args
}

var (
	missingProfile = regexp.MustCompile(`['‘](.*)['’] profile count data file not found`)
	unfitFunction  = regexp.MustCompile(`function ['‘](.*?)['’] (?:does not match|not found in|have changed)`)
	otherComplaint = regexp.MustCompile(`warning: (.*(?:\.gcda['’] |\[-Wprofile-instr-|hash mismatch|profile data).*)`)
)

// profileNotes picks the complaints about the profile from a compiler's diagnostics.
func (j *job) profileNotes(diagnostics string) (notes []string) {
	var unfit []string
	for line := range strings.Lines(diagnostics) {
		if match := missingProfile.FindStringSubmatch(line); match != nil {
			notes = append(notes, fmt.Sprintf("there is no profile %s, so it is compiled without", match[1]))
		} else if match := unfitFunction.FindStringSubmatch(line); match != nil {
			unfit = append(unfit, match[1])
		} else if match := otherComplaint.FindStringSubmatch(line); match != nil {
			notes = append(notes, match[1])
		}
	}
	if len(unfit) == 0 {
		return notes
	}
	slices.Sort(unfit)
	note := "the profile does not match " + words.FirstFew(slices.Compact(unfit))
	if len(j.Added) > 0 {
		note = "with the flags that mixing needs, " + note
	}
	return append(notes, note)
}

// hasOtherWarnings reports whether diagnostics say more than the notes on the profile do.
func hasOtherWarnings(diagnostics string) bool {
	return slices.ContainsFunc(strings.Split(diagnostics, "\n"), func(line string) bool {
		return strings.Contains(line, "warning: ") && !strings.Contains(line, "profile")
	})
}
