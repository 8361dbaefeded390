package recording

// With rustc as the sides, the wrapper only notes each call that makes a crate. Its objects are of no use to a
// hybrid, so the sides repeat those calls elsewhere. The C compilers stay the build's own, and are watched only
// for the programs that they link with a Rust library.

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"example.com/sz/internal/build/cache"
	"example.com/sz/internal/program"
	"example.com/sz/internal/support/shell"
	"example.com/sz/internal/support/words"
)

// Rust is what the wrapper needs where the sides are rustc.
type Rust struct {
	// Inherited identifies each variable that we were started with. They are not recorded, as some are secrets.
	Inherited []string
}

const (
	// cargoScript takes the compiler that cargo has chosen, which gives way to the good side's.
	cargoScript = "#!/bin/sh\nshift\nexec %s \"$@\"\n"
	// docScript runs the rustdoc that can read the good side's libraries.
	docScript = "#!/bin/sh\nexec \"$(%s --print=sysroot)/bin/rustdoc\" \"$@\"\n"
)

// writeRustWrappers is [writeWrappers] for rustc.
func writeRustWrappers(bin string, compilers Compilers, s store) ([]string, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	rust := *compilers.Rust
	for _, variable := range os.Environ() {
		rust.Inherited = append(rust.Inherited, shortKey(variable))
	}
	wrappers := map[string]wrapper{"rustc": {Compilers: compilers, Driver: program.RustDriver}}
	for name, path := range cCompilers() {
		commands := map[program.Driver][]string{program.CDriver: {path}}
		wrappers[name] = wrapper{Compilers: Compilers{Commands: commands}, Driver: program.CDriver}
	}
	forCargo := filepath.Join(bin, "rustc-wrapper")
	scripts := map[string]string{
		filepath.Base(forCargo): fmt.Sprintf(cargoScript, shell.Join(filepath.Join(bin, "rustc"))),
		"rustdoc":               fmt.Sprintf(docScript, shell.Join(compilers.Commands[program.RustDriver]...)),
	}
	for name, w := range wrappers {
		w.Rust = &rust
		w.Store, w.Bin = s.dir, bin
		scripts[name], err = w.script(self)
		if err != nil {
			return nil, err
		}
	}
	if err := os.MkdirAll(bin, 0o700); err != nil {
		return nil, err
	}
	for name, text := range scripts {
		if err := renameio.WriteFile(filepath.Join(bin, name), []byte(text), 0o700); err != nil {
			return nil, err
		}
	}
	path := "PATH=" + bin + ":" + os.Getenv("PATH")
	return []string{path, "RUSTC=rustc", "RUSTC_WRAPPER=" + forCargo, "RUSTDOC=" + filepath.Join(bin, "rustdoc")}, nil
}

// cCompilers returns the path of each name by which a build may link C or C++.
func cCompilers() map[string]string {
	paths := map[string]string{}
	for _, driver := range drivers {
		for _, name := range append(slices.Clone(driver.names), os.Getenv(driver.variables[0])) {
			if path, err := exec.LookPath(name); err == nil && name == filepath.Base(name) {
				paths[name] = path
			}
		}
	}
	return paths
}

func shortKey(text string) string {
	const length = 8
	return cache.Key(text)[:length]
}

// runForRust is [wrapper.run] where the sides are rustc.
func (w wrapper) runForRust(dir string, args []string) error {
	if w.Driver != program.RustDriver {
		return w.linkStaticLibraries(dir, args)
	}
	if len(args) > 0 && strings.HasPrefix(args[0], "+") { // the side names the toolchain
		args = args[1:]
	}
	options, err := program.ReadRustOptions(dir, args)
	if err != nil {
		return w.compiler(args).Run() // which says what is wrong
	}
	all := options.Followed(program.ParseRustOptions(w.Flags))
	if !makesCrate(all) {
		return w.rustc(all).Run()
	}
	if linksByCompiler(all) {
		all = append(all, program.RustOption{Name: "-C", Value: "link-arg=-Wl,--build-id"})
	}
	if err := w.rustc(all).Run(); err != nil {
		return err
	}
	crate := program.Crate{
		Dir:      dir,
		Root:     options.Last(""),
		Compiler: w.Commands[w.Driver],
		Options:  options.Without(""),
		Env:      slices.DeleteFunc(os.Environ(), w.isUnrecorded),
		Finished: time.Now(),
	}
	crate.Name, crate.Outputs, err = w.namesOf(dir, all)
	if err != nil {
		return err
	}
	return w.recordCrate(crate)
}

// rustc returns the good side's, with options that hold its flags.
func (w wrapper) rustc(all program.RustOptions) *exec.Cmd {
	w.Flags = nil
	return w.compiler(all.Args())
}

// makesCrate is false for a question, for a probe from standard input, and for a check that generates no code.
func makesCrate(options program.RustOptions) bool {
	isQuestion := slices.ContainsFunc(options.Values("--print"), func(value string) bool {
		return !words.HasAnyPrefix(value, "link-args", "native-static-libs")
	})
	isQuestion = isQuestion || slices.ContainsFunc([]string{"-V", "-vV", "--version", "-h", "--help"}, options.Has)
	links := !options.Has("--emit") || words.AnyHasPrefix(options.List("--emit"), "link")
	return links && !isQuestion && options.Has("") && options.Last("") != "-"
}

// linksByCompiler reports whether rustc's linker takes a C compiler's flags.
func linksByCompiler(options program.RustOptions) bool {
	isForLinux := !options.Has("--target") || strings.Contains(options.Last("--target"), "-linux-")
	return isForLinux && (!options.Has("-Clinker") || program.DriverName.MatchString(options.Last("-Clinker")))
}

// isUnrecorded is also true of the variables that lead to us, or to a jobserver that will have gone.
func (w wrapper) isUnrecorded(variable string) bool {
	return slices.Contains(w.Rust.Inherited, shortKey(variable)) || words.HasAnyPrefix(variable,
		"PATH=", "RUSTC_WRAPPER=", "CARGO_MAKEFLAGS=", "MAKEFLAGS=", "MFLAGS=", "SZBISECT_")
}

// namesOf asks rustc, since attributes in the source can give a crate's name and types.
func (w wrapper) namesOf(dir string, all program.RustOptions) (name string, outputs []string, err error) {
	question := program.ParseRustOptions([]string{"--print=crate-name", "--print=file-names"})
	cmd := w.rustc(slices.Concat(all.Without("--print", "--emit"), question))
	cmd.Stdout = nil
	cmd.Stderr = nil
	answer, err := cmd.Output()
	if err != nil {
		return "", nil, errors.New("rustc does not name the files of " + all.Last(""))
	}
	lines := strings.Split(strings.TrimSpace(string(answer)), "\n")
	return lines[0], all.OutputPaths(dir, lines[1:]), nil
}

func (w wrapper) recordCrate(crate program.Crate) error {
	s := store{w.Store}
	if len(crate.Outputs) == 0 || strings.HasPrefix(crate.Name, "build_script_") {
		return nil
	}
	if err := s.writeJSON(crate, "crates", cache.Key(crate.Outputs...)); err != nil {
		return err
	}
	if archive, ok := readRegular(crate.Output(".a")); ok {
		if err := s.write([]byte(crate.Output(".a")), "archives", cache.Sum(archive)); err != nil {
			return err
		}
	}
	output := crate.Linked()
	if output == "" || crate.Options.IsProcMacro() {
		return nil
	}
	call := program.Call{Dir: crate.Dir, Driver: program.RustDriver}
	return s.addLink(link{Call: call, Output: output, Crates: []string{output}})
}
