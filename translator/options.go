package translator

import (
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"

	"example.com/sz/internal/support/platform"
	"example.com/sz/translator/internal/aarch64"
	"example.com/sz/translator/internal/arm32"
	"example.com/sz/translator/internal/compile"
	"example.com/sz/translator/internal/mips32"
	"example.com/sz/translator/internal/optimise"
	"example.com/sz/translator/internal/target"
	"example.com/sz/translator/internal/x86"
)

// Level picks the recipe of passes.
type Level int

// The levels: O2 makes fast code, and Om1 makes code fast.
const (
	O2 Level = iota
	Om1
)

// FileType is the form of the output.
type FileType int

// The forms. Both kinds of text assemble, with llvm-mc, to the code that Object holds.
const (
	Object       FileType = iota // relocatable ELF
	Assembly                     // text, with instructions
	ByteAssembly                 // text, with the encoder's bytes
)

// Options says how to translate. The zero value makes an object at -O2, on all cores.
type Options struct {
	Level    Level
	FileType FileType
	// Target is "x8664", "x8632", "aarch64", or empty for the module's own, and failing that the host's.
	Target string
	// Triple is llc's -mtriple. It picks the target, which must be of the module's own machine if that has one.
	Triple string
	// CPU is llc's -mcpu: the processor for functions that name none, or "native". Features is its -mattr: a list
	// such as "+avx2,-fma", which overrides what functions say.
	CPU, Features string
	// CodeModel is "tiny", "small", "kernel", "medium", "large", or empty for the module's own.
	CodeModel string
	// FramePointer is "all", "non-leaf" or "none", for functions that do not say whether they keep one.
	FramePointer string
	// NoTailCalls and RealignStack give every function the attributes "disable-tail-calls" and "stackrealign".
	NoTailCalls, RealignStack bool
	// Sandbox makes code that is valid in Native Client's sandbox, which is only for x86-32.
	Sandbox bool
	// Threads is the number of workers: 0 means one for each core.
	Threads int
	// FunctionSections and DataSections give each definition a section of its own.
	FunctionSections, DataSections bool
	// Prefix goes before the name of each symbol that the module defines.
	Prefix string
	// Namespace puts each definition that has a name of C++ into that namespace, and goes before any other name.
	Namespace string
	// Externalize gives external linkage to what has internal or private linkage.
	Externalize bool
	// SkipUnimplemented leaves undefined the functions that cannot be translated, and lists them
	// in the Result.
	SkipUnimplemented bool
	// NoWarnings leaves the warnings out of the Result. Failing that, FatalWarnings makes them an error.
	NoWarnings, FatalWarnings bool
	// Verify checks the IR between passes, and proves each register allocation.
	Verify bool
	// NoTranslate only reads the module. The Result has no output.
	NoTranslate bool
	// Passes lists, separated by commas, the optimiser's passes to run first. "default" stands for the tuned recipe,
	// and "none" for no pass. If it is empty, the module is translated as it is.
	Passes string
	// DisabledPasses lists, separated by commas, optional passes to leave out.
	DisabledPasses string

	// Log receives what the fields below ask for.
	Log io.Writer
	// Verbose lists, separated by commas, what to print after each pass: "inst", "pred",
	// "regalloc", "asm", "most" (all but the last), "all" or "none".
	Verbose string
	// VerboseFocus limits Verbose to the function with this name.
	VerboseFocus string
	// Timing and Stats print the time that each pass took, and counts of what it made.
	Timing, Stats bool
	// ListPasses prints the optional passes that run, in order.
	ListPasses bool
}

// Validate reports what is wrong with the options, as Translate would.
func (o *Options) Validate() error {
	_, err := o.resolve()
	return err
}

func (o *Options) resolve() (*compile.Options, error) {
	resolved := &compile.Options{
		Optimize:          o.Level == O2,
		Threads:           o.Threads,
		Text:              o.FileType != Object,
		Listing:           o.FileType == Assembly,
		Prefix:            o.Prefix,
		Namespace:         o.Namespace,
		Externalize:       o.Externalize,
		FunctionSections:  o.FunctionSections,
		DataSections:      o.DataSections,
		SkipUnimplemented: o.SkipUnimplemented,
		Verify:            o.Verify,
		ReadOnly:          o.NoTranslate,
		Log:               o.Log,
		VerboseFocus:      o.VerboseFocus,
		Timing:            o.Timing,
		Stats:             o.Stats,
		ListPasses:        o.ListPasses,
	}
	switch {
	case o.Level != O2 && o.Level != Om1:
		return nil, fmt.Errorf("unknown level %d", o.Level)
	case o.FileType < Object || o.FileType > ByteAssembly:
		return nil, fmt.Errorf("unknown file type %d", o.FileType)
	case o.Threads < 0:
		return nil, fmt.Errorf("%d threads is too few", o.Threads)
	case o.Threads == 0:
		resolved.Threads = runtime.GOMAXPROCS(0)
	}
	if o.Log == nil {
		resolved.Log = io.Discard
	}
	err := o.resolveTargets(resolved)
	if err != nil {
		return nil, err
	}
	if err := o.resolveMachine(resolved); err != nil {
		return nil, err
	}
	if o.Sandbox {
		if err := resolveSandbox(resolved); err != nil {
			return nil, err
		}
	}
	resolved.DisabledPasses, err = compile.ParseOptionalPasses(o.DisabledPasses)
	if err != nil {
		return nil, err
	}
	resolved.RunsOptimiser = o.Passes != ""
	resolved.Passes, err = optimise.ParseRecipe(strings.FieldsFunc(o.Passes, isComma), resolved.DisabledPasses)
	if err != nil {
		return nil, err
	}
	resolved.Verbose, err = parseVerbosity(o.Verbose)
	return resolved, err
}

// resolveTargets leaves the tables of other targets than the host's for later, unless an option names one.
func (o *Options) resolveTargets(resolved *compile.Options) (err error) {
	if o.Target != "" || o.Triple != "" || o.Sandbox || hostTarget() == nil {
		resolved.Targets, err = targetsNamed(o.Target)
		return err
	}
	resolved.Targets = []*target.Target{hostTarget()}
	resolved.AllTargets = allTargets
	return nil
}

// allTargets builds their tables once. No translation changes them.
var allTargets = sync.OnceValue(func() []*target.Target {
	return []*target.Target{x86.Target64(), x86.Target32(), aarch64.Target(), arm32.Target(), mips32.Target()}
})

// targetsNamed is the one target with a name, or all of them if the name is empty.
func targetsNamed(name string) ([]*target.Target, error) {
	all := slices.Clone(allTargets())
	var names []string
	for i, t := range all {
		names = append(names, t.Name)
		if t.Name == name {
			return all[i : i+1], nil
		}
	}
	if name != "" {
		return nil, fmt.Errorf("unsupported target %q; the translator has %s", name, strings.Join(names, ", "))
	}
	// The first serves a module that names no target.
	if host := platform.Host(); host != nil && slices.Contains(names, host.Name) {
		at := slices.Index(names, host.Name)
		all[0], all[at] = all[at], all[0]
	}
	return all, nil
}

func isComma(c rune) bool { return c == ',' }

func parseVerbosity(list string) (v compile.Verbosity, err error) {
	const most = compile.ShowInstructions | compile.ShowPredecessors | compile.ShowAllocation
	for word := range strings.FieldsFuncSeq(list, isComma) {
		switch word {
		case "inst":
			v |= compile.ShowInstructions
		case "pred":
			v |= compile.ShowPredecessors
		case "regalloc":
			v |= compile.ShowAllocation
		case "asm":
			v |= compile.ShowAssembly
		case "most":
			v |= most
		case "all":
			v |= most | compile.ShowAssembly
		case "none":
		default:
			const choices = "inst, pred, regalloc, asm, most, all and none"
			return 0, fmt.Errorf("unknown verbosity %q; choose among %s", word, choices)
		}
	}
	return v, nil
}
