package build

// The unmixed builds of a recorded Rust build are just what rustc links. A hybrid is linked by the command that
// the bad side's rustc gives for the split. Its libraries stay in that command for the C that they may hold:
// their own code is not taken from them, since the hybrid's objects define all that it does.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/sz/internal/build/toolchain"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/program"
	"example.com/sz/internal/support/driverargs"
	"example.com/sz/internal/support/words"
)

// HasCrates reports whether the modules are the crates of a recorded build.
func (b *Build) HasCrates() bool { return b.env.program.Crates != nil }

// A crateLink is the link of one binary, less the crates' objects.
type crateLink struct {
	dir, linker   string
	before, after []string
}

func (c crateLink) driver(l *linker) hybrid.Driver {
	binary := &program.Binary{Link: program.Call{Dir: c.dir}, Before: c.before, After: c.after}
	return l.asRecorded(hybrid.Driver{C: c.linker}, binary)
}

// linkCrates writes a side's unmixed bundle. The good one is in the tree.
func (b *Build) linkCrates(ctx context.Context, side *Side, output string) error {
	if err := b.linker.makeBundle(output); err != nil {
		return err
	}
	if side.role == program.Bad {
		if err := b.replayAll(ctx, side); err != nil {
			return err
		}
	}
	crates := b.env.crateSides[side.role]
	return inParallel(ctx, len(b.linker.binaries), func(ctx context.Context, i int) error {
		binary := b.linker.binaries[i]
		from := binary.Paths[0]
		if _, err := os.Stat(from); side.role == program.Good && err == nil {
			return copyBinary(from, pathOf(binary, output))
		}
		return crates.linkUnmixed(ctx, b.linker, binary, pathOf(binary, output))
	})
}

func (b *Build) replayAll(ctx context.Context, side *Side) error {
	modules := b.env.program.Modules
	task := b.env.events.Begin("compiling", len(modules))
	defer task.End()
	return inParallel(ctx, len(modules), func(ctx context.Context, i int) error {
		defer task.Add(1)
		if _, err := b.env.crateSides[side.role].replay(ctx, modules[i].Crate, asGiven); err != nil {
			return fmt.Errorf("%s: %w", side.title(), err)
		}
		return nil
	})
}

func (s *cratesSide) linkUnmixed(ctx context.Context, l *linker, binary *program.Binary, output string) error {
	if binary.Linker != "" {
		link, err := s.linkOf(ctx, binary, asGiven)
		if err != nil {
			return err
		}
		return link.driver(l).Link(ctx, nil, output)
	}
	root := binary.Crates[0]
	replayed, err := s.replay(ctx, root, asGiven)
	if err != nil {
		return err
	}
	return copyBinary(replayed.Path(root.Linked()), output)
}

func copyBinary(from, to string) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return os.WriteFile(to, data, 0o777)
}

// linkOf returns how the side links a binary at a split.
func (s *cratesSide) linkOf(ctx context.Context, b *program.Binary, split hybrid.Split) (crateLink, error) {
	link := crateLink{dir: b.Link.Dir, linker: b.Linker, after: slices.Concat(b.Before, b.After)}
	for _, root := range b.Crates {
		replayed, err := s.replay(ctx, root, split)
		if err != nil {
			return link, err
		}
		if b.Linker == "" {
			return rustcLink(root, replayed)
		}
		for i, word := range link.after {
			if word == root.Output(".a") {
				link.after[i] = replayed.Path(word)
			}
		}
	}
	return link, nil
}

// rustcLink parts rustc's command where the crate's own objects stand.
func rustcLink(root *program.Crate, replayed toolchain.Replayed) (crateLink, error) {
	units, err := replayed.Units(root)
	if err != nil || len(replayed.Link) == 0 {
		return crateLink{}, errors.Join(err, errors.New("rustc has not said how it links "+root.Name))
	}
	link := crateLink{dir: root.Dir, linker: replayed.Link[0]}
	for _, option := range driverargs.Split(replayed.Link[1:]) {
		_, isUnit := units[filepath.Base(option[0])]
		switch {
		case isUnit && link.before == nil:
			link.before, link.after = append([]string{}, link.after...), nil
		case !isUnit && !driverargs.IsOutput(option):
			link.after = append(link.after, option...)
		}
	}
	return link, nil
}

// withCrateLinks returns a build whose linker links the hybrids of a split.
func (b *Build) withCrateLinks(ctx context.Context, split hybrid.Split) (*Build, error) {
	good, bad := b.env.crateSides[program.Good], b.env.crateSides[program.Bad]
	areVersions, err := b.env.areVersions(ctx)
	if err != nil {
		return nil, err
	}
	if areVersions {
		b.env.events.Notef("the sides are two versions of rustc, which share no standard library and need not " +
			"agree on layouts: functions are paired by their paths, and some may fail only because they are parted")
	}
	changed, l := *b, *b.linker
	changed.linker = &l
	l.crateLinks = map[*program.Binary]crateLink{}
	for _, binary := range l.binaries {
		fromGood, goodErr := good.linkOf(ctx, binary, preparedFor(split, program.Good))
		link, badErr := bad.linkOf(ctx, binary, split)
		if err := errors.Join(goodErr, badErr); err != nil {
			return nil, err
		}
		if binary.Linker == "" {
			dropUnlinked(b.env.program.Modules, binary, slices.Concat(link.after, fromGood.after))
		}
		link.addLibraries(fromGood, areVersions)
		// Dead code may call what does not exist.
		link.after = append(link.after, "-Wl,--gc-sections")
		if areVersions || len(binary.Crates) > 1 { // each brings an allocator and a personality routine
			link.after = append(link.after, "-Wl,--allow-multiple-definition")
		}
		l.crateLinks[binary] = link
	}
	return &changed, nil
}

// dropUnlinked takes those libraries out of a binary that its link does not name: the source does not use them,
// or link-time optimisation has put their code in the root's objects.
func dropUnlinked(modules []*program.Module, binary *program.Binary, command []string) {
	for _, m := range modules {
		if m.Crate != binary.Crates[0] && !namesFile(command, m.Crate.Output(".rlib")) {
			m.Binaries = slices.DeleteFunc(m.Binaries, func(other *program.Binary) bool { return other == binary })
		}
	}
}

// namesFile reports whether a command has a file of the same name, in any directory.
func namesFile(command []string, path string) bool {
	return slices.ContainsFunc(command, func(word string) bool { return filepath.Base(word) == filepath.Base(path) })
}

// addLibraries adds those that only the good side's link has. Between versions that is all of them, with the
// allocator's shim, since no symbol has the same name.
func (c *crateLink) addLibraries(good crateLink, areVersions bool) {
	isRust := func(word string) bool {
		return filepath.IsAbs(word) && (isRustArchive(word) || filepath.Ext(word) == ".a" || isRustObject(word))
	}
	var added []string
	for _, word := range good.after {
		if isRust(word) && (areVersions || isRustArchive(word) && !namesFile(c.after, word)) {
			added = append(added, word)
		}
	}
	if areVersions { // it would pull the bad side's own code out of its libraries, by names that a hybrid lacks
		c.before = slices.DeleteFunc(c.before, func(word string) bool { return filepath.Base(word) == "symbols.o" })
	}
	first := slices.IndexFunc(c.after, func(word string) bool { return isRust(word) || words.HasAnyPrefix(word, "-l") })
	c.after = slices.Insert(c.after, max(first, 0), added...)
}

func isRustObject(path string) bool { return strings.HasSuffix(path, ".rcgu.o") }
