// Package pexetest writes pexes for tests, from a short notation. It checks nothing, so it writes
// malformed ones too, and it panics at what it cannot parse.
//
//	strip                        keep only the names that a finalized pexe must have
//	abbreviate                   write the records through abbreviations
//	declare i32 llvm.ctpop.i32 i32
//	var table 4 "ab\n" 16 @f @table+8     an alignment, then bytes, zeros and addresses; or const
//	func i64 f a b:i64           a result, a name and parameters
//	  c:i64 = sext a             a type left out is i32
//	  br next
//	next:
//	  d:i64 = add c -1:i64       also 1.5:f64, undef:v4f32 and @global
//	  record 10 1                a record as it is
//	; a comment
//
// Operands come in the order of LLVM's text, but a branch's condition is last. A comparison is its
// predicate, with an f first for floats.
package pexetest

import (
	"slices"
	"strconv"
	"strings"
)

// A global is a function or a variable, as the text gives it.
type global struct {
	// keyword is func, declare, var or const.
	keyword string
	name    string
	// words are those of its first line.
	words []string
	// body holds the words of each further line of a function.
	body [][]string
}

// These apply to a function.
func (g *global) resultType() string   { return g.words[1] }
func (g *global) parameters() []string { return g.words[3:] }

// These apply to a variable.
func (g *global) alignment() string  { return g.words[2] }
func (g *global) elements() []string { return g.words[3:] }

func (g *global) isExternal() bool { return g.keyword == "declare" || g.name == "_start" }

type module struct {
	functions, variables []*global
	// globals are the functions and then the variables, in the order of their ids.
	globals []*global
	// types holds a record for each type that has been used, in the order of their ids.
	types [][]uint64

	strip, abbreviate bool
}

// Assemble returns the pexe for a text.
func Assemble(text string) []byte {
	m := parse(text)

	// The types come first in the file, but only encoding the functions collects them.
	var declarations [][]uint64
	var bodies []*body
	for _, f := range m.functions {
		declarations = append(declarations, m.declaration(f))
		if f.keyword == "func" {
			bodies = append(bodies, m.encodeBody(f))
		}
	}

	s := &stream{bytes: []byte(header), bits: 8 * len(header), abbreviate: m.abbreviate}
	s.block(blockModule, func() {
		s.record(moduleVersion, 1)
		s.blockOf(blockTypes, m.typeRecords())
		for _, r := range declarations {
			s.record(r...)
		}
		s.blockOf(blockVariables, m.variableRecords())
		s.blockOf(blockNames, m.nameRecords())
		for _, b := range bodies {
			b.write(s)
		}
	})
	return s.bytes
}

func parse(text string) *module {
	m := &module{}
	for line := range strings.Lines(text) {
		code, _, _ := strings.Cut(line, ";")
		words := strings.Fields(code)
		if len(words) == 0 {
			continue
		}
		switch keyword := words[0]; keyword {
		case "strip":
			m.strip = true
		case "abbreviate":
			m.abbreviate = true
		case "func", "declare":
			m.functions = append(m.functions, &global{keyword: keyword, name: words[2], words: words})
		case "var", "const":
			m.variables = append(m.variables, &global{keyword: keyword, name: words[1], words: words})
		default:
			last := m.functions[len(m.functions)-1]
			last.body = append(last.body, words)
		}
	}
	m.globals = slices.Concat(m.functions, m.variables)
	return m
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func number(text string) uint64 { return uint64(must(strconv.ParseInt(text, 0, 64))) }

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// encodeAlignment returns one more than the logarithm of an alignment, and 0 for 0.
func encodeAlignment(text string) (encoded uint64) {
	for n := number(text); n > 0; n >>= 1 {
		encoded++
	}
	return encoded
}

func appendText(record []uint64, text string) []uint64 {
	for _, c := range []byte(text) {
		record = append(record, uint64(c))
	}
	return record
}

func indexOf(names []string, name string) uint64 {
	i := slices.Index(names, name)
	if i < 0 {
		panic("pexetest: unknown name " + name)
	}
	return uint64(i)
}

func (m *module) globalID(name string) uint64 {
	i := slices.IndexFunc(m.globals, func(g *global) bool { return g.name == name })
	if i < 0 {
		panic("pexetest: unknown global " + name)
	}
	return uint64(i)
}

// splitType splits NAME:TYPE. The default type is i32.
func splitType(word string) (name, typ string) {
	if name, typ, found := strings.Cut(word, ":"); found {
		return name, typ
	}
	return word, "i32"
}

// internType returns the id of the type with this record, and adds the type if it is new.
func (m *module) internType(record ...uint64) uint64 {
	i := slices.IndexFunc(m.types, func(r []uint64) bool { return slices.Equal(r, record) })
	if i < 0 {
		i = len(m.types)
		m.types = append(m.types, record)
	}
	return uint64(i)
}

func (m *module) typeID(name string) uint64 {
	switch {
	case name == "void":
		return m.internType(typeVoid)
	case name == "f32":
		return m.internType(typeFloat)
	case name == "f64":
		return m.internType(typeDouble)
	case name[0] == 'v': // such as v4i32
		elementStart := strings.IndexAny(name, "if")
		lanes := number(name[1:elementStart])
		element := m.typeID(name[elementStart:])
		return m.internType(typeVector, lanes, element)
	}
	return m.internType(typeInteger, number(name[1:]))
}

func (m *module) typeRecords() [][]uint64 {
	records := [][]uint64{{typeCount, uint64(len(m.types))}}
	return append(records, m.types...)
}

func (m *module) nameRecords() [][]uint64 {
	var records [][]uint64
	for id, g := range m.globals {
		if !m.strip || g.isExternal() {
			records = append(records, appendText([]uint64{nameEntry, uint64(id)}, g.name))
		}
	}
	return records
}

func (m *module) declaration(f *global) []uint64 {
	const isVariadic = 0
	isPrototype := f.keyword == "declare"
	signature := []uint64{typeFunction, isVariadic, m.typeID(f.resultType())}
	for _, parameter := range f.parameters() {
		typ := parameter // a prototype has only the types
		if !isPrototype {
			_, typ = splitType(parameter)
		}
		signature = append(signature, m.typeID(typ))
	}
	linkage := uint64(linkageInternal)
	if f.isExternal() {
		linkage = linkageExternal
	}
	return []uint64{moduleFunction, m.internType(signature...), callingConventionC, bit(isPrototype), linkage}
}

func (m *module) variableRecords() [][]uint64 {
	records := [][]uint64{{variableCount, uint64(len(m.variables))}}
	for _, v := range m.variables {
		records = append(records, []uint64{variableHeader, encodeAlignment(v.alignment()), bit(v.keyword == "const")})
		elements := v.elements()
		if len(elements) > 1 {
			records = append(records, []uint64{variableCompound, uint64(len(elements))})
		}
		for _, element := range elements {
			records = append(records, m.initializer(element))
		}
	}
	return records
}

// initializer encodes one element of a variable: "BYTES", a number of zeros, @NAME or @NAME+ADDEND.
func (m *module) initializer(element string) []uint64 {
	switch element[0] {
	case '"':
		text := must(strconv.Unquote(element))
		return appendText([]uint64{variableBytes}, text)
	case '@':
		sign := strings.IndexAny(element, "+-")
		if sign < 0 {
			return []uint64{variableAddress, m.globalID(element[1:])}
		}
		addend := uint32(number(element[sign:]))
		return []uint64{variableAddress, m.globalID(element[1:sign]), uint64(addend)}
	}
	return []uint64{variableZeros, number(element)}
}
