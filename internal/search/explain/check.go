package explain

// A reducer needs two ways to compile its candidates, which differ as nearly as possible in the guilty pass alone.
// Which ways work for a fragment of the file cannot be known in advance. So several are tried, the narrowest first,
// and the first with which the test passes one way and fails the other becomes the check.

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/sz/internal/program"
	"example.com/sz/internal/search/reduce"
	"example.com/sz/internal/search/runner"
	"example.com/sz/internal/support/driverargs"
	"example.com/sz/internal/support/shell"
)

const checkName = "check.sh"

// A plan is a recipe, with the input for it and the object that supplies what a candidate lacks.
type plan struct {
	reduce.Recipe
	name        string
	input, host []byte
	// files are others that the recipe needs in the reproducer.
	files map[string][]byte
}

// writeCheck adds the check to the reproducer.
func (d *diagnosis) writeCheck(ctx context.Context) (err error) {
	r := d.reproducer
	if r == nil {
		return nil
	}
	if d.Test == nil {
		return d.NoTest
	}
	kit, kitErr := filepath.Abs(d.Kit)
	compilerDir, compilerErr := filepath.Abs(d.workbench.Dir())
	if err := errors.Join(kitErr, compilerErr, os.Mkdir(kit, 0o777)); err != nil {
		return fatalError{err}
	}
	check := reduce.Check{
		Script:  d.inReproducer(checkName),
		KitFile: filepath.Join(kit, "kit.gob"),
		Dir:     compilerDir,
		Scratch: d.Scratch,
		Runs:    &d.Runs,
	}
	defer func() {
		if err != nil {
			runner.RemoveTree(kit)
			_ = os.Remove(check.Script)
		}
	}()
	check.Kit.Test = *d.Test
	check.Kit.Relink, err = d.workbench.Relink(ctx, filepath.Join(kit, "good"))
	if err != nil {
		return err
	}
	var first error
	for p, err := range d.plans(ctx) {
		c := check
		c.Recipe = p.Recipe
		c.Name, c.Input = p.name, p.input
		c.Kit.Host = p.host
		if p.IsWhole {
			c.Kit.Natives = d.workbench.Natives()
		}
		for name, data := range p.files {
			err = cmp.Or(err, os.WriteFile(d.inReproducer(name), data, 0o666))
		}
		if err == nil {
			err = c.Write(ctx, d.Bad)
		}
		if err == nil {
			maps.Copy(r.files, p.files)
			return r.addCheck(ctx, &c)
		}
		for name := range p.files {
			_ = os.Remove(d.inReproducer(name))
		}
		first = cmp.Or(ctx.Err(), first, err)
		if ctx.Err() != nil {
			break
		}
	}
	return cmp.Or(first, errors.New("no other way to compile it is known"))
}

// inReproducer returns the absolute path of one of its files.
func (d *diagnosis) inReproducer(name string) string {
	return filepath.Join(program.Within(d.Test.Dir, d.Reproducer), name)
}

func (r *reproducer) addCheck(ctx context.Context, c *reduce.Check) error {
	r.check = c
	if c.Guard == "" {
		r.note("The check cannot guard against undefined behaviour, since its input already seems to have some.")
	}
	r.result.Check = filepath.Join(r.Reproducer, checkName)
	r.files[c.Name] = c.Input
	return r.update(ctx, c.Name)
}

// A planList yields plans, or the reasons why one cannot be made.
type planList = iter.Seq2[plan, error]

// plans come lazily, since each costs compilations.
func (d *diagnosis) plans(ctx context.Context) planList {
	var lists []planList
	switch {
	case d.guilty != nil && d.guilty.kind == llvmOptimiserPass:
		lists = []planList{d.singlePassPlans(ctx), d.pipelinePlans(ctx)}
	case d.guilty != nil && d.guilty.kind == llvmBackEndPass:
		lists = []planList{d.backEndPassPlans(ctx), d.otherBackEndPlans(ctx)}
	case d.guilty != nil && d.guilty.kind == translatorPass:
		lists = []planList{d.translatorPassPlans(ctx)}
	case d.guilty != nil && d.guilty.backEndInput != nil && d.before != nil:
		lists = []planList{d.llcPassPlans(ctx)}
	case d.after != nil: // the module of a crate or a link
		lists = []planList{d.singlePassPlans(ctx)}
	case d.result.Stage == backEnd && d.before != nil:
		lists = []planList{d.otherBackEndPlans(ctx)}
	}
	lists = append(lists, d.sourcePlans(ctx), d.originalPlans(ctx), d.linkPlans(ctx), d.cratePlans(ctx))
	return func(yield func(plan, error) bool) {
		for _, list := range lists {
			for p, err := range list {
				if !yield(p, err) {
					return
				}
			}
		}
	}
}

// These words stand for a recipe's variables, until its command is quoted.
const (
	inputWord  = "\x00input"
	outputWord = "\x00output"
	middleWord = "\x00middle"
	limitWord  = "\x00limit"
	// These stand for the shell's own syntax.
	fromMiddleWord = "\x00from middle"
	toOutputWord   = "\x00to output"
	andWord        = "\x00and"
)

var variables = map[string]string{
	inputWord:  `"$1"`,
	outputWord: `"$2"`,
	middleWord: `"$tmp/middle.bc"`,
	limitWord:  `-opt-bisect-limit="$3"`,

	fromMiddleWord: `<"$tmp/middle.bc"`,
	toOutputWord:   `>"$2"`,
	andWord:        "&&",
}

// commandText quotes a command for a recipe.
func commandText(parts ...[]string) string {
	return quoteCommand(withoutPreprocessing(slices.Concat(parts...)))
}

// quoteCommand is commandText for one that has yet to preprocess.
func quoteCommand(command []string) string {
	var quoted []string
	for _, word := range command {
		quoted = append(quoted, cmp.Or(variables[word], shell.Join(word)))
	}
	return strings.Join(quoted, " ")
}

// guardFlags catch the commonest ways in which a reducer gives a source undefined behaviour.
func (d *diagnosis) guardFlags() []string {
	flags := []string{
		"-Wno-error", "-Werror=uninitialized", "-Werror=return-type",
		"-fsanitize=undefined", "-fno-sanitize=vptr", "-fsanitize-undefined-trap-on-error",
	}
	if d.workbench.Language() == program.Fortran {
		return append(flags, fcheck.flag)
	}
	return append(flags, "-Werror=implicit-function-declaration", "-Werror=implicit-int", "-Werror=int-conversion")
}

// withCompanions has gfortran find the reproducer's .mod files, and no others. It writes its own where it runs.
func (d *diagnosis) withCompanions(command string) string {
	return `(cd "$tmp" && ` + command + " " + shell.Join("-I"+d.inReproducer(companionDir)) + ")"
}

// sourcePlans compile the preprocessed file, as the user asked if possible, and else as the search did.
func (d *diagnosis) sourcePlans(ctx context.Context) planList {
	return func(yield func(plan, error) bool) {
		p := plan{name: d.reproducer.source, input: d.reproducer.files[d.reproducer.source]}
		if p.name == "" {
			return
		}
		var err error
		p.host, err = d.workbench.GoodHost()
		if err != nil {
			yield(p, err)
			return
		}
		preparations := [][]string{nil}
		if flags := d.workbench.PreparingFlags(ctx); flags != nil {
			preparations = append(preparations, flags)
		}
		yieldAll := func() bool {
			for _, preparation := range preparations {
				for _, recipe := range d.sourceRecipes(ctx, preparation) {
					p.Recipe = recipe
					if !yield(p, nil) {
						return false
					}
				}
			}
			return true
		}
		if !yieldAll() {
			return
		}
		// Headers that were expanded for one compiler may be beyond another, so the last resort has little of them.
		p.input = reduce.Prune(p.name, p.input, d.symbols)
		p.name = "culprit" + filepath.Ext(p.name)
		if p.input != nil {
			yieldAll()
		}
	}
}

// originalPlans are for sides that read the file differently. Each preprocesses it, with the user's headers.
func (d *diagnosis) originalPlans(ctx context.Context) planList {
	return func(yield func(plan, error) bool) {
		good := d.workbench.GoodCompiler(ctx)
		if d.reproducer.source == "" || good == nil {
			return
		}
		path, pathErr := filepath.Abs(d.workbench.Path())
		input, readErr := os.ReadFile(path)
		host, hostErr := d.workbench.GoodHost()
		command := func(compiler []string, more ...string) string {
			action := []string{"-iquote", filepath.Dir(path), "-c", inputWord, "-o", outputWord}
			if d.workbench.Language() != program.Fortran {
				return quoteCommand(slices.Concat(compiler, more, action))
			}
			// The user's directory of .mod files must not get the candidate's.
			isModDir := func(option []string) bool { return strings.HasPrefix(option[0], "-J") }
			compiler = slices.Concat(slices.DeleteFunc(driverargs.Split(compiler), isModDir)...)
			return d.withCompanions(quoteCommand(slices.Concat(compiler, more, action)))
		}
		p := plan{name: "original" + filepath.Ext(path), input: input, host: host, Recipe: otherCompiler(nil, nil)}
		p.Without = command(good, "-w")
		p.With = command(append([]string{d.compiler.Path}, d.compiler.Flags...), "-w")
		p.Guard = command(good, d.guardFlags()...)
		yield(p, errors.Join(pathErr, readErr, hostErr))
	}
}

func (d *diagnosis) sourceRecipes(ctx context.Context, preparation []string) (recipes []reduce.Recipe) {
	bad := slices.Concat([]string{d.compiler.Path}, d.compiler.Flags, preparation)
	action := []string{"-w", "-c", inputWord, "-o", outputWord}
	with, pass := bad, ""
	withouts := [][]string{d.workbench.GoodCompiler(ctx), append(slices.Clone(bad), "-O0")}
	switch {
	case d.guilty != nil && d.guilty.kind == gccPass:
		with, pass = slices.Concat(bad, d.guilty.with), d.guilty.name
		withouts = [][]string{slices.Concat(bad, d.guilty.without)}
	case len(d.remedies) > 0:
		withouts = slices.Insert(withouts, 0, slices.Concat(bad, d.remedies[:1]))
	}
	for _, without := range slices.DeleteFunc(withouts, func(command []string) bool { return command == nil }) {
		r := otherCompiler(slices.Concat(without, action), slices.Concat(with, action))
		warning := slices.DeleteFunc(slices.Clone(without), func(flag string) bool { return flag == "-w" })
		r.Guard = commandText(warning, d.guardFlags(), action[1:])
		if d.workbench.Language() == program.Fortran {
			r.Without, r.With = d.withCompanions(r.Without), d.withCompanions(r.With)
			r.Guard = d.withCompanions(r.Guard)
		}
		if pass != "" {
			r.WithoutTitle, r.WithTitle = titled(pass).WithoutTitle, titled(pass).WithTitle
		}
		recipes = append(recipes, r)
	}
	return recipes
}
