// Faulty is an example of a third-party plugin. It has another backend compile each module, and
// then makes the functions named trap when they are called:
//
//	szbisect -bad 'plugin:./faulty -in parse -in lexer.c:next llc-19 -O2' *.c
//
// Each -in takes a symbol or FILE:symbol, or several with commas between. The words after them are
// the SPEC of the backend to wrap: sz (the default), an llc, or plugin:PATH.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"example.com/sz/plugin"
)

func main() {
	b := &backend{plugins: map[string]*plugin.Client{}}
	plugin.Serve(b)
	for _, p := range b.plugins {
		p.Close()
	}
}

type backend struct {
	mu      sync.Mutex
	plugins map[string]*plugin.Client // the wrapped ones, each started again only if it has crashed
}

// job is what a SPEC's arguments ask for.
type job struct {
	// functions are those that are to trap.
	functions []string
	// wrapped compiles the module, with args.
	wrapped plugin.Backend
	args    []string
}

func (b *backend) Identity(ctx context.Context, args []string) (string, error) {
	j, err := b.parse(ctx, args)
	if err != nil {
		return "", err
	}
	return j.wrapped.Identity(ctx, j.args)
}

func (b *backend) LLVMVersion(ctx context.Context, args []string) (int, error) {
	j, err := b.parse(ctx, args)
	if err != nil {
		return 0, err
	}
	return plugin.LLVMVersion(ctx, j.wrapped, j.args)
}

func (b *backend) Compile(ctx context.Context, req *plugin.Request) (*plugin.Result, error) {
	j, err := b.parse(ctx, req.Args)
	if err != nil {
		return nil, err
	}
	inner := *req
	inner.Args = j.args
	result, err := j.wrapped.Compile(ctx, &inner)
	if err != nil {
		return nil, err
	}
	if err := plant(result.Object, j.functions, slices.Contains(j.args, "-sandbox")); err != nil {
		return nil, err
	}
	return result, nil
}

func (b *backend) parse(ctx context.Context, args []string) (j job, err error) {
	flags := flag.NewFlagSet("faulty", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.Func("in", "", func(names string) error {
		j.functions = append(j.functions, strings.Split(names, ",")...)
		return nil
	})
	isSandboxed := flags.Bool("sandbox", false, "")
	if err := flags.Parse(args); err != nil {
		return j, fmt.Errorf("%w; the arguments are [-in FUNCTION]... [SPEC]", err)
	}
	spec := flags.Args()
	if len(spec) == 0 {
		spec = []string{"sz"}
	}
	j.args = spec[1:]
	if *isSandboxed {
		j.args = append(j.args, "-sandbox")
	}
	j.wrapped, err = b.open(ctx, spec[0])
	return j, err
}

// open returns the backend that the first word of a SPEC names.
func (b *backend) open(ctx context.Context, word string) (plugin.Backend, error) {
	if word == "sz" {
		word = "plugin:szplugin"
	}
	name, isPlugin := strings.CutPrefix(word, "plugin:")
	if !isPlugin {
		return plugin.LLC(word), nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if client := b.plugins[name]; client != nil && client.Ended() {
		client.Close()
		delete(b.plugins, name)
	}
	if b.plugins[name] == nil {
		client, err := plugin.Start(ctx, name, plugin.Options{Output: os.Stderr})
		if err != nil {
			return nil, err
		}
		b.plugins[name] = client
	}
	return b.plugins[name], nil
}
