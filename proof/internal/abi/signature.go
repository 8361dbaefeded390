package abi

import (
	"fmt"
	"slices"
	"strings"

	"example.com/sz/proof/internal/cross"
)

// value is the type of a parameter or a result: a leaf, a struct, or an array.
// The zero value is void.
type value struct {
	leaf   cross.Type
	fields []value
	// An array's fields are all the same.
	array bool
}

func leaf(t cross.Type) value { return value{leaf: t} }

func (v value) isVoid() bool { return v.leaf.Bits == 0 && v.fields == nil }

func (v value) isInteger() bool {
	return v.leaf.Bits > 0 && v.leaf.Kind == cross.Integer && v.leaf.Lanes == 0
}

func (v value) String() string {
	switch {
	case v.isVoid():
		return "void"
	case v.array:
		return fmt.Sprintf("[%d x %s]", len(v.fields), v.fields[0])
	case v.fields == nil:
		return v.leaf.String()
	}
	parts := make([]string, len(v.fields))
	for i, field := range v.fields {
		parts[i] = field.String()
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

// walk visits the leaves, each with its indices as extractvalue takes them, such as ", 0, 2".
func (v value) walk(path string, visit func(path string, t cross.Type)) {
	if v.leaf.Bits > 0 {
		visit(path, v.leaf)
	}
	for i, field := range v.fields {
		field.walk(fmt.Sprint(path, ", ", i), visit)
	}
}

// simpler lists values that are one step smaller than v.
func (v value) simpler() []value {
	smaller := slices.Clone(v.fields)
	for i, field := range v.fields {
		if len(v.fields) > 1 {
			others := slices.Delete(slices.Clone(v.fields), i, i+1)
			smaller = append(smaller, value{fields: others, array: v.array})
		}
		if v.array {
			continue // its fields must stay the same
		}
		for _, part := range field.simpler() {
			fields := slices.Clone(v.fields)
			fields[i] = part
			smaller = append(smaller, value{fields: fields})
		}
	}
	return smaller
}

// The attributes of a parameter.
const (
	zeroext = "zeroext"
	signext = "signext"
	byval   = "byval"
	sret    = "sret"
)

// parameter is a parameter or a result.
type parameter struct {
	value
	attribute string
	// align goes with byval and sret.
	align int
}

func (p parameter) inMemory() bool { return p.attribute == byval || p.attribute == sret }

// passedType is the parameter's type in a function's type.
func (p parameter) passedType() string {
	if p.inMemory() {
		return "ptr"
	}
	return p.String()
}

// declaration is the parameter as a call or a definition writes it.
func (p parameter) declaration() string {
	if p.inMemory() {
		return fmt.Sprintf("ptr %s(%s) align %d", p.attribute, p.value, p.align)
	}
	return strings.TrimSpace(p.String() + " " + p.attribute)
}

// Signature is a function type with all that affects how it is called.
type Signature struct {
	Name       string
	convention string
	result     parameter
	parameters []parameter
	// variadic is how many of the last parameters are passed through "...".
	variadic int
	// wholeRegisters has llc's side declare small integers as whole registers, so that it can put
	// garbage in the bits that are unspecified and see those that must be extended.
	wholeRegisters bool
}

// fixed is the number of parameters before the "...".
func (s Signature) fixed() int { return len(s.parameters) - s.variadic }

func (s Signature) String() string {
	var parts []string
	for i, p := range s.parameters {
		if i == s.fixed() {
			parts = append(parts, "...")
		}
		parts = append(parts, p.declaration())
	}
	text := fmt.Sprintf("%s %s %s (%s)", s.convention, s.result.attribute, s.result.value, strings.Join(parts, ", "))
	if s.wholeRegisters {
		text += ", which llc's side sees as whole registers"
	}
	return strings.Join(strings.Fields(text), " ")
}

// Simpler lists the signatures that are one step smaller than s, the biggest steps first.
func (s Signature) Simpler() []Signature {
	var smaller []Signature
	edit := func(change func(*Signature)) {
		next := s
		next.parameters = slices.Clone(s.parameters)
		change(&next)
		smaller = append(smaller, next)
	}
	// As in delta debugging, drop all the parameters, then each half, each quarter and so on.
	for length := len(s.parameters); length > 0; length /= 2 {
		for start := 0; start+length <= len(s.parameters); start += length {
			end := start + length
			droppedVariadic := max(0, end-max(start, s.fixed()))
			edit(func(n *Signature) {
				n.variadic -= droppedVariadic
				n.parameters = slices.Delete(n.parameters, start, end)
			})
		}
	}
	if !s.result.isVoid() {
		edit(func(n *Signature) { n.result = parameter{} })
	}
	if s.convention != "ccc" {
		edit(func(n *Signature) { n.convention = "ccc" })
	}
	if s.variadic > 0 {
		edit(func(n *Signature) { n.variadic = 0 })
	}
	if s.wholeRegisters {
		edit(func(n *Signature) { n.wholeRegisters = false })
	}
	for _, v := range s.result.simpler() {
		edit(func(n *Signature) { n.result.value = v })
	}
	for i, p := range s.parameters {
		if p.attribute != "" {
			edit(func(n *Signature) { n.parameters[i].attribute = "" })
		}
		for _, v := range p.simpler() {
			edit(func(n *Signature) { n.parameters[i].value = v })
		}
	}
	return smaller
}
