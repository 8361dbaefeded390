package build

// A hybrid of a recorded build is a bundle: a directory with one file for each binary. Each is linked
// by the command that the user's build gave, with a side's compiler and objects.

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/sz/internal/build/recording"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/program"
	"example.com/sz/internal/support/platform"
	"example.com/sz/internal/support/shell"
)

// A linkFunc links the binary with that index to a path.
type linkFunc = func(ctx context.Context, index int, d hybrid.Driver, path string) error

// linkEach writes an ordinary program to output, or else a bundle.
func (l *linker) linkEach(ctx context.Context, line linkLine, output string, link linkFunc) error {
	if err := l.makeBundle(output); err != nil {
		return err
	}
	return inParallel(ctx, len(l.binaries), func(ctx context.Context, i int) error {
		return l.runFor(ctx, l.binaries[i], line, func(d hybrid.Driver) error {
			return link(ctx, i, d, pathOf(l.binaries[i], output))
		})
	})
}

// linkModules links the modules' objects as they are.
func (l *linker) linkModules(
	ctx context.Context, line linkLine, modules []*program.Module, objects []hybrid.Object, output string,
	flags ...string,
) error {
	return l.linkEach(ctx, line, output, func(ctx context.Context, i int, d hybrid.Driver, path string) error {
		var held []hybrid.Object
		for j, m := range modules {
			if m.IsIn(l.binaries[i]) {
				held = append(held, objects[j])
			}
		}
		return d.WithFlags(flags...).Link(ctx, held, path)
	})
}

func (l *linker) makeBundle(dir string) error {
	if l.binaries[0] == nil {
		return nil
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, recording.BundleMarker), nil, 0o666)
}

func pathOf(binary *program.Binary, output string) string {
	if binary == nil {
		return output
	}
	return filepath.Join(output, binary.File)
}

// runFor is [linker.run] for one binary.
func (l *linker) runFor(ctx context.Context, b *program.Binary, line linkLine, link func(hybrid.Driver) error) error {
	if b == nil {
		return l.run(ctx, line, link)
	}
	var err error
	if own, ok := l.crateLinks[b]; ok {
		err = link(own.driver(l))
	} else {
		err = l.run(ctx, line, func(d hybrid.Driver) error { return link(l.asRecorded(d, b)) })
	}
	if err != nil {
		return fmt.Errorf("%s: %w", b.Name, err)
	}
	return nil
}

// asRecorded has a driver's compiler link as the user's build did, with the driver's flags last.
func (l *linker) asRecorded(d hybrid.Driver, b *program.Binary) hybrid.Driver {
	compiler, flags := d.C, d.Flags
	switch b.Link.Driver {
	case program.CXXDriver:
		compiler, flags = d.CXX, slices.Concat(d.Flags, d.CXXFlags)
	case program.FortranDriver:
		compiler = cmp.Or(d.Fortran, d.C)
	case program.CDriver, program.RustDriver:
	}
	accepted := func(args []string) []string {
		return keepGroups(args, func(flag []string) bool { return !l.tools.HasRefused(compiler, flag...) })
	}
	// A word that looks like one of the command's placeholders stays text.
	quote := func(words ...[]string) string {
		return strings.ReplaceAll(shell.Join(slices.Concat(words...)...), "{", "{''")
	}
	launcher := d.Launcher
	if b.Link.Env != nil {
		launcher = slices.Concat([]string{"env"}, b.Link.Env, launcher)
	}
	if l.tools.Target != platform.Hexagon { // which may have no libraries
		flags = append(slices.Clip(flags), "-lm")
	}
	return hybrid.Driver{
		Command: fmt.Sprintf("cd %s && %s {objects} %s -Wl,--build-id -o {output}", quote([]string{b.Link.Dir}),
			quote(launcher, []string{compiler}, accepted(b.Before)), quote(accepted(b.After), flags)),
		Objects: slices.Concat(b.Fixed, d.Objects),
	}
}
