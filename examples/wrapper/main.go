// Wrapper is the smallest plugin: an llc with one more flag.
package main

import (
	"context"

	"example.com/sz/plugin"
)

type backend struct{ plugin.Backend }

func (b backend) Compile(ctx context.Context, req *plugin.Request) (*plugin.Result, error) {
	req.Args = append(req.Args, "-fast-isel")
	return b.Backend.Compile(ctx, req)
}

func main() { plugin.Serve(backend{plugin.LLC("llc-19")}) }
