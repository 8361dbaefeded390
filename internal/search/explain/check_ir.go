package explain

// This file has the plans for a check whose candidates are IR.

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"example.com/sz/internal/build"
	"example.com/sz/internal/search/reduce"
	"example.com/sz/internal/support/shell"
)

// forModule yields a plan for the culprit alone, and then for the whole module. spec is a back end that compiles
// the module rightly, with those options. recipe is given the input.
func (d *diagnosis) forModule(
	ctx context.Context, name string, bitcode []byte, spec, options []string,
	recipe func([]byte) (reduce.Recipe, error),
) planList {
	return func(yield func(plan, error) bool) {
		host, err := d.hostOf(ctx, spec, bitcode, options...)
		if err != nil {
			yield(plan{}, err)
			return
		}
		whole := func(ctx context.Context, bitcode []byte) ([]byte, error) {
			return d.runLLVM(ctx, "llvm-dis", bitcode)
		}
		for _, text := range []func(context.Context, []byte) ([]byte, error){d.extract, whole} {
			p := plan{name: name, host: host}
			p.input, err = text(ctx, bitcode)
			if err == nil {
				p.Recipe, err = recipe(p.input)
			}
			if err == nil {
				p.Guard, err = guardOfIR(p.input)
			}
			if !bytes.Equal(p.input, d.reproducer.files[name]) {
				p.name = "input.ll"
			}
			if !yield(p, err) {
				return
			}
		}
	}
}

// hostOf returns the object that supplies what a part of the module lacks.
func (d *diagnosis) hostOf(ctx context.Context, spec []string, bitcode []byte, options ...string) ([]byte, error) {
	if d.compiler.Rustc { // a crate's object has more than its module, such as the allocator's entry points
		objects, err := d.workbench.Recompile(ctx, build.Variant{Flags: d.guilty.without})
		if err != nil {
			return nil, err
		}
		return objects.Object(), nil
	}
	object, err := d.workbench.Generate(ctx, spec, bitcode, options...)
	if err != nil {
		return nil, err
	}
	return d.workbench.HostFrom(object.Data)
}

func guardOfIR(input []byte) (string, error) {
	self, err := os.Executable()
	traps := shell.Join(self, reduce.GuardFlag, fmt.Sprint(reduce.CountUndefined(input)))
	return traps + ` "$1" "$tmp/guarded.ll"` + "\n  " + `without "$tmp/guarded.ll" "$2"`, err
}

// generator returns the command of a SPEC's back end, with more options. The input is text, unless it is middleWord.
func (d *diagnosis) generator(ctx context.Context, spec []string, input string, options ...string) ([]string, error) {
	g, err := d.workbench.Generator(ctx, spec, input, outputWord)
	if err != nil || !g.IsFilter {
		return slices.Concat(g.Command, options), err
	}
	filter := slices.Concat(g.Command, options, []string{fromMiddleWord, toOutputWord})
	if input == middleWord {
		return filter, nil
	}
	assembler, err := d.toolBeside(g.Command[0], "llvm-as")
	return slices.Concat([]string{assembler, input, "-o", middleWord, andWord}, filter), err
}

// singlePassPlans have opt run the guilty pass alone.
func (d *diagnosis) singlePassPlans(ctx context.Context) planList {
	return d.forModule(ctx, "before.ll", d.before, d.referee, nil, func([]byte) (r reduce.Recipe, _ error) {
		if d.reproducer.optPass == "" {
			return r, errors.New("the pass does not do the same on its own")
		}
		opt, _, optErr := d.tool("opt")
		direct, err := d.generator(ctx, d.referee, inputWord)
		after, _ := d.generator(ctx, d.referee, middleWord)
		pass := []string{opt, "-passes=" + d.reproducer.optPass, inputWord, "-o", middleWord}
		r = titled(d.guilty.name)
		r.Without = commandText(direct)
		r.With = commandText(pass) + "\n  " + commandText(after)
		return r, errors.Join(optErr, err)
	})
}

func titled(pass string) reduce.Recipe {
	return reduce.Recipe{WithoutTitle: "Without " + pass + ".", WithTitle: "With " + pass + "."}
}

// pipelinePlans have clang run its optimiser up to the guilty pass, which needs what earlier ones have cached.
func (d *diagnosis) pipelinePlans(ctx context.Context) planList {
	return func(yield func(plan, error) bool) {
		input, err := d.workbench.Input(ctx)
		if err != nil {
			yield(plan{}, err)
			return
		}
		run := func(ir []byte, options ...string) (string, error) {
			output, err := d.workbench.Optimise(ctx, ir, options...)
			return output.Log, err
		}
		d.forModule(ctx, "input.ll", input, d.referee, nil, func(text []byte) (reduce.Recipe, error) {
			after, err := d.generator(ctx, d.referee, middleWord)
			if err != nil {
				return reduce.Recipe{}, err
			}
			optimise := commandText([]string{d.compiler.Path}, d.compiler.Flags, []string{
				"-w", "-Qunused-arguments", "-mllvm", limitWord,
				"-emit-llvm", "-c", "-x", "ir", inputWord, "-o", middleWord,
			})
			wholeLog, wholeErr := run(input, d.guilty.with...)
			ownLog, ownErr := run(text, limitOption(-1))
			r, err := d.limitRecipe(optimise, commandText(after), wholeLog, ownLog)
			return r, cmp.Or(wholeErr, ownErr, err)
		})(yield)
	}
}

// backEndPassPlans have the back end stop its optional passes just before the guilty one, or just after.
func (d *diagnosis) backEndPassPlans(ctx context.Context) planList {
	spec := d.Build.Bad.Words()
	return d.forModule(ctx, "function.ll", d.before, spec, d.guilty.without, func(text []byte) (reduce.Recipe, error) {
		whole, err := d.workbench.Generate(ctx, spec, d.before, d.guilty.with...)
		if err != nil {
			return reduce.Recipe{}, err
		}
		return d.backEndRecipe(ctx, spec, text, whole.Log)
	})
}

// llcPassPlans have llc stand for the back end of rustc or a link.
func (d *diagnosis) llcPassPlans(ctx context.Context) planList {
	llc, _, toolErr := d.tool("llc")
	right := []string{llc, "-O0"}
	return d.forModule(ctx, "function.ll", d.before, right, nil, func(text []byte) (reduce.Recipe, error) {
		log, err := d.guilty.log(ctx)
		if err := cmp.Or(toolErr, err); err != nil {
			return reduce.Recipe{}, err
		}
		return d.backEndRecipe(ctx, []string{llc, d.backEndLevel()}, text, log)
	})
}

// backEndRecipe is the limitRecipe for a SPEC's back end.
func (d *diagnosis) backEndRecipe(ctx context.Context, spec []string, input []byte, log string) (reduce.Recipe, error) {
	withOption := func(option string) (string, error) {
		options := []string{option}
		if d.guilty.kind == llvmBackEndPass && d.compiler.Clang {
			options = []string{"-mllvm", option}
		}
		command, err := d.generator(ctx, spec, inputWord, options...)
		return commandText(command), err
	}
	if d.guilty.option != "" {
		without, withoutErr := withOption(d.guilty.option)
		with, withErr := withOption(d.guilty.option + "=false")
		r := titled(d.guilty.name)
		r.Without, r.With = without, with
		return r, cmp.Or(withoutErr, withErr)
	}
	limited, err := withOption(limitWord)
	if err != nil {
		return reduce.Recipe{}, err
	}
	bitcode, err := d.runLLVM(ctx, "llvm-as", input)
	if err != nil {
		return reduce.Recipe{}, err
	}
	own, err := d.workbench.Generate(ctx, spec, bitcode, limitOption(-1))
	if err != nil {
		return reduce.Recipe{}, err
	}
	return d.limitRecipe(limited, "", log, own.Log)
}

// runOfPass matches the name of a pass that runs, and what it runs on.
var runOfPass = regexp.MustCompile(`(?m)^BISECT: running pass \(\d+\) (.*? on .*?)(?: \(\d+ nodes?\))?$`)

// limitRecipe is for a command that takes -opt-bisect-limit, and one that may follow it. The limit changes as a
// candidate shrinks, so the script finds it each time, as that of the pass's Nth run. wholeLog is that of the
// whole module up to the guilty run, and ownLog that of the input.
func (d *diagnosis) limitRecipe(limited, then, wholeLog, ownLog string) (r reduce.Recipe, _ error) {
	whole := runOfPass.FindAllStringSubmatch(wholeLog, -1)
	if len(whole) == 0 {
		return r, errors.New("no pass runs")
	}
	guilty := whole[len(whole)-1][1]
	repeats := len(slices.DeleteFunc(whole, func(match []string) bool { return match[1] != guilty }))
	nth := 0
	for _, match := range runOfPass.FindAllStringSubmatch(ownLog, -1) {
		if repeats > 0 && strings.HasPrefix(match[1], d.guilty.name+" on ") {
			nth++
		}
		if match[1] == guilty {
			repeats--
		}
	}
	if repeats > 0 {
		return r, errors.New("the pass does not run on the function alone")
	}
	r = titled(d.guilty.name)
	r.Helper = "# limited INPUT OBJECT N: runs only N optional passes.\n" +
		"limited() {\n  " + limited + ` 2>"$tmp/log"` + "\n}"
	r.Without = strings.Join([]string{
		`limited "$1" "$2" -1`,
		fmt.Sprintf(`limit=$(grep -F %s "$tmp/log" | sed -n '%ds/[^(]*(\([0-9]*\)).*/\1/p' | grep .)`,
			shell.Join(") "+d.guilty.name+" on "), nth),
		`limited "$1" "$2" $((limit - 1))`,
	}, "\n  ")
	r.With = `limited "$1" "$2" "$limit"`
	if then != "" {
		r.Without += "\n  " + then
		r.With += "\n  " + then
	}
	return r, nil
}

func (d *diagnosis) translatorPassPlans(ctx context.Context) planList {
	spec := d.Build.Bad.Words()
	return d.forModule(ctx, "function.ll", d.before, spec, d.guilty.without, func([]byte) (reduce.Recipe, error) {
		without, withoutErr := d.generator(ctx, slices.Concat(spec, d.guilty.without), inputWord)
		with, withErr := d.generator(ctx, slices.Concat(spec, d.guilty.with), inputWord)
		r := titled(d.guilty.name)
		r.Without, r.With = commandText(without), commandText(with)
		return r, errors.Join(withoutErr, withErr)
	})
}

// otherBackEndPlans are for a fault in a pass that cannot be turned off. Another back end stands for its absence.
func (d *diagnosis) otherBackEndPlans(ctx context.Context) planList {
	return func(yield func(plan, error) bool) {
		// llc serves where our translator has no command, as in Bazel's toolchain.
		for _, spec := range [][]string{d.Build.Good.Words(), d.unoptimised(), d.outsider(), {"llc", "-O0"}} {
			recipe := func([]byte) (reduce.Recipe, error) {
				without, withoutErr := d.generator(ctx, spec, inputWord)
				with, withErr := d.generator(ctx, d.Build.Bad.Words(), inputWord)
				return otherCompiler(without, with), errors.Join(withoutErr, withErr)
			}
			for p, err := range d.forModule(ctx, "function.ll", d.before, spec, nil, recipe) {
				if !yield(p, err) {
					return
				}
			}
		}
	}
}

func otherCompiler(without, with []string) reduce.Recipe {
	return reduce.Recipe{
		WithoutTitle: "By a compiler that gets it right.",
		WithTitle:    "By the bad side.",
		Without:      commandText(without),
		With:         commandText(with),
	}
}
