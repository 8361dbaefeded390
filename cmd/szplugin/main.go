// Szplugin serves the translator as a plugin. The commands start it for a SPEC that begins with "sz".
package main

import (
	"context"
	"strings"

	"example.com/sz/internal/cli/szflags"
	"example.com/sz/internal/support/platform"
	"example.com/sz/plugin"
	"example.com/sz/translator"
)

func main() { plugin.Serve(backend{}) }

type backend struct{}

// Identity is empty because Serve covers this executable, which holds the whole translator.
func (backend) Identity(_ context.Context, args []string) (string, error) {
	_, err := szflags.ParseOptions(args)
	return "", err
}

func (backend) Compile(ctx context.Context, req *plugin.Request) (*plugin.Result, error) {
	opts, err := szflags.ParseOptions(req.Args)
	if err != nil {
		return nil, err
	}
	if req.Sections {
		opts.FunctionSections = true
		opts.DataSections = true
	}
	if req.Triple != "" {
		opts.Target = targetOf(req.Triple)
	}
	var log strings.Builder
	opts.Log = &log
	translated, err := translator.Translate(ctx, req.Module, opts)
	if err != nil {
		return nil, err
	}
	for _, warning := range translated.Warnings {
		log.WriteString("warning: " + warning + "\n")
	}
	result := &plugin.Result{Object: translated.Output, Diagnostics: log.String()}
	for _, s := range translated.Skipped {
		result.Skipped = append(result.Skipped, plugin.Skipped{Symbol: s.Symbol, Reason: s.Reason})
	}
	return result, nil
}

// targetOf returns the translator's name for a triple's target. It returns an unknown triple as it is,
// so that the translator's error names it.
func targetOf(triple string) string {
	if p := platform.OfTriple(triple); p != nil {
		return p.Name
	}
	return triple
}
