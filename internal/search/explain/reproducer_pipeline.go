package explain

// Under rustc or link-time optimisation, no one preprocessed file shows the fault. But LLVM has printed its module
// on each side of the guilty pass, and from there on opt and llc can do what the compiler or the linker did.

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

// addPipeline adds what there is of a crate or a link.
func (r *reproducer) addPipeline(ctx context.Context) error {
	if r.guilty != nil && r.guilty.kind != gccPass && r.guilty.taken != nil {
		if err := r.addPrintedModules(ctx); err != nil {
			r.before, r.after = nil, nil
			r.note("The reproducer has no IR: %s.", brief(err))
		}
	}
	if r.compiler.Rustc {
		return nil
	}
	return r.addLinkedSources(ctx)
}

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

// addLinkedSources adds each file that must go through link-time optimisation.
func (r *reproducer) addLinkedSources(ctx context.Context) error {
	var objects []string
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
		stem := fmt.Sprint("source-", i+1)
		name = stem + filepath.Ext(name)
		r.files[name] = text
		command[0] = commandFor(command[0], filepath.Base(command[0]))
		r.addCommand(withoutPreprocessing(command), []string{"-c", name, "-o", stem + ".o"})
		objects = append(objects, code(stem+".o")+" for "+code(file))
	}
	if len(objects) > 0 {
		const format = "%s The fault arises when the program is linked, with the same flags, and has %s."
		r.Checked = strings.TrimSpace(fmt.Sprintf(format, r.Checked, strings.Join(objects, " and ")))
	}
	return nil
}
