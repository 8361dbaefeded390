package toolchain

// A compile database was written for one compiler, and another may refuse some of its flags. Compilers
// have dozens of ways to say so, and many do not name the flag. So no message is read: the flags are
// bisected, by whether an empty file compiles.

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"example.com/sz/internal/support/driverargs"
	"example.com/sz/internal/support/shell"
	"example.com/sz/internal/support/words"
)

// An option is a flag with its values.
type option struct {
	words []string
	// isDispensable is set if it is ours, or was written for another compiler.
	isDispensable bool
}

func (o option) String() string { return shell.Join(o.words...) }

func (o option) isIn(options []option) bool {
	isSame := func(other option) bool { return slices.Equal(o.words, other.words) }
	return o.isDispensable && slices.ContainsFunc(options, isSame)
}

// isSourceText reports whether an option stands for lines at the top of the source.
func (o option) isSourceText() bool {
	return words.HasAnyPrefix(o.words[0], "-D", "-U") || len(forcedHeaders(o.words)) > 0
}

// forcedHeaders returns the names that flags have the preprocessor read first.
func forcedHeaders(flags []string) (names []string) {
	for _, o := range driverargs.Split(flags) {
		if len(o) == 2 && slices.Contains([]string{"-include", "-imacros"}, strings.Replace(o[0], "--", "-", 1)) {
			names = append(names, o[1])
		}
	}
	return names
}

// options returns the user's and then ours.
func (c Compilation) options() (options []option) {
	fromBuild := driverargs.Split(c.Module.Flags)
	for _, flag := range driverargs.Split(c.Flags) {
		// A SPEC may repeat a flag of the database, and then it is not dispensable there.
		i := slices.IndexFunc(fromBuild, func(other []string) bool { return slices.Equal(flag, other) })
		if i >= 0 {
			fromBuild = slices.Delete(fromBuild, i, i+1)
		}
		options = append(options, option{flag, i >= 0})
	}
	for _, flag := range driverargs.Split(c.Added) {
		options = append(options, option{flag, true})
	}
	return options
}

func flatten(options, dropped []option) (flags []string) {
	for _, o := range options {
		if !o.isIn(dropped) {
			flags = append(flags, o.words...)
		}
	}
	return flags
}

// without returns the user's flags and ours, but for some.
func (c Compilation) without(dropped []option) []string { return flatten(c.options(), dropped) }

// Accepted returns the user's flags but for those that the compiler refuses.
func (c Compilation) Accepted() []string {
	c.Added = nil
	s, _ := c.findSetup(context.Background()) // only a cancelled rehearsal is an error
	return c.without(s.refused)
}

// A refusal is the path of a compiler, and an option that has been dropped for it.
type refusal struct{ compiler, option string }

// HasRefused reports whether the compiler at a path has so far compiled some file without a flag, with its values.
func (t *Toolchain) HasRefused(compiler string, flag ...string) bool {
	_, ok := t.refusals.Load(refusal{compiler, shell.Join(flag...)})
	return ok
}

func (c Compilation) noteRefusal(o option) {
	complaint := "does not know"
	readers := []string{"-fprofile-use", "-fauto-profile", "-fprofile-instr-use", "-fprofile-sample-use"}
	if words.HasAnyPrefix(o.words[0], readers...) {
		complaint = "finds no profile that it can read for"
	}
	c.Toolchain.Events.Notef("%s %s %s, so it compiles without", filepath.Base(c.Compiler.Path()), complaint, o)
}

// findWorkingSetup drops as few options as it can. If no dropping helps, it drops none, and
// the compilation itself will show the error.
func (r rehearsal) findWorkingSetup(ctx context.Context) *setup {
	if s := r.run(ctx, nil); s != nil {
		return s
	}
	var dispensable, refusedBefore []option
	for _, o := range r.options {
		if o.isDispensable && !o.isIn(dispensable) {
			dispensable = append(dispensable, o)
			if r.Toolchain.HasRefused(r.Compiler.Path(), o.words...) {
				refusedBefore = append(refusedBefore, o)
			}
		}
	}
	for _, suspects := range [][]option{refusedBefore, dispensable} {
		if len(suspects) == 0 {
			continue
		}
		if s := r.run(ctx, suspects); s != nil {
			return r.minimise(ctx, s)
		}
	}
	if len(dispensable) == 0 {
		return &setup{}
	}
	return &setup{failure: r.explain(ctx, dispensable)}
}

// minimise restores options until none is left that works, since one may need another that comes later.
func (r rehearsal) minimise(ctx context.Context, working *setup) *setup {
	for {
		before := len(working.refused)
		working = r.restore(ctx, working, working.refused)
		if len(working.refused) == before {
			break
		}
	}
	for _, o := range working.refused {
		r.Toolchain.refusals.Store(refusal{r.Compiler.Path(), o.String()}, true)
	}
	return working
}

// restore returns a working setup that has as many of some dropped options back as it can.
func (r rehearsal) restore(ctx context.Context, working *setup, some []option) *setup {
	rest := slices.DeleteFunc(slices.Clone(working.refused), func(o option) bool { return o.isIn(some) })
	if len(rest) > 0 { // with none dropped, it is known to fail
		if s := r.run(ctx, rest); s != nil {
			return s
		}
	}
	if len(some) <= 1 {
		return working
	}
	half := len(some) / 2
	return r.restore(ctx, r.restore(ctx, working, some[:half]), some[half:])
}
