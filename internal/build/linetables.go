package build

import (
	"context"
	"slices"

	"example.com/sz/internal/program"
)

// lineTableFlags have clang mark each instruction with its place, and name values, without changing the code.
var lineTableFlags = []string{"-gline-tables-only", "-gcolumn-info", "-fno-discard-value-names"}

// InputWithLines is [Workbench.Input] with line tables. A module of IR has only what it came with.
func (w *Workbench) InputWithLines(ctx context.Context) ([]byte, error) {
	if !w.module.Is(program.Source) {
		return w.Input(ctx)
	}
	split := w.pairing.preparation()
	if w.build.Bad.kind.takesIR {
		f := w.build.env.frontEnd
		marking := &frontEnd{tools: f.tools, codeModel: f.codeModel, cflags: slices.Concat(f.cflags, lineTableFlags)}
		ir, err := marking.bitcode(ctx, w.module, split)
		return ir.data, err
	}
	c, err := w.compilation(ctx, w.build.Bad)
	if err != nil {
		return nil, err
	}
	c.Flags = slices.Concat(c.Flags, lineTableFlags)
	text, err := unoptimisedIR(ctx, c)
	if err != nil {
		return nil, err
	}
	if split != asGiven {
		text = weakenDefinitions(text, split).data
	}
	return w.splitCoroutines(ctx, c, text)
}

// Path is the file's, from the working directory.
func (w *Workbench) Path() string { return w.module.Location() }

// Dir is the directory in which the file is compiled. It is empty for the working directory.
func (w *Workbench) Dir() string { return w.module.Dir }
