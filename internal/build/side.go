package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"example.com/sz/internal/build/cache"
	"example.com/sz/internal/build/llvm"
	"example.com/sz/internal/cli"
	"example.com/sz/plugin"
)

// Side is one way of compiling the program.
type Side struct {
	name, spec string
	kind       sideKind
	// command is what stands before the flags: a program, or a launcher such as ccache and a program.
	command, args []string

	// These are set once the side is opened.
	compiler *compiler
	backend  plugin.Backend
	// key covers all that a backend's object depends on, but for the module.
	key string
	// version is the LLVM whose ABI a backend follows, or 0 for the one that wrote the module.
	version int
	// given holds the objects as the user asked for them, once they are compiled.
	given []object
}

type sideKind uint8

const (
	backend      sideKind = iota // takes IR
	compilerSide                 // takes source
	tree                         // has finished objects
)

func parseSide(name, spec, objects string) (*Side, error) {
	if objects != "" {
		return &Side{name: name, spec: objects, kind: tree}, nil
	}
	words, err := cli.Split(name, spec)
	if err != nil {
		return nil, err
	}
	if len(words) == 0 {
		return nil, fmt.Errorf("-%s is empty: give a SPEC such as 'llc -O2'", name)
	}
	s, n := &Side{name: name, spec: spec}, 1
	if first := words[0]; first != "sz" && !strings.HasPrefix(first, "plugin:") && !strings.Contains(filepath.Base(first), "llc") {
		s.kind, n = compilerSide, commandLength(words)
	}
	s.command, s.args = words[:n:n], words[n:]
	return s, nil
}

// commandLength counts the words before the first flag.
func commandLength(words []string) int {
	n := 1
	for n < len(words) && !strings.HasPrefix(words[n], "-") && !strings.HasPrefix(words[n], "@") {
		n++
	}
	return n
}

func (s *Side) isTranslator() bool { return s.kind == backend && s.command[0] == "sz" }

// String is the SPEC, or the build tree.
func (s *Side) String() string { return s.spec }

// Words returns the side's SPEC, split. A tree of finished objects has none.
func (s *Side) Words() []string { return slices.Concat(s.command, s.args) }

// open finds a side's compiler, or finds or starts its backend.
func (b *Build) open(ctx context.Context, s *Side) (err error) {
	if s.kind == tree {
		return nil
	}
	path, isPlugin := strings.CutPrefix(s.command[0], "plugin:")
	switch {
	case s.kind == compilerSide:
		s.compiler, err = b.compiler(ctx, s.command, c)
		if err == nil && s.compiler.family == other {
			b.note("%s is neither gcc nor clang, so its objects are mixed as whole files", s.command[0])
		}
		return err
	case s.isTranslator():
		s.backend, err = b.plugin(ctx, cmp.Or(b.settings.Plugin, "szplugin"))
	case isPlugin:
		s.backend, err = b.plugin(ctx, path)
	default:
		s.backend, err = b.llc(s)
	}
	if err != nil {
		return err
	}
	identity, err := s.backend.Identity(ctx, s.args)
	if err != nil {
		return err
	}
	s.version = llvm.VersionIn(identity)
	s.key = cache.Key(identity, flagsKey("", s.args))
	return nil
}

// plugin starts a plugin once, even if both sides use it.
func (b *Build) plugin(ctx context.Context, name string) (plugin.Backend, error) {
	if name == "" {
		return nil, errors.New("the plugin's path must follow the colon")
	}
	if b.plugins[name] == nil {
		client, err := plugin.Start(ctx, name, plugin.Options{Timeout: b.settings.PluginTimeout})
		if err != nil {
			return nil, err
		}
		b.plugins[name] = client
	}
	return b.plugins[name], nil
}

func (b *Build) findLLC(s *Side) (string, error) {
	if s.command[0] == "llc" {
		return b.LLVM.Find("llc")
	}
	return exec.LookPath(s.command[0])
}

func (b *Build) llc(s *Side) (plugin.Backend, error) {
	path, err := b.findLLC(s)
	if err != nil {
		return nil, err
	}
	chosen := slices.ContainsFunc(s.args, func(arg string) bool { return strings.Contains(arg, "-relocation-model") })
	if !chosen && wantsFixedAddress(slices.Concat(b.modules[0].flags, b.cflags)) {
		s.args = append([]string{"-relocation-model=static"}, s.args...)
	}
	if b.addsSSE2() {
		s.args = append([]string{"-mattr=+sse2"}, s.args...)
	}
	return plugin.LLC(path), nil
}
