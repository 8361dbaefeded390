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
// so that the two generators' code meets.
type Program struct {
	Name string
	// Emit writes the modules into dir. Key holds all that they depend on.
	Emit func(dir string) error
	Key  []any
	// Target also says how the program is linked.
	Target rig.Target
	LLC    rig.LLC
	// LinkFlags are for clang's driver.
	LinkFlags []string
	// Seconds limits the run of llc's build.
	Seconds int
	// Observe, if set, replaces running ./program for its output.
	Observe func(dir string) (string, error)
}

// slowdown is how much longer than llc's limit our build may run.
const slowdown = 5

// Reference returns the cached directory with the modules and the output of llc's build.
// A rig.Failure means that the program does not work with LLVM alone.
func (p Program) Reference() (string, error) {
	key := []any{p.Key, p.LLC, p.LLC.LLVM.Stamp(), p.LinkFlags, p.Seconds, p.Target}
	return rig.Cached("program", key, func(dir string) error {
		if err := p.Emit(dir); err != nil {
			return err
		}
		scratch, err := os.MkdirTemp("", "proof")
		if err != nil {
			return err
		}
		defer rig.Remove(scratch)
		for _, peer := range modules(dir, "peer*") {
			if err := p.LLC.Compile(dir, peer, peer+".o"); err != nil {
				return err
			}
		}
		output, err := p.buildAndRun(dir, scratch, p.Seconds, func(module, object string) error {
			return p.LLC.Compile(scratch, module, object)
		})
		if err != nil {
			return err
		}
		return rig.Write(dir, "expected.txt", output)
	})
}

// Check builds the program with szc, through a file type, and compares it with llc's build.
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
	got, err := p.buildAndRun(dir, scratch, p.Seconds*slowdown, func(module, object string) error {
		if filetype == "obj" {
			_, err := szc.Translate(scratch, module, object)
			return err
		}
		if _, err := szc.Translate(scratch, module, object+".s", "-filetype="+filetype); err != nil {
			return err
		}
		return rig.Run(scratch, rig.LLVM(19).Tool("llvm-mc"), "-triple="+szc.Target.Triple, "-filetype=obj", "-o", object, object+".s")
	})
	if err != nil && got != "" {
		return fmt.Errorf("%w\n%s", err, difference(got, string(want)))
	}
	if err == nil && got != string(want) {
		return fmt.Errorf("wrong output: %s", difference(got, string(want)))
	}
	return err
}

func (p Program) buildAndRun(dir, scratch string, seconds int, compile func(module, object string) error) (string, error) {
	var inputs []string
	for _, module := range modules(dir, "*") {
		name := strings.TrimSuffix(filepath.Base(module), ".bc")
		input := name + ".o"
		if strings.HasPrefix(name, "peer") {
			input = module + ".o"
		} else if err := compile(module, input); err != nil {
			return "", err
		}
		// A target that links statically takes a library's object as it is.
		if strings.HasPrefix(name, "lib") && !slices.Contains(p.Target.LinkFlags, "-static") {
			library := "./" + name + ".so"
			if _, err := p.Target.Link(scratch, library, slices.Concat(p.LinkFlags, []string{"-shared"}), input); err != nil {
				return "", err
			}
			input = library
		}
		inputs = append(inputs, input)
	}
	if _, err := p.Target.Link(scratch, "program", p.LinkFlags, inputs...); err != nil {
		return "", err
	}
	if p.Observe != nil {
		return p.Observe(scratch)
	}
	wall := time.Duration(seconds) * 10 * time.Second
	output, _, err := rig.Command{Dir: scratch, Args: []string{"./program"}, Seconds: seconds, Wall: max(wall, 2*time.Minute)}.Run()
	return output, err
}

func modules(dir, pattern string) []string {
	names, _ := filepath.Glob(filepath.Join(dir, pattern+".bc")) // The patterns are constant and valid.
	return names
}

// contents gathers what can be read of a reference, as evidence.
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

func difference(got, want string) string {
	ours, theirs := append(strings.Split(got, "\n"), "(the end)"), append(strings.Split(want, "\n"), "(the end)")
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
