package isa

import (
	_ "embed"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// The table has one row to a line, with tabs between columns and spaces within them:
//
//	reg    name, number, parts
//	class  name, members with the values of their fields
//	op     name, kind, flags, versions, resources, numbers, fixed bits, fields, reads, writes, syntax
//	form   opcode, versions, operands, sources, syntax or = for the opcode's
//
// Resources are four hex digits, for each version if they differ: lanes, units, reserved slots and slots. The
// numbers are Results, NewValue, NewValue2, Extent and ExtentBits. A field is a class, or u, s or b with a shift,
// then its mask. An operand of a form is a class, or LOW:HIGH:STEP:FLAGS, where s allows a symbol and x allows ##.
// A source gives an operand of the opcode: $N is the form's, perhaps less a constant; lowN, highN and pairN are its
// halves and its pair; =REGISTER and #NUMBER are fixed.
//
//go:embed table.txt
var tableText string

// A Table has all the instructions.
type Table struct {
	Opcodes   []*Opcode
	opcodes   map[string]*Opcode
	registers map[string]*Register
	classes   map[string]*Class
	formRows  []string
	// Text needs only the forms, and ELF only the decoder.
	forms   func() map[string][]*Form
	decoder func() *decoder
}

// Get returns the table, which is read on first use.
var Get = sync.OnceValue(func() *Table {
	t := &Table{opcodes: map[string]*Opcode{}, registers: map[string]*Register{}, classes: map[string]*Class{}}
	for line := range strings.Lines(tableText) {
		kind, row, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "\t")
		switch kind {
		case "reg":
			t.addRegister(strings.Split(row, "\t"))
		case "class":
			t.addClass(strings.Split(row, "\t"))
		case "op":
			t.addOpcode(strings.Split(row, "\t"))
		case "form":
			t.formRows = append(t.formRows, row)
		}
	}
	t.addOtherNames()
	t.forms = sync.OnceValue(t.indexForms)
	t.decoder = sync.OnceValue(t.newDecoder)
	return t
})

// Opcode returns the opcode that LLVM calls name, or nil.
func (t *Table) Opcode(name string) *Opcode { return t.opcodes[name] }

// Register returns the register of a name in lower case, or nil.
func (t *Table) Register(name string) *Register { return t.registers[name] }

func number(text string, base int) int64 {
	n, err := strconv.ParseInt(text, base, 64)
	if err != nil {
		panic("isa: damaged table: " + err.Error())
	}
	return n
}

// declare returns registers by their names, before their own rows if need be.
func (t *Table) declare(names string) []*Register {
	var list []*Register
	for name := range strings.FieldsSeq(names) {
		if t.registers[name] == nil {
			t.registers[name] = &Register{Name: name}
		}
		list = append(list, t.registers[name])
	}
	return list
}

func (t *Table) addRegister(row []string) {
	r := t.declare(row[0])[0]
	r.Number = int(number(row[1], 10))
	r.Parts = t.declare(row[2])
	if isReversedPair := r.Name[0] == 'v' && len(r.Parts) == 2 && r.Number%2 == 1; isReversedPair {
		r.Since = V67
	}
}

func (t *Table) addClass(row []string) {
	class := &Class{Name: row[0]}
	t.classes[class.Name] = class
	for member := range strings.FieldsSeq(row[1]) {
		name, field, _ := strings.Cut(member, "=")
		r := t.registers[name]
		class.Members = append(class.Members, r)
		if class.Name == "V62Regs" {
			r.Since = V62
		} else if name != "vtmp" && name != "c8" { // These share the fields of v0 and usr.
			class.byField[number(field, 10)] = r
		}
	}
}

func (t *Table) addOtherNames() {
	for name, usual := range map[string]string{
		"sp": "r29", "fp": "r30", "lr": "r31", "lr:fp": "r31:30", "c8": "usr", "lc0:sa0": "c1:0", "lc1:sa1": "c3:2",
		"m1:0": "c7:6", "cs1:0": "c13:12", "upcycle": "c15:14", "pktcount": "c19:18", "utimer": "c31:30",
		"sgp1:0": "s1:0", "badva1:0": "s5:4", "ccr:ssr": "s7:6", "pcycle": "s31:30",
	} {
		t.registers[name] = t.registers[usual]
	}
	for class, prefix := range map[string]string{"CtrRegs": "c", "SysRegs": "s", "GuestRegs": "g"} {
		for n, r := range t.classes[class].byField {
			if r != nil {
				t.registers[prefix+strconv.Itoa(n)] = r
			}
		}
	}
}

func (t *Table) addOpcode(row []string) {
	op := &Opcode{
		Name:     row[0],
		Kind:     Kind(slices.Index(kindNames, row[1])),
		Versions: VersionSet(number(row[3], 16)),
		Bits:     uint32(number(row[6], 16)),
		Mask:     ^uint32(parseBits),
		Reads:    t.declare(row[8]),
		Writes:   t.declare(row[9]),
		Syntax:   row[10],
	}
	for flag := range strings.FieldsSeq(row[2]) {
		op.Flags |= 1 << slices.Index(flagNames, flag)
	}
	resources := strings.Fields(row[4])
	for v := range op.Resources {
		n := number(resources[v%len(resources)], 16)
		op.Resources[v] = Resources{uint8(n & 15), uint8(n >> 4 & 15), uint8(n >> 8 & 15), uint8(n >> 12)}
	}
	numbers := strings.Fields(row[5])
	for i, to := range []*int{&op.Results, &op.NewValue, &op.NewValue2, &op.Extent, &op.ExtentBits} {
		*to = int(number(numbers[i], 10))
	}
	op.Fields = make([]Field, 0, strings.Count(row[7], ":"))
	for text := range strings.FieldsSeq(row[7]) {
		kind, mask, _ := strings.Cut(text, ":")
		field := Field{Class: t.classes[kind], Mask: uint32(number(mask, 16))}
		if field.Class == nil {
			field.Shift = uint8(number(kind[1:], 10))
			field.Signed = kind[0] != 'u'
			field.Target = kind[0] == 'b'
		}
		op.Mask &^= field.Mask
		op.Fields = append(op.Fields, field)
	}
	t.Opcodes = append(t.Opcodes, op)
	t.opcodes[op.Name] = op
}

func (t *Table) newForm(line string) *Form {
	row := strings.Split(line, "\t")
	form := &Form{
		Opcode: t.opcodes[row[0]], Versions: VersionSet(number(row[1], 16)), Syntax: row[4],
		sources: strings.Fields(row[3]),
	}
	if form.Syntax == "=" {
		form.Syntax = form.Opcode.Syntax
	}
	form.Operands = make([]Choice, 0, strings.Count(row[2], " ")+1)
	for text := range strings.FieldsSeq(row[2]) {
		choice := Choice{Class: t.classes[text]}
		if choice.Class == nil && text != "-" {
			choice = newRange(strings.Split(text, ":"))
		}
		form.Operands = append(form.Operands, choice)
	}
	return form
}

func newRange(parts []string) Choice {
	choice := Choice{
		Low: math.MinInt64, High: math.MaxInt64, Step: number(parts[2], 10),
		Symbol: strings.Contains(parts[3], "s"), Extended: strings.Contains(parts[3], "x"),
	}
	if parts[0] != "" {
		choice.Low = number(parts[0], 10)
	}
	if parts[1] != "" {
		choice.High = number(parts[1], 10)
	}
	return choice
}

// Forms returns every spelling of every instruction.
func (t *Table) Forms() []*Form {
	forms := make([]*Form, len(t.formRows))
	for i, row := range t.formRows {
		forms[i] = t.newForm(row)
	}
	return forms
}

func (t *Table) indexForms() map[string][]*Form {
	index := make(map[string][]*Form, len(t.formRows))
	s := scanner{table: t}
	for _, form := range t.Forms() {
		s.form = form
		if err := s.scan(form.Syntax); err != nil {
			panic(fmt.Sprintf("isa: damaged table: %s: %v", form.Syntax, err))
		}
		form.arguments = slices.Clone(s.arguments)
		index[string(s.shape)] = append(index[string(s.shape)], form)
	}
	return index
}
