package explain

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"example.com/sz/internal/build"
	"example.com/sz/internal/hybrid/inspect"
	"example.com/sz/internal/search/reduce"
	"example.com/sz/internal/support/shell"
)

// reproducer is the files for a bug report to a compiler's maintainers, and what their README says of them.
type reproducer struct {
	*diagnosis
	files map[string][]byte
	// Commands are run in the reproducer's directory. Checked says what running them has shown.
	Commands []string
	Checked  string
	// source is the name of the preprocessed file, and optPass is opt's for the guilty pass, if there are those.
	source, optPass string
	// linked has the sources of link-time optimisation, and crate those of Rust.
	linked []linkedSource
	crate  *crate
	check  *reduce.Check
}

func (d *diagnosis) writeReproducer(ctx context.Context) error {
	if d.workbench == nil {
		return d.noWorkbench
	}
	r := &reproducer{diagnosis: d, files: map[string][]byte{}}
	add := r.addFile
	if d.compiler.Rustc || d.workbench.UsesLTO() {
		add = r.addPipeline
	}
	err := add(ctx)
	if err != nil {
		return err
	}
	if len(r.Commands) > 0 {
		const header = "#!/bin/sh\nset -e\ncd \"$(dirname \"$0\")\"\n"
		r.files["run.sh"] = []byte(header + strings.Join(r.Commands, "\n") + "\n")
	}
	r.files["README.md"], err = r.readme(ctx)
	if err != nil {
		return err
	}
	return r.save()
}

// addFile adds the source and the IR of a file that is compiled by itself.
func (r *reproducer) addFile(ctx context.Context) error {
	d := r.diagnosis
	source, text, err := d.workbench.Preprocessed(ctx)
	if err != nil {
		return err
	}
	if source != "" {
		r.source = source
		r.files[source] = text
	}
	if d.before == nil && source == "" {
		d.before, err = d.workbench.Input(ctx)
		if err != nil {
			return err
		}
	}
	switch {
	case d.after != nil:
		err = r.addPass(ctx)
	case d.before != nil:
		err = r.addCodeGeneration(ctx)
	}
	if err != nil && source == "" {
		return err
	}
	if err != nil {
		d.note("The reproducer has no IR: %s.", brief(err))
	}
	if source == "" {
		return nil
	}
	isLTO := func(flag string) bool { return strings.HasPrefix(flag, "-flto") }
	if slices.ContainsFunc(d.Build.Bad.Words(), isLTO) && !slices.ContainsFunc(d.compiler.Flags, isLTO) {
		d.note("It fails without link-time optimisation too, so the reproducer has none.")
	}
	paths, err := r.addCompanions(ctx, d.workbench)
	flags := withoutPreprocessing(d.compiler.Flags)
	r.addCommand([]string{d.compilerName()}, flags, paths, []string{"-S", source, "-o", "source.s"})
	return err
}

// companionDir holds the .mod files and the included ones that Fortran needs.
const companionDir = "include"

// addCompanions adds those of a file, and returns the flags that find them.
func (r *reproducer) addCompanions(ctx context.Context, file *build.Workbench) (flags []string, _ error) {
	companions, err := file.Companions(ctx)
	for name, data := range companions {
		r.files[filepath.Join(companionDir, name)] = data
		flags = []string{"-I" + companionDir}
	}
	return flags, err
}

func (r *reproducer) addCommand(parts ...[]string) {
	r.Commands = append(r.Commands, shell.Join(slices.Concat(parts...)...))
}

// addPass adds the function before and after the faulty pass, and the command that runs that alone.
func (r *reproducer) addPass(ctx context.Context) error {
	before, err := r.extract(ctx, r.before)
	if err != nil {
		return err
	}
	after, err := r.extract(ctx, r.after)
	if err != nil {
		return err
	}
	r.files["before.ll"], r.files["after.ll"] = before, after
	opt, shown, err := r.tool("opt")
	if err != nil {
		return err
	}
	r.Checked = "The program passes with the function as it is in `before.ll`, and fails with it as in `after.ll`."
	for _, pass := range spellings(ctx, opt, r.guilty.name) {
		text, _, err := runTool(ctx, opt, before, "-passes="+pass, "-S")
		if err == nil && sameFunctions(text, after) {
			r.addCommand([]string{shown, "-passes=" + pass, "-S", "before.ll", "-o", "result.ll"})
			r.optPass = pass
			r.Checked += " The first command turns the one into the other."
			return nil
		}
	}
	r.Checked += " The pass does not do the same to the function on its own."
	return nil
}

// addCodeGeneration adds the function as the back end gets it, and the commands that compile it.
func (r *reproducer) addCodeGeneration(ctx context.Context) error {
	function, err := r.extract(ctx, r.before)
	if err != nil {
		return err
	}
	r.files["function.ll"] = function
	if spec := r.Build.Bad.Words(); spec[0] == "sz" {
		r.addCommand([]string{"szc"}, spec[1:], []string{"function.ll", "-o", "function.o"})
	}
	if r.result.Stage != backEnd || !r.usesLLVM() {
		return nil
	}
	alone, err := r.addBackEndCommand(ctx, function)
	if err != nil {
		return err
	}
	whole, err := r.workbench.Generate(ctx, r.Build.Bad.Words(), r.before)
	if err != nil {
		return err
	}
	mnemonics := r.mnemonics(ctx, alone)
	if len(mnemonics) > 0 && slices.Equal(mnemonics, r.mnemonics(ctx, whole.Data)) {
		r.Checked = "The first command gives the same instructions as the failing program has."
	} else {
		r.Checked = "On its own, the function does not get quite the instructions that it has in the failing program."
	}
	return nil
}

// addBackEndCommand adds the command that makes assembly of function.ll, and returns the object for it.
func (r *reproducer) addBackEndCommand(ctx context.Context, function []byte) ([]byte, error) {
	flags, assembly, object := r.backEndFlags()
	command := slices.Concat([]string{r.compilerName()}, flags, assembly, []string{"-o", "wrong.s"})
	args := slices.Concat(flags, object, []string{"-o", "-"})
	if r.compiler.Clang {
		r.addCommand(command, []string{"function.ll"})
		code, _, err := runTool(ctx, r.compiler.Path, function, append(args, "-")...)
		return code, err
	}
	assembler, shown, err := r.tool("llvm-as")
	if err != nil {
		return nil, err
	}
	bitcode, _, err := runTool(ctx, assembler, function)
	if err != nil {
		return nil, err
	}
	code, _, err := runTool(ctx, r.compiler.Path, bitcode, args...)
	if err != nil {
		return nil, err
	}
	// A wrapper of llc may take only what the search gives it, which is bitcode, and need not fail on anything else.
	if fromText, _, err := runTool(ctx, r.compiler.Path, function, args...); err == nil && bytes.Equal(fromText, code) {
		r.Commands = append(r.Commands, shell.Join(command...)+" <function.ll")
	} else {
		r.Commands = append(r.Commands, shell.Join(shown)+" <function.ll | "+shell.Join(command...))
	}
	return code, nil
}

// backEndFlags returns the flags that run only the bad side's back end on IR, and those to add for
// assembly and for an object.
func (r *reproducer) backEndFlags() (flags, assembly, object []string) {
	flags = r.compiler.Flags
	if r.compiler.Clang {
		flags = append(withoutPreprocessing(flags), "-Xclang", "-disable-llvm-passes", "-x", "ir")
		return flags, []string{"-S"}, []string{"-c"}
	}
	setsRelocation := func(flag string) bool { return strings.Contains(flag, "-relocation-model") }
	if !slices.ContainsFunc(flags, setsRelocation) {
		flags = append(slices.Clone(flags), "-relocation-model=pic")
	}
	return flags, nil, []string{"-filetype=obj"}
}

// mnemonics lists the culprit's mnemonics in an object.
func (r *reproducer) mnemonics(ctx context.Context, object []byte) (mnemonics []string) {
	code, _ := inspect.Disassemble(ctx, object, r.symbols) // no code counts as a mismatch
	for _, instruction := range code {
		mnemonic, _, _ := strings.Cut(instruction.Text, " ")
		mnemonics = append(mnemonics, mnemonic)
	}
	return mnemonics
}

// save writes the directory atomically.
func (r *reproducer) save() error {
	dir := filepath.Join(r.Scratch, filepath.Base(r.Reproducer))
	err := os.Mkdir(dir, 0o777)
	for name, data := range r.files {
		mode := os.FileMode(0o666)
		if name == "run.sh" {
			mode = 0o777
		}
		path := filepath.Join(dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, data, mode))
	}
	if err == nil {
		err = os.Rename(dir, r.Reproducer)
	}
	if err != nil {
		return fatalError{err}
	}
	r.result.Reproducer = r.Reproducer
	r.reproducer = r
	return nil
}

// update writes the README again, and some other files.
func (r *reproducer) update(ctx context.Context, names ...string) (err error) {
	r.files["README.md"], err = r.readme(ctx)
	for _, name := range append(names, "README.md") {
		if err == nil {
			err = renameio.WriteFile(filepath.Join(r.Reproducer, name), r.files[name], 0o666)
		}
	}
	if err != nil {
		return fatalError{err}
	}
	return nil
}

// withoutPreprocessing drops the flags that a preprocessed file has no use for, and that name paths.
func withoutPreprocessing(flags []string) (kept []string) {
	for i := 0; i < len(flags); i++ {
		switch preprocessorFlag.FindString(flags[i]) {
		case "":
			kept = append(kept, flags[i])
		case flags[i]: // its value is the next word
			i++
		}
	}
	return kept
}

var preprocessorFlag = regexp.MustCompile(`^-(I|J|D|U|include|imacros|isystem|iquote|idirafter)`)
