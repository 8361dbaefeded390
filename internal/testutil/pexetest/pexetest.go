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

const (
	blockModule    = 8
	blockConstants = 11
	blockFunction  = 12
	blockNames     = 14
	blockTypes     = 17
	blockVariables = 19
)

// A global is the words of its first line, and for a function those of the lines of its body.
type global struct {
	name  string
	words []string
	body  [][]string
}

type module struct {
	// globals has the functions first.
	globals []*global
	types   [][]uint64
}

// Assemble gives the pexe for a text.
func Assemble(text string) []byte {
	var functions, variables []*global
	s, strip := &stream{bytes: []byte("PEXE\x01\x00\x08\x00\x11\x00\x04\x00\x02\x00\x00\x00"), bits: 128}, false
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, ";")
		switch words := strings.Fields(line); {
		case len(words) == 0:
		case words[0] == "strip":
			strip = true
		case words[0] == "abbreviate":
			s.abbreviate = true
		case words[0] == "func" || words[0] == "declare":
			functions = append(functions, &global{name: words[2], words: words})
		case words[0] == "var" || words[0] == "const":
			variables = append(variables, &global{name: words[1], words: words})
		default:
			last := functions[len(functions)-1]
			last.body = append(last.body, words)
		}
	}
	m := &module{globals: slices.Concat(functions, variables)}
	var declarations, names [][]uint64
	var bodies []*body
	for _, f := range functions {
		declarations = append(declarations, m.declaration(f))
		if f.words[0] == "func" {
			bodies = append(bodies, m.body(f))
		}
	}
	for id, g := range m.globals {
		if !strip || g.isExternal() {
			names = append(names, appendText([]uint64{1, uint64(id)}, g.name))
		}
	}
	s.block(blockModule, func() {
		s.record(1, 1)
		s.records(blockTypes, append([][]uint64{{1, uint64(len(m.types))}}, m.types...))
		for _, r := range declarations {
			s.record(r...)
		}
		s.records(blockVariables, m.variables(variables))
		s.records(blockNames, names)
		for _, b := range bodies {
			b.write(s)
		}
	})
	return s.bytes
}

func (g *global) isExternal() bool { return g.words[0] == "declare" || g.name == "_start" }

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

func alignment(text string) (encoded uint64) {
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

// typed splits NAME:TYPE.
func typed(word string) (name, typ string) {
	if name, typ, found := strings.Cut(word, ":"); found {
		return name, typ
	}
	return word, "i32"
}

func (m *module) intern(record ...uint64) uint64 {
	i := slices.IndexFunc(m.types, func(r []uint64) bool { return slices.Equal(r, record) })
	if i < 0 {
		i, m.types = len(m.types), append(m.types, record)
	}
	return uint64(i)
}

func (m *module) typeID(name string) uint64 {
	if code, known := map[string]uint64{"void": 2, "f32": 3, "f64": 4}[name]; known {
		return m.intern(code)
	}
	if name[0] == 'v' {
		element := strings.IndexAny(name, "if")
		return m.intern(12, number(name[1:element]), m.typeID(name[element:]))
	}
	return m.intern(7, number(name[1:]))
}

func (m *module) declaration(f *global) []uint64 {
	isDeclared := f.words[0] == "declare"
	signature := []uint64{21, 0, m.typeID(f.words[1])}
	for _, typ := range f.words[3:] {
		if !isDeclared {
			_, typ = typed(typ)
		}
		signature = append(signature, m.typeID(typ))
	}
	return []uint64{8, m.intern(signature...), 0, bit(isDeclared), 3 * bit(!f.isExternal())}
}

func (m *module) variables(variables []*global) [][]uint64 {
	records := [][]uint64{{5, uint64(len(variables))}}
	for _, v := range variables {
		elements := v.words[3:]
		records = append(records, []uint64{0, alignment(v.words[2]), bit(v.words[0] == "const")})
		if len(elements) > 1 {
			records = append(records, []uint64{1, uint64(len(elements))})
		}
		for _, e := range elements {
			switch sign := strings.IndexAny(e, "+-"); {
			case e[0] == '"':
				records = append(records, appendText([]uint64{3}, must(strconv.Unquote(e))))
			case e[0] != '@':
				records = append(records, []uint64{2, number(e)})
			case sign < 0:
				records = append(records, []uint64{4, m.globalID(e[1:])})
			default:
				records = append(records, []uint64{4, m.globalID(e[1:sign]), uint64(uint32(number(e[sign:])))})
			}
		}
	}
	return records
}
