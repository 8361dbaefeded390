// Package plan is what szbisect -jit and a program that uses package jit tell each other.
//
// Such a program has no executable to link for each probe. The search writes a Plan instead, which says what side
// compiles each routine, and names its file in the environment. The program follows it, and adds to a log what routines
// it has made. So a plan is a hybrid, and works as well after the search has ended.
package plan

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
)

// Variable is the environment variable that has the path of the plan.
const Variable = "SZJIT_PLAN"

// Version is that of the format. A program refuses any other.
const Version = 1

// The places in Plan.Sides. A Variant is the bad side with some passes turned off.
const (
	Good = iota
	Bad
	Variant
)

// A Plan chooses a side for each routine. Its paths are absolute, and any may be empty.
type Plan struct {
	Version int    `json:"version"`
	Sides   []Side `json:"sides"`
	// Chosen has the sides of some routines, by their ids under Key. All others get Default.
	Key     Key            `json:"key"`
	Chosen  map[string]int `json:"chosen,omitempty"`
	Default int            `json:"default"`
	// CompilesBoth has the good and the bad side compile every module, so that the time for that is always the same.
	CompilesBoth bool `json:"compiles_both,omitempty"`

	// Log receives each Routine, and the directory Modules their text. With KeepsObjects those are only the chosen
	// routines, and Modules also gets their objects from the good and the bad side.
	Log          string `json:"log,omitempty"`
	Modules      string `json:"modules,omitempty"`
	KeepsObjects bool   `json:"keeps_objects,omitempty"`
	// Errors receives what keeps the program from following the plan, which a test would take for a failure.
	Errors string `json:"errors,omitempty"`
	// Cache is a directory for what commands have compiled.
	Cache string `json:"cache,omitempty"`
}

// Read reads a plan's file.
func Read(path string) (*Plan, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	p := new(Plan)
	err = json.Unmarshal(text, p)
	isSide := func(side int) bool { return side >= 0 && side < len(p.Sides) }
	isValid := err == nil && len(p.Sides) > Bad && isSide(p.Default) && p.Key >= 0 && p.Key < NumKeys
	for _, side := range p.Chosen {
		isValid = isValid && isSide(side)
	}
	switch {
	case p.Version != Version && p.Version != 0:
		return p, fmt.Errorf("%s is a plan of version %d, and this program reads %d", path, p.Version, Version)
	case !isValid:
		return p, fmt.Errorf("%s is not a plan from szbisect -jit", path)
	}
	return p, nil
}

// A Side is one way of compiling routines.
type Side struct {
	// Title names it in a message.
	Title string `json:"title"`
	// Command makes an object on standard output of LLVM's text on standard input. Without one, the side is the
	// program's own translator, with the Flags of szc.
	Command []string `json:"command,omitempty"`
	Flags   []string `json:"flags,omitempty"`
	// Identity changes whenever the command's code generator does.
	Identity string `json:"identity,omitempty"`
}

// With is the side with more flags.
func (s Side) With(flags ...string) Side {
	if s.Command != nil {
		s.Command = slices.Concat(s.Command, flags)
	} else {
		s.Flags = slices.Concat(s.Flags, flags)
	}
	return s
}

// Generate runs the side's command, unless its object is in the cache. It also returns what that has printed.
func (s Side) Generate(ctx context.Context, text []byte, cache string) (object []byte, log string, err error) {
	path := filepath.Join(cache, Sum(fmt.Appendf(nil, "%q %q %s", s.Command, s.Identity, text)))
	if cache != "" {
		if object, err := os.ReadFile(path); err == nil {
			return object, "", nil
		}
	}
	var diagnostics strings.Builder
	cmd := exec.CommandContext(ctx, s.Command[0], s.Command[1:]...)
	cmd.Stdin = bytes.NewReader(text)
	cmd.Stderr = &diagnostics
	object, err = cmd.Output()
	if err != nil {
		return nil, "", fmt.Errorf("%w\n%s", err, strings.TrimSpace(diagnostics.String()))
	}
	if cache != "" {
		err = WriteFile(path, object)
	}
	return object, diagnostics.String(), err
}

// WriteFile writes a file that other processes may be writing or reading too.
func WriteFile(path string, data []byte) error {
	return renameio.WriteFile(path, data, 0o666, renameio.WithTempDir(filepath.Dir(path)))
}

// Sum is a hash that can name a file.
func Sum(data []byte) string {
	sum := sha256.Sum256(data)
	return fmt.Sprintf("%x", sum[:10])
}
