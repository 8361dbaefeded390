// The Bazel surface is found without Bazel, by evaluating the .bzl files. No rule's implementation runs.
// Each of Bazel's own names is a symbol that only remembers how it was reached: attr.string(default = "x")
// is the symbol "attr.string" with one keyword argument. Calling a symbol with a name declares a target.

package compat_test

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

type symbol struct {
	loader *loader
	name   string
	// args and keywords are those of the call that gave this symbol, if one did.
	args     starlark.Tuple
	keywords starlark.StringDict
}

func (s *symbol) Name() string          { return s.name }
func (s *symbol) Type() string          { return "symbol" }
func (s *symbol) Freeze()               {}
func (s *symbol) Truth() starlark.Bool  { return true }
func (s *symbol) Hash() (uint32, error) { return starlark.String(s.String()).Hash() }
func (s *symbol) AttrNames() []string   { return nil }

// String gives a Label as the string that means the same in an attribute's default.
func (s *symbol) String() string {
	if s.name == "Label" && len(s.args) == 1 {
		return s.args[0].String()
	}
	return s.name
}

func (s *symbol) Attr(name string) (starlark.Value, error) {
	if value, ok := s.keywords[name]; ok && s.name == "struct" {
		return value, nil
	}
	return &symbol{loader: s.loader, name: s.name + "." + name}, nil
}

func (s *symbol) CallInternal(_ *starlark.Thread, args starlark.Tuple, named []starlark.Tuple) (starlark.Value, error) {
	result := &symbol{loader: s.loader, name: s.name, args: args, keywords: starlark.StringDict{}}
	for _, pair := range named {
		result.keywords[string(pair[0].(starlark.String))] = pair[1]
	}
	if name, ok := result.keywords["name"].(starlark.String); ok {
		s.loader.targets = append(s.loader.targets, target{string(name), s, result.keywords})
	}
	return result, nil
}

// is reports whether a keyword argument was given, and is true.
func (s *symbol) is(keyword string) bool {
	return s.keywords[keyword] != nil && bool(s.keywords[keyword].Truth())
}

type target struct {
	name       string
	rule       *symbol
	attributes starlark.StringDict
}

// A loader evaluates the files of one repository.
type loader struct {
	root    string
	files   map[string]starlark.StringDict
	targets []target
}

func newLoader(root string) *loader {
	return &loader{root: root, files: map[string]starlark.StringDict{}}
}

// load returns the globals of the file at a path from the root.
func (l *loader) load(name string) (starlark.StringDict, error) {
	if globals, ok := l.files[name]; ok {
		return globals, nil
	}
	source, err := os.ReadFile(filepath.Join(l.root, name))
	if err != nil {
		return nil, err
	}
	builtins := starlark.StringDict{}
	file, program, err := starlark.SourceProgramOptions(&syntax.FileOptions{}, name, source, func(name string) bool {
		if !starlark.Universe.Has(name) {
			builtins[name] = &symbol{loader: l, name: name}
		}
		return builtins.Has(name)
	})
	if err != nil {
		return nil, err
	}
	thread := &starlark.Thread{Load: func(_ *starlark.Thread, label string) (starlark.StringDict, error) {
		switch {
		case strings.HasPrefix(label, "@"):
			return l.foreignSymbols(file), nil
		case strings.HasPrefix(label, "//"):
			return l.load(path.Join(".", strings.Replace(label[2:], ":", "/", 1)))
		}
		return l.load(path.Join(path.Dir(name), strings.TrimPrefix(label, ":")))
	}}
	globals, err := program.Init(thread, builtins)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	l.files[name] = globals
	return globals, nil
}

// foreignSymbols stands for a file of another repository: it has whatever the loading file asks for.
func (l *loader) foreignSymbols(file *syntax.File) starlark.StringDict {
	symbols := starlark.StringDict{}
	for _, statement := range file.Stmts {
		if load, ok := statement.(*syntax.LoadStmt); ok {
			for _, name := range load.From {
				symbols[name.Name] = &symbol{loader: l, name: name.Name}
			}
		}
	}
	return symbols
}

// items returns the elements of a list or the keys of a dict, as text. Anything else has none.
func items(value starlark.Value) (texts []string) {
	if iterable, ok := value.(starlark.Iterable); ok {
		for item := range starlark.Elements(iterable) {
			texts = append(texts, plainText(item))
		}
	}
	return texts
}

// plainText is a value as Starlark writes it, but with single quotes, which need no escape in JSON.
func plainText(value starlark.Value) string {
	if text, ok := starlark.AsString(value); ok {
		return text
	}
	return strings.ReplaceAll(strings.Trim(value.String(), `"`), `"`, `'`)
}
