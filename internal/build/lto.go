package build

// Some faults show only in the code that link-time optimisation makes. This file turns that code into a
// unit that can be taken apart.

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/program"
	"example.com/sz/internal/support/shell"
)

func (p *part) isLTOUnit(unit int) bool { return slices.Contains(p.ltoFiles, p.units[unit].Name) }

// definingFiles says which file defines each symbol of the unit that several files have been merged into.
type definingFiles struct {
	unit  string
	files map[string]string
}

// apply returns the items, each with its own file.
func (h definingFiles) apply(items []hybrid.Item) []hybrid.Item {
	if h.files == nil {
		return items
	}
	items = slices.Clone(items)
	for i, item := range items {
		if file, ok := h.files[item.Symbol]; ok && item.File == h.unit {
			items[i].File = file
		}
	}
	return items
}

// mergeLTOUnits replaces the units in scope whose bad objects are IR with a single one. Its bad object is
// what link-time optimisation makes of them, with all other files good.
func (p *part) mergeLTOUnits(ctx context.Context) (definingFiles, error) {
	h := definingFiles{files: map[string]string{}}
	var link, goodParts []hybrid.Object
	var kept []hybrid.Unit
	merged := -1
	for i, u := range p.units {
		good := hybrid.Object{Name: u.Name, Data: u.Good}
		if u.Split == hybrid.Files || !hybrid.IsLTO(u.Bad) {
			link = append(link, good)
			p.unitOf[p.modules[i]] = len(kept)
			kept = append(kept, u)
			continue
		}
		if merged < 0 {
			merged = len(kept)
			kept = append(kept, hybrid.Unit{Name: u.Name, Split: u.Split})
			h.unit = u.Name
		}
		p.unitOf[p.modules[i]] = merged
		p.ltoFiles = append(p.ltoFiles, u.Name)
		link = append(link, hybrid.Object{Name: u.Name, Data: u.Bad, Native: u.Good})
		goodParts = append(goodParts, good)
		names, err := hybrid.DefinedNames(u.Good)
		if err != nil {
			return h, fmt.Errorf("%s: %w", u.Name, err)
		}
		for _, name := range names {
			h.files[name] = cmp.Or(h.files[name], u.Name)
		}
	}
	if merged < 0 {
		return definingFiles{}, nil
	}
	p.units = kept
	badParts, err := p.optimiseTogether(ctx, link)
	if err != nil {
		return h, err
	}
	p.units[merged].Good, err = p.pairing.build.linker.combine(ctx, p.pairing.line, goodParts)
	if err != nil {
		return h, err
	}
	p.units[merged].Bad, err = p.pairing.build.linker.combine(ctx, p.pairing.line, badParts)
	return h, err
}

// optimiseTogether returns the code that a link makes of its objects of IR.
func (p *part) optimiseTogether(ctx context.Context, objects []hybrid.Object) (code []hybrid.Object, err error) {
	err = p.pairing.build.linker.runFor(ctx, p.binary, p.pairing.line, func(d hybrid.Driver) (err error) {
		if p.pairing.Split == hybrid.Inlined {
			// An exported function keeps a body of its own and its calling convention, and can still be inlined.
			d = d.WithFlags("-rdynamic")
		}
		code, err = d.CaptureLTO(ctx, objects)
		return err
	})
	return code, err
}

// combine makes one object of several, by a relocatable link.
func (l *linker) combine(ctx context.Context, line linkLine, objects []hybrid.Object) ([]byte, error) {
	if len(objects) == 1 {
		return objects[0].Data, nil
	}
	dir, err := os.MkdirTemp("", "sz-combine-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	output := filepath.Join(dir, "combined.o")
	plain := *l
	plain.command = ""
	d := plain.driver(linkLine{by: line.by})
	command := slices.Concat([]string{d.C, "-r", "-nostdlib"}, notMatching(d.Flags, "-static"))
	d = hybrid.Driver{Command: shell.Join(command...) + " {objects} -o {output}"}
	if err := d.Link(ctx, objects, output); err != nil {
		return nil, err
	}
	return os.ReadFile(output)
}

// machineCode returns an object as it is, unless it is for link-time optimisation.
func (o object) machineCode() []byte {
	if o.native != nil {
		return o.native
	}
	return o.data
}

// An ltoProducer can compile a module without the link-time optimisation that its flags ask for.
type ltoProducer interface {
	compileNative(context.Context, *program.Module) ([]byte, error)
}

// nativeTwin returns machine code for an object that holds IR.
func nativeTwin(ctx context.Context, side *Side, m *program.Module, object []byte) ([]byte, error) {
	code, err := hybrid.WithoutLTO(object)
	if producer, ok := side.producer.(ltoProducer); ok && err != nil {
		return producer.compileNative(ctx, m)
	}
	return code, err
}
