package build

// One function of a Rust program has many copies, each under another symbol: one in its library, one in that
// library's unit tests, and if it is generic or #[inline], some in each crate that uses it. A fault in it is
// in all of them, so that none alone would cure the bad build. They are therefore one item, by their path.

import (
	"context"
	"errors"
	"slices"

	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/program"
	"example.com/sz/internal/support/mangled"
)

var errWithinCrates = errors.New("-within: the crates of a Rust build are compiled against each other, " +
	"so they are all taken apart; pick functions with -include")

// compileCrates is [Pairing.compileUnits] for them.
//
// Whole objects would not link, since the sides' crates export different functions. So for the split of files,
// they are taken apart as they are, and all that a crate has on both sides is tied together.
func (p *Pairing) compileCrates(ctx context.Context) (err error) {
	if len(p.Within) > 0 {
		return errWithinCrates
	}
	if err := p.compileUnits(ctx); err != nil {
		return err
	}
	for i := range p.units {
		u := &p.units[i]
		if u.Split != hybrid.Files {
			continue
		}
		names, err := hybrid.DefinedNames(u.Good)
		if err != nil {
			return err
		}
		u.Split = hybrid.AsIs
		u.Ties = map[string][]string{}
		for _, name := range names {
			u.Ties[name] = []string{u.Name}
		}
	}
	p.build, err = p.build.withCrateLinks(ctx, p.preparation())
	return err
}

// markWholeCrates has the items of the split of files stand for their crates.
func (p *Pairing) markWholeCrates() {
	if !p.build.HasCrates() || p.Split != hybrid.Files {
		return
	}
	p.items = slices.Clone(p.items)
	for i := range p.items {
		p.items[i].WholeFile = true
	}
}

// A sourceFunction is what the copies of a function have in common.
type sourceFunction struct{ file, path string }

// sourceFunctions returns a function that says which one of the build's crates' functions an item is, if any.
// The standard library's generics are left apart, since their instances have little in common.
func (p *Pairing) sourceFunctions() func(hybrid.Item) (sourceFunction, bool) {
	// These hold the roots of each name. A program often has its library's, and a library may have two versions.
	libraries, all := map[string][]string{}, map[string][]string{}
	for _, m := range p.modules {
		if m.Crate == nil {
			continue
		}
		name := m.Crate.Name
		all[name] = append(all[name], m.Name)
		if m.Crate.Output(".rlib") != "" && !slices.Contains(libraries[name], m.Name) {
			libraries[name] = append(libraries[name], m.Name)
		}
	}
	return func(item hybrid.Item) (sourceFunction, bool) {
		if len(all) == 0 || item.Data {
			return sourceFunction{}, false
		}
		f := sourceFunction{path: mangled.Demangle(item.Symbol)}
		owner := ownerOf(f.path, func(name string) bool { return all[name] != nil })
		isInProgram := slices.Contains(all[owner], item.File) && !slices.Contains(libraries[owner], item.File)
		if isInProgram || len(libraries[owner]) > 1 || p.Split == hybrid.Files {
			f.file = item.File
		}
		return f, owner != ""
	}
}

// withCopies adds to some items' symbols those of their copies.
func (p *Pairing) withCopies(symbols []string) []string {
	all := slices.Clone(symbols)
	for _, item := range p.items {
		if p.build.HasCrates() && slices.Contains(symbols, item.Symbol) {
			all = append(all, item.Aliases...)
		}
	}
	return all
}

// twinsOf returns a module, and the other compilations of its crate's root.
func (p *Pairing) twinsOf(m *program.Module) []*program.Module {
	return slices.DeleteFunc(slices.Clone(p.modules), func(other *program.Module) bool {
		return other != m && (m.Crate == nil || other.Name != m.Name)
	})
}
