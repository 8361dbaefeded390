package build

import (
	"context"
	"errors"
	"strings"

	"example.com/sz/plugin"
)

const pluginPrefix = "plugin:"

// pluginKind is a user's code generator, served by package plugin.
var pluginKind = &sideKind{
	recognises: func(word string) bool { return strings.HasPrefix(word, pluginPrefix) },
	takesIR:    true,
	splits:     preparedSplits,
	newProducer: func(env *environment, s spec) producer {
		side := newPluginSide(env, s, strings.TrimPrefix(s.program(), pluginPrefix))
		env.tools.LLVM.Limit(side.newestRead)
		return side
	},
}

func newPluginSide(env *environment, s spec, path string) *backendSide {
	start := func(ctx context.Context) (plugin.Backend, error) {
		if path == "" {
			return nil, errors.New("the plugin's path must follow the colon")
		}
		return env.plugins.start(ctx, path, plugin.Options{Timeout: env.options.PluginTimeout}, env.events)
	}
	return &backendSide{environment: env, spec: s, start: start}
}
