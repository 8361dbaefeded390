package explain

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/sz/bisect"
)

// extract returns, as text, a module of the culprit and of what the guilty pass changes. That is the whole module
// if the fault may lie between its definitions.
func (d *diagnosis) extract(ctx context.Context, bitcode []byte) ([]byte, error) {
	isAnywhere := len(d.changed) == 0 && (d.Kind == bisect.KindFile || d.Kind == bisect.KindData)
	if d.changesModule || isAnywhere {
		return d.runLLVM(ctx, "llvm-dis", bitcode)
	}
	symbols := d.changed
	if d.Kind != bisect.KindFile {
		symbols = slices.Concat(d.symbols, d.changed)
	}
	path, _, err := d.tool("llvm-extract")
	if err != nil {
		return nil, err
	}
	// A pattern, unlike a name, allows for the \x01 prefix of an asm label, and for a function that
	// has been optimised away.
	var names []string
	for _, symbol := range symbols {
		names = append(names, regexp.QuoteMeta(symbol))
	}
	pattern := "^\x01?(" + strings.Join(names, "|") + ")$"
	text, _, err := runTool(ctx, path, bitcode, "--rfunc="+pattern, "--keep-const-init", "-S", "-o", "-")
	if err != nil {
		return nil, err
	}
	return dropUnusedGlobals(text), nil
}

var (
	definition = regexp.MustCompile(`(?ms)^define .*?^}\n`)
	globalLine = regexp.MustCompile(`(?m)^(@"[^"]*"|@[-\w$.]+) = .*\n`)
	globalName = regexp.MustCompile(`@"[^"]*"|@[-\w$.]+`)
	// numbering matches attribute and metadata numbers and comments, which vary from module to module.
	numbering = regexp.MustCompile(`[#!]\d+| *;.*`)
	// localName matches that of a value, or a block's where it is used or defined.
	localName = regexp.MustCompile(`(?m)%("[^"]*"|[-\w$.]+)|^("[^"]*"|[-\w$.]+):`)
)

// dropUnusedGlobals removes the constants that only other functions needed.
func dropUnusedGlobals(text []byte) []byte {
	for {
		uses := map[string]int{}
		for _, name := range globalName.FindAll(text, -1) {
			uses[string(name)]++
		}
		shorter := globalLine.ReplaceAllFunc(text, func(line []byte) []byte {
			name := globalName.Find(line)
			unnamed := '0' <= name[1] && name[1] <= '9' // these must stay numbered in sequence
			if uses[string(name)] > 1 || unnamed {
				return line
			}
			return nil
		})
		if len(shorter) == len(text) {
			return text
		}
		text = shorter
	}
}

// sameFunctions reports whether two modules define the same functions, apart from numbering and local names. A
// compiler may discard those that opt gives to new values.
func sameFunctions(a, b []byte) bool {
	bodies := func(text []byte) (all []byte) {
		for _, function := range definition.FindAll(text, -1) {
			all = append(all, numberLocals(numbering.ReplaceAll(function, nil))...)
		}
		return all
	}
	return bytes.Equal(bodies(a), bodies(b))
}

// numberLocals renames a function's values and blocks by the order in which they first appear.
func numberLocals(function []byte) []byte {
	numbers := map[string]int{}
	return localName.ReplaceAllFunc(function, func(match []byte) []byte {
		name := strings.Trim(string(match), "%:")
		if numbers[name] == 0 {
			numbers[name] = len(numbers) + 1
		}
		return fmt.Append(nil, "%", numbers[name])
	})
}
