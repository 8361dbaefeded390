package cross

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
)

func (s *suite) atomics() {
	types := append(ints(8, 16, 32, 64, 128), Float(16), Float(32), Float(64), s.pointer)
	for _, t := range types {
		atomicSuite{suite: s, t: t}.addCases()
	}
	if s.target.IsAArch64() {
		for _, t := range ints(8, 32, 64, 128) {
			for _, feature := range []string{"lse", "outline-atomics"} {
				attributes := `"target-features"="+` + feature + `" `
				atomicSuite{suite: s, t: t, suffix: "/" + feature, attributes: attributes}.addCases()
			}
		}
	} else if s.pointer.Bits == 64 {
		atomicSuite{suite: s, t: Int(128), suffix: "/cx16", attributes: `"target-features"="+cx16" `}.addCases()
	}
	for ordering := range strings.FieldsSeq("acquire release acq_rel seq_cst") {
		for i, scope := range []string{"", `syncscope("singlethread")`} {
			s.add(operation{
				name:     fmt.Sprint("fence/", ordering, "/", i),
				operands: of(Int(32)),
				result:   Int(32),
				body:     "fence " + scope + " " + ordering + "\n%r = add i32 %a, 1",
			})
		}
	}
}

// atomicSuite adds the atomic operations on one type.
type atomicSuite struct {
	suite *suite
	t     Type
	// suffix ends each operation's name, and attributes are for each function.
	suffix, attributes string
}

func (a atomicSuite) addCases() {
	a.loadsAndStores()
	a.readModifyWrites()
	if a.t.Kind != Floating {
		a.compareExchanges()
	}
}

// add adds an operation on the memory at %out, which starts as %a. The body may say $SIZE for its size.
func (a atomicSuite) add(o operation) {
	o.name += "/" + a.t.Short() + a.suffix
	o.memory = a.t.size()
	o.attributes = a.attributes
	o.body = fill("store $A %a, ptr %out, align $SIZE\n"+o.body, "$SIZE", a.t.size())

	forms := []form{{suffix: "/live", live: true}}
	if a.t.Kind != Pointer {
		forms = append(forms, form{suffix: "/const", constant: a.constant, constantIndex: 1})
	}
	for _, how := range forms {
		a.suite.addCase(o.name+how.suffix, func() Function {
			f := o.build(how)
			// Give the memory a slot, so that NaNs in it compare equal.
			f.Out.Slots = append(f.Out.Slots, &Slot{Name: "memory", Type: a.t})
			return f
		})
	}
}

// constant returns the one value that %b has in a constant form.
func (a atomicSuite) constant() []*big.Int { return boundaries(a.t)[2:3] }

func (a atomicSuite) loadsAndStores() {
	const body = `store atomic $A %b, ptr %out $STORE, align $SIZE
		%r = load atomic $A, ptr %out $LOAD, align $SIZE`
	orderings := []struct{ store, load string }{
		{"unordered", "unordered"},
		{"monotonic", "monotonic"},
		{"release", "acquire"},
		{"seq_cst", "seq_cst"},
	}
	for _, ordering := range orderings {
		a.add(operation{
			name:     "atomic." + ordering.store,
			operands: of(a.t, a.t),
			result:   a.t,
			body:     fill(body, "$STORE", ordering.store, "$LOAD", ordering.load),
		})
	}
}

// atomicUpdates lists the operations of atomicrmw for each kind of type.
var atomicUpdates = map[Kind]string{
	Integer:  "xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap",
	Floating: "xchg fadd fsub fmax fmin",
	Pointer:  "xchg",
}

func (a atomicSuite) readModifyWrites() {
	for name := range strings.FieldsSeq(atomicUpdates[a.t.Kind]) {
		slack, operands := anyNaN, of(a.t, a.t)
		if name == "fmax" || name == "fmin" {
			slack, operands = anyNaNOrZero, []operand{a.suite.withQuietNaNs(a.t), a.suite.withQuietNaNs(a.t)}
		}
		a.add(operation{
			name:     "atomicrmw." + name,
			operands: operands,
			result:   a.t,
			slack:    slack,
			body:     "%r = atomicrmw " + name + " ptr %out, $A %b seq_cst, align $SIZE",
		})
		a.add(operation{
			name:     "atomicrmw." + name + ".unused",
			operands: operands,
			slack:    slack,
			body:     "%old = atomicrmw " + name + " ptr %out, $A %b monotonic, align $SIZE",
		})
	}
}

func (a atomicSuite) compareExchanges() {
	const body = `%pair = cmpxchg $STRENGTH ptr %out, $A %b, $A %c acq_rel acquire, align $SIZE
		%r = extractvalue {$A, i1} %pair, $FIELD`
	// The pools are small, so that the memory often holds the expected value.
	values := boundaries(a.t)
	expected := operand{a.t, values[len(values)-3:]}
	initial := operand{a.t, slices.Concat(expected.pool, a.constant())}
	for field, result := range []Type{a.t, Int(1)} {
		for _, strength := range []string{"", "weak"} {
			a.add(operation{
				name:     fmt.Sprint("cmpxchg", strength, ".", field),
				operands: []operand{initial, expected, {Type: a.t}},
				result:   result,
				body:     fill(body, "$STRENGTH", strength, "$FIELD", field),
			})
		}
	}
}
