package explain

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"

	"example.com/sz/bisect"
	"example.com/sz/internal/support/mangled"
	"example.com/sz/internal/support/words"
)

// A culprit may be a file or a set, or a function that has inlined others. What the guilty pass changes then says
// which part of it the report is about.

// findChanged compares the definitions before and after a pass of the optimiser.
func (d *diagnosis) findChanged(ctx context.Context) error {
	var sides [2]map[string]string
	for i, bitcode := range [][]byte{d.before, d.after} {
		text, err := d.runLLVM(ctx, "llvm-dis", bitcode)
		if err != nil {
			return err
		}
		sides[i] = definitionsIn(text)
	}
	all := maps.Clone(sides[0])
	maps.Copy(all, sides[1])
	var changed []string
	for _, symbol := range slices.Sorted(maps.Keys(all)) {
		before, after := sides[0][symbol], sides[1][symbol]
		if before == after {
			continue
		}
		staysFunction := strings.HasPrefix(before, "define ") && strings.HasPrefix(after, "define ")
		d.changesModule = d.changesModule || !staysFunction
		if !strings.HasPrefix(symbol, "llvm.") && !strings.HasPrefix(symbol, ".") {
			changed = append(changed, symbol)
		}
	}
	d.setChanged(changed)
	return nil
}

// setChanged records the symbols that the guilty pass changes, and says so unless that is just the culprit.
func (d *diagnosis) setChanged(symbols []string) {
	d.changed = symbols
	if len(symbols) > 0 && (len(d.Functions) > 1 || !slices.Equal(symbols, d.symbols)) {
		d.result.Summary += " It changes " + words.FirstFew(demangled(symbols)) + "."
	}
}

func demangled(symbols []string) (names []string) {
	for _, symbol := range symbols {
		names = append(names, mangled.Demangle(symbol))
	}
	return names
}

// definitionsIn returns the text of a module's functions and variables by symbol, without what merely numbers things.
func definitionsIn(module []byte) map[string]string {
	texts := map[string]string{}
	for _, text := range slices.Concat(definition.FindAll(module, -1), globalLine.FindAll(module, -1)) {
		symbol := bytes.Trim(globalName.Find(text), `@"`)
		text = bytes.ReplaceAll(numbering.ReplaceAll(text, nil), []byte(" local_unnamed_addr"), nil)
		texts[strings.TrimPrefix(string(symbol), `\01`)] = string(bytes.ReplaceAll(text, []byte(" unnamed_addr"), nil))
	}
	return texts
}

// subject names what a report is about: the culprit, or the part of a file or a set that the guilty pass changes.
func (d *diagnosis) subject() string {
	var names []string
	for _, f := range d.Functions {
		names = append(names, f.Name)
	}
	switch {
	case len(d.changed) > 0 && (len(names) > 1 || d.Kind == bisect.KindFile):
		return words.FirstFew(demangled(d.changed))
	case d.Kind == bisect.KindFile:
		return d.Functions[0].File
	}
	return words.FirstFew(names)
}
