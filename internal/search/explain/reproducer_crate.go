package explain

// A crate cannot be preprocessed, so its reproducer has a copy of its files. A reducer's candidate stands for the
// one that defines the culprit.

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/sz/internal/build"
	"example.com/sz/internal/build/toolchain"
	"example.com/sz/internal/program"
	"example.com/sz/internal/search/reduce"
	"example.com/sz/internal/support/shell"
)

const crateDir = "crate"

// A crate is the copy in crateDir.
type crate struct {
	// root and culprit are paths within it.
	root, culprit string
	// origin is the directory that it is a copy of, as rustc knew that.
	origin string
	// variables are those that its macros read.
	variables []string
}

// rustcCall compiles a variant, to learn how.
func (d *diagnosis) rustcCall(ctx context.Context, v build.Variant) (*build.Recompiled, error) {
	v.Logs = true
	made, err := d.workbench.Recompile(ctx, v)
	if err == nil && made.Rustc == nil {
		err = errors.New("rustc has not compiled it")
	}
	return made, err
}

// addCrate adds the files that are found from the crate's root. Those that it names by a path of their own stay.
func (r *reproducer) addCrate(ctx context.Context) error {
	made, err := r.rustcCall(ctx, build.Variant{})
	if err != nil {
		return err
	}
	call := made.Rustc
	files, variables, err := call.Inputs(ctx)
	if err != nil {
		return err
	}
	rootDir, _ := filepath.Split(call.Root)
	files = slices.DeleteFunc(files, func(file string) bool {
		return !strings.HasPrefix(file, rootDir) || filepath.IsAbs(file) != filepath.IsAbs(call.Root)
	})
	absolute := func(file string) string {
		path, _ := filepath.Abs(program.Within(call.Dir, file))
		return path
	}
	c := &crate{origin: filepath.Clean(rootDir), variables: variables}
	within := func(file string) string {
		path, _ := filepath.Rel(absolute(c.origin), absolute(file)) // both are absolute
		return path
	}
	for slices.ContainsFunc(files, func(file string) bool { return !filepath.IsLocal(within(file)) }) {
		c.origin = filepath.Join(c.origin, "..")
	}
	c.root = within(call.Root)
	c.culprit = c.root
	source, _ := filepath.Abs(r.Functions[0].Source)
	for _, file := range files {
		r.files[filepath.Join(crateDir, within(file))], err = os.ReadFile(absolute(file))
		if err != nil {
			return err
		}
		if absolute(file) == source {
			c.culprit = within(file)
		}
	}
	r.crate = c
	command := append([]string{commandFor(call.Command[0], filepath.Base(call.Command[0]))}, call.Command[1:]...)
	r.addCommand(withVariables(variables, command), []string{"--emit=asm", filepath.Join(crateDir, c.root)})
	return nil
}

func withVariables(variables, command []string) []string {
	if len(variables) == 0 {
		return command
	}
	return slices.Concat([]string{"env"}, variables, command)
}

// cratePlans have rustc compile the crate with the candidate in it.
func (d *diagnosis) cratePlans(ctx context.Context) planList {
	return func(yield func(plan, error) bool) {
		c := d.reproducer.crate
		if c == nil {
			return
		}
		with, err := d.rustcCall(ctx, build.Variant{})
		if err != nil {
			yield(plan{}, err)
			return
		}
		var withouts []build.Variant
		if d.cure != nil {
			withouts = append(withouts, build.Variant{Flags: d.cure})
		}
		for _, v := range append(withouts, build.Variant{By: build.GoodSide}) {
			p := plan{name: "culprit.rs", input: d.reproducer.files[filepath.Join(crateDir, c.culprit)]}
			without, err := d.rustcCall(ctx, v)
			if err == nil {
				p.host = without.Object()
				p.Recipe, p.files = d.crateRecipe(without.Rustc, with.Rustc)
			}
			if v.Flags != nil {
				p.WithoutTitle = "With " + shell.Join(v.Flags...) + "."
			}
			if !yield(p, err) {
				return
			}
		}
	}
}

// crateRecipe also returns the files of flags that it names, since there may be thousands.
func (d *diagnosis) crateRecipe(without, with *toolchain.RustcCall) (r reduce.Recipe, files map[string][]byte) {
	c := d.reproducer.crate
	files = map[string][]byte{}
	command := func(call *toolchain.RustcCall, flagsFile string) string {
		words := withVariables(slices.Concat(c.variables, call.Env), call.Command)
		if len(call.Added) > 0 {
			files[flagsFile] = []byte(strings.Join(call.Added, "\n"))
			words = append(slices.Clone(words), "@"+d.inReproducer(flagsFile))
		}
		return `compile "$1" "$2" ` + shell.Join(words...)
	}
	r = otherCompiler(nil, nil)
	r.Without = command(without, "without.flags")
	r.With = command(with, "with.flags")
	r.Guard = r.Without + " -Cdebug-assertions=on -Coverflow-checks=off"
	const copied = `"$tmp"/` + crateDir + "/"
	r.Helper = strings.Join([]string{
		"# compile INPUT OBJECT RUSTC...: compiles the crate, with INPUT for the culprit's file.\ncompile() {",
		shell.Join("cp", "-R", d.inReproducer(crateDir)) + ` "$tmp"`,
		`cp "$1" ` + copied + shell.Join(c.culprit),
		`object=$2`,
		`shift 2`,
		`"$@" --cap-lints=allow -Ccodegen-units=1 --emit=obj -o "$object" \`,
		"  --remap-path-prefix=" + copied + "=" + shell.Join(strings.TrimPrefix(c.origin+"/", "./")) +
			" " + copied + shell.Join(c.root),
	}, "\n  ") + "\n}"
	return r, files
}
