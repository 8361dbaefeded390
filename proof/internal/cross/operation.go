package cross

import (
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"example.com/sz/proof/internal/rig"
)

// All returns every case, in a fixed order.
func All(target rig.Target) []Case {
	s := newSuite(target)
	for _, family := range []func(){
		s.integerArithmetic, s.integerIntrinsics, s.fixedPoint, s.floatArithmetic, s.floatIntrinsics,
		s.compares, s.selects, s.phis, s.switches, s.casts, s.bitcasts, s.pointerCasts,
		s.elements, s.shuffles, s.reductions, s.masked,
		s.loadsAndStores, s.addresses, s.aggregates, s.atomics, s.blocks,
	} {
		family()
	}
	return s.cases
}

type suite struct {
	pointer Type
	cases   []Case
}

func newSuite(target rig.Target) *suite {
	return &suite{pointer: Type{Kind: Pointer, Bits: target.PointerBits}}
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
	valid  func(lane []*big.Int) bool
	slack  slack
	model  model
}

type operand struct {
	Type
	// pool defaults to the type's boundaries.
	pool pool
}

func of(types ...Type) []operand {
	operands := make([]operand, len(types))
	for i, t := range types {
		operands[i].Type = t
	}
	return operands
}

// form is a way to feed an operation.
type form struct {
	suffix string
	// live operands arrive with garbage above their width, and are used again afterwards.
	live bool
	// constant, if it returns lanes for an operand, replaces it.
	constant func(operand int) []*big.Int
}

// add adds the operation with all its operands in memory.
func (s *suite) add(o operation) { s.addForm(o, form{}) }

// addLive also adds the form that catches dirty upper bits and a clobbered operand.
func (s *suite) addLive(o operation) {
	s.add(o)
	s.addForm(o, form{suffix: "/live", live: true})
}

// addAll also adds forms with each operand constant: more of them for the last.
func (s *suite) addAll(o operation) {
	s.addLive(o)
	last := len(o.operands) - 1
	for i := range o.operands {
		variants := 1
		if i == last && last > 0 {
			variants = 3
			if o.operands[i].Lanes > 0 {
				variants = 2
			}
		}
		for variant := range variants {
			s.addConstant(o, i, variant)
		}
	}
}

// addConstant makes an operand a constant that has valid partners. Odd variants are splats.
func (s *suite) addConstant(o operation, which, variant int) {
	suffix := fmt.Sprintf("/const-%c%d", 'a'+which, variant)
	s.addForm(o, form{suffix: suffix, constant: func(i int) []*big.Int {
		if i != which {
			return nil
		}
		rng := Seeded(o.name + suffix)
		lanes := make([]*big.Int, o.operands[i].count())
		if variant%2 == 1 {
			lanes = lanes[:1]
		}
		tuple := make([]*big.Int, len(o.operands))
		for lane := range lanes {
			for found := false; !found; found = o.valid == nil || o.valid(tuple) {
				for j, operand := range o.operands {
					tuple[j] = operand.values().pick(rng)
				}
			}
			lanes[lane] = tuple[i]
		}
		return lanes
	}})
}

// addSplat makes the last operand the given constant.
func (s *suite) addSplat(o operation, value *big.Int) {
	last := len(o.operands) - 1
	suffix := "/by" + number(value, o.operands[last].Bits, true).String()
	s.addForm(o, form{suffix: suffix, constant: func(i int) []*big.Int {
		if i != last {
			return nil
		}
		return []*big.Int{value}
	}})
}

func (o operand) values() pool {
	if o.pool != nil {
		return o.pool
	}
	return boundaries(o.Type)
}

func (s *suite) addForm(o operation, how form) {
	s.cases = append(s.cases, Case{Name: o.name + how.suffix, Build: func() Function { return o.build(how) }})
}

var operandName = regexp.MustCompile(`%[a-h]\b`)

func (o operation) build(how form) Function {
	f := Function{valid: o.valid, slack: o.slack, model: o.model}
	f.Out.Size = o.memory
	var code Code
	values := make([]string, len(o.operands))
	types := []string{"$R", o.result.String()}
	for i, operand := range o.operands {
		name := string(rune('a' + i))
		types = append(types, "$"+strings.ToUpper(name), operand.String())
		if how.constant != nil {
			if lanes := how.constant(i); lanes != nil {
				f.In.Slots = append(f.In.Slots, &Slot{Name: name, Type: operand.Type, valueBits: operand.Bits, fixed: lanes})
				values[i] = literal(operand.Type, lanes)
				continue
			}
		}
		slot := f.Input(name, operand.Type, how.width(operand.Type))
		slot.pool = operand.values()
		values[i] = code.Load(slot, operand.Type)
	}
	body := operandName.ReplaceAllStringFunc(o.body, func(name string) string { return values[name[1]-'a'] })
	fill := strings.NewReplacer(types...)
	for line := range strings.Lines(fill.Replace(body)) {
		code.Do("%s", strings.TrimSpace(line))
	}
	extend := "zext"
	if how.live {
		extend = "sext"
	}
	if o.result.Bits > 0 {
		code.Store(f.Output("result", o.result, how.width(o.result)), o.result, "%r", extend)
	}
	if how.live {
		for i, operand := range o.operands {
			code.Store(f.Output(f.In.Slots[i].Name+" afterwards", operand.Type, 0), operand.Type, values[i], "zext")
		}
	}
	f.Text = fill.Replace(o.globals) + code.Entry(o.attributes)
	return f
}

func (how form) width(t Type) int {
	if how.live && t.Lanes == 0 {
		return 64
	}
	return 0
}

// intrinsic calls llvm.NAME on the operands, then on any immediate arguments.
// LLVM's parser declares it, and works out its full name.
func intrinsic(name string, result Type, operands []operand, immediates ...string) operation {
	var args []string
	for i := range operands {
		args = append(args, fmt.Sprintf("$%c %%%c", 'A'+i, 'a'+i))
	}
	o := operation{
		name: name + "/" + operands[0].Short(), operands: operands, result: result, slack: anyNaN,
		body: fmt.Sprintf("%%r = call $R @llvm.%s(%s)", name, strings.Join(slices.Concat(args, immediates), ", ")),
	}
	for _, immediate := range immediates {
		o.name += "/" + strings.Fields(immediate)[1]
	}
	return o
}

// instruction applies a two-operand instruction.
func instruction(name string, t Type) operation {
	return operation{name: name + "/" + t.Short(), operands: of(t, t), result: t, body: "%r = " + name + " $A %a, %b", slack: anyNaN}
}
