package toolchain

// rustc's --emit=obj would make one unit of code generation where the user's build has many, and leaves out the
// allocator's shim. So rustc is run as for an executable, but with a linker that is only asked its version. It
// keeps its objects and prints the link's command. The objects are combined, and the rest of that is kept.
//
// As for C, the cache has two entries: what the last compilation read, and the result under the state of that.

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/sz/internal/build/cache"
	"example.com/sz/internal/program"
	"example.com/sz/internal/support/driverargs"
	"example.com/sz/internal/support/words"
)

// A RustCompilation is a rustc with its flags for a crate.
type RustCompilation struct {
	Toolchain *Toolchain
	Compiler  *Compiler
	Module    *program.Module
	Flags     []string
	// Env has the variables that the user's build sets for it.
	Env []string
	// Added flags are ours. They may be unstable, and too many for a command line.
	Added []string
	// Tweak is nil, but for a variant of a culprit.
	Tweak *Tweak
}

// A Crate is compiled, and ready to link.
type Crate struct {
	Object []byte
	// Linker is the driver that rustc would run, and LinkFlags what it would give that after the objects.
	Linker    string
	LinkFlags []string
}

// Crate compiles the crate.
func (c RustCompilation) Crate(ctx context.Context) (crate Crate, err error) {
	c.Added = slices.Concat(c.Added, c.Tweak.flags())
	action := []string{
		"--emit=link,dep-info", "-Csave-temps", "--print=link-args", "-Clink-arg=" + inertLinkFlag,
		"-Aunknown_lints", "-Alinker_messages", // newer versions warn of the linker's answer
	}
	entry, err := c.run(ctx, action, func(dir string, printed []byte) ([]byte, error) {
		crate, objects, err := parseLink(dir, string(printed))
		if err != nil {
			return nil, err
		}
		crate.Object, err = combineObjects(ctx, crate, objects, filepath.Join(dir, "combined.o"))
		if err != nil {
			return nil, err
		}
		return json.Marshal(crate)
	})
	if err != nil {
		return crate, err
	}
	return crate, json.Unmarshal(entry, &crate)
}

// Definitions returns the crate's name, and the first line of each function in its unoptimised IR.
func (c RustCompilation) Definitions(ctx context.Context) (name string, lines [][]byte, err error) {
	c.Tweak = nil
	action := []string{"--emit=llvm-ir,dep-info", "-Cno-prepopulate-passes"}
	entry, err := c.run(ctx, action, func(dir string, _ []byte) ([]byte, error) {
		text, err := readOutput(dir, ".ll")
		var kept []byte
		for line := range bytes.Lines(text) {
			if bytes.HasPrefix(line, []byte("define ")) || bytes.HasPrefix(line, []byte(sourceFilename)) {
				kept = append(kept, line...)
			}
		}
		return kept, err
	})
	first, rest, _ := bytes.Cut(entry, []byte("\n"))
	name, _, _ = strings.Cut(strings.TrimPrefix(string(first), sourceFilename), ".")
	return name, slices.Collect(bytes.Lines(rest)), err
}

const (
	sourceFilename = `source_filename = "`
	inertLinkFlag  = "--version"
)

func readOutput(dir, extension string) ([]byte, error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == extension {
			return os.ReadFile(filepath.Join(dir, entry.Name()))
		}
	}
	return nil, errors.Join(err, errors.New("rustc wrote no "+extension+" file"))
}

// run returns what collect makes of the directory of rustc's outputs, and of what it has printed.
func (c RustCompilation) run(
	ctx context.Context, action []string, collect func(dir string, printed []byte) ([]byte, error),
) ([]byte, error) {
	dir, err := filepath.Abs(c.Module.Dir)
	if err != nil {
		return nil, err
	}
	store := c.cache()
	key := cache.Key("crate", c.Compiler.Key, dir, c.Module.Path, FlagsKey(dir, c.Flags),
		cache.Key(c.Added...), cache.Key(action...), cache.Key(c.Env...), os.Getenv("RUSTC_BOOTSTRAP"))
	if rule, ok := store.Get(key); ok {
		if fullKey, ok := withCrateInputs(key, dir, rule, time.Now()); ok {
			if entry, ok := store.Get(fullKey); ok {
				return entry, nil
			}
		}
	}
	scratch, err := newScratch()
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	start := time.Now()
	printed, err := c.invoke(ctx, scratch, slices.Concat(action, []string{"--out-dir", scratch}))
	if err != nil {
		return nil, err
	}
	entry, err := collect(scratch, printed)
	if err != nil {
		return nil, err
	}
	if rule, err := readOutput(scratch, ".d"); err == nil {
		if fullKey, ok := withCrateInputs(key, dir, rule, start); ok {
			store.Put(fullKey, entry)
			store.Put(key, rule)
		}
	}
	return entry, nil
}

func (c RustCompilation) invoke(ctx context.Context, scratch string, action []string) ([]byte, error) {
	args := slices.Concat(c.Flags, action)
	variables := slices.Clone(c.Env)
	var added []string
	if len(c.Added) > 0 {
		mangling, err := c.manglingFlags(ctx, scratch)
		if err != nil {
			return nil, err
		}
		added = append(mangling, c.Added...)
		path := filepath.Join(scratch, "flags")
		if err := os.WriteFile(path, []byte(strings.Join(added, "\n")), 0o666); err != nil {
			return nil, err
		}
		args = append(args, "@"+path)
		variables = append(variables, "RUSTC_BOOTSTRAP=1")
	}
	if c.Tweak.logs() {
		c.Tweak.Rustc = &RustcCall{
			Command: slices.Concat(c.Compiler.Command, c.Flags),
			Added:   added,
			Env:     variables,
			Root:    c.Module.Path,
			Dir:     c.Module.Dir,
		}
	}
	args = append(args, "--", c.Module.Path)
	printed, diagnostics, err := c.Compiler.runWith(ctx, variables, c.Module.Dir, nil, args)
	c.Tweak.record(diagnostics)
	if err == nil && len(c.Added) == 0 {
		c.Toolchain.Warn(c.Module.Name, diagnostics)
	}
	return printed, err
}

// manglingFlags keep the symbols as the user's build has them. Allowing unstable flags may change the default scheme.
func (c RustCompilation) manglingFlags(ctx context.Context, scratch string) ([]string, error) {
	if strings.Contains(strings.ReplaceAll(strings.Join(c.Flags, " "), "_", "-"), "symbol-mangling-version") {
		return nil, nil
	}
	path := filepath.Join(scratch, "sample")
	_, _, err := c.Compiler.runWith(ctx, c.Env, c.Module.Dir, []byte("#[inline(never)] pub fn f() {}"),
		[]string{"--crate-type=lib", "--emit=llvm-ir", "-o", path, "-"})
	text, _ := os.ReadFile(path)
	if bytes.Contains(text, []byte("@_ZN")) {
		return []string{"-Zunstable-options", "-Csymbol-mangling-version=legacy"}, err
	}
	return nil, err
}

// cache returns none if the result depends on what rustc does not list: other crates, whose macros may
// read anything, or the processor.
func (c RustCompilation) cache() *cache.Cache {
	isNative := func(flag string) bool { return strings.HasSuffix(flag, "=native") }
	if c.Tweak.logs() {
		return nil
	}
	if words.AnyHasPrefix(c.Flags, "--extern", "-L", "--sysroot", "@") || slices.ContainsFunc(c.Flags, isNative) {
		return nil
	}
	return c.Toolchain.Cache
}

// withCrateInputs extends a key with the files and the variables in rustc's rule for make. It fails if the
// result must not be cached.
func withCrateInputs(key, dir string, rule []byte, start time.Time) (string, bool) {
	parts := []string{key}
	for line := range strings.Lines(string(rule)) {
		line = strings.TrimSuffix(line, "\n")
		if setting, ok := strings.CutPrefix(line, "# env-dep:"); ok {
			name, _, _ := strings.Cut(setting, "=")
			value, isSet := os.LookupEnv(name)
			parts = append(parts, name, value, strconv.FormatBool(isSet))
		} else if name, ok := strings.CutSuffix(line, ":"); ok { // each input is also a target with no prerequisite
			file := within(dir, strings.ReplaceAll(name, `\ `, " "))
			text, err := os.ReadFile(file)
			if err != nil || hasAssemblerInputs(text) || changedSince(file, start) {
				return "", false
			}
			parts = append(parts, file, cache.Sum(text))
		}
	}
	return cache.Key(parts...), true
}

// printedWord matches a word of a command as Rust prints one. The first group is set for a variable.
var printedWord = regexp.MustCompile(`(\w+=)?("(?:\\.|[^"\\])*")`)

// printedCommand returns the words of a link, less its variables.
func printedCommand(printed string) (line []string) {
	for _, match := range printedWord.FindAllStringSubmatch(printed, -1) {
		word, err := strconv.Unquote(strings.ReplaceAll(match[2], `\'`, "'"))
		if err != nil {
			word = strings.Trim(match[2], `"`)
		}
		if match[1] == "" && word != inertLinkFlag {
			line = append(line, word)
		}
	}
	return line
}

// parseLink sorts the words of a link into the objects in rustc's directory, and those that do not name that.
func parseLink(dir, printed string) (crate Crate, objects []string, err error) {
	line := printedCommand(printed)
	if len(line) == 0 || slices.Contains(line, "-shared") {
		return crate, nil, errors.New("the crate is a library: give the root of a program, " +
			"with #![no_main] if another file has the main")
	}
	crate.Linker = line[0]
	for _, option := range driverargs.Split(line[1:]) {
		switch value := option[len(option)-1]; {
		case !strings.Contains(value, dir):
			crate.LinkFlags = append(crate.LinkFlags, option...)
		case filepath.Ext(value) == ".o":
			objects = append(objects, value)
		case filepath.Ext(value) == ".rlib": // link-time optimisation leaves a copy with only the native code
			crate.LinkFlags = append(crate.LinkFlags, originalOf(value, line)...)
		}
	}
	return crate, objects, nil
}

// originalOf looks for an archive of the same name in the link's directories of libraries.
func originalOf(archive string, line []string) []string {
	for _, dir := range valuesOf(line, "-L") {
		path := filepath.Join(dir, filepath.Base(archive))
		if _, err := os.Stat(path); err == nil {
			return []string{path}
		}
	}
	return nil
}

// combineObjects keeps sections of one name apart, since several units may have a copy of an inline function.
func combineObjects(ctx context.Context, crate Crate, objects []string, output string) ([]byte, error) {
	args := append([]string{"-r", "-nostdlib", "-Wl,--unique,-z,noexecstack", "-o", output}, objects...)
	if slices.Contains(crate.LinkFlags, "-m32") {
		args = append(args, "-m32")
	}
	linker := Compiler{Command: []string{crate.Linker}}
	if _, _, err := linker.Run(ctx, "", nil, args...); err != nil {
		return nil, err
	}
	return os.ReadFile(output)
}
