package rig

import (
	"fmt"
	"slices"
)

// LLVM is a major version of LLVM, as Debian installs it.
type LLVM int

// Tool is the path of one of its programs.
func (v LLVM) Tool(name string) string { return fmt.Sprintf("/usr/lib/llvm-%d/bin/%s", v, name) }

// Stamp changes when the installation does.
func (v LLVM) Stamp() string { return Stamp(v.Tool("llc")) }

// LLC is the reference code generator at one level.
type LLC struct {
	LLVM  LLVM
	Level string
}

func (l LLC) String() string { return fmt.Sprintf("llc-%d %s", l.LLVM, l.Level) }

// Compile makes a position-independent object, as szc does.
func (l LLC) Compile(target Target, dir, module, object string) error {
	args := []string{l.LLVM.Tool("llc"), l.Level, "-relocation-model=pic", "-filetype=obj", "-o", object, module}
	return Run(dir, append(args, target.LLCFlags...)...)
}

// Szc is the translator under proof, at one level and for one target.
type Szc struct {
	Path, Level string
	// Passes is the value of -passes, if it is given.
	Passes string
	Target Target
}

// Args is a whole command line.
func (s Szc) Args(module, output string, flags ...string) []string {
	args := []string{s.Path, "-verify", "-" + s.Level, "-target=" + s.Target.Name}
	if s.Passes != "" {
		args = append(args, "-passes="+s.Passes)
	}
	args = slices.Concat(args, s.Target.SzcFlags, flags)
	return append(args, "-o", output, module)
}

// Translate runs szc in dir and returns its standard error.
func (s Szc) Translate(dir, module, output string, flags ...string) (string, error) {
	_, stderr, err := Command{Dir: dir, Args: s.Args(module, output, flags...), Seconds: 20}.Run()
	return stderr, err
}
