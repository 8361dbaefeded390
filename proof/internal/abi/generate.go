package abi

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"example.com/sz/proof/internal/cross"
	"example.com/sz/proof/internal/rig"
)

const randomSignatures = 2000

var conventions = []string{"ccc", "fastcc"}

// All returns every signature: each type in each position, then random mixtures.
func All(target rig.Target) []Signature {
	pointer := cross.Type{Kind: cross.Pointer, Bits: target.PointerBits}
	types := slices.Concat(cross.Ints, cross.Floats, cross.IntVectors, cross.FloatVectors, []cross.Type{pointer, pointer.Times(2), pointer.Times(3)})
	var all []Signature
	for _, t := range types {
		for _, convention := range conventions {
			all = append(all, systematic(leaf(t), convention)...)
		}
	}
	for i := range randomSignatures {
		name := fmt.Sprint("random/", i)
		all = append(all, generator{cross.Seeded(name), types, pointer}.signature(name))
	}
	return all
}

func systematic(v value, convention string) []Signature {
	var all []Signature
	add := func(name string, result parameter, spy bool, parameters ...parameter) {
		all = append(all, Signature{Name: convention + "/" + v.leaf.Short() + "/" + name, convention: convention, result: result, parameters: parameters, spy: spy})
	}
	p, word, double := parameter{value: v}, parameter{value: leaf(cross.Int(32))}, parameter{value: leaf(cross.Float(64))}
	add("alone", p, false, p)
	add("last-register", parameter{}, false, slices.Concat(slices.Repeat([]parameter{word}, 5), slices.Repeat([]parameter{double}, 7), []parameter{p, word, double, p})...)
	add("stack", parameter{}, false, slices.Concat(slices.Repeat([]parameter{word}, 7), slices.Repeat([]parameter{double}, 8), []parameter{p, word, p})...)
	for count := 2; count <= 5; count++ {
		add(fmt.Sprint("returns", count), parameter{value: value{fields: slices.Repeat([]value{v}, count)}}, false, word)
	}
	if v.isInteger() {
		for _, p.attribute = range []string{"", zeroext, signext} {
			add("extend"+p.attribute, p, true, slices.Repeat([]parameter{p}, 8)...)
		}
	}
	return all
}

type generator struct {
	*rand.Rand
	types   []cross.Type
	pointer cross.Type
}

func pick[T any](g generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g generator) signature(name string) Signature {
	s := Signature{Name: name, convention: pick(g, conventions...), spy: g.IntN(2) == 0}
	switch g.IntN(8) {
	case 0:
	case 1:
		s.parameters = []parameter{{value: g.aggregate(1), attribute: sret, align: 16}}
	case 2, 3, 4:
		s.result = parameter{value: g.aggregate(1)}
	default:
		s.result = g.extended(leaf(g.leaf()))
	}
	for range g.IntN(pick(g, 4, 10, 16, 30)) {
		s.parameters = append(s.parameters, g.parameter())
	}
	if s.convention == "ccc" && g.IntN(3) == 0 {
		// These are the types that llc's va_arg can fetch. Clang's own code does the rest, in the C programs.
		s.variadic = 1 + g.IntN(20)
		for range s.variadic {
			t := pick(g, cross.Int(32), cross.Int(64), g.pointer, cross.Float(64), cross.Float(64), cross.Float(32).Times(4))
			s.parameters = append(s.parameters, parameter{value: leaf(t)})
		}
	}
	return s
}

func (g generator) parameter() parameter {
	switch g.IntN(12) {
	case 0:
		return parameter{value: g.aggregate(1), attribute: byval, align: pick(g, 1, 4, 8, 8, 16, 32, 64)}
	case 1:
		return parameter{value: g.aggregate(1)}
	}
	return g.extended(leaf(g.leaf()))
}

func (g generator) extended(v value) parameter {
	if v.isInteger() {
		return parameter{value: v, attribute: pick(g, "", zeroext, signext)}
	}
	return parameter{value: v}
}

func (g generator) leaf() cross.Type {
	switch g.IntN(6) {
	case 0:
		return pick(g, g.types...)
	case 1:
		return pick(g, cross.Ints[:len(cross.Ints)-1]...)
	case 2:
		return pick(g, cross.Floats...)
	}
	return pick(g, cross.Int(1), cross.Int(8), cross.Int(16), cross.Int(32), cross.Int(64), cross.Int(128), g.pointer,
		cross.Float(32), cross.Float(64), cross.Float(32).Times(2), cross.Int(64).Times(2))
}

func (g generator) aggregate(depth int) value {
	field := func() value {
		if depth > 0 && g.IntN(6) == 0 {
			return g.aggregate(depth - 1)
		}
		return leaf(g.leaf())
	}
	count := 1 + g.IntN(pick(g, 3, 6))
	if g.IntN(5) == 0 {
		return value{fields: slices.Repeat([]value{field()}, count), array: true}
	}
	var v value
	for range count {
		v.fields = append(v.fields, field())
	}
	return v
}
