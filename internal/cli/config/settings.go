// Package config gives the commands their settings: flag over SZ_* variable over sz.yaml.
package config

import "time"

// Command is a set of commands.
type Command uint8

// The commands that take settings.
const (
	Build Command = 1 << iota
	Bisect
	Spec
	both = Build | Bisect
	all  = both | Spec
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

	// With a Bazel target, Good and Bad are empty unless they were given.
	Manifest, Bazel, BazelCommand string

	List   bool
	Output string

	Test, Args, Stdin   string
	Timeout             time.Duration
	All, Flaky, Explain bool
	Jobs                int
	Install, JSON, Out  string

	Programs, Manifests, Peers   []string
	Run, Figures, Scaling        bool
	Repeat                       int
	Store, Chart, Modules, Check string
}

// setting is a flag, a variable and a key of the file, all named after key.
type setting struct {
	key, short string
	commands   Command
	target     any // a pointer into Settings
	usage      string
}

func defaults() *Settings {
	return &Settings{Good: "llc -O2", Bad: "sz -O2", Output: "a.out", Jobs: 1, Repeat: 3}
}

func (s *Settings) table() []setting {
	return []setting{
		{"good", "", all, &s.Good, "the `SPEC` of the side that works (default 'llc -O2')"},
		{"bad", "", all, &s.Bad, "the `SPEC` of the side that fails (default 'sz -O2')"},
		{"target", "", all, &s.Target, "build for `MACHINE`: x8664, x8632 or aarch64 (default: that of the inputs, else the host's)"},
		{"runner", "", all, &s.Runner, "the `COMMAND` that runs the target's executables, such as qemu-aarch64; szbuild runs none"},
		{"cflags", "", all, &s.CFlags, "`FLAGS` for the compilers of both sides"},
		{"ldflags", "", all, &s.LDFlags, "`FLAGS` for the link, after the objects"},
		{"link", "", all, &s.Link, "link with this shell `COMMAND`, in which {objects} and {output} are replaced"},
		{"compdb", "", both, &s.CompDB, "take the sources and their flags from this compile_commands.json `FILE`"},
		{"good-objects", "", both, &s.GoodObjects, "take the good side's .o and .a files from the build tree `DIR`"},
		{"bad-objects", "", both, &s.BadObjects, "take the bad side's .o and .a files from the build tree `DIR`"},
		{"bazel", "", Bisect, &s.Bazel, "search the sz_test `LABEL`, and run the probes as Bazel tests; flags for Bazel follow --"},
		{"bazel-command", "", Bisect, &s.BazelCommand, "the `COMMAND` that starts Bazel, with any startup options (default bazel)"},
		{"main", "", both, &s.Main, "of several programs, build the one whose main is in `FILE`"},
		{"split", "", both, &s.Split, "how finely to mix compilers' objects: `HOW` is functions (default), inlined, calls or files"},
		{"fill-skipped", "", all, &s.FillSkipped, "take the functions that the bad side leaves out from the good side"},
		{"llvm", "", all, &s.LLVM, "the `VERSION` of LLVM, or a directory of its tools"},
		{"szplugin", "", all, &s.Plugin, "the `PATH` of szplugin (default: beside this command, or on PATH)"},
		{"plugin-timeout", "", all, &s.PluginTimeout, "kill a plugin that is silent for this `DURATION` (default: from the module's size)"},
		{"cache", "", all, &s.Cache, "the cache's `DIR`, or 'off' (default: sz in the user's cache directory)"},
		{"include", "i", all, &s.Include, "select the functions that match `PAT`; may be repeated"},
		{"exclude", "e", all, &s.Exclude, "keep the functions that match `PAT` good; may be repeated"},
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
		{"suite", "", Spec, &s.Manifests, "take the programs from the manifest `FILE`, or from 'builtin' (the default); may be repeated"},
		{"list", "", Spec, &s.List, "list the programs, and build nothing"},
		{"run", "", Spec, &s.Run, "also run the programs, check their output and time them"},
		{"peer", "", Spec, &s.Peers, "compare with this `SPEC`, or with 'none'; may be repeated (default 'llc -O0' and 'llc -O2')"},
		{"repeat", "", Spec, &s.Repeat, "measure in `N` rounds (default 3)"},
		{"figures", "", Spec, &s.Figures, "take all the translator's figures: both levels, two threads, memory and scaling"},
		{"scaling", "", Spec, &s.Scaling, "time generated modules against others a tenth their size, and only the programs named"},
		{"timeout", "", Spec, &s.Timeout, "fail a run after this `DURATION` (default: from the runs that passed)"},
		{"json", "", Spec, &s.JSON, "write the report to `FILE`"},
		{"chart", "", Spec, &s.Chart, "write a chart of the ratios to the SVG `FILE`"},
		{"out", "", Spec, &s.Out, "keep each program's executable as `DIR`/NAME"},
		{"modules", "", Spec, &s.Modules, "only write each program's bitcode to `DIR`/NAME.bc"},
		{"check", "", Spec, &s.Check, "only run `EXE`, which was built elsewhere, as the named program, and check it"},
		{"store", "", Spec, &s.Store, "keep sources and modules in `DIR` (default: sz-suite in the user's cache directory)"},
		{"inputs", "", 0, &s.Inputs, ""},
		{"programs", "", 0, &s.Programs, ""},
	}
}

// serves reports whether any of the commands reads the setting, as a flag or as its operands.
func (s setting) serves(commands Command) bool {
	return s.commands&commands != 0 || commands&Spec != 0 && s.key == Spec.operandsKey() || commands&both != 0 && s.key == both.operandsKey()
}

// operandsKey is the setting for the arguments that are not flags.
func (c Command) operandsKey() string {
	if c == Spec {
		return "programs"
	}
	return "inputs"
}
