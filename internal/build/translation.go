package build

import (
	"context"
	"os"

	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/program"
)

// A standalone producer can translate a module in one process of its own.
type standalone interface {
	commandLine(ctx context.Context, m *program.Module, output string) ([]string, error)
}

// A Translation is the bad side at work on a program of one module, past the cache, so that it can be timed.
type Translation struct {
	// Command is one process that writes the object. A plugin has none, and needs [Translation.ByPlugin].
	Command []string

	build  *Build
	module *program.Module
}

// NewTranslation prepares the translation of a build's only module to the file output.
func NewTranslation(ctx context.Context, b *Build, output string) (t *Translation, err error) {
	t = &Translation{build: b, module: b.env.program.Modules[0]}
	if side, ok := b.Bad.producer.(standalone); ok {
		t.Command, err = side.commandLine(ctx, t.module, output)
	}
	return t, err
}

// ByPlugin starts the plugin, has it translate the module, stops it, and returns the object.
func (t *Translation) ByPlugin(ctx context.Context) ([]byte, error) {
	defer t.build.Close()
	ir, err := os.ReadFile(t.module.Path)
	if err != nil {
		return nil, err
	}
	side := t.build.Bad.producer.(*backendSide)
	backend, err := side.start(ctx)
	if err != nil {
		return nil, err
	}
	request := side.request(t.module, ir)
	request.Sections = false
	result, err := backend.Compile(ctx, request)
	if err != nil {
		return nil, err
	}
	return result.Object, nil
}

// Link makes an executable of the very object that the translation wrote.
func (t *Translation) Link(ctx context.Context, object []byte, output string) error {
	l := t.build.linker
	return l.link(ctx, l.lineOf(t.build.Bad.spec), []hybrid.Object{{Name: t.module.Name, Data: object}}, output)
}
