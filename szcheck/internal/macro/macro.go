// Package macro has the parameters of the assembler's macros: how they are declared, given and replaced.
package macro

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/sz/szcheck/internal/expr"
)

// A Signature is what follows .macro.
type Signature struct {
	Name       string
	parameters []parameter
}

type parameter struct {
	name, fallback   string
	required, vararg bool
}

// Values are what \NAME stands for. The counters \@ and \+ are named "@" and "+".
type Values map[string]string

func trim(text string) string { return strings.TrimLeft(text, " \t") }

// skipComma goes to the next of a list, whose commas are optional.
func skipComma(text string) string { return trim(strings.TrimPrefix(trim(text), ",")) }

// CutName returns the name that starts a list, and the rest of the list.
func CutName(text string) (name, rest string) {
	name = expr.Name(text)
	return name, skipComma(text[len(name):])
}

// Declare reads a signature, such as "copy to:req, from=r0, rest:vararg".
func Declare(text string) (Signature, error) {
	name, rest := CutName(text)
	if name == "" {
		return Signature{}, errors.New("a macro has no name")
	}
	s := Signature{Name: name}
	for rest != "" {
		p := parameter{name: expr.Name(rest)}
		if p.name == "" {
			return s, fmt.Errorf("%q is not a parameter of a macro", rest)
		}
		rest = trim(rest[len(p.name):])
		if after, isQualified := strings.CutPrefix(rest, ":"); isQualified {
			after = trim(after)
			qualifier := expr.Name(after)
			p.required = qualifier == "req"
			p.vararg = qualifier == "vararg"
			rest = trim(after[len(qualifier):])
		}
		if after, hasDefault := strings.CutPrefix(rest, "="); hasDefault {
			p.fallback, rest = cutArgument(trim(after))
		}
		s.parameters = append(s.parameters, p)
		rest = skipComma(rest)
	}
	return s, nil
}

// Bind gives each parameter its value from the arguments of a use, which go by position or as name=value.
func (s *Signature) Bind(arguments string) (Values, error) {
	values := Values{}
	for i, rest := 0, trim(arguments); rest != ""; i++ {
		index := i
		name := expr.Name(rest)
		after, isNamed := strings.CutPrefix(trim(rest[len(name):]), "=")
		if isNamed && !strings.HasPrefix(after, "=") {
			index = slices.IndexFunc(s.parameters, func(p parameter) bool { return p.name == name })
			rest = trim(after)
		}
		switch {
		case index < 0:
			return nil, fmt.Errorf("the macro has no parameter %s", name)
		case index >= len(s.parameters):
			return nil, errors.New("the macro is given too many arguments")
		case s.parameters[index].vararg:
			values[s.parameters[index].name] = rest
			rest = ""
		default:
			values[s.parameters[index].name], rest = cutArgument(rest)
			rest = skipComma(rest)
		}
	}
	for _, p := range s.parameters {
		if values[p.name] != "" {
			continue
		}
		if p.required {
			return nil, fmt.Errorf("the macro needs a value for %s", p.name)
		}
		values[p.name] = p.fallback
	}
	return values, nil
}

// Arguments splits a list, such as that of .irp.
func Arguments(text string) (arguments []string) {
	for text != "" {
		argument, rest := cutArgument(text)
		arguments = append(arguments, argument)
		text = skipComma(rest)
	}
	return arguments
}

// cutArgument returns the first argument, without quotes. Outside parentheses it ends at a comma, or at a space that
// no operator follows: "1 + 2 3" is two arguments.
func cutArgument(text string) (argument, rest string) {
	var out strings.Builder
	depth := 0
	for text != "" {
		c := text[0]
		quoted := ""
		if c == '"' {
			quoted = expr.Name(text)
		}
		switch {
		case len(quoted) >= len(`""`):
			out.WriteString(quoted[1 : len(quoted)-1])
			text = text[len(quoted):]
			continue
		case c == '(':
			depth++
		case c == ')':
			depth = max(depth-1, 0)
		case depth > 0:
		case c == ',':
			return out.String(), text
		case c == ' ', c == '\t':
			text = trim(text)
			after := strings.TrimLeft(text, "+-~/*=|^&!<>")
			if len(after) == len(text) {
				return out.String(), text
			}
			out.WriteString(text[:len(text)-len(after)])
			text = trim(after)
			continue
		}
		out.WriteByte(c)
		text = text[1:]
	}
	return out.String(), ""
}

// Replace puts the values in a statement of a body, and drops \(), which only ends a name. It stops once the result
// is longer than limit, since each level of macros can multiply the text.
func (v Values) Replace(text string, limit int) string {
	var out strings.Builder
	for out.Len() <= limit {
		before, after, found := strings.Cut(text, `\`)
		out.WriteString(before)
		if !found {
			break
		}
		name := reference(after)
		value, isKnown := v[name]
		if !isKnown && name != "()" {
			value = `\` + name
		}
		out.WriteString(value)
		text = after[len(name):]
	}
	return out.String()
}

// reference returns the name that follows a backslash.
func reference(text string) string {
	for _, special := range [...]string{"()", "@", "+", `"`} {
		if strings.HasPrefix(text, special) {
			return special
		}
	}
	name, _, _ := strings.Cut(expr.Name(text), "@")
	return name
}
