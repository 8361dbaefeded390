package szcc

// This file does a job of clang's that generates code: clang makes the IR, and the translator the rest.

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"example.com/sz/internal/support/heap"
	"example.com/sz/internal/support/outfile"
	"example.com/sz/internal/support/words"
	"example.com/sz/translator"
)

// Flags of clang -cc1.
const (
	emitObject   = "-emit-obj"
	emitAssembly = "-S"
	emitBitcode  = "-emit-llvm-bc"
	noPasses     = "-disable-llvm-passes"
)

// A compilation is a job "clang -cc1 FLAGS... ACTION FLAGS... -o OUTPUT -x LANGUAGE SOURCE".
type compilation struct {
	// start is "clang -cc1". flags has those from both sides of the action, since clang 22 puts the level before it.
	start, flags             []string
	action                   string
	output, language, source string
}

// asCompilation returns nil for a job that generates no code.
func asCompilation(job []string) *compilation {
	const startLength, tailLength = 2, 5
	end := len(job) - tailLength
	at := slices.IndexFunc(job, func(word string) bool { return word == emitObject || word == emitAssembly })
	if at < startLength || at >= end || job[1] != "-cc1" || job[end] != "-o" || job[end+2] != "-x" {
		return nil
	}
	return &compilation{
		start:    job[:startLength],
		action:   job[at],
		flags:    slices.Concat(job[startLength:at], job[at+1:end]),
		output:   job[end+1],
		language: job[end+3],
		source:   job[end+4],
	}
}

// line is the command with another action, and with more flags, which win over the job's own.
func (c *compilation) line(action string, more ...string) []string {
	return slices.Concat(c.start, []string{action}, c.flags, more)
}

func (c *compilation) has(prefixes ...string) bool { return words.AnyHasPrefix(c.flags, prefixes...) }

func (c *compilation) optimises() bool {
	for _, flag := range slices.Backward(c.flags) {
		if strings.HasPrefix(flag, "-O") {
			return flag != "-O0"
		}
	}
	return false
}

// A module is the bitcode that clang has made of a source.
type module struct {
	path string
	// hadPasses is set if LLVM's passes for its level have run. At -O0, those only lower and instrument.
	hadPasses bool
}

func (s *session) compile(c *compilation) error {
	m := module{path: s.scratchFile("front.bc"), hadPasses: !c.optimises() || s.usesLLVMPasses}
	line := c.line(emitBitcode)
	if !m.hadPasses {
		line = append(line, noPasses)
	}
	if err := s.command(append(line, "-o", m.path, "-x", c.language, c.source)).Run(); err != nil {
		return err
	}
	return s.generate(c, m)
}

// generate writes a compilation's output from its module.
func (s *session) generate(c *compilation, m module) error {
	code, err := s.translate(c, m)
	if err == nil {
		return outfile.WriteCode(c.output, code)
	}
	removeOutput(c.output)
	if _, isReported := errors.AsType[exitStatus](err); isReported {
		return err
	}
	if !s.fallsBack || s.ctx.Err() != nil {
		return fmt.Errorf("%s: %w (with %sfallback, clang compiles such files)", c.source, err, ownPrefix)
	}
	fmt.Fprintf(os.Stderr, "%s: note: clang compiles %s: %v\n", s.Name, c.source, err)
	line := c.line(c.action, "-o", c.output, "-x", "ir", m.path)
	if m.hadPasses {
		line = append(line, noPasses)
	}
	return s.command(line).Run()
}

func (s *session) translate(c *compilation, m module) ([]byte, error) {
	if err := s.checkBackEndFlags(c); err != nil {
		return nil, err
	}
	options := translator.Options{
		Level:            translator.Om1,
		FunctionSections: c.has("-ffunction-sections"),
		DataSections:     c.has("-fdata-sections"),
		Log:              os.Stderr,
	}
	if c.action == emitAssembly {
		options.FileType = translator.Assembly
	}
	if c.optimises() {
		options.Level = translator.O2
	}
	bitcode, err := os.ReadFile(m.path)
	if !m.hadPasses && !c.has(noPasses) {
		options.Passes = "default"
		if needsLowering(c, bitcode) {
			bitcode, err = s.lower(c, m)
		}
	}
	if err != nil {
		return nil, err
	}
	options, err = s.options(options)
	if err != nil {
		return nil, err
	}
	s.preparing.Do(func() { heap.Prepare(int64(len(bitcode))) })
	result, err := translator.Translate(s.ctx, bitcode, options)
	if err != nil {
		return nil, err
	}
	return result.Output, s.reportWarnings(c, result.Warnings)
}

// instrumenting lists how the flags start that LLVM's passes carry out, whatever the level.
var instrumenting = []string{
	"-fsanitize=", "-fsanitize-coverage", "-fprofile-instrument=", "-fprofile-arcs", "-ftest-coverage", "-coverage-",
	"-finstrument-function", "-fmemory-profile", "-fenable-matrix", "-fpass-plugin=", "-pg",
}

func needsLowering(c *compilation, bitcode []byte) bool {
	// Names stand as plain text in bitcode.
	return c.has(instrumenting...) || bytes.Contains(bitcode, []byte("llvm.coro."))
}

// lower runs the passes that clang has at -O0, which split coroutines and add instrumentation.
func (s *session) lower(c *compilation, m module) ([]byte, error) {
	lowered := s.scratchFile("lowered.bc")
	if err := s.command(c.line(emitBitcode, "-O0", "-o", lowered, "-x", "ir", m.path)).Run(); err != nil {
		return nil, err
	}
	return os.ReadFile(lowered)
}

// backEndFlags lists those that clang gives straight to LLVM's code generator, so that the IR does not show them.
var backEndFlags = []struct {
	prefix, spelling string
	// changesABI is set if code would be wrong without it.
	changesABI bool
}{
	{"-femulated-tls", "-femulated-tls", true},
	{"-exception-model=sjlj", "-fsjlj-exceptions", true},
	{"-fno-use-init-array", "-fno-use-init-array", false},
	{"-fno-zero-initialized-in-bss", "-fno-zero-initialized-in-bss", false},
	{"-fbasic-block-sections", "-fbasic-block-sections", false},
	{"-fstack-size-section", "-fstack-size-section", false},
	{"-stack-usage-file", "-fstack-usage", false},
	{"-split-dwarf-output", "-gsplit-dwarf", false},
}

func (s *session) checkBackEndFlags(c *compilation) error {
	for _, flag := range backEndFlags {
		switch {
		case !c.has(flag.prefix):
		case flag.changesABI:
			return fmt.Errorf("%s is not supported", flag.spelling)
		default:
			s.warn("%s is ignored", flag.spelling)
		}
	}
	return nil
}
