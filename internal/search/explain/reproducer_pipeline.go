package explain

// Under rustc or link-time optimisation, no one preprocessed file shows the fault. But LLVM has printed its module
// on each side of the guilty pass, and from there on opt and llc can do what the compiler or the linker did.

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"example.com/sz/internal/build"
)

// addPipeline adds what there is of a crate or a link.
func (r *reproducer) addPipeline(ctx context.Context) error {
	var err error
	switch {
	case r.guilty == nil || r.guilty.kind == gccPass:
	case r.guilty.backEndInput != nil:
		err = r.addBackEndInput(ctx)
	case r.guilty.taken != nil:
		err = r.addPrintedModules(ctx)
	}
	if err != nil {
		r.before, r.after = nil, nil
		r.note("The reproducer has no IR: %s.", brief(err))
	}
	if r.compiler.Rustc {
		return r.addCrate(ctx)
	}
	return r.addLinkedSources(ctx)
}

// addBackEndInput adds the function as the optimiser leaves it.
func (r *reproducer) addBackEndInput(ctx context.Context) error {
	module, err := r.guilty.backEndInput(ctx)
	if err != nil {
		return err
	}
	r.before, err = r.runLLVM(ctx, "opt", module.data, "-strip-debug")
	if err != nil {
		return err
	}
	function, err := r.extract(ctx, r.before)
	if err != nil {
		return err
	}
	_, llc, err := r.tool("llc")
	if err != nil {
		return err
	}
	r.files["function.ll"] = function
	r.addCommand([]string{llc, r.backEndLevel(), "-relocation-model=pic", "function.ll", "-o", "wrong.s"})
	return nil
}

// backEndLevel is llc's flag for the level of the back end in rustc or the link.
func (d *diagnosis) backEndLevel() string {
	level := "-O2"
	for _, flag := range d.compiler.Flags {
		if match := levelFlag.FindStringSubmatch(flag); match != nil {
			level = "-O" + match[1]
		}
		if flag == "-O" && d.compiler.Rustc {
			level = "-O3"
		}
	}
	return level
}

var levelFlag = regexp.MustCompile(`^(?:-O|(?:-C)?opt-level=)([123])$`)

func (r *reproducer) addPrintedModules(ctx context.Context) (err error) {
	r.before, err = r.runLLVM(ctx, "opt", r.guilty.taken[0].data, "-strip-debug")
	if err != nil {
		return err
	}
	r.after, err = r.runLLVM(ctx, "opt", r.guilty.taken[1].data, "-strip-debug")
	if err != nil {
		return err
	}
	if err := r.findChanged(ctx); err != nil {
		return err
	}
	if len(r.changed) == 0 {
		return errors.New("the pass changes no definition")
	}
	llc, _, err := r.tool("llc")
	if err != nil {
		return err
	}
	r.referee = []string{llc, "-O0"}
	return r.addPass(ctx)
}

// A linkedSource is a file that must go through link-time optimisation.
type linkedSource struct {
	// file is the user's name for it, and name the reproducer's.
	file, name string
	// command is the bad side's, and workbench can give the good side's.
	command   []string
	workbench *build.Workbench
}

// addLinkedSources adds each of those, and the link with the good objects that it needs besides.
func (r *reproducer) addLinkedSources(ctx context.Context) error {
	objects := map[string]string{}
	var described []string
	for i, file := range r.workbench.Files() {
		workbench, err := r.Pairing.Workbench(file)
		if err != nil {
			return err
		}
		name, text, err := workbench.Preprocessed(ctx)
		if err != nil {
			return err
		}
		if name == "" {
			continue
		}
		command, err := workbench.BadCompiler(ctx)
		if err != nil {
			return err
		}
		paths, err := r.addCompanions(ctx, workbench)
		if err != nil {
			return err
		}
		stem := fmt.Sprint("source-", i+1)
		name = stem + filepath.Ext(name)
		r.files[name] = text
		r.linked = append(r.linked, linkedSource{file, name, command, workbench})
		shown := []string{commandFor(command[0], filepath.Base(command[0]))}
		r.addCommand(shown, withoutPreprocessing(command[1:]), paths, []string{"-c", name, "-o", stem + ".o"})
		objects[file] = stem + ".o"
		described = append(described, code(name)+" is "+code(file))
	}
	if len(r.linked) < len(r.workbench.Files()) {
		r.linked = nil
		return nil
	}
	link, rest, err := r.workbench.LinkScript(ctx, objects, "objects", "program")
	r.Commands = append(r.Commands, link)
	const format = " The fault arises in the last command, which links `program`. %s."
	r.Checked += fmt.Sprintf(format, strings.Join(described, ", and "))
	for _, o := range rest {
		r.files[o.Name] = o.Data
	}
	if len(rest) > 0 {
		r.Checked += " The rest of the program is in `objects`, as the good side compiles it."
	}
	r.Checked = strings.TrimSpace(r.Checked)
	return err
}
