package program

import (
	"path/filepath"
	"slices"
	"strings"

	"example.com/sz/internal/support/driverargs"
	"example.com/sz/internal/support/words"
)

// A Call is one run of a compiler by the user's own build.
type Call struct {
	Dir    string
	Driver Driver
	// Args have their response files expanded, and lack the side's flags.
	Args []string
	// Env holds the settings of the variables that a link reads.
	Env []string `json:",omitempty"`
}

// A Driver says which of its compilers a build has called, by a usual name for that one.
type Driver string

// The drivers.
const (
	CDriver       Driver = "cc"
	CXXDriver     Driver = "c++"
	FortranDriver Driver = "gfortran"
)

// An Action is what a call makes.
type Action uint8

// The actions.
const (
	// Other calls preprocess, answer a question, or make something that is neither an object nor a binary.
	Other Action = iota
	Precompiles
	Compiles
	Links
)

// NewCall reads the response files at once, since a build may soon delete them.
func NewCall(dir string, driver Driver, args []string) (Call, error) {
	expanded, err := driverargs.ExpandResponseFiles(args, dir)
	return Call{Dir: dir, Driver: driver, Args: expanded}, err
}

// Options returns the call's options, in their usual spelling.
func (c Call) Options() [][]string {
	options := driverargs.Split(c.Args)
	for i, option := range options {
		options[i] = driverargs.Respell(option)
	}
	return options
}

// IsOperand reports whether an option names an input file.
func IsOperand(option []string) bool { return !strings.HasPrefix(option[0], "-") }

// Action says what the call makes.
func (c Call) Action() Action {
	has := func(flags ...string) bool {
		return slices.ContainsFunc(c.Options(), func(option []string) bool { return slices.Contains(flags, option[0]) })
	}
	isQuestion := words.AnyHasPrefix(c.Args, "-print-", "--print-", "--help")
	switch {
	case isQuestion || has("-E", "-S", "-M", "-MM", "-fsyntax-only", "-emit-llvm", "-r", "-###", "--version", "-"):
		return Other
	case len(c.sources(headerEntry)) > 0:
		return Precompiles
	case has("-c"):
		return Compiles
	case slices.ContainsFunc(c.Options(), IsOperand) || has("-shared"):
		return Links
	case words.AnyHasPrefix(c.Args, "-l"): // main is in a library
		return Links
	}
	return Other
}

// Output returns the absolute path that -o gives, or else that of a default name.
func (c Call) Output(defaultName string) string {
	output := defaultName
	for _, option := range c.Options() {
		if driverargs.IsOutput(option) {
			output = strings.TrimPrefix(option[len(option)-1], "-o")
		}
	}
	return Within(c.Dir, output)
}

// Sources returns the operands that a side can compile.
func (c Call) Sources() []string { return c.sources(sourceEntry) }

// Language returns that of the first source, or nil if there is none.
func (c Call) Language() *Language {
	sources := c.Sources()
	if sources == nil {
		return nil
	}
	m, _, _ := c.module(sources[0]) // Sources has read it so
	return m.Language
}

// Headers returns the operands that the call precompiles.
func (c Call) Headers() []string { return c.sources(headerEntry) }

func (c Call) sources(wanted entryKind) (files []string) {
	for _, option := range c.Options() {
		if !IsOperand(option) || isLinkInput(option[0]) {
			continue
		}
		if _, kind, err := c.module(option[0]); err == nil && kind == wanted {
			files = append(files, option[0])
		}
	}
	return files
}

func isLinkInput(path string) bool {
	return slices.Contains([]string{".o", ".a", ".so"}, filepath.Ext(path))
}

// module reads the call as the compilation of one of its operands.
func (c Call) module(source string) (*Module, entryKind, error) {
	args := slices.Concat([]string{string(c.Driver), "-c"}, c.Args)
	return entry{Directory: c.Dir, File: source, Arguments: args}.module(c.Dir)
}
