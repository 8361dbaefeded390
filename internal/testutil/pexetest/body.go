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
	// values and blocks are in the order of their ids. Values come after the globals.
	values, blocks          []string
	nextID                  uint64
	declaredAhead           map[uint64]bool
	constants, instructions [][]uint64
}

var (
	binaryOps  = strings.Fields("add sub mul udiv sdiv urem srem shl lshr ashr and or xor")
	floatOps   = strings.Fields("fadd fsub fmul - fdiv - frem")
	casts      = strings.Fields("trunc zext sext fptoui fptosi uitofp sitofp fptrunc fpext - - bitcast")
	floatTests = strings.Fields("ffalse foeq fogt foge folt fole fone ford funo fueq fugt fuge fult fule fune ftrue")
	intTests   = strings.Fields("eq ne ugt uge ult ule sgt sge slt sle")
)

func isConstant(word string) bool {
	return strings.ContainsRune("-0123456789", rune(word[0])) || strings.HasPrefix(word, "undef")
}

func (m *module) body(f *global) *body {
	b := &body{module: m, values: slices.Clone(f.words[3:]), blocks: []string{"entry"}, declaredAhead: map[uint64]bool{}}
	var results []string
	for _, words := range f.body {
		if label, isLabel := strings.CutSuffix(words[0], ":"); isLabel {
			b.blocks = append(b.blocks, label)
		} else if len(words) > 1 && words[1] == "=" {
			results = append(results, words[0])
		}
		for _, word := range words {
			if isConstant(word) && words[0] != "record" && !slices.Contains(b.values, word) {
				b.addConstant(word)
			}
		}
	}
	b.nextID, b.values = uint64(len(m.globals)+len(b.values)), append(b.values, results...)
	for _, words := range f.body {
		switch {
		case strings.HasSuffix(words[0], ":"):
		case len(words) > 1 && words[1] == "=":
			_, typ := typed(words[0])
			b.add(b.instruction(typ, words[2], words[3:]))
			b.nextID++
		default:
			b.add(b.instruction("void", words[0], words[1:]))
		}
	}
	return b
}

func (b *body) add(record []uint64) { b.instructions = append(b.instructions, record) }

func signed(n uint64) uint64 {
	if int64(n) < 0 {
		return -n<<1 | 1
	}
	return n << 1
}

func (b *body) addConstant(word string) {
	var record []uint64
	text, typ := typed(word)
	switch {
	case text == "undef":
		record = []uint64{3}
	case typ == "f32":
		record = []uint64{6, uint64(math.Float32bits(float32(must(strconv.ParseFloat(text, 32)))))}
	case typ == "f64":
		record = []uint64{6, math.Float64bits(must(strconv.ParseFloat(text, 64)))}
	default:
		record = []uint64{4, signed(number(text))}
	}
	b.values, b.constants = append(b.values, word), append(b.constants, []uint64{1, b.typeID(typ)}, record)
}

// find gives a value's id and type.
func (b *body) find(word string) (id uint64, typ string) {
	if word[0] == '@' {
		return b.globalID(word[1:]), "i32"
	}
	for i, v := range b.values {
		if name, typ := typed(v); v == word || name == word && !isConstant(word) {
			return uint64(len(b.globals) + i), typ
		}
	}
	panic("pexetest: unknown value " + word)
}

// distance is how far back a value is. One that is ahead is declared first.
func (b *body) distance(word string) uint64 {
	id, typ := b.find(word)
	if id >= b.nextID && !b.declaredAhead[id] {
		b.declaredAhead[id] = true
		b.add([]uint64{43, id, b.typeID(typ)})
	}
	return b.nextID - id
}

func (b *body) operands(record []uint64, words ...string) []uint64 {
	for _, word := range words {
		record = append(record, uint64(uint32(b.distance(word))))
	}
	return record
}

func (b *body) instruction(typ, op string, args []string) []uint64 {
	with := func(code uint64, words ...string) []uint64 { return b.operands([]uint64{code}, words...) }
	switch {
	case slices.Contains(binaryOps, op):
		return append(with(2, args...), indexOf(binaryOps, op))
	case slices.Contains(floatOps, op):
		return append(with(2, args...), indexOf(floatOps, op))
	case slices.Contains(casts, op):
		return append(with(3, args...), b.typeID(typ), indexOf(casts, op))
	case slices.Contains(floatTests, op):
		return append(with(28, args...), indexOf(floatTests, op))
	case slices.Contains(intTests, op):
		return append(with(28, args...), 32+indexOf(intTests, op))
	}
	switch op {
	case "select":
		return with(29, args[1], args[2], args[0])
	case "extractelement":
		return with(6, args...)
	case "insertelement":
		return with(7, args...)
	case "alloca":
		return append(with(19, args[0]), alignment(args[1]))
	case "load":
		return append(with(20, args[0]), 1, b.typeID(typ))
	case "store":
		return append(with(24, args[1], args[0]), 1)
	case "call":
		return b.operands([]uint64{34, 0}, args...)
	case "icall":
		return b.operands(append(b.operands([]uint64{44, 1}, args[0]), b.typeID(typ)), args[1:]...)
	case "ret":
		return with(10, args...)
	case "unreachable":
		return []uint64{15}
	}
	return b.longInstruction(typ, op, args)
}

func (b *body) longInstruction(typ, op string, args []string) (record []uint64) {
	block := func(name string) uint64 { return indexOf(b.blocks, name) }
	switch op {
	case "br":
		record = []uint64{11, block(args[0])}
		if len(args) > 1 {
			record = b.operands(append(record, block(args[1])), args[2])
		}
	case "phi":
		record = []uint64{16, b.typeID(typ)}
		for pair := range slices.Chunk(args, 2) {
			record = append(record, signed(b.distance(pair[0])), block(pair[1]))
		}
	case "switch":
		_, typ = b.find(args[0])
		record = append(b.operands([]uint64{12, b.typeID(typ)}, args[0]), block(args[1]), uint64(len(args)/2-1))
		for pair := range slices.Chunk(args[2:], 2) {
			record = append(record, 1, 1, signed(number(pair[0])), block(pair[1]))
		}
	case "record":
		for _, word := range args {
			record = append(record, number(word))
		}
	default:
		panic("pexetest: unknown instruction " + op)
	}
	return record
}

func (b *body) write(s *stream) {
	s.block(blockFunction, func() {
		s.record(1, uint64(len(b.blocks)))
		s.records(blockConstants, b.constants)
		for _, r := range b.instructions {
			s.record(r...)
		}
	})
}
