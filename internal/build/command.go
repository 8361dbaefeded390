package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/sz/internal/build/toolpath"
	"example.com/sz/internal/cli"
)

// Command returns the words of one process that translates the only module as the bad side would, on
// one thread unless the SPEC says otherwise. A plugin has no such command, and then it returns none.
func (b *Build) Command(ctx context.Context, object string) ([]string, error) {
	s, module := b.Bad, b.modules[0].path
	switch first := s.command[0]; {
	case strings.HasPrefix(first, "plugin:"):
		return nil, nil
	case first == "sz":
		szc, err := toolpath.Plugin(cmp.Or(b.besidePlugin("szc"), "szc"))
		if err != nil {
			return nil, errors.New("szc must be beside szplugin, which is beside this command or on PATH")
		}
		return slices.Concat([]string{szc, "-threads", "1"}, b.unlessNamed("-target="+b.Target.Name), s.args, []string{"-o", object, module}), nil
	case s.kind == compilerSide:
		cc, err := b.compiler(ctx, s.command, bitcode)
		if err != nil {
			return nil, err
		}
		if cc.family != clang {
			return nil, fmt.Errorf("%s: only clang, an llc or a plugin can compile IR", cli.Join(s.command...))
		}
		return slices.Concat(cc.command, b.flags(cc, b.modules[0], nil, s.args), []string{"-w", "-c", "-o", object, module}), nil
	}
	if _, err := b.llc(s); err != nil { // it settles the relocation model
		return nil, err
	}
	llc, err := b.findLLC(s)
	words := slices.Concat([]string{llc}, b.unlessNamed("-mtriple="+b.Target.Triple), s.args, []string{"-filetype=obj", "-o", object, module})
	if !slices.ContainsFunc(s.args, func(arg string) bool { return strings.Contains(arg, "-relocation-model") }) {
		words = append(words, "-relocation-model=pic")
	}
	return words, err
}

// unlessNamed returns the flag that names the target, unless the module or the SPEC does.
func (b *Build) unlessNamed(flag string) []string {
	if b.defaultTriple(b.modules[0]) == "" || len(b.Bad.claims()) > 0 {
		return nil
	}
	return []string{flag}
}

// besidePlugin returns the path that a command has in the directory of -szplugin, if that is given.
func (b *Build) besidePlugin(name string) string {
	if dir, _ := filepath.Split(b.settings.Plugin); dir != "" {
		return dir + name
	}
	return ""
}

// Translate starts the bad side's plugin, has it translate the only module past the cache, and stops it.
func (b *Build) Translate(ctx context.Context) ([]byte, error) {
	defer b.Close()
	m := b.modules[0]
	module, err := os.ReadFile(m.path)
	if err != nil {
		return nil, err
	}
	backend, err := b.plugin(ctx, strings.TrimPrefix(b.Bad.command[0], "plugin:"))
	if err != nil {
		return nil, err
	}
	request := b.request(m, module, b.Bad.args)
	request.Sections = false
	result, err := backend.Compile(ctx, request)
	if err != nil {
		return nil, err
	}
	return result.Object, nil
}
