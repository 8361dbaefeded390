// Szsl renders a shader in Skia's shading language to a PNG or a GIF. docs/reference/szsl.md is its manual.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"example.com/sz/internal/support/outfile"
	"example.com/sz/jit"
	"example.com/sz/sksl"
)

const usage = `Usage: szsl [FLAGS] -o OUT.png FILE.sksl

Renders a shader in Skia's shading language to a PNG, or frames over time to a GIF. "-" is standard input.
Uniforms such as iResolution and iTime get the size and the time, unless -uniform sets them.

`

func main() {
	jit.AllowBisection()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal kills, should the first come while nothing looks at ctx.
	err := run(ctx, os.Args[1:])
	if list, ok := errors.AsType[sksl.ErrorList](err); ok {
		fmt.Fprintln(os.Stderr, list)
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "szsl:", err)
	}
	if err != nil {
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	var o options
	set := o.flagSet()
	if err := o.parse(set, args); errors.Is(err, flag.ErrHelp) {
		fmt.Print(usage)
		set.SetOutput(os.Stdout)
		set.PrintDefaults()
		return nil
	} else if err != nil {
		return fmt.Errorf("%w; see szsl -help", err)
	}
	if o.output != "" && o.output != "-" {
		if err := outfile.Check(o.output, o.files()); err != nil {
			return err
		}
	}
	if o.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, o.timeout, fmt.Errorf("stopped by -timeout after %v", o.timeout))
		defer cancel()
	}
	err := render(ctx, &o)
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func render(ctx context.Context, o *options) error {
	s, err := newScene(ctx, o)
	if err != nil {
		return err
	}
	if o.printIR {
		text, err := s.pipeline.IR()
		if err != nil {
			return err
		}
		fmt.Print(text)
	}
	if o.output == "" {
		return nil
	}
	for _, name := range s.unset() {
		fmt.Fprintf(os.Stderr, "szsl: warning: %s is not set\n", name)
	}
	if o.isGIF() && o.frames > 1 && s.clocks == nil {
		fmt.Fprintln(os.Stderr, "szsl: warning: all frames are alike; give a uniform the time with -clock")
	}
	encode := encodePNG
	if o.isGIF() {
		encode = encodeGIF
	}
	data, err := encode(ctx, s)
	if err != nil {
		return err
	}
	if o.output == "-" {
		_, err := os.Stdout.Write(data)
		return err
	}
	return outfile.Write(o.output, data)
}
