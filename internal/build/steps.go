package build

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"example.com/sz/internal/hybrid"
	"example.com/sz/plugin"
)

// These are the steps that another build system runs, each on a plan of one file.

// Bitcode returns the IR that the backends get.
func (b *Build) Bitcode(ctx context.Context) ([]byte, error) {
	ir, err := b.bitcode(ctx, b.modules[0], asGiven)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", b.modules[0].name, err)
	}
	return ir.data, nil
}

// Object returns a side's object. With a split, it is prepared for mixing with a compiler's, and
// private is the text for [Products.Private].
func (b *Build) Object(ctx context.Context, side *Side, split Split, plugins *Plugins) (data, private []byte, err error) {
	how := map[Split]isolation{Functions: sealed, Inlined: inlining}[split]
	err = plugins.with(ctx, b, []*Side{side}, func() error {
		o, err := b.object(ctx, side, b.modules[0], how)
		data, private = o.data, []byte(strings.Join(o.private, "\n"))
		if err == nil && len(o.skipped) > 0 {
			err = fmt.Errorf("%s: the %s side left out %s, and here it must compile every function", b.modules[0].name, side.name, o.skipped[0].Symbol)
		}
		return err
	})
	return data, private, err
}

// storedTies is what a [hybrid.Unit] holds beside its objects.
type storedTies struct {
	Cut  hybrid.Cut
	Ties map[string][]string
}

// Ties returns, for [File.Ties], what the objects don't show of how they can be mixed.
func (b *Build) Ties(ctx context.Context, plugins *Plugins) ([]byte, error) {
	var t storedTies
	err := plugins.with(ctx, b, []*Side{b.Good, b.Bad}, func() (err error) {
		t.Cut = b.cut(b.modules[0])
		t.Ties, err = b.tiesFor(ctx, b.modules[0], t.Cut)
		return err
	})
	if err != nil {
		return nil, err
	}
	return json.Marshal(t)
}

// Notes returns what has been logged, such as the compilers' warnings.
func (b *Build) Notes() []string {
	var notes []string
	for note := range b.said.Range {
		notes = append(notes, note.(string))
	}
	slices.Sort(notes)
	return notes
}

// Plugins keeps plugins running from one step to the next. Steps may run concurrently.
type Plugins struct {
	mu      sync.Mutex
	running map[string]*plugin.Client
}

// Close stops them.
func (p *Plugins) Close() {
	for _, client := range p.running {
		client.Close()
	}
}

// with runs a step once its sides are open. A plugin that dies takes all the steps under way with
// it, so each is tried again with a plugin of its own, and only the one that kills it fails.
func (p *Plugins) with(ctx context.Context, b *Build, sides []*Side, step func() error) error {
	open := func() error {
		for _, side := range sides {
			if err := b.open(ctx, side); err != nil {
				return fmt.Errorf("the %s side (%s): %w", side.name, side.spec, err)
			}
		}
		return nil
	}
	p.mu.Lock()
	if p.running == nil {
		p.running = map[string]*plugin.Client{}
	}
	b.plugins = p.running
	err := open()
	b.plugins = map[string]*plugin.Client{}
	p.mu.Unlock()
	if err == nil {
		err = step()
	}
	if err == nil || ctx.Err() != nil || !p.dropEnded(err) {
		return err
	}
	defer b.Close()
	if err := open(); err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	return step()
}

// dropEnded reports whether an error is that of a plugin that has ended, and if so forgets the plugin.
func (p *Plugins) dropEnded(err error) bool {
	var ended interface{ EndedClient() *plugin.Client }
	if !errors.As(err, &ended) {
		return false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for name, client := range p.running {
		if client == ended.EndedClient() {
			client.Close()
			delete(p.running, name)
		}
	}
	return true
}
