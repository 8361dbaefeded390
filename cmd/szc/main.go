// Szc translates one LLVM module to an object file or to assembly. docs/reference/szc.md is its manual.
//
// It imports neither gRPC nor viper, whose start-up would take longer than most translations.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime/debug"

	"example.com/sz/internal/cli/szflags"
	"example.com/sz/internal/support/heap"
	"example.com/sz/internal/support/outfile"
	"example.com/sz/translator"
)

const usage = `Usage: szc [FLAGS] INPUT

Translates a module of LLVM 14 to 22, as bitcode or text, or a PNaCl pexe, to x86, ARM or MIPS code.
"-" is standard input.

`

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "szc:", err)
		os.Exit(1)
	}
}

func run(args []string) (err error) {
	options := translator.Options{Log: os.Stderr}
	set := szflags.NewSet(&options)
	output := set.String("o", "-", "write the output to `FILE`; - is standard output")
	logPath := set.String("log", "", "write what is logged to `FILE`; - is standard output (default: standard error)")
	showVersion := set.Bool("version", false, "print the version")
	set.BoolVar(&options.NoTranslate, "notranslate", false, "read and check the module, and write no output")
	discards := acceptNullFileType(set)
	inputs, err := szflags.Parse(set, args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Print(usage)
		set.SetOutput(os.Stdout)
		set.PrintDefaults()
		return nil
	case err != nil:
		return fmt.Errorf("%w; see szc -help", err)
	case *showVersion:
		fmt.Println("szc", version(), "for x86-64, x86-32, AArch64, ARM32 and MIPS32; reads LLVM 14 to 22 and PNaCl")
		return nil
	case len(inputs) == 0 && !isTerminal(os.Stdin):
		inputs = []string{"-"}
	case len(inputs) != 1:
		return fmt.Errorf("give one input, not %d; see szc -help", len(inputs))
	}
	input := inputs[0]
	heap.Prepare(sizeOf(input))
	if err := options.Validate(); err != nil {
		return err
	}
	if *discards {
		*output = os.DevNull
	}
	if *output != "-" && !options.NoTranslate && overwritesInput(*output, input) {
		return fmt.Errorf("-o would overwrite the input %s", input)
	}
	switch {
	case *logPath == "-":
		options.Log = os.Stdout
	case overwritesInput(*logPath, input):
		return fmt.Errorf("-log would overwrite the input %s", input)
	case *logPath != "":
		log, createErr := os.Create(*logPath)
		if createErr != nil {
			return createErr
		}
		defer func() { err = errors.Join(err, log.Close()) }()
		options.Log = log
	}
	return translate(input, *output, options)
}

// acceptNullFileType lets -filetype be null, with which llc makes the code and throws it away.
func acceptNullFileType(set *flag.FlagSet) (isNull *bool) {
	fileType := set.Lookup("filetype")
	value := &nullableFileType{Value: fileType.Value}
	fileType.Value = value
	fileType.Usage += "; or null"
	return &value.isNull
}

type nullableFileType struct {
	flag.Value
	isNull bool
}

func (*nullableFileType) String() string { return "" }

func (t *nullableFileType) Set(kind string) error {
	t.isNull = kind == "null"
	if t.isNull {
		return nil
	}
	return t.Value.Set(kind)
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func translate(input, output string, options translator.Options) error {
	module, err := readInput(input)
	if err != nil {
		return err
	}
	if len(module) == 0 && input == "-" {
		return errors.New("-: the input is empty; give one input, or a module on standard input")
	}
	result, err := translator.Translate(context.Background(), module, options)
	if err != nil {
		return fmt.Errorf("%s: %w", input, err)
	}
	for _, warning := range result.Warnings {
		fmt.Fprintf(os.Stderr, "szc: %s: warning: %s\n", input, warning)
	}
	for _, s := range result.Skipped {
		fmt.Fprintf(os.Stderr, "szc: skipped %s: %s\n", s.Symbol, s.Reason)
	}
	if options.NoTranslate {
		return nil
	}
	if output == "-" && options.FileType == translator.Object && isTerminal(os.Stdout) {
		return errors.New("an object file is no use on a terminal; give -o FILE or -filetype=asm")
	}
	return outfile.WriteCode(output, result.Output)
}
