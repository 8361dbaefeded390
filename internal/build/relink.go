package build

// A reducer's check links the program thousands of times, in processes of its own, with another object for one file
// each time. A Relink is all that this takes, as plain data.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/program"
)

// A Relink is the good build, less one file and those that are optimised together with it. The files of the
// culprit's other members are bad.
type Relink struct {
	// Base is the absolute path of the good build, from which a bundle takes the binaries that do not hold the file.
	Base     string
	Binaries []RelinkedBinary
}

// A RelinkedBinary is one that holds the file.
type RelinkedBinary struct {
	// File is its name in a bundle, or is empty for an ordinary program.
	File string
	// The file's objects go between Before and After.
	Before, After []hybrid.Object
	Driver        StoredDriver
}

// A StoredDriver is the part of a [hybrid.Driver] that is data.
type StoredDriver struct {
	C, CXX, Fortran, Command  string
	Launcher, Flags, CXXFlags []string
	Objects                   []hybrid.Object
}

func storeDriver(d hybrid.Driver) StoredDriver {
	return StoredDriver{d.C, d.CXX, d.Fortran, d.Command, d.Launcher, d.Flags, d.CXXFlags, d.Objects}
}

func (d StoredDriver) driver() hybrid.Driver {
	return hybrid.Driver{
		C: d.C, CXX: d.CXX, Fortran: d.Fortran, Command: d.Command,
		Launcher: d.Launcher, Flags: d.Flags, CXXFlags: d.CXXFlags, Objects: d.Objects,
	}
}

// Relink links the good objects to base, and returns how it did.
func (w *Workbench) Relink(ctx context.Context, base string) (*Relink, error) {
	p := w.pairing
	binaries := make([]RelinkedBinary, len(p.parts))
	link := func(ctx context.Context, i int, d hybrid.Driver, path string) error {
		b := RelinkedBinary{File: pathOf(p.parts[i].binary, ""), Driver: storeDriver(d)}
		var objects []hybrid.Object
		isPast := false
		together := w.modules()
		for j, m := range p.modules {
			object := hybrid.Object{Name: m.Name, Data: p.units[j].Good}
			if w.fellows[m.Name] != nil { // a set fails only together
				object.Data = p.units[j].Bad
				object.Native = p.units[j].Good
			}
			if !m.IsIn(p.parts[i].binary) {
				continue
			}
			objects = append(objects, object)
			switch {
			case m == w.module:
				isPast = true
			case w.UsesLTO() && slices.Contains(together, m): // the link's module has its code
			case isPast:
				b.After = append(b.After, object)
			default:
				b.Before = append(b.Before, object)
			}
		}
		binaries[i] = b
		return d.Link(ctx, objects, path)
	}
	err := w.build.linker.linkEach(ctx, p.line, base, link)
	r := &Relink{Base: base}
	for i, b := range binaries {
		if w.module.IsIn(p.parts[i].binary) {
			r.Binaries = append(r.Binaries, b)
		}
	}
	return r, err
}

// Link writes the executable or bundle in which some objects stand for the file, with some more flags.
func (r *Relink) Link(ctx context.Context, objects []hybrid.Object, flags []string, output string) error {
	if r.Binaries[0].File != "" {
		if err := r.startBundle(output); err != nil {
			return err
		}
	}
	for _, b := range r.Binaries {
		all := slices.Concat(b.Before, objects, b.After)
		if err := b.Driver.driver().WithFlags(flags...).Link(ctx, all, filepath.Join(output, b.File)); err != nil {
			return err
		}
	}
	return nil
}

// startBundle fills a directory with links to those of the good binaries that stay.
func (r *Relink) startBundle(dir string) error {
	entries, err := os.ReadDir(r.Base)
	err = errors.Join(err, os.Mkdir(dir, 0o777))
	for _, entry := range entries {
		if !slices.ContainsFunc(r.Binaries, func(b RelinkedBinary) bool { return b.File == entry.Name() }) {
			err = errors.Join(err, os.Symlink(filepath.Join(r.Base, entry.Name()), filepath.Join(dir, entry.Name())))
		}
	}
	return err
}

// Natives returns the good side's objects of the workbench's files.
func (w *Workbench) Natives() (objects [][]byte) {
	for _, m := range w.modules() {
		objects = append(objects, w.pairing.units[slices.Index(w.pairing.modules, m)].Good)
	}
	return objects
}

func (w *Workbench) firstBinary() *program.Binary {
	parts := w.pairing.parts
	return parts[slices.IndexFunc(parts, func(in *part) bool { return w.module.IsIn(in.binary) })].binary
}

// BinaryIn returns the path of the first binary that holds the file, given that of an executable or a bundle.
func (w *Workbench) BinaryIn(output string) string { return pathOf(w.firstBinary(), output) }

// LinkScript returns the command that links the first binary that holds the file. paths has the objects of some
// files, by name. The rest are good, and it returns those too, named by the paths in dir that the command has.
func (w *Workbench) LinkScript(
	ctx context.Context, paths map[string]string, dir, output string,
) (command string, rest []hybrid.Object, err error) {
	p := w.pairing
	err = w.build.linker.runFor(ctx, w.firstBinary(), p.line, func(d hybrid.Driver) (err error) {
		var objects []hybrid.Object
		for i, m := range p.modules {
			if m.IsIn(w.firstBinary()) {
				objects = append(objects, hybrid.Object{Name: m.Name, Data: p.units[i].Good})
			}
		}
		objects = append(objects, d.Objects...)
		rest = nil
		for i := range objects {
			o := &objects[i]
			if path, ok := paths[o.Name]; ok {
				o.Name = path
			} else {
				o.Name = filepath.Join(dir, fmt.Sprintf("%d-%s.o", i+1, filepath.Base(o.Name)))
				rest = append(rest, *o)
			}
		}
		command, err = d.Script(objects, output)
		return err
	})
	return command, rest, err
}
