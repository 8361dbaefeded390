package cross

// An operation is a template for a few lines of IR. A form says how its operands arrive, since a code
// generator takes different paths for each: from memory, as constants, or with garbage in their upper
// bits and a later use. One operation in one form is a case, such as "add/i32/const-b0".

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"regexp"
	"strings"

	"example.com/sz/proof/internal/rig"
)

// All returns every case, in a fixed order.
func All(target rig.Target) []Case {
	s := newSuite(target)
	s.integerArithmetic()
	s.integerIntrinsics()
	s.fixedPoint()
	s.floatArithmetic()
	s.floatIntrinsics()
	s.compares()
	s.selects()
	s.phis()
	s.switches()
	s.casts()
	s.bitcasts()
	s.pointerCasts()
	s.elements()
	s.shuffles()
	s.reductions()
	s.masked()
	s.loadsAndStores()
	s.addresses()
	s.aggregates()
	s.atomics()
	s.blocks()
	return s.cases
}

// suite collects the cases for one target.
type suite struct {
	pointer Type
	isX86   bool
	target  rig.Target
	cases   []Case
}

func newSuite(target rig.Target) *suite {
	return &suite{pointer: Type{Kind: Pointer, Bits: target.PointerBits}, isX86: target.IsX86(), target: target}
}

// operation is a few lines of IR that compute %r from the operands %a, %b, %c...
type operation struct {
	name     string
	operands []operand
	result   Type
	// body may say $A, $B and $C for the operands' types, and $R for the result's.
	body string
	// globals is text for the module, and attributes for the function.
	globals, attributes string
	// memory is the number of bytes at %out that the body may use. They are compared too.
	memory int
	// These are as in Function.
	valid func(lane []*big.Int) bool
	slack slack
	model model
}

type operand struct {
	Type
	// pool defaults to the type's boundaries.
	pool pool
}

// of returns an operand of each type, with the default pool.
func of(types ...Type) []operand {
	operands := make([]operand, len(types))
	for i, t := range types {
		operands[i].Type = t
	}
	return operands
}

// form is a way to supply an operation's operands. The zero value loads each from memory.
type form struct {
	suffix string
	// live operands arrive with garbage above their width, and are used again afterwards.
	live bool
	// constant, if set, returns the lanes of a constant that replaces the operand at constantIndex.
	// It is a function so that only the cases that are run pay for it.
	constant      func() []*big.Int
	constantIndex int
}

// add adds the operation with all its operands in memory.
func (s *suite) add(o operation) { s.addForm(o, form{}) }

// addLive also adds the form that catches dirty upper bits and a clobbered operand.
func (s *suite) addLive(o operation) {
	s.add(o)
	s.addForm(o, form{suffix: "/live", live: true})
}

// addAll also adds forms with each operand constant. The last of several operands gets more of them.
func (s *suite) addAll(o operation) {
	s.addLive(o)
	for i, operand := range o.operands {
		isLastOfSeveral := i > 0 && i == len(o.operands)-1
		variants := 1
		switch {
		case isLastOfSeveral && operand.Lanes > 0:
			variants = 2
		case isLastOfSeveral:
			variants = 3
		}
		for variant := range variants {
			s.addConstant(o, i, variant)
		}
	}
}

// addConstant adds a form in which an operand is a random constant, chosen so that some values of the
// other operands are valid with it. Odd variants are splats.
func (s *suite) addConstant(o operation, index, variant int) {
	suffix := fmt.Sprintf("/const-%c%d", 'a'+index, variant)
	constant := func() []*big.Int {
		rng := Seeded(o.name + suffix)
		count := o.operands[index].count()
		if variant%2 == 1 {
			count = 1
		}
		lanes := make([]*big.Int, count)
		for lane := range lanes {
			lanes[lane] = o.drawValid(rng)[index]
		}
		return lanes
	}
	s.addForm(o, form{suffix: suffix, constant: constant, constantIndex: index})
}

// drawValid returns random operands that give a defined result.
func (o operation) drawValid(rng *rand.Rand) []*big.Int {
	tuple := make([]*big.Int, len(o.operands))
	for {
		for i, operand := range o.operands {
			tuple[i] = operand.values().pick(rng)
		}
		if o.valid == nil || o.valid(tuple) {
			return tuple
		}
	}
}

// addSplat adds a form in which every lane of the last operand is the given constant.
func (s *suite) addSplat(o operation, value *big.Int) {
	last := len(o.operands) - 1
	s.addForm(o, form{
		suffix:        "/by" + number(value, o.operands[last].Bits, true).String(),
		constant:      func() []*big.Int { return []*big.Int{value} },
		constantIndex: last,
	})
}

func (o operand) values() pool {
	if o.pool != nil {
		return o.pool
	}
	return boundaries(o.Type)
}

func (s *suite) addForm(o operation, how form) {
	s.addCase(o.name+how.suffix, func() Function { return o.build(how) })
}

// softFloat matches the names of cases on the floats that the libgcc of ARM32 or MIPS has no routines for.
var softFloat = map[string]*regexp.Regexp{
	"arm32":  regexp.MustCompile(`bf16|f128|fp128|bfloat`),
	"mips32": regexp.MustCompile(`f16|f128|fp16|fp128|half|bfloat`),
}

func (s *suite) addCase(name string, build func() Function) {
	if s.target.IsEmbedded() && softFloat[s.target.Name].MatchString(name) {
		return
	}
	// The names say f80 or x86_fp80.
	if s.isX86 || !strings.Contains(name, "f80") && !strings.Contains(name, "fp80") {
		s.cases = append(s.cases, Case{Name: name, Build: build})
	}
}

var operandName = regexp.MustCompile(`%[a-h]\b`)

// build writes the function: it loads the operands, runs the body, and stores the result.
func (o operation) build(how form) Function {
	f := Function{valid: o.valid, slack: o.slack, model: o.model}
	f.Out.Size = o.memory
	var code Code

	values := make([]string, len(o.operands))
	for i, operand := range o.operands {
		name := string(rune('a' + i))
		if how.constant != nil && how.constantIndex == i {
			lanes := how.constant()
			slot := &Slot{Name: name, Type: operand.Type, valueBits: operand.Bits, fixed: lanes}
			f.In.Slots = append(f.In.Slots, slot)
			values[i] = literal(operand.Type, lanes)
			continue
		}
		slot := f.Input(name, operand.Type, how.minimumBits(operand.Type))
		slot.pool = operand.values()
		values[i] = code.Load(slot, operand.Type)
	}

	body := operandName.ReplaceAllStringFunc(o.body, func(name string) string { return values[name[1]-'a'] })
	types := o.typeReplacer()
	for line := range strings.Lines(types.Replace(body)) {
		code.Do("%s", strings.TrimSpace(line))
	}

	if o.result.Bits > 0 {
		extend := "zext"
		if how.live {
			extend = "sext"
		}
		slot := f.Output("result", o.result, how.minimumBits(o.result))
		code.Store(slot, o.result, "%r", extend)
	}
	if how.live {
		for i, operand := range o.operands {
			slot := f.Output(f.In.Slots[i].Name+" afterwards", operand.Type, 0)
			code.Store(slot, operand.Type, values[i], "zext")
		}
	}
	f.Text = types.Replace(o.globals) + code.Entry(o.attributes)
	return f
}

// typeReplacer fills in $R, $A, $B and so on.
func (o operation) typeReplacer() *strings.Replacer {
	pairs := []string{"$R", o.result.String()}
	for i, operand := range o.operands {
		pairs = append(pairs, fmt.Sprintf("$%c", 'A'+i), operand.String())
	}
	return strings.NewReplacer(pairs...)
}

// minimumBits is the least width of a slot for t. A live scalar's slot has room for garbage.
func (how form) minimumBits(t Type) int {
	if how.live && t.Lanes == 0 {
		return 64
	}
	return 0
}

// fill returns a body with its own placeholders replaced. The arguments are pairs of one and its value.
func fill(body string, pairs ...any) string {
	texts := make([]string, len(pairs))
	for i, item := range pairs {
		texts[i] = fmt.Sprint(item)
	}
	return strings.NewReplacer(texts...).Replace(body)
}

// intrinsic calls llvm.NAME on the operands, then on any immediate arguments.
// LLVM's parser declares it, and works out its full name.
func intrinsic(name string, result Type, operands []operand, immediates ...string) operation {
	var args []string
	for i := range operands {
		args = append(args, fmt.Sprintf("$%c %%%c", 'A'+i, 'a'+i))
	}
	args = append(args, immediates...)
	o := operation{
		name:     name + "/" + operands[0].Short(),
		operands: operands,
		result:   result,
		slack:    anyNaN,
		body:     fmt.Sprintf("%%r = call $R @llvm.%s(%s)", name, strings.Join(args, ", ")),
	}
	for _, immediate := range immediates {
		_, value, _ := strings.Cut(immediate, " ")
		o.name += "/" + value
	}
	return o
}

// instruction applies a two-operand instruction.
func instruction(name string, t Type) operation {
	return operation{
		name:     name + "/" + t.Short(),
		operands: of(t, t),
		result:   t,
		body:     "%r = " + name + " $A %a, %b",
		slack:    anyNaN,
	}
}

// unary applies a one-operand instruction, whose result must be exact.
func unary(name string, t Type) operation {
	return operation{
		name:     name + "/" + t.Short(),
		operands: of(t),
		result:   t,
		body:     "%r = " + name + " $A %a",
	}
}
