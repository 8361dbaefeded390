// Package config gives the commands their settings: flag over SZ_* variable over sz.yaml.
package config

import "time"

// Command is a set of commands.
type Command uint8

// The commands that take settings.
const (
	Build Command = 1 << iota
	Bisect
	both = Build | Bisect
)

// Settings holds what the user asked for. Command lines in it are still unsplit.
type Settings struct {
	Inputs                        []string
	Good, Bad                     string
	CFlags, LDFlags               string
	Target, Runner                string
	LLVM, Plugin, Cache           string
	PluginTimeout                 time.Duration
	Include, Exclude, IncludeData []string

	CompDB, GoodObjects, BadObjects string
	Main, Link, Split               string
	FillSkipped                     bool

	List   bool
	Output string

	Test, Args, Stdin   string
	Timeout             time.Duration
	All, Flaky, Explain bool
	Jobs                int
	Install, JSON, Out  string
}

// setting is a flag, a variable and a key of the file, all named after key.
type setting struct {
	key, short string
	commands   Command
	target     any // a pointer into Settings
	usage      string
}

func defaults() *Settings { return &Settings{Good: "llc -O2", Bad: "sz -O2", Output: "a.out", Jobs: 1} }

func (s *Settings) table() []setting {
	return []setting{
		{"good", "", both, &s.Good, "the `SPEC` of the side that works (default 'llc -O2')"},
		{"bad", "", both, &s.Bad, "the `SPEC` of the side that fails (default 'sz -O2')"},
		{"target", "", both, &s.Target, "build for `MACHINE`: x8664, x8632 or aarch64 (default: that of the inputs, else the host's)"},
		{"runner", "", both, &s.Runner, "the `COMMAND` that runs the target's executables, such as qemu-aarch64; only szbisect runs any"},
		{"cflags", "", both, &s.CFlags, "`FLAGS` for the compilers of both sides"},
		{"ldflags", "", both, &s.LDFlags, "`FLAGS` for the link, after the objects"},
		{"link", "", both, &s.Link, "link with this shell `COMMAND`, in which {objects} and {output} are replaced"},
		{"compdb", "", both, &s.CompDB, "take the sources and their flags from this compile_commands.json `FILE`"},
		{"good-objects", "", both, &s.GoodObjects, "take the good side's .o and .a files from the build tree `DIR`"},
		{"bad-objects", "", both, &s.BadObjects, "take the bad side's .o and .a files from the build tree `DIR`"},
		{"main", "", both, &s.Main, "of several programs, build the one whose main is in `FILE`"},
		{"split", "", both, &s.Split, "how finely to mix compilers' objects: `HOW` is functions (default), inlined, calls or files"},
		{"fill-skipped", "", both, &s.FillSkipped, "take the functions that the bad side leaves out from the good side"},
		{"llvm", "", both, &s.LLVM, "the `VERSION` of LLVM, or a directory of its tools"},
		{"szplugin", "", both, &s.Plugin, "the `PATH` of szplugin (default: beside this command, or on PATH)"},
		{"plugin-timeout", "", both, &s.PluginTimeout, "kill a plugin that is silent for this `DURATION` (default: from the module's size)"},
		{"cache", "", both, &s.Cache, "the cache's `DIR`, or 'off' (default: sz in the user's cache directory)"},
		{"include", "i", both, &s.Include, "select the functions that match `PAT`; may be repeated"},
		{"exclude", "e", both, &s.Exclude, "keep the functions that match `PAT` good; may be repeated"},
		{"include-data", "", Build, &s.IncludeData, "take the data that match `PAT` from the bad side; may be repeated"},
		{"list", "", Build, &s.List, "list the functions and their sides, and link nothing"},
		{"output", "o", Build, &s.Output, "write the executable to `EXE` (default a.out)"},
		{"test", "", Bisect, &s.Test, "a shell `COMMAND` that exits 0 if the hybrid {} works, or 125 if it cannot tell"},
		{"args", "", Bisect, &s.Args, "without -test: run the hybrid with `ARGS`, and compare it with the good build"},
		{"stdin", "", Bisect, &s.Stdin, "give each run `FILE` as its standard input"},
		{"timeout", "", Bisect, &s.Timeout, "fail a run after this `DURATION` (default: from the builds' own times)"},
		{"install", "", Bisect, &s.Install, "put each hybrid at `PATH` while it is tested, and then restore what was there"},
		{"all", "", Bisect, &s.All, "find every culprit, not just the first"},
		{"flaky", "", Bisect, &s.Flaky, "the failure shows only in some runs: repeat them as the evidence requires"},
		{"jobs", "j", Bisect, &s.Jobs, "run `N` probes at once (default 1)"},
		{"explain", "", Bisect, &s.Explain, "go on to name the pass, try the sanitizers and write a reproducer"},
		{"out", "", Bisect, &s.Out, "keep the journal, the executables and the HTML report in `DIR` (default with -explain: szbisect-out)"},
		{"json", "", Bisect, &s.JSON, "write the report to `FILE`"},
		{inputsKey, "", 0, &s.Inputs, ""},
	}
}

const inputsKey = "inputs"
