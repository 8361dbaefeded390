package compat_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"go.starlark.net/starlark"
)

// publicBzlFiles are those that docs/guide/bazel.md lets users load.
var publicBzlFiles = []string{"defs.bzl", "deps.bzl", "toolchains.bzl"}

// A definition is a rule, macro, provider or public target. A rule may become a macro that wraps it.
type definition struct {
	// Traits are what it must go on being or doing, such as "test" or "declares NAME_X_test".
	Traits     []string             `json:"traits,omitempty"`
	Attributes map[string]attribute `json:"attributes,omitempty"`
}

// An attribute is a rule's, or a parameter of a macro.
type attribute struct {
	Type      string `json:"type,omitempty"`
	Default   string `json:"default,omitempty"`
	Mandatory bool   `json:"mandatory,omitempty"`
	// Position counts a macro's positional parameters from 1.
	Position int `json:"position,omitempty"`
	// Values lists all that it takes, unless it takes any.
	Values []string `json:"values,omitempty"`
	// Files lists the endings of the files that it takes, or is "*".
	Files []string `json:"files,omitempty"`
	// Providers are what its targets must have.
	Providers []string `json:"providers,omitempty"`
}

func checkBazel(t *testing.T, r release, p product) {
	today := describeBazel(t, p.source, publicBzlFiles)
	released := stored(t, r, "bazel.json", func() map[string]definition { return today })
	if len(released) == 0 {
		t.Fatal("bazel.json has no definitions")
	}
	reportBreaks(t, bazelBreaks(released, today))
}

// describeBazel returns what the files export, and the public targets of the root package.
func describeBazel(t *testing.T, root string, files []string) map[string]definition {
	l := newLoader(root)
	definitions := map[string]definition{}
	_, err := l.load("BUILD.bazel")
	must(t, err)
	for _, declared := range l.targets {
		isPublic := slices.Contains(items(declared.attributes["visibility"]), "//visibility:public")
		if isPublic && !strings.Contains(declared.name, "internal") {
			definitions["//:"+declared.name] = describeTarget(declared)
		}
	}
	for _, file := range files {
		globals, err := l.load(file)
		must(t, err)
		for name, value := range globals {
			if strings.HasPrefix(name, "_") {
				continue
			}
			var d definition
			switch value := value.(type) {
			case *symbol:
				d = describeRule(value)
			case *starlark.Function:
				d = describeMacro(t, l, value)
			}
			definitions[file+" "+name] = d
		}
	}
	return definitions
}

func describeTarget(declared target) definition {
	setting, ok := declared.rule.keywords["build_setting"].(*symbol)
	if !ok {
		return definition{Traits: []string{declared.rule.name}}
	}
	return definition{
		Traits: trueKeywords(setting, "flag", "repeatable"),
		Attributes: map[string]attribute{
			"value": {Type: setting.name, Default: plainText(declared.attributes["build_setting_default"])},
		},
	}
}

func trueKeywords(s *symbol, keywords ...string) []string {
	return slices.DeleteFunc(keywords, func(keyword string) bool { return !s.is(keyword) })
}

// describeRule also serves for repository rules and providers.
func describeRule(rule *symbol) definition {
	d := definition{
		Traits:     append([]string{rule.name}, trueKeywords(rule, "executable", "test")...),
		Attributes: map[string]attribute{},
	}
	for _, field := range items(rule.keywords["fields"]) {
		d.Traits = append(d.Traits, "field "+field)
	}
	if attrs, ok := rule.keywords["attrs"].(*starlark.Dict); ok {
		for key, value := range attrs.Entries() {
			if name := plainText(key); !strings.HasPrefix(name, "_") {
				d.Attributes[name] = describeAttribute(value.(*symbol))
			}
		}
	}
	return d
}

func describeAttribute(s *symbol) attribute {
	a := attribute{
		Type:      s.name,
		Mandatory: s.is("mandatory"),
		Values:    items(s.keywords["values"]),
		Providers: items(s.keywords["providers"]),
	}
	if s.is("default") {
		a.Default = plainText(s.keywords["default"])
	}
	for _, keyword := range trueKeywords(s, "allow_files", "allow_single_file") {
		a.Files = items(s.keywords[keyword])
		if a.Files == nil {
			a.Files = []string{"*"}
		}
	}
	return a
}

// extraKeyword is given to a macro to see which rule gets its **kwargs.
const extraKeyword = "extra_keyword"

// describeMacro calls the macro. It has its own parameters, and the attributes of the rule that gets the rest.
func describeMacro(t *testing.T, l *loader, macro *starlark.Function) definition {
	parameters, values := macroParameters(macro)
	var arguments []starlark.Tuple
	for _, name := range values.Keys() {
		arguments = append(arguments, starlark.Tuple{starlark.String(name), values[name]})
	}
	l.targets = nil
	if _, err := starlark.Call(&starlark.Thread{}, macro, nil, arguments); err != nil {
		t.Fatalf("calling %s: %v", macro.Name(), err)
	}
	d := definition{Attributes: map[string]attribute{}}
	for _, declared := range l.targets {
		if declared.attributes.Has(extraKeyword) {
			wrapped := describeRule(declared.rule)
			d.Traits = append(d.Traits, wrapped.Traits...)
			for name, a := range wrapped.Attributes {
				if passesOn(values, declared, name) {
					d.Attributes[name] = a
				}
			}
		}
		isPrivate := slices.Contains(items(declared.attributes["visibility"]), "//visibility:private")
		if strings.HasPrefix(declared.name, "NAME") && !isPrivate {
			d.Traits = append(d.Traits, "declares "+declared.name)
		}
	}
	for name, parameter := range parameters {
		a := d.Attributes[name]
		a.Position, a.Mandatory = parameter.Position, parameter.Mandatory
		a.Default = cmp.Or(parameter.Default, a.Default)
		d.Attributes[name] = a
	}
	return d
}

// passesOn reports whether a target gets an attribute from the macro's caller, by a parameter or by **kwargs.
func passesOn(arguments starlark.StringDict, declared target, name string) bool {
	if !arguments.Has(name) {
		return !declared.attributes.Has(name)
	}
	return declared.attributes.Has(name) && declared.attributes[name].String() == arguments[name].String()
}

// macroParameters returns all but name, which every rule has, and the arguments for a call.
func macroParameters(macro *starlark.Function) (parameters map[string]attribute, values starlark.StringDict) {
	values = starlark.StringDict{}
	count := macro.NumParams()
	if macro.HasVarargs() {
		count--
	}
	if macro.HasKwargs() {
		count--
		values[extraKeyword] = starlark.True
	}
	parameters = map[string]attribute{}
	for i := range count {
		name, _ := macro.Param(i)
		var a attribute
		if i < count-macro.NumKwonlyParams() {
			a.Position = i + 1
		}
		switch value := macro.ParamDefault(i); {
		case name == "name":
			values[name] = starlark.String("NAME")
			continue
		case value == nil && strings.HasSuffix(name, "s"): // a plural takes a list
			a.Mandatory = true
			values[name] = starlark.NewList([]starlark.Value{starlark.String("X")})
		case value == nil:
			a.Mandatory = true
			values[name] = starlark.String("X")
		default:
			values[name] = value
			if value.Truth() {
				a.Default = plainText(value)
			}
		}
		parameters[name] = a
	}
	return parameters, values
}

func bazelBreaks(released, today map[string]definition) (breaks []string) {
	for name, before := range released {
		broken := func(format string, args ...any) { breaks = append(breaks, name+": "+fmt.Sprintf(format, args...)) }
		now, ok := today[name]
		if !ok {
			broken("it is gone")
			continue
		}
		for _, trait := range missing(before.Traits, now.Traits) {
			broken("it has lost the trait %q", trait)
		}
		for key := range before.Attributes {
			if _, ok := now.Attributes[key]; !ok {
				broken("the attribute %s is gone", key)
			}
		}
		for key, a := range now.Attributes {
			was, existed := before.Attributes[key]
			if a.Mandatory && !was.Mandatory {
				broken("the attribute %s is newly mandatory", key)
			} else if existed && !a.accepts(was) {
				broken("the attribute %s was %+v, and is %+v", key, was, a)
			}
		}
	}
	slices.Sort(breaks)
	return breaks
}

// accepts reports whether every use of the released attribute still means the same.
func (a attribute) accepts(released attribute) bool {
	isUntyped := a.Type == "" // a macro's parameter takes anything
	sameType := isUntyped || released.Type == "" || a.Type == released.Type
	sameDefault := released.Mandatory || a.Default == released.Default
	samePosition := released.Position == 0 || a.Position == released.Position
	takesValues := a.Values == nil || released.Values != nil && missing(released.Values, a.Values) == nil
	takesFiles := isUntyped || slices.Contains(a.Files, "*") || missing(released.Files, a.Files) == nil
	takesTargets := missing(a.Providers, released.Providers) == nil
	return sameType && sameDefault && samePosition && takesValues && takesFiles && takesTargets
}

// missing returns those of want that have lacks.
func missing(want, have []string) (lacking []string) {
	for _, item := range want {
		if !slices.Contains(have, item) {
			lacking = append(lacking, item)
		}
	}
	return lacking
}
