// Package szflags parses the translator's flags, for szc and for the plugin.
package szflags

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strconv"

	"example.com/sz/translator"
)

// NewSet returns the flags that fill in the options. The set prints nothing. It keeps the level, the passes, the
// file type and the choice of sections that are there, and resets the rest.
func NewSet(o *translator.Options) *flag.FlagSet {
	set := flag.NewFlagSet("szc", flag.ContinueOnError)
	set.SetOutput(io.Discard)
	addLevelFlags(set, o)
	addOutputFlags(set, o)
	addLLCFlags(set, o)
	addDebugFlags(set, o)

	const threadsUsage = "translate with `N` workers; 0 and 1 are sequential (default: one for each core)"
	set.Func("threads", threadsUsage, func(text string) error {
		n, err := strconv.Atoi(text)
		o.Threads = max(n, 1)
		if err != nil || n < 0 {
			return errors.New("not a number of threads")
		}
		return nil
	})
	return set
}

func addLevelFlags(set *flag.FlagSet, o *translator.Options) {
	add := func(name string, level translator.Level, usage string) {
		set.BoolFunc(name, usage, func(text string) error {
			if isSet, err := strconv.ParseBool(text); err != nil || !isSet {
				return errors.New("a level cannot be turned off; name another")
			}
			o.Level = level
			return nil
		})
	}
	add("O2", translator.O2, "make fast code (the default)")
	add("Om1", translator.Om1, "translate as fast as possible")
	for _, name := range [...]string{"O-1", "O0", "O1"} {
		add(name, translator.Om1, "the same as -Om1")
	}
	set.StringVar(&o.Passes, "passes", o.Passes, "first optimise with a `LIST` of passes; default is the tuned recipe")
	add("O3", translator.O2, "the same as -O2")
	set.Func("O", "-O=`N` is the same as -ON", func(n string) error {
		if n == "" || set.Lookup("O"+n) == nil {
			return errors.New("choose 0, 1, 2 or 3")
		}
		return set.Set("O"+n, "true")
	})
}

func addOutputFlags(set *flag.FlagSet, o *translator.Options) {
	const fileTypeUsage = "`KIND` of output: obj (the default), asm (readable text) or iasm (our bytes as text)"
	set.Func("filetype", fileTypeUsage, func(kind string) error {
		// The names are in the order of translator.FileType's values.
		index := slices.Index([]string{"obj", "asm", "iasm"}, kind)
		o.FileType = translator.FileType(index)
		if index < 0 {
			return errors.New("choose obj, asm or iasm")
		}
		return nil
	})
	set.StringVar(&o.Target, "target", "",
		"`MACHINE` to make code for: x8664, x8632, aarch64, arm32 or mips32 (default: the module's own)")
	set.BoolVar(&o.FunctionSections, "ffunction-sections", o.FunctionSections,
		"give each function a section of its own")
	set.BoolVar(&o.DataSections, "fdata-sections", o.DataSections, "give each variable a section of its own")
	set.StringVar(&o.Prefix, "prefix", "", "put `TEXT` before the name of each symbol that the module defines")
	set.StringVar(&o.Namespace, "namespace", "", "put definitions into the C++ namespace `NAME`, or else prefix it")
	set.BoolVar(&o.Sandbox, "sandbox", false, "make code for Native Client's sandbox, on x8632")
	set.BoolVar(&o.Externalize, "externalize", false, "give every definition external linkage")

	const skipUsage = "leave out, and list, the functions that cannot be translated"
	set.BoolVar(&o.SkipUnimplemented, "skip-unimplemented", false, skipUsage)
}

func addDebugFlags(set *flag.FlagSet, o *translator.Options) {
	const verboseUsage = "log after each pass a `LIST` of inst, pred, regalloc and asm; or most, all, none"
	set.StringVar(&o.Verbose, "verbose", "", verboseUsage)
	set.StringVar(&o.VerboseFocus, "verbose-focus", "", "limit -verbose to the function `NAME`")
	set.BoolVar(&o.Verify, "verify", false, "check the IR between passes")
	set.BoolVar(&o.ListPasses, "list-passes", false, "log the optional passes that run")
	set.Func("disable-pass", "leave out a `LIST` of optional passes; may be repeated", func(list string) error {
		o.DisabledPasses += "," + list
		return nil
	})
	set.BoolVar(&o.Timing, "timing", false, "log the time that each pass takes")
	set.BoolVar(&o.Stats, "szstats", false, "log counts of instructions, spills and bytes")
}

// Parse takes flags from anywhere among args, up to a "--", and returns the other words.
func Parse(set *flag.FlagSet, args []string) (inputs []string, err error) {
	var afterFlags []string
	if end := slices.Index(args, "--"); end >= 0 {
		afterFlags = args[end+1:]
		args = args[:end]
	}
	for {
		if err := set.Parse(args); err != nil {
			return nil, err
		}
		if set.NArg() == 0 {
			return append(inputs, afterFlags...), nil
		}
		// The flag package stops at the first word that is not a flag.
		inputs = append(inputs, set.Arg(0))
		args = set.Args()[1:]
	}
}

// ParseOptions parses the words that follow "sz" in a SPEC.
func ParseOptions(args []string) (translator.Options, error) {
	var o translator.Options
	inputs, err := Parse(NewSet(&o), args)
	switch {
	case err != nil:
		return o, err
	case len(inputs) > 0:
		return o, fmt.Errorf("%q is not a flag of the translator", inputs[0])
	case o.FileType != translator.Object:
		return o, errors.New("a side must be objects; -filetype is for szc")
	}
	return o, o.Validate()
}
