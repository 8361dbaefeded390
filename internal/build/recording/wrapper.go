package recording

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"example.com/sz/internal/build/cache"
	"example.com/sz/internal/program"
	"example.com/sz/internal/support/shell"
)

// WrapperFlag makes one of our commands the wrapper, if it is the first argument.
const WrapperFlag = "-internal-compiler"

// A wrapper is all that one of the scripts knows. It passes that on as JSON.
type wrapper struct {
	Compilers
	Driver program.Driver
	// Store is the directory of the records, and Bin that of the scripts.
	Store, Bin string
}

// script stays a compiler if the command that wrote it has gone.
const script = `#!/bin/sh
[ -x %[1]s ] && exec %[1]s %[2]s "$@"
exec %[3]s "$@" %[4]s
`

// script returns the text of the one that has the command self act as this wrapper.
func (w wrapper) script(self string) (string, error) {
	settings, err := json.Marshal(w)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf(script, shell.Join(self), shell.Join(WrapperFlag, string(settings)),
		shell.Join(slices.Concat(w.Commands[w.Driver], w.TargetFlags)...), shell.Join(w.Flags...)), nil
}

// drivers says how builds find each compiler.
var drivers = []struct {
	program.Driver
	variables, names []string
}{
	{program.CDriver, []string{"CC"}, []string{"cc", "gcc", "clang"}},
	{program.CXXDriver, []string{"CXX"}, []string{"c++", "g++", "clang++"}},
	{program.FortranDriver, []string{"FC", "F77"}, []string{"gfortran", "f95", "f77"}},
}

// writeWrappers makes a script for each usual name of a compiler, and returns the variables that lead to them.
func writeWrappers(bin string, compilers Compilers, s store) (env []string, err error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(bin, 0o700); err != nil {
		return nil, err
	}
	var taken []string
	for _, driver := range drivers {
		command := compilers.Commands[driver.Driver]
		if command == nil {
			continue
		}
		text, err := wrapper{Compilers: compilers, Driver: driver.Driver, Store: s.dir, Bin: bin}.script(self)
		if err != nil {
			return nil, err
		}
		name := compilers.variableName(command, driver.names, taken)
		taken = append(taken, name)
		for _, each := range compilers.scriptNames(driver.Driver, name, driver.names) {
			if err := renameio.WriteFile(filepath.Join(bin, each), []byte(text), 0o700); err != nil {
				return nil, err
			}
		}
		for _, variable := range driver.variables {
			env = append(env, variable+"="+name)
		}
	}
	linkers := []string{string(linkerDriver)}
	if compilers.Triple != "" {
		linkers = append(linkers, compilers.Triple+"-ld")
	}
	for _, name := range linkers {
		if err := writeLinkerWrapper(self, bin, name, s); err != nil {
			return nil, err
		}
	}
	// A hit in ccache would hide a compilation from us.
	return append(env, "PATH="+bin+":"+os.Getenv("PATH"), "CCACHE_DISABLE=1"), nil
}

// RunWrapper takes the arguments that follow [WrapperFlag], and returns the compiler's exit status.
func RunWrapper(args []string) (int, error) {
	var w wrapper
	if len(args) == 0 || json.Unmarshal([]byte(args[0]), &w) != nil {
		return 1, errors.New(WrapperFlag + " is only for the scripts that -build writes")
	}
	err := w.run(args[1:])
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		return exit.ExitCode(), nil
	}
	if err != nil {
		return 1, err
	}
	return 0, nil
}

func (w wrapper) run(args []string) error {
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	if w.Rust != nil {
		return w.runForRust(dir, args)
	}
	call, err := program.NewCall(dir, w.Driver, args)
	if err != nil {
		return w.compiler(args).Run() // which says what is wrong
	}
	if isPartialLink(call) {
		return w.linkPartially(call, args)
	}
	if w.Driver == linkerDriver {
		return w.compiler(args).Run()
	}
	call.Args = append(call.Args, includeFlags(call)...)
	action := call.Action()
	if action == program.Links {
		return w.link(call, args)
	}
	if err := w.compiler(args).Run(); err != nil {
		return err
	}
	switch action {
	case program.Compiles:
		return w.recordObjects(call)
	case program.Precompiles:
		header := program.Within(dir, call.Headers()[0])
		return store{w.Store}.write([]byte(header), "headers", filepath.Base(header))
	case program.Links, program.Other:
	}
	return nil
}

// compiler returns the good side's, which must not find the scripts on its own PATH.
func (w wrapper) compiler(args []string, extra ...string) *exec.Cmd {
	command := w.Commands[w.Driver]
	cmd := exec.Command(command[0], slices.Concat(command[1:], w.TargetFlags, args, w.Flags, extra)...)
	path := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { return dir == w.Bin })
	cmd.Env = append(cmd.Environ(), "PATH="+strings.Join(path, ":"))
	cmd.Stdin = os.Stdin
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	return cmd
}

func (w wrapper) recordObjects(call program.Call) error {
	s := store{w.Store}
	for _, source := range call.Sources() {
		base := filepath.Base(source)
		output := call.Output(strings.TrimSuffix(base, filepath.Ext(base)) + ".o")
		data, ok := readRegular(output)
		if !ok {
			continue
		}
		hash, err := s.addObject(data)
		if err != nil {
			return err
		}
		if err := s.write(nil, "names", filepath.Base(output), hash); err != nil {
			return err
		}
		record := program.Compiled{Call: call, Source: source, Sum: sumOf(program.Within(call.Dir, source))}
		if err := s.writeJSON(record, "compiled", hash, cache.Key(output)); err != nil {
			return err
		}
	}
	return nil
}

// sumOf returns the hash of a file, or "" if it has gone.
func sumOf(path string) string {
	data, ok := readRegular(path)
	if !ok {
		return ""
	}
	return cache.Sum(data)
}

// readRegular is false for what has gone, and for an output such as /dev/null.
func readRegular(path string) ([]byte, bool) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, false
	}
	data, err := os.ReadFile(path)
	return data, err == nil
}

// runTraced runs a link whose linker lists its inputs, and reads that list.
func (w wrapper) runTraced(call program.Call, args []string, extra ...string) (listing, error) {
	cmd := w.compiler(args, extra...)
	var trace bytes.Buffer
	cmd.Stdout = &trace
	linkErr := cmd.Run()
	listed, err := readTrace(trace.String(), call.Dir, store{w.Store})
	if err != nil {
		return listed, err
	}
	_, _ = io.WriteString(os.Stdout, listed.rest) // such as the linker's version, which builds read
	return listed, linkErr
}

// link has the linker list its inputs. Asked twice, GNU ld names the members of archives too.
func (w wrapper) link(call program.Call, args []string) error {
	listed, err := w.runTraced(call, args, append(slices.Clone(w.LinkFlags), "-Wl,--build-id,-t,-t")...)
	if err != nil {
		return err
	}
	record := link{Call: call, Output: call.Output("a.out"), Inputs: listed.inputs, Unrecorded: listed.unrecorded}
	record.Call.Env = linkEnvironment()
	if err := (store{w.Store}).keepRustcFiles(&record); err != nil {
		return err
	}
	return store{w.Store}.addLink(record)
}
