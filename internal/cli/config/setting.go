// Package config fills in a command's settings: flag over SZ_* variable over sz.yaml.
//
// Each command has a file here, with a struct that is made of the stages' own options, and a table
// that binds keys to its fields.
package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/sz/internal/build"
	"example.com/sz/internal/hybrid/selection"
	"example.com/sz/internal/program"
)

// Settings are those of one command. [Load] fills them in.
type Settings interface {
	// Command is its name, which is also its section of sz.yaml.
	Command() string
	table() []setting
	// finish checks the values against each other, given where each key's came from.
	finish(origins map[string]origin) error
}

// allCommands returns each command's default settings.
func allCommands() []Settings { return []Settings{NewBuild(), NewBisect(), NewSpec()} }

// A setting is a flag, a variable and a key of the file, all named after key.
type setting struct {
	key, short string
	// target points to a string, a bool, an int (which is small), an int64, a duration or a list of strings.
	target any
	usage  string
	role   role
}

type role uint8

const (
	ordinary role = iota
	operands      // has no flag, and takes the arguments that are not flags
	internal      // is only a flag, for the Bazel rules, and is not in the help
)

func option(key string, target any, usage string) setting {
	return setting{key: key, target: target, usage: usage}
}

func (s setting) or(short string) setting {
	s.short = short
	return s
}

const defaultGood, defaultBad = "llc -O2", "sz -O2"

// defaultSandboxedGood stands in for llc, which has no sandbox.
const defaultSandboxedGood = "sz -Om1"

// sideSettings are those that every command has for a build.
func sideSettings(o *build.Options, runner *string) []setting {
	return []setting{
		option("good", &o.Good, "the `SPEC` of the side that works (default 'llc -O2')"),
		option("bad", &o.Bad, "the `SPEC` of the side that fails (default 'sz -O2')"),
		option("target", &o.Target,
			"build for `MACHINE`: x8664, x8632, aarch64, arm32, mips32 or hexagon "+
				"(default: the inputs', else the host's)"),
		option("runner", runner,
			"the `COMMAND` that runs the target's executables, such as qemu-aarch64; szbuild runs none"),
		option("cflags", &o.CFlags, "`FLAGS` for the compilers of both sides"),
		option("ldflags", &o.Link.Flags, "`FLAGS` for the link, after the objects"),
		option("good-ldflags", &o.Link.GoodFlags, "`FLAGS` for the link of the good build alone"),
		option("bad-ldflags", &o.Link.BadFlags, "`FLAGS` for the links of the bad build and the hybrids"),
		option("link", &o.Link.Command,
			"link with this shell `COMMAND`, in which {objects}, {output} and {flags} are replaced"),
		option("fill-skipped", &o.FillSkipped, "take the functions that the bad side leaves out from the good side"),
		option("llvm", &o.Tools.LLVM, "the `VERSION` of LLVM, or a directory of its tools"),
		option("szplugin", &o.Tools.Plugin, "the `PATH` of szplugin (default: beside this command, or on PATH)"),
		option("plugin-timeout", &o.Tools.PluginTimeout,
			"kill a plugin that is silent for this `DURATION` (default: from the module's size)"),
		option("cache", &o.Tools.Cache, "the cache's `DIR`, or 'off' (default: sz in the user's cache directory)"),
		option("cache-size", &o.Tools.CacheSize, "keep the cache under this `SIZE`, such as 500M (default 5G)"),
	}
}

// programSettings are for the commands that take the user's own program.
func programSettings(o *build.Options, manifest *string) []setting {
	return []setting{
		option("build", &o.Inputs.Build, "run the project's own build, a shell `COMMAND`, and take all that it links"),
		option("clean", &o.Inputs.Clean, "with -build: first run this shell `COMMAND`, which undoes an earlier build"),
		option("compdb", &o.Inputs.CompDB, "take the sources and their flags from this compile_commands.json `FILE`"),
		option("good-objects", &o.Inputs.GoodObjects, "take the good side's .o and .a files from the build tree `DIR`"),
		option("bad-objects", &o.Inputs.BadObjects, "take the bad side's .o and .a files from the build tree `DIR`"),
		option("sandbox", &o.Sandbox,
			"make and validate code for Native Client's sandbox; the default of -good is then 'sz -Om1'"),
		option("main", &o.Inputs.Main, "of several programs, build the one whose main is in `FILE`"),
		option("split", (*string)(&o.Split),
			"how finely to mix compilers' objects: `HOW` is functions (default), inlined, as-is, calls or files"),
		{key: "inputs", target: &o.Inputs.Files, role: operands},
		{key: "internal-manifest", target: manifest, role: internal},
	}
}

func patternSettings(p *selection.Patterns) []setting {
	return []setting{
		option("include", &p.Include, "select the functions that match `PAT`; may be repeated").or("i"),
		option("exclude", &p.Exclude, "keep the functions that match `PAT` good; may be repeated").or("e"),
	}
}

// finishProgram checks that there is a program. A Bazel target is one, and has its own default sides.
func finishProgram(o *build.Options, isBazel bool, origins map[string]origin) error {
	if o.Sandbox && origins["good"].source == fromDefault {
		o.Good = defaultSandboxedGood
	}
	if isBazel {
		if origins["good"].source == fromDefault {
			o.Good = ""
		}
		if origins["bad"].source == fromDefault {
			o.Bad = ""
		}
	} else if o.Inputs.IsEmpty() {
		return program.ErrNoInputs
	}
	if o.Inputs.Build == "" && o.Inputs.Clean != "" {
		return errors.New("-clean needs -build")
	}
	return refuseBesideBuild(o.Inputs.Build, map[string]string{
		"input files":   strings.Join(o.Inputs.Files, ""),
		"-compdb":       o.Inputs.CompDB,
		"-good-objects": o.Inputs.GoodObjects,
		"-bad-objects":  o.Inputs.BadObjects,
		"-main":         o.Inputs.Main,
		"-link":         o.Link.Command,
	})
}

// refuseBesideBuild rejects the first of some settings that has a value, if there is a -build.
func refuseBesideBuild(command string, values map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if command != "" && values[name] != "" {
			return fmt.Errorf("-build and %s exclude each other: the build and its test are run as they are", name)
		}
	}
	return nil
}
