package jit_test

import (
	"errors"
	"io"
	"runtime"
	"strings"
	"testing"

	"example.com/sz/jit"
)

// A scene is a module in which a test makes one mistake. f returns an Int32, and other is complete.
type scene struct {
	*jit.Function
	m             *jit.Module
	other         *jit.Function
	i, x, p, v, c jit.Value
	foreign       jit.Value
	// line is where the mistake is.
	line int
}

func newScene() *scene {
	s := &scene{m: jit.NewModule("misuse")}
	s.other = s.m.NewFunction("other", jit.Void, jit.Int32)
	s.foreign = s.other.Param(0)
	s.other.Return()
	vector := jit.Vector(4, jit.Int32)
	s.Function = s.m.NewFunction("f", jit.Int32, jit.Int32, jit.Float32, jit.Pointer, vector, jit.Bool)
	s.i, s.x = s.Param(0), s.Param(1)
	s.p, s.v = s.Param(2), s.Param(3)
	s.c = s.Param(4)
	return s
}

// here says that the mistake is on the caller's line.
func (s *scene) here() *scene {
	_, _, s.line, _ = runtime.Caller(1)
	return s
}

type mistake struct {
	op, message string
	make        func(s *scene)
}

var wrongTypes = []mistake{
	{"Add", "different types, int32 and float32", func(s *scene) { s.here().Add(s.i, s.x) }},
	{"Sub", "int32 and uint32", func(s *scene) { s.here().Sub(s.i, s.Int(jit.Uint32, 1)) }},
	{"Mul", "does not apply to the type pointer", func(s *scene) { s.here().Mul(s.p, s.p) }},
	{"Div", "does not apply to the type bool", func(s *scene) { s.here().Div(s.c, s.c) }},
	{"Min", "float32 and int32", func(s *scene) { s.here().Min(s.x, s.i) }},
	{"Not", "float32", func(s *scene) { s.here().Not(s.x) }},
	{"Sqrt", "int32", func(s *scene) { s.here().Sqrt(s.i) }},
	{"Shl", "count of the type [4]int32", func(s *scene) { s.here().Shl(s.i, s.v) }},
	{"Compare", "not a Relation", func(s *scene) { s.here().Compare(s.i, 99, s.i) }},
	{"Select", "condition of the type int32", func(s *scene) { s.here().Select(s.i, s.x, s.x) }},
	{"Convert", "int32 to bool", func(s *scene) { s.here().Convert(s.i, jit.Bool) }},
	{"Convert", "pointer to int64", func(s *scene) { s.here().Convert(s.p, jit.Int64) }},
	{"Convert", "[4]int32 to [8]int8", func(s *scene) { s.here().Convert(s.v, jit.Vector(8, jit.Int8)) }},
	{"Bitcast", "int32 to float64", func(s *scene) { s.here().Bitcast(s.i, jit.Float64) }},
	{"Int", "128 overflows int8", func(s *scene) { s.here().Int(jit.Int8, 128) }},
	{"Int", "-1 overflows uint64", func(s *scene) { s.here().Int(jit.Uint64, -1) }},
	{"Int", "2 values", func(s *scene) { s.here().Int(s.v.Type(), 1, 2) }},
	{"Float", "no constant of the type int32", func(s *scene) { s.here().Float(jit.Int32, 1) }},
	{"Float", "1e+300 overflows float32", func(s *scene) { s.here().Float(jit.Float32, 1e300) }},
	{"Stride", "not 0", func(s *scene) { s.here().Stride(0, s.p, s.i) }},
	{"Zero", "invalid type: a Vector has 1 to 64 lanes", func(s *scene) { s.here().Zero(jit.Vector(65, jit.Int8)) }},
	{"Load", "address has the type int32", func(s *scene) { s.here().Load(jit.Int32, s.i) }},
	{"Load", "type void", func(s *scene) { s.here().Load(jit.Void, s.p) }},
	{"LoadWith", "order Release", func(s *scene) { s.here().LoadWith(jit.Int32, s.p, jit.Access{Order: jit.Release}) }},
	{"StoreWith", "not a power of two", func(s *scene) { s.here().StoreWith(s.p, s.i, jit.Access{Align: 3}) }},
	{"StoreWith", "of a scalar", func(s *scene) { s.here().StoreWith(s.p, s.v, jit.Access{Order: jit.SeqCst}) }},
	{"Index", "index has the type float32", func(s *scene) { s.here().Index(jit.Int8, s.p, s.x) }},
	{"MaskedLoad", "bool, not [4]bool", func(s *scene) { s.here().MaskedLoad(s.p, s.c, s.v) }},
	{"Gather", "indices has the type int32", func(s *scene) { s.here().Gather(s.p, s.i, s.Eq(s.v, s.v), s.v) }},
	{"Atomic", "float32", func(s *scene) { s.here().Atomic(jit.AtomicAdd, s.p, s.x, jit.SeqCst) }},
	{"Fence", "order Relaxed", func(s *scene) { s.here().Fence(jit.Relaxed) }},
	{"Extract", "no lane 4", func(s *scene) { s.here().Extract(s.v, 4) }},
	{"Shuffle", "no lane 8", func(s *scene) { s.here().Shuffle(s.v, s.v, 0, 8) }},
	{"Splat", "4 lanes of pointer", func(s *scene) { s.here().Splat(s.p, 4) }},
	{"Reduce", "does not apply", func(s *scene) { s.here().Reduce(s.v, s.CopySign) }},
	{"Set", "float32, not int32", func(s *scene) { s.here().Variable(s.i).Set(s.x) }},
	{"StackArray", "length -1", func(s *scene) { s.here().StackArray(jit.Int8, -1) }},
	{"Param", "no parameter 5", func(s *scene) { s.here().Param(5) }},
	{"Return", "float32, not int32", func(s *scene) { s.here().Return(s.x) }},
	{"Return", "0 values", func(s *scene) { s.here().Return() }},
	{"Branch", "int32, not bool", func(s *scene) { s.here().Branch(s.i, s.NewBlock(), s.NewBlock()) }},
	{"Call", "takes 1 arguments, not 0", func(s *scene) { s.here().Call(s.other) }},
	{"Call", `argument 0 of "other"`, func(s *scene) { s.here().Call(s.other, s.x) }},
	{"Yield", "not a coroutine", func(s *scene) { s.here().Yield(s.i) }},
	{"As", "int32, not float32", func(s *scene) { jit.As[float32](s.here().i) }},
	{"Add", "[4]int32 and [2]int32", func(s *scene) {
		jit.As[int32](s.here().v).Add(jit.Const[int32](s.Function, 1, 2))
	}},
	{"If", "[4]bool, not bool", func(s *scene) { s.here().If(jit.As[bool](s.Eq(s.v, s.v)), nil) }},
	{"For", "step is zero", func(s *scene) {
		jit.For(s.here().Function, jit.As[int32](s.i), jit.As[int32](s.i), 0, nil)
	}},
}

var wrongOwners = []mistake{
	{"Add", `another function, "other"`, func(s *scene) { s.here().Add(s.i, s.foreign) }},
	{"Neg", "zero Value", func(s *scene) { s.here().Neg(jit.Value{}) }},
	{"Neg", "zero Value", func(s *scene) { s.here().Neg(s.Call(s.other, s.i)) }},
	{"Add", "zero Value", func(s *scene) { jit.Expr[int32]{}.Neg().Add(jit.As[int32](s.here().i)) }},
	{"Set", "zero Variable", func(s *scene) { jit.Variable{}.Set(s.here().i) }},
	{"Jump", "zero Block", func(s *scene) { s.here().Jump(jit.Block{}) }},
	{"SetBlock", "another function", func(s *scene) { s.here().SetBlock(s.other.Block()) }},
	{"Call", "nil", func(s *scene) { s.here().Call(nil) }},
	{"Call", "another module", func(s *scene) { s.here().Call(jit.NewModule("").Extern("f", jit.Void)) }},
	{"Call", "is a coroutine", func(s *scene) { s.here().Call(s.m.NewCoroutine("c", jit.Bool)) }},
	{"NewFunction", `already has a function "f"`, func(s *scene) { s.here().m.NewFunction("f", jit.Void) }},
	{"Extern", "name", func(s *scene) { s.here().m.Extern("llvm.trap", jit.Void) }},
	{"Extern", "parameter 0", func(s *scene) { s.here().m.Extern("g", jit.Void, jit.Void) }},
	{"Callback", "map", func(s *scene) { s.here().m.Callback("g", func(map[int]int) {}) }},
	{"Configure", `no pass "gvm"`, func(s *scene) { s.here().Configure(jit.AddPasses("gvm")) }},
	{"Configure", "not a level", func(s *scene) { s.here().m.Configure(jit.SetLevel(9)) }},
	{"DisableFeatures", "avx3", func(s *scene) { s.here().m.DisableFeatures("avx3") }},
}

var wrongFlow = []mistake{
	{"Jump", "entry block", func(s *scene) { s.here().Jump(s.Block()) }},
	{"Break", "no While or For", func(s *scene) { s.here().Break() }},
	{"Switch", "two cases for 3", func(s *scene) {
		b := s.NewBlock()
		s.here().Switch(s.i, b, jit.Case{Value: 3, Block: b}, jit.Case{Value: 3, Block: b})
	}},
	{"Add", "already ended", func(s *scene) {
		s.Return(s.i)
		s.here().Add(s.i, s.i)
	}},
	{"NewFunction", "no terminator", func(s *scene) { s.here().m.NewFunction("open", jit.Void) }},
	{"NewBlock", "no terminator", func(s *scene) {
		open := s.here().NewBlock()
		s.Jump(open)
	}},
	{"NewBlock", "no terminator", func(s *scene) {
		s.Return(s.i)
		s.SetBlock(s.here().NewBlock())
		s.Store(s.p, s.i)
		s.SetBlock(s.NewBlock())
	}},
	{"If", "no terminator", func(s *scene) {
		s.here().If(jit.As[bool](s.c), func() { s.Return(s.i) })
		s.SetBlock(s.NewBlock())
	}},
	{"IfElse", "no terminator", func(s *scene) {
		s.If(jit.As[bool](s.c), nil)
		ifElse := s.IfElse
		ifElse(jit.As[bool](s.here().c), nil, nil)
		s.SetBlock(s.NewBlock())
	}},
	{"For", "no terminator", func(s *scene) {
		loop := jit.For[int32]
		loop(s.here().Function, jit.As[int32](s.i), jit.As[int32](s.i), 1, nil)
		s.SetBlock(s.NewBlock())
	}},
	{"NewCoroutine", "no terminator", func(s *scene) { s.here().m.NewCoroutine("open", jit.Int32) }},
	{"Mul", "not defined on every path", func(s *scene) {
		var inner jit.Value
		s.If(jit.As[bool](s.c), func() { inner = s.Add(s.i, s.i) })
		s.here().Mul(s.i, inner)
	}},
	{"Div", "not defined on every path", func(s *scene) {
		var inner jit.Expr[int32]
		jit.For(s.Function, jit.As[int32](s.i), jit.As[int32](s.i), 1, func(i jit.Expr[int32]) { inner = i.Neg() })
		s.If(jit.As[bool](s.c), func() { jit.As[int32](s.here().v).Div(inner) })
	}},
	{"Add", "not defined on every path", func(s *scene) {
		var inner jit.Expr[int32]
		s.If(jit.As[bool](s.c), func() { inner = jit.As[int32](s.i).Neg() })
		add := jit.As[int32](s.v).Add
		s.here().Return(add(inner).Extract(0).Value())
	}},
	{"Add", "the zero Value", func(s *scene) {
		add := jit.As[int32](s.i).Add
		s.here().Return(add(jit.Expr[int32]{}).Value())
	}},
	{"Store", "not defined on every path", func(s *scene) {
		entry, later := s.Block(), s.NewBlock()
		s.SetBlock(later)
		sum := s.Add(s.i, s.i)
		s.Return(sum)
		s.SetBlock(entry)
		s.here().Store(s.p, sum)
		s.Jump(later)
	}},
}

var wrongResources = []mistake{
	{"Extern", "C function getpid", func(s *scene) { s.Call(s.here().m.Extern("getpid", jit.Int32)) }},
	{"Extern", "C's sin is a func(float64) float64, not a func(float32) float32", func(s *scene) {
		s.here().m.Extern("sin", jit.Float32, jit.Float32)
	}},
	{"Import", "the program is closed", func(s *scene) {
		p, _ := constantModule(1).Compile()
		s.m = jit.NewModule("importer")
		g := s.m.NewFunction("g", jit.Int64)
		g.Return(g.Call(s.here().m.Import(p, "f")))
		p.Close()
	}},
	{"StackArray", "take 6291456 bytes of the stack", func(s *scene) {
		s.StackArray(jit.Uint8, 3<<20)
		s.here().StackArray(jit.Uint8, 3<<20)
	}},
	{"Configure", `no pass "gnv"`, func(s *scene) { s.here().Configure(jit.RemovePasses(jit.DSE, "gnv")) }},
}

func TestAnObjectCannotPrint(t *testing.T) {
	s := newScene()
	s.here().Printf("%d", s.i)
	s.Return(s.i)
	if e, _ := errors.AsType[*jit.Error](s.m.WriteObject(io.Discard)); e == nil || e.Line != s.line {
		t.Errorf("the error is %v, want one on line %d", e, s.line)
	}
}

func finished(s *scene) {
	s.Return(s.i)
	if err := s.m.WriteLLVM(io.Discard); err != nil {
		panic(err)
	}
}

var tooLate = []func(s *scene){
	func(s *scene) { s.here().Add(s.i, s.i) },
	func(s *scene) { s.here().Int(jit.Int8, 1) },
	func(s *scene) { s.here().NewBlock() },
	func(s *scene) { s.here().CString("") },
	func(s *scene) { s.here().Configure() },
	func(s *scene) { s.here().m.NewCoroutine("late", jit.Bool).Return() },
	func(s *scene) { s.here().m.Callback("late", func() {}) },
}

func (s *scene) expect(t *testing.T, op, message string) {
	t.Helper()
	if !s.HasEnded() {
		s.Return(s.i)
	}
	p, err := s.m.Compile()
	e, isError := errors.AsType[*jit.Error](err)
	if p != nil || !isError {
		t.Errorf("line %d: the error is %v", s.line, err)
		return
	}
	isPlaced := strings.HasSuffix(e.File, "misuse_test.go") && e.Line == s.line
	if !isPlaced || op != "" && e.Op != op || !strings.Contains(e.Message, message) {
		t.Errorf("got %q; want line %d, %s and %q", e, s.line, op, message)
	}
}

func TestMisuseNamesTheCallersLine(t *testing.T) {
	for _, mistakes := range [][]mistake{wrongTypes, wrongOwners, wrongFlow, wrongResources} {
		for _, m := range mistakes {
			s := newScene()
			m.make(s)
			s.expect(t, m.op, m.message)
		}
	}
	for _, late := range tooLate {
		s := newScene()
		finished(s)
		late(s)
		s.expect(t, "", "has been compiled or written")
	}
}

func TestTheFirstMistakeIsKept(t *testing.T) {
	s := newScene()
	bad := s.here().Add(s.i, s.x)
	s.Store(s.p, s.Mul(bad, bad))
	if err := s.m.Err(); err == nil || !strings.Contains(err.Error(), `: jit: Add in "f": the operands`) {
		t.Errorf("the error is %v", err)
	}
	s.expect(t, "Add", "different types")
}
