// Package testprog builds whole programs with llc and with szc, and compares what they do.
package testprog

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/sz/proof/internal/rig"
)

// Program is a way to get bitcode modules that link into an executable.
//
// A module named lib*.bc becomes a shared library. One named peer*.bc is always compiled by llc,
// so that szc's code and llc's call each other.
type Program struct {
	Name string
	// Emit writes the modules into dir. Key holds all that they depend on.
	Emit func(dir string) error
	Key  []any
	// EmitUnoptimised, if set, writes the modules that szc gets instead when it runs passes.
	EmitUnoptimised func(dir string) error
	// Target also says how the program is linked.
	Target rig.Target
	LLC    rig.LLC
	// LinkFlags are for clang's driver.
	LinkFlags []string
	// Seconds limits the run of llc's build.
	Seconds int
	// MayNotEnd keeps that limit under an emulator too, since nearly all such programs that reach it would never end.
	MayNotEnd bool
	// Observe, if set, replaces running ./program for its output.
	Observe func(dir string) (string, error)
	// Twin is set if llc cannot build the program for this target. It is the same program for another, whose output
	// is expected. Then szc compiles the peers too.
	Twin *Program
}

// slowdown is how much longer than llc's limit our build may run.
const slowdown = 5

// Reference returns the cached directory with the modules and the output of llc's build.
// A rig.Failure means that the program does not work with LLVM alone.
func (p Program) Reference() (string, error) {
	key := []any{p.Key, p.LLC, p.LLC.LLVM.Stamp(), p.LinkFlags, p.Seconds, p.Target}
	if p.Twin != nil {
		key = append(key, p.Twin.Target)
	}
	return rig.Cached("program", key, func(dir string) error {
		if err := p.Emit(dir); err != nil {
			return err
		}
		if p.Twin != nil {
			return p.Twin.copyExpected(dir)
		}
		scratch, err := os.MkdirTemp("", "proof")
		if err != nil {
			return err
		}
		defer rig.Remove(scratch)
		for _, peer := range modules(dir, "peer*") {
			if err := p.LLC.Compile(p.Target, dir, peer, peer+".o"); err != nil {
				return err
			}
		}
		seconds := p.Target.Seconds(p.Seconds)
		if p.MayNotEnd {
			seconds = p.Seconds
		}
		output, err := p.buildAndRun(dir, scratch, seconds, func(module, object string) error {
			return p.LLC.Compile(p.Target, scratch, module, object)
		})
		if err != nil {
			return err
		}
		return rig.Write(dir, "expected.txt", output)
	})
}

// copyExpected writes the output of llc's build into a directory.
func (p Program) copyExpected(dir string) error {
	reference, err := p.Reference()
	if err != nil {
		return err
	}
	output, err := os.ReadFile(filepath.Join(reference, "expected.txt"))
	if err != nil {
		return err
	}
	return rig.Write(dir, "expected.txt", string(output))
}

// Check builds the program with one of szc's file types, and compares it with llc's build.
func (p Program) Check(szc rig.Szc, filetype string) rig.Result {
	dir, err := p.Reference()
	if rig.AsFailure(err) != nil {
		return rig.Result{Name: p.Name, Verdict: rig.NoVerdict, Detail: err.Error()}
	}
	if err == nil {
		err = p.compare(szc, filetype, dir)
	}
	if err != nil {
		return rig.Result{Name: p.Name, Verdict: rig.Failed, Detail: err.Error(), Files: contents(dir)}
	}
	return rig.Result{Name: p.Name, Verdict: rig.Passed}
}

func (p Program) compare(szc rig.Szc, filetype, dir string) error {
	want, err := os.ReadFile(filepath.Join(dir, "expected.txt"))
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "proof")
	if err != nil {
		return err
	}
	defer rig.Remove(scratch)
	inputs := dir
	if szc.Passes != "" && p.EmitUnoptimised != nil {
		inputs, err = rig.Cached("unoptimised", []any{dir}, p.EmitUnoptimised)
		if err != nil {
			return err
		}
	}
	got, err := p.buildAndRun(dir, scratch, p.Target.Seconds(p.Seconds*slowdown), func(module, object string) error {
		return translate(szc, filetype, scratch, filepath.Join(inputs, filepath.Base(module)), object)
	})
	switch {
	case err != nil && got != "":
		return fmt.Errorf("%w\n%s", err, difference(got, string(want)))
	case err != nil:
		return err
	case got != string(want):
		return fmt.Errorf("wrong output: %s", difference(got, string(want)))
	}
	return nil
}

// translate makes an object with szc. For a file type that is text, llvm-mc assembles szc's output.
func translate(szc rig.Szc, filetype, dir, module, object string) error {
	if filetype == "obj" {
		_, err := szc.Translate(dir, module, object)
		return err
	}
	assembly := object + ".s"
	if _, err := szc.Translate(dir, module, assembly, "-filetype="+filetype); err != nil {
		return err
	}
	assembler := rig.LLVM(19).Tool("llvm-mc")
	return rig.Run(dir, assembler, "-triple="+szc.Target.Triple, "-filetype=obj", "-o", object, assembly)
}

// A compiler makes an object of a module.
type compiler func(module, object string) error

// buildAndRun builds the modules of dir into a program in scratch, and returns its output.
func (p Program) buildAndRun(dir, scratch string, seconds int, compile compiler) (string, error) {
	var inputs []string
	for _, module := range modules(dir, "*") {
		input, err := p.linkInput(scratch, module, compile)
		if err != nil {
			return "", err
		}
		inputs = append(inputs, input)
	}
	if _, err := p.Target.Link(scratch, "program", p.LinkFlags, inputs...); err != nil {
		return "", err
	}
	if p.Observe != nil {
		return p.Observe(scratch)
	}
	wall := max(time.Duration(10*seconds)*time.Second, 2*time.Minute)
	output, _, err := rig.Command{Dir: scratch, Args: p.Target.Run("./program"), Seconds: seconds, Wall: wall}.Run()
	return output, err
}

// linkInput builds a module into an object or a shared library, and returns the path of that.
func (p Program) linkInput(scratch, module string, compile compiler) (string, error) {
	name := strings.TrimSuffix(filepath.Base(module), ".bc")
	if strings.HasPrefix(name, "peer") && p.Twin == nil {
		return module + ".o", nil // Reference has compiled it
	}
	object := name + ".o"
	if err := compile(module, object); err != nil {
		return "", err
	}
	// A target that links statically takes a library's object as it is.
	if !strings.HasPrefix(name, "lib") || slices.Contains(p.Target.LinkFlags, "-static") {
		return object, nil
	}
	library := "./" + name + ".so"
	flags := slices.Concat(p.LinkFlags, []string{"-shared"})
	_, err := p.Target.Link(scratch, library, flags, object)
	return library, err
}

func modules(dir, pattern string) []string {
	names, _ := filepath.Glob(filepath.Join(dir, pattern+".bc")) // The patterns are constant and valid.
	return names
}

// contents returns the readable files of a reference's directory, as the evidence of a failure.
func contents(dir string) map[string]string {
	files := map[string]string{}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if text, err := os.ReadFile(filepath.Join(dir, entry.Name())); err == nil {
			files[entry.Name()] = string(text)
		}
	}
	return files
}

// difference describes the first line on which two outputs differ.
func difference(got, want string) string {
	ours := strings.Split(got+"\n(the end)", "\n")
	theirs := strings.Split(want+"\n(the end)", "\n")
	for i := range min(len(ours), len(theirs)) {
		if ours[i] != theirs[i] {
			return fmt.Sprintf("line %d is %q, but with llc %q", i+1, ours[i], theirs[i])
		}
	}
	return "the output was right"
}

// Clang compiles each source to a module in dir.
func Clang(dir string, target rig.Target, v rig.LLVM, flags []string, sources ...string) error {
	for _, source := range sources {
		args := slices.Concat(target.Clang(v, "-c", "-emit-llvm", source), flags)
		if strings.HasPrefix(filepath.Base(source), "lib") {
			args = append(args, "-fPIC")
		}
		if err := rig.Run(dir, args...); err != nil {
			return err
		}
	}
	return nil
}
