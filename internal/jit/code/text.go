// This file prints a module as LLVM's text. Value n is %vn, and block n is bn. An instruction that takes several of
// LLVM's names the others %vn.1 and so on.

package code

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

type printer struct {
	text []byte
	m    *Module
	f    *Func
	// intrinsics has the declaration of each that is called.
	intrinsics []string
	// attributes go to each routine.
	attributes string
}

// AppendText appends the module in LLVM's text form, for any 64-bit target.
func (m *Module) AppendText(text []byte) []byte { return m.AppendTextFor(text, "", "") }

// AppendTextFor also names a target and its features, unless those are empty.
func (m *Module) AppendTextFor(text []byte, triple, features string) []byte {
	m = m.WithSymbols()
	p := printer{text: text, m: m}
	p.printf("source_filename = %s\n", quoted(m.Name))
	if triple != "" {
		p.printf("target triple = %s\n", quoted(triple))
	}
	if features != "" {
		p.attributes = ` "target-features"=` + quoted(features)
	}
	for i := range m.Globals {
		switch g := &m.Globals[i]; {
		case g.Data != nil:
			p.printf("\n%s = internal constant [%d x i8] c%s, align %d\n",
				symbol(g.Name), len(g.Data), quoted(string(g.Data)), g.Align)
		case g.Body != nil:
			p.function(g)
		default:
			p.declaration(g)
		}
	}
	for _, declaration := range p.intrinsics {
		p.printf("\n%s\n", declaration)
	}
	return p.text
}

func (p *printer) printf(format string, args ...any) { p.text = fmt.Appendf(p.text, format, args...) }

func quoted(s string) string {
	text := []byte{'"'}
	for _, c := range []byte(s) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			text = fmt.Appendf(text, `\%02X`, c)
		} else {
			text = append(text, c)
		}
	}
	return string(text) + `"`
}

func symbol(name string) string {
	const digits = "0123456789"
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_." + digits
	if strings.Trim(name, plain) == "" && strings.IndexAny(name, digits) != 0 {
		return "@" + name
	}
	return "@" + quoted(name)
}

// shaped is the name of a type that has t's lanes, and another element.
func shaped(t Type, element string) string {
	if t.IsVector() {
		return fmt.Sprintf("<%d x %s>", t.Lanes(), element)
	}
	return element
}

func typeName(t Type) string { return shaped(t, scalars[t.Element()].llvm) }

// mangled is a type as the name of an intrinsic has it.
func mangled(t Type) string {
	name := fmt.Sprint("i", t.Bits())
	if t.IsFloat() {
		name = fmt.Sprint("f", t.Bits())
	}
	if t.IsVector() {
		return fmt.Sprint("v", t.Lanes(), name)
	}
	return name
}

func parameterTypes[T Type | Value](types []T, isVariadic bool) string {
	var names []string
	for _, t := range types {
		names = append(names, typeName(Type(t)))
	}
	if isVariadic {
		names = append(names, "...")
	}
	return strings.Join(names, ", ")
}

func (p *printer) declaration(g *Global) {
	s := &g.Signature
	p.printf("\ndeclare %s %s(%s)", typeName(s.Result), symbol(g.Name), parameterTypes(s.Params, s.Variadic))
	if g.Link != nil {
		p.printf(" nobuiltin") // a callback named sqrt is not C's
	}
	p.printf("\n")
}

func (p *printer) function(g *Global) {
	p.f = g.Body
	var params []string
	for v := range p.f.BlockCode(0) {
		if p.f.Insts[v].Op == Param {
			params = append(params, p.operand(v).String())
		}
	}
	result := typeName(g.Signature.Result)
	if g.Signature.Result == Bool {
		result = "zeroext " + result // C reads a whole byte
	}
	// A routine that is named as a function of the C library is still itself.
	p.printf("\ndefine %s %s(%s) nobuiltin nounwind%s {\n",
		result, symbol(g.Name), strings.Join(params, ", "), p.attributes)
	for b := range Block(len(p.f.Ends)) {
		p.printf("b%d:\n", b)
		if b == 0 {
			p.slots()
		}
		for v := range p.f.BlockCode(b) {
			p.instruction(v)
		}
	}
	p.printf("}\n")
}

func (p *printer) slots() {
	for i, s := range p.f.Slots {
		t := typeName(s.Type)
		// LLVM pads some vectors, and packs those of bools.
		if s.Count != 1 || s.Type.Element() == Bool {
			t = fmt.Sprintf("[%d x i8]", s.Size())
		}
		p.printf("  %%s%d = alloca %s, align %d\n", i, t, s.Align())
	}
}

// An operand is a value as LLVM writes it.
type operand struct{ typ, name string }

func (o operand) String() string { return o.typ + " " + o.name }

func (p *printer) operand(v Value) operand {
	in := &p.f.Insts[v]
	o := operand{typ: typeName(in.Type)}
	switch in.Op {
	case Const, Lanes:
		o.name = constant(in.Type, scalars[in.Type.Element()].llvm, func(i int) string {
			return literal(in.Type.Element(), p.f.Lane(in, i))
		})
	case Address:
		o.name = symbol(p.m.Globals[in.Index()].Name)
	case Slot:
		o.name = fmt.Sprintf("%%s%d", in.Index())
	default:
		o.name = fmt.Sprintf("%%v%d", v)
	}
	return o
}

// constant writes a scalar or a vector that has t's lanes.
func constant(t Type, element string, lane func(i int) string) string {
	if !t.IsVector() {
		return lane(0)
	}
	lanes := make([]string, t.Lanes())
	for i := range lanes {
		lanes[i] = element + " " + lane(i)
	}
	return "<" + strings.Join(lanes, ", ") + ">"
}

func literal(t Type, bits uint64) string {
	switch {
	case t == Bool:
		return fmt.Sprint(bits != 0)
	case t == Pointer && bits == 0:
		return "null"
	case t == Pointer:
		return fmt.Sprintf("inttoptr (i64 %d to ptr)", int64(bits))
	case t == Float32:
		return fmt.Sprintf("0x%016X", widen(uint32(bits)))
	case t == Float64:
		return fmt.Sprintf("0x%016X", bits)
	}
	return fmt.Sprint(t.Signed(bits))
}

// widen is the double by which LLVM writes a float. A conversion would make a signalling NaN quiet.
func widen(bits uint32) uint64 {
	if x := float64(math.Float32frombits(bits)); !math.IsNaN(x) {
		return math.Float64bits(x)
	}
	return uint64(bits>>31)<<63 | 0x7ff<<52 | uint64(bits&(1<<23-1))<<29
}

// intrinsic declares one, and returns the text of a call.
func (p *printer) intrinsic(result Type, name string, args ...operand) string {
	var types, texts []string
	for _, arg := range args {
		types = append(types, arg.typ)
		texts = append(texts, arg.String())
	}
	head := typeName(result) + " @llvm." + name
	declaration := "declare " + head + "(" + strings.Join(types, ", ") + ")"
	if !slices.Contains(p.intrinsics, declaration) {
		p.intrinsics = append(p.intrinsics, declaration)
	}
	return "call " + head + "(" + strings.Join(texts, ", ") + ")"
}
