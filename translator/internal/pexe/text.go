package pexe

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/sz/translator/internal/ir"
)

// A printer writes a pexe as LLVM text. It prints the IR that the translator gets, so both agree on
// the symbols, the alignments and what becomes of the intrinsics.
//
// Pointers have types, since LLVM 14 needs them and later versions read them as ptr.
type printer struct {
	*File
	out bytes.Buffer
	// declarations is the set of the intrinsics that were used.
	declarations map[string]bool

	f ir.Func
	// predecessors lists, for each block, the source of each edge to it.
	predecessors [][]ir.Block
	temporaries  int
}

// A pexe has its own C library, so no name in it means what LLVM would assume.
const preamble = `source_filename = %q
target datalayout = %q
target triple = %q

attributes #0 = { nounwind uwtable "no-builtins" %s }

`

// Text returns the program in data as a module of LLVM text for a triple, which LLVM 14 and later read.
func Text(data []byte, triple string) ([]byte, error) {
	p := &printer{declarations: map[string]bool{}}
	failure := ir.Catch(func() { p.File = Open(data, triple) })
	if failure != nil {
		return nil, failure
	}
	p.printf(preamble, p.Module.SourceFile, p.machine.dataLayout, triple, p.machine.attributes)
	for id := len(p.functions); id < p.globalCount(); id++ {
		p.variable(ir.GlobalID(id))
	}
	var orderer ir.Orderer
	decoder := p.NewDecoder(0)
	for id := range ir.GlobalID(len(p.functions)) {
		g := &p.Module.Globals[id]
		if !g.Defined {
			p.declaration(id)
			continue
		}
		failure := ir.Catch(func() {
			decoder.Function(id, &p.f)
			orderer.Run(&p.f)
			p.f.Verify(ir.FailMalformed)
			p.function()
		})
		if failure != nil {
			return nil, fmt.Errorf("function %s: %w", g.Name, failure)
		}
	}
	for _, declaration := range slices.Sorted(maps.Keys(p.declarations)) {
		p.printf("declare %s\n", declaration)
	}
	return p.out.Bytes(), nil
}

func (p *printer) printf(format string, args ...any) {
	p.out.Write(fmt.Appendf(p.out.AvailableBuffer(), format, args...))
}

func typeName(t ir.Type) string {
	switch {
	case t.IsVector():
		return fmt.Sprintf("<%d x %s>", t.Lanes(), typeName(t.Element()))
	case t == ir.I32:
		return "i32"
	case t == ir.F32:
		return "float"
	case t == ir.F64:
		return "double"
	}
	return t.String()
}

// list formats each item with spell, and joins them with commas.
func list[T any](items []T, spell func(T) string) string {
	spelled := make([]string, len(items))
	for i, item := range items {
		spelled[i] = spell(item)
	}
	return strings.Join(spelled, ", ")
}

func (s signature) String() string {
	return typeName(s.result()) + " (" + list(s.parameters(), typeName) + ")"
}

func quoted(text []byte) string {
	const digits = "0123456789ABCDEF"
	out := append(make([]byte, 0, len(text)+2), '"')
	for _, c := range text {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			out = append(out, '\\', digits[c>>4], digits[c&15])
		} else {
			out = append(out, c)
		}
	}
	return string(append(out, '"'))
}

func (p *printer) symbol(id ir.GlobalID) string {
	return "@" + quoted([]byte(p.Module.Globals[id].Name))
}

// pointerTo is a global as a typed operand. A variable's type is named, since it can be long.
func (p *printer) pointerTo(id ir.GlobalID) string {
	if int(id) < len(p.functions) {
		return fmt.Sprintf("%v* %s", p.functions[id].signature, p.symbol(id))
	}
	return fmt.Sprintf("%%t%d* %s", id, p.symbol(id))
}

// addressOf is a global's address as an i32.
func (p *printer) addressOf(id ir.GlobalID, addend int32) string {
	pointer := p.pointerTo(id)
	if addend != 0 {
		pointer = fmt.Sprintf("i8* getelementptr (i8, i8* bitcast (%s to i8*), i32 %d)", pointer, addend)
	}
	return "ptrtoint (" + pointer + " to i32)"
}

func linkageOf(g *ir.Global) string {
	switch {
	case g.Linkage == ir.Internal:
		return "internal "
	case g.DSOLocal:
		return "dso_local "
	}
	return ""
}

func (p *printer) variable(id ir.GlobalID) {
	g := &p.Module.Globals[id]
	elements := p.elementsOf(id)
	typeOf := func(e element) string {
		if e.code == codeRelocation {
			return "i32"
		}
		return fmt.Sprintf("[%d x i8]", e.size)
	}
	value := list(elements, func(e element) string {
		switch e.code {
		case codeRelocation:
			return "i32 " + p.addressOf(e.target, e.addend)
		case codeData:
			return typeOf(e) + " c" + quoted(p.bytesOf(&e))
		}
		return typeOf(e) + " zeroinitializer"
	})
	kind := "global"
	if g.Constant {
		kind = "constant"
	}
	p.printf("%%t%d = type <{ %s }>\n", id, list(elements, typeOf))
	p.printf("%s = %s%s %%t%d <{ %s }>, align %d\n", p.symbol(id), linkageOf(g), kind, id, value, g.Align)
}

func (p *printer) declaration(id ir.GlobalID) {
	g := &p.Module.Globals[id]
	fn := &p.functions[id]
	if fn.intrinsic != nil && fn.intrinsic.lowering != runtimeCall {
		return
	}
	attributes := ""
	if g.FuncAttrs&ir.CallReturnsTwice != 0 {
		attributes = " returns_twice"
	}
	parameters := list(fn.signature.parameters(), typeName)
	p.printf("\ndeclare %s%s %s(%s)%s\n", linkageOf(g), typeName(g.Type), p.symbol(id), parameters, attributes)
}
