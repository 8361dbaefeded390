package program

// This file reads rustc's command line.

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// RustDriver is rustc.
const RustDriver Driver = "rustc"

// A RustOption is one of rustc's, by its short name if it has one. An operand has only a value.
type RustOption struct{ Name, Value string }

// RustOptions are a command line. Where two have one setting, rustc takes the later.
type RustOptions []RustOption

var (
	// singleRustOptions have a value, and may be given only once.
	singleRustOptions = strings.Fields(`-o --out-dir --crate-name --edition --target --sysroot --cap-lints --explain
		--error-format --color --diagnostic-width --remap-path-scope`)
	repeatedRustOptions = strings.Fields(`-C -Z -L -l -A -W -D -F --force-warn --cfg --check-cfg --crate-type --emit
		--print --extern --json --remap-path-prefix --env-set`)
	shortRustNames = map[string]string{
		"--codegen": "-C", "--allow": "-A", "--warn": "-W", "--deny": "-D", "--forbid": "-F",
	}
	rustAbbreviations = map[string]RustOption{"-O": {"-C", "opt-level=3"}, "-g": {"-C", "debuginfo=2"}}
)

func takesRustValue(name string) bool {
	return slices.Contains(singleRustOptions, name) || slices.Contains(repeatedRustOptions, name)
}

// ReadRustOptions reads any @FILE from dir. It has one argument on each line.
func ReadRustOptions(dir string, args []string) (RustOptions, error) {
	var expanded []string
	for _, arg := range args {
		path, isFile := strings.CutPrefix(arg, "@")
		if !isFile {
			expanded = append(expanded, arg)
			continue
		}
		text, err := os.ReadFile(Within(dir, path))
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(string(text)) {
			expanded = append(expanded, strings.TrimRight(line, "\r\n"))
		}
	}
	return ParseRustOptions(expanded), nil
}

// ParseRustOptions puts each option together with its value.
func ParseRustOptions(args []string) (options RustOptions) {
	for len(args) > 0 {
		word := args[0]
		args = args[1:]
		name, value, hasValue := splitRustWord(word)
		switch {
		case word == "--":
		case word == "-" || !strings.HasPrefix(word, "-"):
			options = append(options, RustOption{Value: word})
		case !takesRustValue(name) || !hasValue && len(args) == 0:
			options = append(options, RustOption{Name: word})
		case hasValue:
			options = append(options, RustOption{name, value})
		default:
			options = append(options, RustOption{name, args[0]})
			args = args[1:]
		}
	}
	return options
}

func splitRustWord(word string) (name, value string, hasValue bool) {
	const shortLength = 2
	if !strings.HasPrefix(word, "--") && len(word) > shortLength {
		return word[:shortLength], word[shortLength:], true
	}
	name, value, hasValue = strings.Cut(word, "=")
	if short, ok := shortRustNames[name]; ok {
		name = short
	}
	return name, value, hasValue
}

// setting returns what an option sets, such as --edition or -Copt-level, and to what.
func (o RustOption) setting() (name, value string) {
	if long, ok := rustAbbreviations[o.Name]; ok {
		o = long
	}
	if o.Name != "-C" && o.Name != "-Z" {
		return o.Name, o.Value
	}
	name, value, _ = strings.Cut(o.Value, "=")
	return o.Name + strings.ReplaceAll(name, "_", "-"), value
}

// Values returns those of a setting, in order. The empty name gives the operands.
func (all RustOptions) Values(setting string) (values []string) {
	for _, o := range all {
		if name, value := o.setting(); name == setting {
			values = append(values, value)
		}
	}
	return values
}

// Has reports whether a setting is given.
func (all RustOptions) Has(setting string) bool { return len(all.Values(setting)) > 0 }

// Last returns the value of a setting that is in effect, or "".
func (all RustOptions) Last(setting string) string {
	if values := all.Values(setting); len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// List returns the words of a setting whose values are lists, as those of --emit are.
func (all RustOptions) List(setting string) []string {
	return strings.FieldsFunc(strings.Join(all.Values(setting), ","), func(r rune) bool { return r == ',' })
}

// Without leaves some settings out.
func (all RustOptions) Without(settings ...string) RustOptions {
	return slices.DeleteFunc(slices.Clone(all), func(o RustOption) bool {
		name, _ := o.setting()
		return slices.Contains(settings, name)
	})
}

// Only keeps those of one setting.
func (all RustOptions) Only(setting string) RustOptions {
	return slices.DeleteFunc(slices.Clone(all), func(o RustOption) bool {
		name, _ := o.setting()
		return name != setting
	})
}

// Followed puts a side's options after a build's, less those that rustc would refuse beside them.
func (all RustOptions) Followed(side RustOptions) RustOptions {
	all = all.Without("--check-cfg") // it only warns, and cargo gives it even to a rustc that is too old for it
	for _, name := range singleRustOptions {
		if side.Has(name) {
			all = all.Without(name)
		}
	}
	if side.Has("-Clto") {
		all = all.Without("-Cembed-bitcode")
	}
	if all.IsProcMacro() {
		side = side.Without("-Clto")
	}
	return slices.Concat(all, side)
}

// IsProcMacro reports whether the crate runs inside the compiler.
func (all RustOptions) IsProcMacro() bool {
	return slices.Contains(all.List("--crate-type"), "proc-macro")
}

// Optimises reports whether LLVM's optimiser runs.
func (all RustOptions) Optimises() bool {
	level := all.Last("-Copt-level")
	return level != "" && level != "0" || all.Has("-Cpasses")
}

// NamedOutput returns the path that the command gives its library or executable, or "" if rustc chooses the name.
func (all RustOptions) NamedOutput() string {
	unnamed := 0
	for _, kind := range all.List("--emit") {
		if path, ok := strings.CutPrefix(kind, "link="); ok {
			return path
		}
		if !strings.Contains(kind, "=") {
			unnamed++
		}
	}
	if unnamed > 1 { // then -o gives only the directory and the stem
		return ""
	}
	return all.Last("-o")
}

// OutputPaths says where the files go that rustc has listed for --print=file-names.
func (all RustOptions) OutputPaths(dir string, files []string) (paths []string) {
	if named := all.NamedOutput(); named != "" && len(files) == 1 {
		return []string{Within(dir, named)}
	}
	outputDir := all.Last("--out-dir")
	if all.Has("-o") {
		outputDir = filepath.Dir(all.Last("-o"))
	}
	for _, file := range files {
		paths = append(paths, filepath.Join(Within(dir, outputDir), file))
	}
	return paths
}

// Args returns the command line.
func (all RustOptions) Args() (args []string) {
	for _, o := range all {
		if o.Name != "" {
			args = append(args, o.Name)
		}
		if o.Name == "" || takesRustValue(o.Name) {
			args = append(args, o.Value)
		}
	}
	return args
}

// SplitSearchPath parts the value of -L into its kind and its directory.
func SplitSearchPath(value string) (kind, dir string) {
	kind, dir, hasKind := strings.Cut(value, "=")
	if !hasKind || !slices.Contains([]string{"all", "crate", "dependency", "native", "framework"}, kind) {
		return "all", value
	}
	return kind, dir
}
