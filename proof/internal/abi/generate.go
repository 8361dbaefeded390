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
	pointers := []cross.Type{pointer, pointer.Times(2), pointer.Times(3)}
	types := slices.Concat(cross.Ints, cross.Floats, cross.IntVectors, cross.FloatVectors, pointers)
	types = cross.TypesOf(target, types)
	floats := cross.TypesOf(target, cross.Floats)
	// Words take 6 registers on x86-64, 8 on AArch64 and 4 on ARM32 and MIPS. Doubles take 8 on the first two.
	words := 6
	if target.IsAArch64() {
		words = 8
	} else if target.IsEmbedded() {
		words = 4
	}
	var all []Signature
	for _, t := range types {
		for _, convention := range conventions {
			all = append(all, systematic(leaf(t), convention, words)...)
		}
		if target.IsAArch64() || target.IsARM32() {
			all = append(all, arrays(leaf(t))...)
		}
		if target.IsEmbedded() {
			all = append(all, amongWords(leaf(t))...)
		}
	}
	if target.IsARM32() {
		all = append(all, nearGroups(pointer)...)
	}
	for i := range randomSignatures {
		name := fmt.Sprint("random/", i)
		g := generator{Rand: cross.Seeded(name), types: types, floats: floats, pointer: pointer}
		g.isEmbedded = target.IsEmbedded()
		all = append(all, g.signature(name))
	}
	return all
}

// OfVectors returns signatures for functions with wider vector registers: each vector in each position, also in a
// variadic call, then random mixtures that are mostly vectors.
func OfVectors(target rig.Target) []Signature {
	pointer := cross.Type{Kind: cross.Pointer, Bits: target.PointerBits}
	types := slices.Concat(cross.IntVectors, cross.FloatVectors, []cross.Type{
		cross.Int(8).Times(64), cross.Int(8).Times(24), cross.Int(16).Times(32), cross.Int(32).Times(12),
		cross.Int(4).Times(32), cross.Int(9).Times(16), cross.Int(24).Times(8), cross.Int(48).Times(4),
		cross.Int(48).Times(8), cross.Float(16).Times(12), cross.Float(16).Times(32), pointer.Times(4),
	})
	var all []Signature
	for _, t := range types {
		p := parameter{value: leaf(t)}
		for _, convention := range conventions {
			all = append(all, systematic(p.value, convention, 6)...)
		}
		all = append(all, Signature{
			Name: "ccc/" + t.Short() + "/variadic", convention: "ccc", result: p,
			parameters: []parameter{word, p, double, p, double}, variadic: 1,
		})
	}
	for i := range randomSignatures / 10 {
		name := fmt.Sprint("random/", i)
		g := generator{Rand: cross.Seeded(name), types: types, floats: types, pointer: pointer}
		all = append(all, g.signature(name))
	}
	return all
}

var (
	word   = parameter{value: leaf(cross.Int(32))}
	double = parameter{value: leaf(cross.Float(64))}
)

// after puts parameters after some that use up registers.
func after(words, doubles int, rest ...parameter) []parameter {
	return slices.Concat(repeat(word, words), repeat(double, doubles), rest)
}

// arrays returns signatures with an array, which AAPCS64 puts all in registers or all on the stack.
func arrays(element value) []Signature {
	var all []Signature
	for _, length := range []int{1, 2, 4} {
		p := parameter{value: value{fields: repeat(element, length), array: true}}
		aligned := parameter{value: p.value, attribute: "alignstack(16)"}
		for _, position := range []struct {
			name       string
			parameters []parameter
		}{
			{"fits", after(8-length, 8-length, p, word, double)},
			{"overflows", after(9-length, 9-length, p, word, double, p)},
			{"aligned", after(9, 8, aligned, word, aligned)},
		} {
			name := fmt.Sprintf("ccc/%s/array%d-%s", element.leaf.Short(), length, position.name)
			all = append(all, Signature{Name: name, convention: "ccc", result: p, parameters: position.parameters})
		}
	}
	return all
}

// nearGroups returns signatures with types that llc keeps together on ARM32, and with their like that it does not.
// The two differ when few registers are left, and for words only if the stack is in use by then.
func nearGroups(pointer cross.Type) []Signature {
	structOf := func(fields ...value) value { return value{fields: fields} }
	arrayOf := func(element value) value { return value{fields: repeat(element, 2), array: true} }
	values := []value{
		structOf(double.value, value{fields: []value{}}, double.value),
		structOf(double.value, structOf(double.value)),
	}
	for _, t := range []cross.Type{pointer, cross.Int(32)} {
		pair, quad := leaf(t.Times(2)), leaf(t.Times(4))
		values = append(values, pair, quad, arrayOf(leaf(t)), arrayOf(quad), structOf(pair, double.value))
		values = append(values, structOf(leaf(cross.Int(16).Times(4)), pair), structOf(arrayOf(pair)))
	}
	var all []Signature
	for i, v := range values {
		p := parameter{value: v}
		for words := range 4 {
			for doubles := 5; doubles <= 9; doubles++ {
				all = append(all, Signature{
					Name:       fmt.Sprintf("ccc/near-group%d/after%d-%d", i, words, doubles),
					convention: "ccc", parameters: after(words, doubles, p, word, double),
				})
			}
		}
	}
	return all
}

// amongWords returns signatures for a convention that passes all in the same words, and aligns some of those.
func amongWords(v value) []Signature {
	var all []Signature
	add := func(name, convention string, parameters ...parameter) {
		name = convention + "/" + v.leaf.Short() + "/" + name
		all = append(all, Signature{Name: name, convention: convention, parameters: parameters})
	}
	p := parameter{value: v}
	for words := 1; words <= 3; words++ {
		copied := parameter{value: value{fields: repeat(v, 3)}, attribute: byval, align: []int{8, 1, 4}[words-1]}
		add(fmt.Sprint("after", words), "ccc", after(words, 0, p, word, p)...)
		add(fmt.Sprint("byval", words), "ccc", after(words, 0, copied, word)...)
	}
	add("after-float", "ccc", parameter{value: leaf(cross.Float(32))}, p, p)
	add("overflows", "fastcc", after(13, 9, p, word, double, p)...)
	return all
}

// systematic returns the signatures that put one type in each kind of position.
func systematic(v value, convention string, wordRegisters int) []Signature {
	var all []Signature
	add := func(name string, s Signature) {
		s.Name = convention + "/" + v.leaf.Short() + "/" + name
		s.convention = convention
		all = append(all, s)
	}
	p := parameter{value: v}
	add("alone", Signature{result: p, parameters: []parameter{p}})
	add("last-register", Signature{parameters: after(wordRegisters-1, 7, p, word, double, p)})
	add("stack", Signature{parameters: after(wordRegisters+1, 8, p, word, p)})
	for count := 2; count <= 5; count++ {
		result := parameter{value: value{fields: repeat(v, count)}}
		add(fmt.Sprint("returns", count), Signature{result: result, parameters: []parameter{word}})
	}
	if v.isInteger() {
		for _, attribute := range []string{"", zeroext, signext} {
			extended := parameter{value: v, attribute: attribute}
			add("extend"+attribute, Signature{result: extended, parameters: repeat(extended, 8), wholeRegisters: true})
		}
	}
	return all
}

func repeat[T any](item T, count int) []T { return slices.Repeat([]T{item}, count) }

// generator draws random signatures.
type generator struct {
	*rand.Rand
	types, floats []cross.Type
	pointer       cross.Type
	// isEmbedded leaves out what llc cannot do on ARM32 and MIPS.
	isEmbedded bool
}

func pick[T any](g generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g generator) signature(name string) Signature {
	s := Signature{Name: name}
	s.convention = pick(g, conventions...)
	s.wholeRegisters = g.oneIn(2)
	switch g.IntN(8) {
	case 0: // void
	case 1:
		s.parameters = []parameter{{value: g.aggregate(1), attribute: sret, align: 16}}
	case 2, 3, 4:
		s.result = parameter{value: g.aggregate(1)}
	default:
		s.result = g.extended(leaf(g.leaf()))
	}
	limit := pick(g, 4, 10, 16, 30)
	for range g.IntN(limit) {
		s.parameters = append(s.parameters, g.parameter())
	}
	if s.convention == "ccc" && g.oneIn(3) {
		// These are the types that llc's va_arg can fetch. Clang's own code does the rest, in the C programs.
		double := cross.Float(64)
		types := []cross.Type{cross.Int(32), cross.Int(64), g.pointer, double, double, cross.Float(32).Times(4)}
		if g.isEmbedded {
			types = types[:len(types)-1]
		}
		s.variadic = 1 + g.IntN(20)
		for range s.variadic {
			t := pick(g, types...)
			s.parameters = append(s.parameters, parameter{value: leaf(t)})
		}
	}
	return s
}

func (g generator) parameter() parameter {
	switch g.IntN(12) {
	case 0:
		p := parameter{value: g.aggregate(1), attribute: byval, align: pick(g, 1, 4, 8, 8, 16, 32, 64)}
		if g.isEmbedded {
			p.align = min(p.align, 8)
		}
		return p
	case 1:
		return parameter{value: g.aggregate(1)}
	}
	return g.extended(leaf(g.leaf()))
}

// extended gives an integer a random attribute for its extension.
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
		return pick(g, cross.Ints[:len(cross.Ints)-1]...) // all but the widest
	case 2:
		return pick(g, g.floats...)
	}
	common := []cross.Type{
		cross.Int(1), cross.Int(8), cross.Int(16), cross.Int(32), cross.Int(64), cross.Int(128), g.pointer,
		cross.Float(32), cross.Float(64), cross.Float(32).Times(2), cross.Int(64).Times(2),
	}
	return pick(g, common...)
}

func (g generator) aggregate(depth int) value {
	field := func() value {
		if depth > 0 && g.oneIn(6) {
			return g.aggregate(depth - 1)
		}
		return leaf(g.leaf())
	}
	limit := pick(g, 3, 6)
	count := 1 + g.IntN(limit)
	if g.oneIn(5) {
		return value{fields: repeat(field(), count), array: true}
	}
	var v value
	for range count {
		v.fields = append(v.fields, field())
	}
	return v
}
