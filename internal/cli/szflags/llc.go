package szflags

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"

	"example.com/sz/translator"
)

// This file has the flags that llc has too, so that a script can run either.

// machines gives the target for each of llc's values of -march.
var machines = [...][2]string{
	{"x86-64", "x8664"}, {"x86_64", "x8664"}, {"x86", "x8632"}, {"aarch64", "aarch64"}, {"arm64", "aarch64"},
	{"arm", "arm32"}, {"mipsel", "mips32"},
}

func addLLCFlags(set *flag.FlagSet, o *translator.Options) {
	set.StringVar(&o.Triple, "mtriple", "", "the `TRIPLE` to make code for, in place of the module's")
	set.Func("march", "`MACHINE` to make code for: x86-64, x86, aarch64, arm or mipsel", func(name string) error {
		index := slices.IndexFunc(machines[:], func(m [2]string) bool { return m[0] == name })
		if index < 0 {
			return errors.New("choose x86-64, x86, aarch64, arm or mipsel; -mcpu names a processor")
		}
		o.Target = machines[index][1]
		return nil
	})
	set.StringVar(&o.CPU, "mcpu", "", "the `PROCESSOR` for functions that name none, or native")
	set.Func("mattr", "a `LIST` such as +avx2,-fma that overrides functions' features", func(list string) error {
		o.Features = strings.TrimPrefix(o.Features+","+list, ",")
		return nil
	})
	set.StringVar(&o.CodeModel, "code-model", "", "the code `MODEL`: tiny, small, kernel, medium or large")
	set.StringVar(&o.FramePointer, "frame-pointer", "", "`KIND` for functions that name none: all, non-leaf or none")
	set.BoolVar(&o.FunctionSections, "function-sections", o.FunctionSections, "the same as -ffunction-sections")
	set.BoolVar(&o.DataSections, "data-sections", o.DataSections, "the same as -fdata-sections")
	set.BoolVar(&o.NoTailCalls, "disable-tail-calls", false, "turn no call into a jump, unless it is musttail")
	set.BoolVar(&o.RealignStack, "stackrealign", false, "align the stack in each function")
	set.BoolVar(&o.Verify, "verify-machineinstrs", false, "the same as -verify")
	set.BoolVar(&o.Timing, "time-passes", false, "the same as -timing")
	set.BoolVar(&o.NoWarnings, "no-warn", false, "print no warnings")
	set.BoolVar(&o.FatalWarnings, "fatal-warnings", false, "fail if there is a warning")
	addFlagsWithoutEffect(set)
}

// addFlagsWithoutEffect adds those whose accepted values are all satisfied by the code that we make anyway.
func addFlagsWithoutEffect(set *flag.FlagSet) {
	const usage = "accepted as llc's, without effect"
	for _, name := range [...]string{
		"addrsig", "asm-verbose", "fast-isel", "global-isel", "disable-verify", "unique-section-names",
		"opaque-pointers", "enable-unsafe-fp-math", "enable-no-infs-fp-math", "enable-no-nans-fp-math",
		"enable-no-signed-zeros-fp-math", "enable-no-trapping-fp-math",
	} {
		set.Bool(name, false, usage)
	}
	for _, f := range [...]struct{ name, values string }{
		{"relocation-model", "pic static dynamic-no-pic"},
		{"x", "ir"},
		{"thread-model", "posix single"},
		{"exception-model", "default dwarf"},
		{"float-abi", "default hard"},
		{"fp-contract", "fast on"},
		{"x86-asm-syntax", "att"},
		{"debugger-tune", "gdb lldb"},
		{"dwarf-version", "4 5"},
	} {
		set.Func(f.name, usage+"; `VALUE` is one of: "+f.values, func(value string) error {
			if !slices.Contains(strings.Fields(f.values), value) {
				return fmt.Errorf("choose among: %s", f.values)
			}
			return nil
		})
	}
}
