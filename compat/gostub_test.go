// A stub is a package's API as Go declarations with no code.
//
// apidiff's own stored form, export data, holds the paths of source files, and only some versions of Go
// can read it. apidiff also knows a type of another package by its path alone. If a public name exposes
// an internal type, moving that type would count as a break, and removing its methods would not.
//
// So a stub declares each internal type that it exposes as an unexported type of its own:
//
//	type Unit = hybrid.Unit    becomes    type Unit = hidden1_Unit
//	                                      type hidden1_Unit struct{ Name string }
//
// apidiff pairs unexported types by where they are used, whatever their names, and compares their members.

package compat_test

import (
	"fmt"
	"go/constant"
	"go/format"
	"go/token"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

type stubWriter struct {
	pkg *types.Package
	// mentioned numbers the packages that types have come from.
	mentioned []*types.Package
	imports   map[string]string // names by path
	// objects are all that the stub declares. Declaring one may add more.
	objects []types.Object
	body    strings.Builder
}

func stub(pkg *types.Package) []byte {
	w := &stubWriter{pkg: pkg, mentioned: []*types.Package{pkg}, imports: map[string]string{}}
	for _, name := range pkg.Scope().Names() {
		if token.IsExported(name) {
			w.objects = append(w.objects, pkg.Scope().Lookup(name))
		}
	}
	for i := 0; i < len(w.objects); i++ {
		w.declare(w.objects[i])
	}
	text := "package " + pkg.Name() + "\n"
	for _, path := range slices.Sorted(maps.Keys(w.imports)) {
		text += fmt.Sprintf("import %s %q\n", w.imports[path], path)
	}
	text += w.body.String()
	if formatted, err := format.Source([]byte(text)); err == nil {
		return formatted
	}
	return []byte(text) // the type checker will say what is wrong with it
}

func (w *stubWriter) line(words ...string) { w.body.WriteString(strings.Join(words, " ") + "\n") }

func (w *stubWriter) declare(object types.Object) {
	switch object := object.(type) {
	case *types.Const:
		w.declareConstant(object)
	case *types.Var:
		w.line("var", object.Name(), w.spell(object.Type()))
	case *types.Func:
		w.line("func", object.Name(), w.signature(object), "{}") // a generic one must have a body
	case *types.TypeName:
		w.declareType(object)
	}
}

func (w *stubWriter) declareConstant(c *types.Const) {
	value := c.Val().ExactString()
	if c.Val().Kind() == constant.Float { // whose exact form is a fraction of integers
		number, _ := constant.Float64Val(c.Val())
		value = strconv.FormatFloat(number, 'e', -1, 64)
	}
	if basic, ok := c.Type().(*types.Basic); ok && basic.Info()&types.IsUntyped != 0 {
		w.line("const", c.Name(), "=", value)
	} else {
		w.line("const", c.Name(), w.spell(c.Type()), "=", value)
	}
}

func (w *stubWriter) declareType(name *types.TypeName) {
	switch declared := name.Type().(type) {
	case *types.Alias:
		w.line("type", w.spell(declared), "=", w.spell(declared.Rhs()))
	case *types.Named:
		if fields, ok := declared.Underlying().(*types.Struct); ok {
			w.line("type", w.spell(declared), "struct {")
			w.declareFields(fields)
			w.line("}")
		} else {
			w.line("type", w.spell(declared), w.spell(declared.Underlying()))
		}
		for method := range declared.Methods() {
			if method.Exported() {
				w.line("func (", w.spell(method.Signature().Recv().Type()), ")", method.Name(), w.signature(method))
			}
		}
	}
}

// declareFields keeps of the unexported fields only what a user can tell: whether they allow ==.
func (w *stubWriter) declareFields(fields *types.Struct) {
	allowsEquality := true
	for field := range fields.Fields() {
		switch {
		case field.Embedded():
			spelled := w.spell(field.Type())
			w.line(spelled)
			if field.Exported() && strings.HasSuffix(spelled, "_"+field.Name()) { // the type has lost its name
				w.line(field.Name(), spelled)
			}
		case field.Exported():
			w.line(field.Name(), w.spell(field.Type()))
		case !types.Comparable(field.Type()):
			allowsEquality = false
		}
	}
	if !allowsEquality {
		w.line("_ [0]func()")
	}
}

func (w *stubWriter) signature(function *types.Func) string {
	return strings.TrimPrefix(w.spell(function.Type()), "func")
}

// qualifiedName matches a name that spell has qualified by its package's number.
var qualifiedName = regexp.MustCompile(`«(\d+)»\.([\pL\pN_]+)`)

// spell writes a type as the stub must, and notes the imports and declarations which that needs.
func (w *stubWriter) spell(t types.Type) string {
	text := types.TypeString(t, func(pkg *types.Package) string {
		if !slices.Contains(w.mentioned, pkg) {
			w.mentioned = append(w.mentioned, pkg)
		}
		return fmt.Sprintf("«%d»", slices.Index(w.mentioned, pkg))
	})
	return qualifiedName.ReplaceAllStringFunc(text, func(match string) string {
		parts := qualifiedName.FindStringSubmatch(match)
		number, _ := strconv.Atoi(parts[1])
		return w.refer(number, parts[2])
	})
}

func (w *stubWriter) refer(number int, name string) string {
	pkg := w.mentioned[number]
	if pkg != w.pkg && !isInternal(pkg.Path()) && token.IsExported(name) {
		w.imports[pkg.Path()] = fmt.Sprint(pkg.Name(), number) // two packages may share a name
		return w.imports[pkg.Path()] + "." + name
	}
	if object := pkg.Scope().Lookup(name); !slices.Contains(w.objects, object) {
		w.objects = append(w.objects, object)
	}
	if pkg == w.pkg {
		return name
	}
	return fmt.Sprintf("hidden%d_%s", number, name)
}
