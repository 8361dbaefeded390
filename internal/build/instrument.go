package build

// This file links hybrids with code of our own in them, which watches the program as it runs.

import (
	"bytes"
	"context"
	_ "embed"
	"slices"
	"text/template"

	"example.com/sz/internal/build/freestanding"
	"example.com/sz/internal/build/toolchain"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/program"
	"example.com/sz/internal/support/platform"
)

//go:embed sharedfile.c.tmpl
var sharedFileSource string

var sharedFile = template.Must(template.New("").Parse(sharedFileSource))

// CompileInstrument compiles C for the target. In it, char *sz_shared points to the first bytes of a file, which
// all processes share.
func (b *Build) CompileInstrument(ctx context.Context, source, file string, size int) ([]byte, error) {
	var text bytes.Buffer
	if err := sharedFile.Execute(&text, map[string]any{"Path": []byte(file), "Size": size}); err != nil {
		return nil, err
	}
	text.WriteString(source)
	tools := b.env.tools
	cc, err := tools.Find(ctx, program.C, b.linker.driver(b.linker.lineOf(b.Bad.spec)).C)
	if err != nil {
		return nil, err
	}
	c := toolchain.Compilation{
		Toolchain: tools,
		Compiler:  cc,
		Module:    &program.Module{Name: "the instrumentation", Language: program.C},
		Flags:     append(tools.TargetFlags(cc.Family), "-O1", "-fPIC", "-w"),
	}
	if tools.Target == platform.Hexagon {
		c.Flags = append(c.Flags, freestanding.Flags...)
	}
	return c.RunOn(ctx, text.Bytes(), "-c", "-x", "c")
}

// LinkCounting writes a hybrid in which the calls of some functions go through a counter, in each binary that
// holds any.
func (p *Pairing) LinkCounting(ctx context.Context, counter hybrid.CallCounter, output string) error {
	link := func(ctx context.Context, i int, d hybrid.Driver, path string) error {
		each := p.parts[i]
		own := hybrid.CallCounter{Object: counter.Object, AlsoBad: each.ownItems(counter.AlsoBad)}
		for _, item := range counter.Items {
			if place := slices.Index(each.places, item); place >= 0 {
				own.Items = append(own.Items, place)
			}
		}
		if own.Items == nil {
			return each.matched.Link(ctx, d, own.AlsoBad, path)
		}
		return each.matched.LinkCounting(ctx, d, own, path)
	}
	return p.build.linker.linkEach(ctx, p.line, output, link)
}
