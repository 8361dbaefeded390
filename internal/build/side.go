package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"example.com/sz/internal/cache"
	"example.com/sz/internal/cli"
	"example.com/sz/internal/llvm"
	"example.com/sz/plugin"
)

// Side is one way of compiling the program.
type Side struct {
	name, spec string
	program    string
	args       []string

	backend plugin.Backend
	// key covers all that an object depends on, but for the module.
	key string
	// version is the LLVM whose ABI the side follows, or 0 for the one that wrote the module.
	version int
	objects [][]byte
}

func parseSide(name, spec string) (*Side, error) {
	words, err := cli.Split(name, spec)
	if err != nil {
		return nil, err
	}
	if len(words) == 0 {
		return nil, fmt.Errorf("-%s is empty: give a SPEC such as 'llc -O2'", name)
	}
	return &Side{name: name, spec: spec, program: words[0], args: words[1:]}, nil
}

func (s *Side) words() []string { return append([]string{s.program}, s.args...) }

// open finds or starts a side's backend.
func (b *Build) open(ctx context.Context, s *Side) (err error) {
	path, isPlugin := strings.CutPrefix(s.program, "plugin:")
	switch {
	case s.program == "sz":
		s.backend, err = b.plugin(ctx, cmp.Or(b.szplugin, "szplugin"))
	case isPlugin:
		s.backend, err = b.plugin(ctx, path)
	case strings.Contains(filepath.Base(s.program), "llc"):
		s.backend, err = b.llc(s)
	default:
		err = errors.New("a C or C++ compiler cannot be a side in this release: use sz, plugin:PATH or an llc")
	}
	if err != nil {
		return err
	}
	identity, err := s.backend.Identity(ctx, s.args)
	if err != nil {
		return err
	}
	s.version = llvm.VersionIn(identity)
	s.key = cache.Key(identity, flagsKey(s.args))
	return nil
}

// plugin starts a plugin once, even if both sides use it.
func (b *Build) plugin(ctx context.Context, name string) (plugin.Backend, error) {
	if name == "" {
		return nil, errors.New("the plugin's path must follow the colon")
	}
	if b.plugins[name] == nil {
		client, err := plugin.Start(ctx, name, b.pluginOptions)
		if err != nil {
			return nil, err
		}
		b.plugins[name] = client
	}
	return b.plugins[name], nil
}

func (b *Build) llc(s *Side) (plugin.Backend, error) {
	find := exec.LookPath
	if s.program == "llc" {
		find = b.LLVM.Find
	}
	path, err := find(s.program)
	if err != nil {
		return nil, err
	}
	chosen := slices.ContainsFunc(s.args, func(arg string) bool { return strings.Contains(arg, "-relocation-model") })
	if !chosen && wantsFixedAddress(b.cflags) {
		s.args = append([]string{"-relocation-model=static"}, s.args...)
	}
	return plugin.LLC(path), nil
}

// wantsFixedAddress reports whether clang's flags turn position independence off.
func wantsFixedAddress(cflags []string) (fixed bool) {
	for _, flag := range cflags {
		switch strings.ToLower(flag) {
		case "-fno-pic", "-fno-pie":
			fixed = true
		case "-fpic", "-fpie":
			fixed = false
		}
	}
	return fixed
}

// flagsKey covers flags and the files that they name: FILE, @FILE or -flag=FILE.
func flagsKey(flags []string) string {
	parts := slices.Clone(flags)
	for _, flag := range flags {
		path := flag[strings.IndexAny(flag, "=@")+1:]
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			data, _ := os.ReadFile(path) // then the compiler cannot read it either
			parts = append(parts, cache.Sum(data))
		}
	}
	return cache.Key(parts...)
}
