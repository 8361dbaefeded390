// This file has the sides of szbisect -jit, which the program under test runs itself.

package build

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/sz/internal/build/cache"
	"example.com/sz/internal/build/llvm"
	"example.com/sz/internal/build/toolpath"
	"example.com/sz/internal/jit/plan"
	"example.com/sz/internal/program"
	"example.com/sz/plugin"
)

// A JITSide is a side for routines that a program makes while it runs.
type JITSide struct {
	plan.Side
	// Program is the first word of its SPEC.
	Program string
	IsLLC   bool
}

// OpenJITSide finds the code generator of a SPEC.
func OpenJITSide(ctx context.Context, o Options, role program.Role) (JITSide, error) {
	s, err := parseSpec(role, o.spec(role))
	if err != nil {
		return JITSide{}, err
	}
	side := JITSide{Side: plan.Side{Title: s.title()}, Program: s.program(), IsLLC: s.kind == llcKind}
	switch s.kind {
	case translatorKind:
		side.Flags = s.args
	case llcKind:
		err = side.openLLC(ctx, s, o.Tools)
	case pluginKind:
		err = side.openPlugin(ctx, s, o.Tools)
	default:
		err = errors.New("routines are LLVM IR, so with -jit a side is sz, an llc or a plugin")
	}
	if err != nil {
		return side, fmt.Errorf("%s: %w", s.title(), err)
	}
	return side, nil
}

// The text of routines has opaque pointers, which LLVM 14 reads only if it is told to.
const (
	lastWithTypedPointers = 14
	opaquePointers        = "-opaque-pointers"
)

func (side *JITSide) openLLC(ctx context.Context, s spec, o ToolOptions) error {
	tools, err := llvm.Choose(ctx, o.LLVM, s.words())
	if err != nil {
		return err
	}
	path, err := findLLC(tools, s.command[0])
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return err
	}
	llc := plugin.LLC(path)
	version, err := plugin.LLVMVersion(ctx, llc, s.args)
	if err != nil {
		return err
	}
	args := s.args
	if version == lastWithTypedPointers && !slices.Contains(args, opaquePointers) {
		args = append([]string{opaquePointers}, args...)
	}
	side.Command = append([]string{path}, llvm.LLCArguments(args, "", true)...)
	return side.identify(ctx, llc, args)
}

func (side *JITSide) openPlugin(ctx context.Context, s spec, o ToolOptions) error {
	path, err := toolpath.Plugin(strings.TrimPrefix(s.program(), pluginPrefix))
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	side.Command = slices.Concat([]string{self, FilterFlag, path}, s.args)
	client, err := plugin.Start(ctx, path, plugin.Options{Timeout: o.PluginTimeout})
	if err != nil {
		return err
	}
	defer client.Close()
	return side.identify(ctx, client, s.args)
}

func (side *JITSide) identify(ctx context.Context, backend plugin.Backend, args []string) error {
	identity, err := backend.Identity(ctx, args)
	side.Identity = cache.Key(identity)
	return err
}

// FilterFlag has szbisect call [Filter] with the rest of its arguments.
const FilterFlag = "-internal-filter"

// Filter has a plugin make an object of a module. args are its path, and then those of its SPEC.
func Filter(ctx context.Context, args []string, module io.Reader, object io.Writer) error {
	text, err := io.ReadAll(module)
	if err != nil {
		return err
	}
	client, err := plugin.Start(ctx, args[0], plugin.Options{})
	if err != nil {
		return err
	}
	defer client.Close()
	result, err := client.Compile(ctx, &plugin.Request{Name: "routines", Module: text, Args: args[1:], Sections: true})
	if err != nil {
		return err
	}
	_, err = object.Write(result.Object)
	return err
}
