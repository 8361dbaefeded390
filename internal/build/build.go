// Package build compiles a program's inputs with both sides, through the cache.
package build

import (
	"context"
	"fmt"
	"log"
	"runtime"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"example.com/sz/internal/cache"
	"example.com/sz/internal/cli"
	"example.com/sz/internal/config"
	"example.com/sz/internal/llvm"
	"example.com/sz/linker"
	"example.com/sz/plugin"
)

// Build is a program and its two sides. It compiles only what it is asked for, and each thing once.
type Build struct {
	Good, Bad *Side
	Driver    linker.Driver
	LLVM      *llvm.Tools

	cache         *cache.Cache
	cflags        []string
	szplugin      string
	pluginOptions plugin.Options
	modules       []*module
	plugins       map[string]*plugin.Client
	// toolSums remembers the hashes of executables, by path.
	toolSums sync.Map
}

// New checks the settings, and runs no side. The caller must call Close.
func New(ctx context.Context, s *config.Settings) (*Build, error) {
	b := &Build{szplugin: s.Plugin, plugins: map[string]*plugin.Client{}}
	b.pluginOptions.Timeout = s.PluginTimeout
	var err error
	if b.Good, err = parseSide("good", s.Good); err != nil {
		return nil, err
	}
	if b.Bad, err = parseSide("bad", s.Bad); err != nil {
		return nil, err
	}
	if b.cflags, err = cli.Split("cflags", s.CFlags); err != nil {
		return nil, err
	}
	if b.Driver.Flags, err = cli.Split("ldflags", s.LDFlags); err != nil {
		return nil, err
	}
	if b.modules, err = checkInputs(s.Inputs); err != nil {
		return nil, err
	}
	if b.LLVM, err = llvm.Choose(ctx, s.LLVM, append(b.Good.words(), b.Bad.words()...)); err != nil {
		return nil, err
	}
	// The clang that compiles knows its own run-time libraries. Bitcode needs no clang at all.
	if b.Driver.C, err = b.LLVM.Find("clang"); err != nil {
		b.Driver.C = "cc"
	}
	if b.Driver.CXX, err = b.LLVM.Find("clang++"); err != nil {
		b.Driver.CXX = "c++"
	}
	b.cache, err = cache.Open(s.Cache)
	return b, err
}

// Close stops the plugins. What has been compiled stays usable.
func (b *Build) Close() {
	for _, client := range b.plugins {
		client.Close()
	}
	clear(b.plugins)
}

// Link writes one side's unmixed executable.
func (b *Build) Link(ctx context.Context, side *Side, output string) error {
	if err := b.compile(ctx, side); err != nil {
		return err
	}
	objects := make([]linker.Object, len(b.modules))
	for i, m := range b.modules {
		objects[i] = linker.Object{Name: m.path, Data: side.objects[i]}
	}
	if err := b.Driver.Link(ctx, objects, output); err != nil {
		return fmt.Errorf("the %s build: %w", side.name, err)
	}
	return nil
}

// Pair compiles both sides and matches their functions.
func (b *Build) Pair(ctx context.Context) (*linker.Program, error) {
	if err := b.compile(ctx, b.Good, b.Bad); err != nil {
		return nil, err
	}
	units := make([]linker.Unit, len(b.modules))
	err := each(ctx, len(units), func(ctx context.Context, i int) (err error) {
		units[i] = linker.Unit{Name: b.modules[i].path, Good: b.Good.objects[i], Bad: b.Bad.objects[i]}
		units[i].Ties, err = b.ties(ctx, b.modules[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	return linker.Pair(units)
}

// compile gives the sides their objects, unless they have them.
func (b *Build) compile(ctx context.Context, sides ...*Side) error {
	var todo []*Side
	for _, side := range sides {
		if side.objects != nil {
			continue
		}
		if err := b.open(ctx, side); err != nil {
			return fmt.Errorf("-%s %s: %w", side.name, cli.Join(side.spec), err)
		}
		side.objects, todo = make([][]byte, len(b.modules)), append(todo, side)
	}
	err := each(ctx, len(b.modules), func(ctx context.Context, i int) error { return b.load(ctx, b.modules[i]) })
	if err != nil {
		return err
	}
	return each(ctx, len(todo)*len(b.modules), func(ctx context.Context, job int) (err error) {
		side, i := todo[job%len(todo)], job/len(todo)
		side.objects[i], err = b.translate(ctx, side, b.modules[i])
		return err
	})
}

func (b *Build) translate(ctx context.Context, side *Side, m *module) ([]byte, error) {
	return b.cache.Do(cache.Key("object", side.key, m.sum), func() ([]byte, error) {
		result, err := side.backend.Compile(ctx, &plugin.Request{Name: m.path, Module: m.bitcode, Args: side.args, Sections: true})
		if err != nil {
			return nil, fmt.Errorf("%s: the %s side (%s): %w", m.path, side.name, side.spec, err)
		}
		warn(m.path, result.Diagnostics)
		for _, skipped := range result.Skipped {
			log.Printf("%s: the %s side left out %s: %s", m.path, side.name, skipped.Symbol, skipped.Reason)
		}
		return result.Object, nil
	})
}

func warn(file, diagnostics string) {
	if diagnostics = strings.TrimSpace(diagnostics); diagnostics != "" {
		log.Printf("%s:\n%s", file, diagnostics)
	}
}

// each runs n jobs on all cores, and stops at the first error.
func each(ctx context.Context, n int, job func(context.Context, int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range n {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return job(ctx, i)
		})
	}
	return group.Wait()
}
