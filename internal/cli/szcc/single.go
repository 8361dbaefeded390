package szcc

// This file compiles one source to one object with a single start of clang.

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/sz/internal/support/driverargs"
	"example.com/sz/internal/support/words"
)

// A single is a command that compiles one source to one object.
type single struct {
	// args has all but -o.
	args           []string
	source, output string
	optimises      bool
}

var (
	sourceExtensions = []string{".c", ".i", ".cc", ".cpp", ".cxx", ".c++", ".C", ".ii"}
	// needsPlan lists how the flags start that change the driver's jobs, or name other files after the output.
	needsPlan = []string{
		"-S", "-x", "-v", "-MJ", "-Wp,-M", "-emit-", "-save-", "-working-directory", "-gen-", "-gsplit-dwarf",
		"-coverage", "-ftest-coverage", "-fprofile-arcs", "-ftime-trace", "-fstack-usage", "-fproc-stat",
		"-fsave-optimization-record", "-foptimization-record", "-fmodule-", "-fopenmp-targets", "-fembed-bitcode",
		"-fno-integrated-", "-no-integrated-", "-print-", "-dump", "-rewrite-", "-ccc-", "-module-", "-verify-pch",
		"-extract-api", "--",
	}
	// plainLongFlags lists the usual ones that start with two dashes.
	plainLongFlags = []string{"--target=", "--sysroot=", "--param", "--gcc-toolchain="}
)

// asSingle returns nil unless the options are surely those of a single.
func asSingle(options [][]string) *single {
	c := &single{}
	for _, option := range options {
		word := option[0]
		switch {
		case driverargs.IsOutput(option):
			c.output = strings.TrimPrefix(strings.Join(option, ""), "-o")
			continue
		case isOperand(word):
			if c.source != "" || word[0] == '@' || !slices.Contains(sourceExtensions, filepath.Ext(word)) {
				return nil
			}
			c.source = word
		case words.HasAnyPrefix(word, needsPlan...) && !words.HasAnyPrefix(word, plainLongFlags...):
			return nil
		case word == "-Xclang" && !words.HasAnyPrefix(option[len(option)-1], "-f", "/"):
			return nil // it may choose another action
		case strings.HasPrefix(word, "-O"):
			c.optimises = word != "-O0"
		}
		c.args = append(c.args, option...)
	}
	has := func(prefixes ...string) bool {
		return slices.ContainsFunc(options, func(o []string) bool { return words.HasAnyPrefix(o[0], prefixes...) })
	}
	if c.source == "" || !slices.ContainsFunc(options, func(o []string) bool { return o[0] == "-c" }) {
		return nil
	}
	if c.output == "" {
		c.output = withExtension(filepath.Base(c.source), ".o")
	}
	// The driver would take these from -o.
	if has("-MD", "-MMD") && !has("-MF") {
		c.args = append(c.args, "-MF", withExtension(c.output, ".d"))
	}
	if has("-MD", "-MMD") && !has("-MT", "-MQ") {
		c.args = append(c.args, "-MQ", c.output)
	}
	return c
}

func withExtension(path, extension string) string {
	return strings.TrimSuffix(path, filepath.Ext(path)) + extension
}

func (s *session) compileSingle() error {
	c := s.single
	m := module{path: s.scratchFile("front.bc"), hadPasses: !c.optimises || s.usesLLVMPasses}
	args := append(slices.Clip(c.args), "-Xclang", emitBitcode, "-o", m.path)
	if !m.hadPasses {
		args = append(args, "-Xclang", noPasses)
	}
	logPath := s.scratchFile("jobs")
	cmd := s.command(s.driverCommand(args))
	cmd.Env = append(os.Environ(), "CC_PRINT_OPTIONS=1", "CC_PRINT_OPTIONS_FILE="+logPath)
	if err := cmd.Run(); err != nil {
		removeOutput(c.output)
		return err
	}
	log, err := os.ReadFile(logPath)
	jobs, _ := splitListing(string(log))
	if err != nil || len(jobs) != 1 || asCompilation(jobs[0]) == nil {
		return fmt.Errorf("%s: clang did not log the one compilation that was expected", c.source)
	}
	job := asCompilation(jobs[0])
	job.flags = slices.DeleteFunc(job.flags, func(flag string) bool { return flag == emitBitcode || flag == noPasses })
	job.output = c.output
	return s.generate(job, m)
}
