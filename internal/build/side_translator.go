package build

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"example.com/sz/internal/build/toolpath"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/program"
)

// translatorKind is our own translator, which szplugin serves.
var translatorKind = &sideKind{
	recognises: func(word string) bool { return word == "sz" },
	takesIR:    true,
	splits:     preparedSplits,
	newProducer: func(env *environment, s spec) producer {
		return translatorSide{newPluginSide(env, s, cmp.Or(env.options.Plugin, "szplugin"))}
	},
}

type translatorSide struct{ *backendSide }

// compile gives the translator foreign IR as it is, since it has a reader of its own for that.
func (s translatorSide) compile(ctx context.Context, m *program.Module, split hybrid.Split) (object, error) {
	if m.Language.Foreign == nil || split != hybrid.Files {
		return s.backendSide.compile(ctx, m, split)
	}
	data, err := os.ReadFile(m.Path)
	if err != nil {
		return object{}, err
	}
	return s.translate(ctx, m, weakenedIR{data: data})
}

func (s translatorSide) describe(context.Context, *program.Module) (Compiler, error) {
	return Compiler{Translator: true}, nil
}

// commandLine runs szc on one thread, unless the SPEC says otherwise.
func (s translatorSide) commandLine(_ context.Context, m *program.Module, output string) ([]string, error) {
	pluginDir, _ := filepath.Split(s.options.Plugin)
	szc, err := toolpath.Plugin(pluginDir + "szc")
	if err != nil {
		return nil, errors.New("szc must be beside szplugin, which is beside this command or on PATH")
	}
	target := s.unlessNamed(m, "-target="+s.tools.Target.Name)
	return slices.Concat([]string{szc, "-threads", "1"}, target, s.args, []string{"-o", output, m.Path}), nil
}
