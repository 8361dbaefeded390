package pexetest

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// A body is a function's records.
type body struct {
	*module
	// values are the parameters, the constants and the results, in the order of their ids. These
	// follow the globals' ids.
	values []string
	// blocks are the labels, in the order of their ids.
	blocks []string
	// nextID is the id of the next instruction's result.
	nextID uint64
	// forwardDeclared holds the ids that have been used before their definitions.
	forwardDeclared map[uint64]bool

	constants, instructions [][]uint64
}

func isConstant(word string) bool {
	return strings.ContainsRune("-0123456789", rune(word[0])) || strings.HasPrefix(word, "undef")
}

func isLabel(words []string) bool { return strings.HasSuffix(words[0], ":") }

func hasResult(words []string) bool { return len(words) > 1 && words[1] == "=" }

func (m *module) encodeBody(f *global) *body {
	b := &body{
		module:          m,
		values:          slices.Clone(f.parameters()),
		blocks:          []string{"entry"},
		forwardDeclared: map[uint64]bool{},
	}
	b.assignIDs(f.body)
	for _, words := range f.body {
		switch {
		case isLabel(words):
		case hasResult(words):
			_, typ := splitType(words[0])
			b.add(b.instruction(typ, words[2], words[3:]))
			b.nextID++
		default:
			b.add(b.instruction("void", words[0], words[1:]))
		}
	}
	return b
}

// assignIDs numbers the blocks, constants and results, so that an instruction can refer to a later one.
func (b *body) assignIDs(lines [][]string) {
	var results []string
	for _, words := range lines {
		switch {
		case isLabel(words):
			b.blocks = append(b.blocks, strings.TrimSuffix(words[0], ":"))
		case hasResult(words):
			results = append(results, words[0])
		}
		if words[0] == "record" {
			continue // its numbers are not values
		}
		for _, word := range words {
			if isConstant(word) && !slices.Contains(b.values, word) {
				b.addConstant(word)
			}
		}
	}
	b.nextID = uint64(len(b.globals) + len(b.values))
	b.values = append(b.values, results...)
}

func (b *body) add(record []uint64) { b.instructions = append(b.instructions, record) }

// encodeSigned returns the magnitude of n, with the sign as a new lowest bit.
func encodeSigned(n uint64) uint64 {
	if int64(n) < 0 {
		return -n<<1 | 1
	}
	return n << 1
}

func (b *body) addConstant(word string) {
	var record []uint64
	text, typ := splitType(word)
	switch {
	case text == "undef":
		record = []uint64{constantUndef}
	case typ == "f32":
		value := float32(must(strconv.ParseFloat(text, 32)))
		record = []uint64{constantFloat, uint64(math.Float32bits(value))}
	case typ == "f64":
		value := must(strconv.ParseFloat(text, 64))
		record = []uint64{constantFloat, math.Float64bits(value)}
	default:
		record = []uint64{constantInteger, encodeSigned(number(text))}
	}
	setType := []uint64{constantSetType, b.typeID(typ)}
	b.constants = append(b.constants, setType, record)
	b.values = append(b.values, word)
}

// find returns a value's id and type.
func (b *body) find(word string) (id uint64, typ string) {
	if word[0] == '@' {
		return b.globalID(word[1:]), "i32"
	}
	for i, value := range b.values {
		name, typ := splitType(value)
		// A constant must match with its type, since 1 and 1:i64 are different values.
		matchesByName := name == word && !isConstant(word)
		if value == word || matchesByName {
			return uint64(len(b.globals) + i), typ
		}
	}
	panic("pexetest: unknown value " + word)
}

// relativeID returns how far back a value is defined. For the first forward reference to a value, it
// also adds the record that declares the value's type.
func (b *body) relativeID(word string) uint64 {
	id, typ := b.find(word)
	if id >= b.nextID && !b.forwardDeclared[id] {
		b.forwardDeclared[id] = true
		b.add([]uint64{instForwardType, id, b.typeID(typ)})
	}
	return b.nextID - id
}

func (b *body) blockID(label string) uint64 { return indexOf(b.blocks, label) }

// appendValues appends the relative id of each value, as 32 bits.
func (b *body) appendValues(record []uint64, words ...string) []uint64 {
	for _, word := range words {
		id := uint32(b.relativeID(word))
		record = append(record, uint64(id))
	}
	return record
}

// newRecord returns a record with a code and some values.
func (b *body) newRecord(code uint64, words ...string) []uint64 {
	return b.appendValues([]uint64{code}, words...)
}

// instruction returns the record of an instruction whose result has the type typ.
func (b *body) instruction(typ, op string, args []string) []uint64 {
	switch {
	case slices.Contains(intOps, op):
		record := b.newRecord(instBinary, args...)
		return append(record, indexOf(intOps, op))
	case slices.Contains(floatOps, op):
		record := b.newRecord(instBinary, args...)
		return append(record, indexOf(floatOps, op))
	case slices.Contains(casts, op):
		record := b.newRecord(instCast, args...)
		return append(record, b.typeID(typ), indexOf(casts, op))
	case slices.Contains(floatPredicates, op):
		record := b.newRecord(instCompare, args...)
		return append(record, indexOf(floatPredicates, op))
	case slices.Contains(intPredicates, op):
		record := b.newRecord(instCompare, args...)
		return append(record, firstIntPredicate+indexOf(intPredicates, op))
	}
	switch op {
	case "select":
		return b.newRecord(instSelect, args[1], args[2], args[0])
	case "extractelement":
		return b.newRecord(instExtractElement, args...)
	case "insertelement":
		return b.newRecord(instInsertElement, args...)
	case "alloca":
		record := b.newRecord(instAlloca, args[0])
		return append(record, encodeAlignment(args[1]))
	case "load":
		record := b.newRecord(instLoad, args[0])
		return append(record, alignedToByte, b.typeID(typ))
	case "store":
		record := b.newRecord(instStore, args[1], args[0])
		return append(record, alignedToByte)
	case "call":
		return b.appendValues([]uint64{instCall, callingConventionC}, args...)
	case "icall":
		record := b.appendValues([]uint64{instCallIndirect, tailCall}, args[0])
		record = append(record, b.typeID(typ))
		return b.appendValues(record, args[1:]...)
	case "ret":
		return b.newRecord(instReturn, args...)
	case "unreachable":
		return []uint64{instUnreachable}
	case "br":
		return b.branchRecord(args)
	case "phi":
		return b.phiRecord(typ, args)
	case "switch":
		return b.switchRecord(args[0], args[1], args[2:])
	case "record":
		return rawRecord(args)
	}
	panic("pexetest: unknown instruction " + op)
}

// branchRecord takes one label, or two labels and a condition.
func (b *body) branchRecord(args []string) []uint64 {
	record := []uint64{instBranch, b.blockID(args[0])}
	if len(args) == 1 {
		return record
	}
	record = append(record, b.blockID(args[1]))
	return b.appendValues(record, args[2])
}

// phiRecord takes pairs of a value and a label.
func (b *body) phiRecord(typ string, incoming []string) []uint64 {
	record := []uint64{instPhi, b.typeID(typ)}
	for pair := range slices.Chunk(incoming, 2) {
		value := encodeSigned(b.relativeID(pair[0]))
		record = append(record, value, b.blockID(pair[1]))
	}
	return record
}

// switchRecord takes its cases as pairs of a number and a label.
func (b *body) switchRecord(condition, defaultLabel string, cases []string) []uint64 {
	_, typ := b.find(condition)
	record := []uint64{instSwitch, b.typeID(typ)}
	record = b.appendValues(record, condition)
	record = append(record, b.blockID(defaultLabel), uint64(len(cases)/2))
	for pair := range slices.Chunk(cases, 2) {
		// The format allows a case several items, each a value or a range.
		const items, isSingleValue = 1, 1
		value := encodeSigned(number(pair[0]))
		record = append(record, items, isSingleValue, value, b.blockID(pair[1]))
	}
	return record
}

func rawRecord(words []string) []uint64 {
	var record []uint64
	for _, word := range words {
		record = append(record, number(word))
	}
	return record
}

func (b *body) write(s *stream) {
	s.block(blockFunction, func() {
		s.record(instDeclareBlocks, uint64(len(b.blocks)))
		s.blockOf(blockConstants, b.constants)
		for _, r := range b.instructions {
			s.record(r...)
		}
	})
}
