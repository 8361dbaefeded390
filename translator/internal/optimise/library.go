// This file has what the C standard promises of library functions, beyond what their declarations say,
// and turns the calls that copy or fill memory into intrinsics, and simple powers into arithmetic.

package optimise

import (
	"math"
	"slices"
	"strings"

	"example.com/sz/translator/internal/edit"
	"example.com/sz/translator/internal/fold"
	"example.com/sz/translator/internal/ir"
)

// A libraryFunction is known by its name.
type libraryFunction struct {
	facts ir.Facts
	// uncaptured has a bit for each parameter that it does not keep or return.
	uncaptured uint8
}

const (
	terminates = ir.NoUnwind | ir.WillReturn
	inspects   = terminates | ir.NoWrites | ir.OnlyArgMemory
	modifies   = terminates | ir.OnlyArgMemory
)

var library = map[string]libraryFunction{
	"strlen": {inspects, 0b1}, "strnlen": {inspects, 0b1}, "wcslen": {inspects, 0b1},
	"strcmp": {inspects, 0b11}, "strncmp": {inspects, 0b11}, "memcmp": {inspects, 0b11}, "bcmp": {inspects, 0b11},
	"strspn": {inspects, 0b11}, "strcspn": {inspects, 0b11},
	"memchr": {inspects, 0}, "strchr": {inspects, 0}, "strrchr": {inspects, 0},
	"strstr": {inspects, 0b10}, "strpbrk": {inspects, 0b10},
	"strcpy": {modifies, 0b10}, "strncpy": {modifies, 0b10}, "stpcpy": {modifies, 0b10},
	"strcat": {modifies, 0b10}, "strncat": {modifies, 0b10},
	"memcpy": {modifies, 0b10}, "memmove": {modifies, 0b10}, "memset": {modifies, 0},
	"frexp": {modifies, 0b10}, "modf": {modifies, 0b10},
	"malloc": {terminates | ir.ReturnsFresh, 0}, "calloc": {terminates | ir.ReturnsFresh, 0},
	"free":     {terminates, 0},
	"snprintf": {ir.NoUnwind, 0b101}, "sprintf": {ir.NoUnwind, 0b11}, "puts": {0, 0b1}, "fputs": {0, 0b1},
	"fwrite": {0, 0b1}, "fread": {0, 0b1},
	"strtol": {terminates, 0b10}, "strtoul": {terminates, 0b10}, "strtod": {terminates, 0b10},
}

// mathematics lists, without the suffix for floats, the functions that are calls only because they may set errno.
var mathematics = strings.Fields(
	"sqrt pow exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan atan2 sinh cosh tanh hypot fmod ldexp")

// addLibraryFacts does nothing for a module that was compiled with -fno-builtin or -ffreestanding.
func addLibraryFacts(m *ir.Module) {
	for i := range m.Globals {
		if m.Globals[i].FuncAttrs&ir.NoBuiltins != 0 {
			return
		}
	}
	for i := range m.Globals {
		g := &m.Globals[i]
		if g.Kind != ir.Function || g.Defined || g.FuncAttrs&ir.CallIsNoBuiltin != 0 {
			continue
		}
		known := library[g.Name]
		if g.Type.IsFloat() && slices.Contains(mathematics, strings.TrimSuffix(g.Name, "f")) {
			known.facts = terminates
		}
		g.Facts |= known.facts
		for parameter := 0; known.uncaptured>>parameter != 0; parameter++ {
			if known.uncaptured>>parameter&1 != 0 {
				g.Facts |= ir.Uncaptured(parameter)
			}
		}
	}
}

// A memoryFunction is the intrinsic for a function. A checked one also takes the size of its destination.
type memoryFunction struct {
	id        ir.IntrinsicID
	name      string
	arguments int
}

const checkedArguments = 4

var memoryFunctions = map[string]memoryFunction{
	"memcpy": {ir.MemCopy, "llvm.memcpy", 3}, "__memcpy_chk": {ir.MemCopy, "llvm.memcpy", checkedArguments},
	"memmove": {ir.MemMove, "llvm.memmove", 3}, "__memmove_chk": {ir.MemMove, "llvm.memmove", checkedArguments},
	"memset": {ir.MemSet, "llvm.memset", 3}, "__memset_chk": {ir.MemSet, "llvm.memset", checkedArguments},
}

// simplifyLibraryCalls also answers the queries of fortified headers, where that need not wait for more inlining.
func simplifyLibraryCalls(f *edit.Func) {
	for _, v := range f.Code {
		switch in := &f.Insts[v]; {
		case in.Op == ir.Intrinsic:
			answerQuery(f, v, false)
		case in.Op == ir.Call && in.ListLen() > 0 && in.ListLen() <= checkedArguments:
			f.ResolveOperands(v)
			simplifyLibraryCall(f, v)
		}
	}
}

func simplifyLibraryCall(f *edit.Func, call ir.Value) {
	in := &f.Insts[call]
	switch name, n := f.LibraryCallee(in), in.ListLen(); {
	case n >= 3:
		if m := memoryFunctions[name]; m.arguments == n {
			useIntrinsic(f, call, m)
		}
	case name == "strcpy" && n == 2:
		copyConstantString(f, call)
	case name == "isdigit" && n == 1 && in.Type == ir.I32 && f.TypeOf(f.List(in)[0]) == ir.I32:
		expandIsDigit(f, call)
	case f.HasStrictFloats || !fold.IsFloat(in.Type) || f.TypeOf(f.List(in)[0]) != in.Type:
	case (name == "pow" || name == "powf") && n == 2:
		expandPower(f, call)
	case (name == "sqrt" || name == "sqrtf") && n == 1:
		if x := f.Insts[f.List(in)[0]]; x.Op == ir.Const && fold.Float(x.Type, x.Bits()) >= 0 {
			f.Replace(call, f.Const(x.Type, fold.FloatBits(x.Type, math.Sqrt(fold.Float(x.Type, x.Bits())))))
		}
	}
}

func copyConstantString(f *edit.Func, call ir.Value) {
	word := f.Module.Layout.Word
	to, from := f.List(&f.Insts[call])[0], f.List(&f.Insts[call])[1]
	if length, ok := fold.StringLength(f, f.Insts[from]); ok && f.TypeOf(call) == word && f.TypeOf(to) == word {
		size := f.Const(word, uint64(length+1))
		f.InsertBefore(call, f.MakeIntrinsic(ir.MemCopy, "llvm.memcpy", ir.Void, to, from, size))
		f.Replace(call, to)
	}
}

// expandIsDigit relies on the digits being the same in every locale.
func expandIsDigit(f *edit.Func, call ir.Value) {
	c := f.List(&f.Insts[call])[0]
	digit := f.InsertBefore(call, ir.Inst{Op: ir.Sub, Type: ir.I32, A: c, B: f.Const(ir.I32, '0')})
	isDigit := f.InsertBefore(call, ir.MakeCompare(ir.ICmp, ir.ULT, ir.I1, digit, f.Const(ir.I32, 10)))
	f.Replace(call, f.Resize(isDigit, ir.I32, call))
}

// expandPower rewrites those that take one operation, and so are rounded once. As with clang, errno is then not set.
func expandPower(f *edit.Func, call ir.Value) {
	t := f.TypeOf(call)
	x, exponent := f.List(&f.Insts[call])[0], f.Insts[f.List(&f.Insts[call])[1]]
	if exponent.Op != ir.Const || exponent.Type != t {
		return
	}
	switch fold.Float(t, exponent.Bits()) {
	case 1:
		f.Replace(call, x)
	case 2:
		f.Replace(call, f.InsertBefore(call, ir.Inst{Op: ir.FMul, Type: t, A: x, B: x}))
	case -1:
		one := f.Const(t, fold.FloatBits(t, 1))
		f.Replace(call, f.InsertBefore(call, ir.Inst{Op: ir.FDiv, Type: t, A: one, B: x}))
	}
}

func useIntrinsic(f *edit.Func, call ir.Value, m memoryFunction) {
	word := f.Module.Layout.Word
	args := f.List(&f.Insts[call])
	to, from := args[0], args[1]
	length := args[2]
	source := word
	if m.id == ir.MemSet {
		source = ir.I32
	}
	if f.TypeOf(call) != word || f.TypeOf(to) != word || f.TypeOf(from) != source || f.TypeOf(length) != word {
		return
	}
	if m.arguments == checkedArguments {
		room, needed := &f.Insts[args[3]], &f.Insts[length]
		if room.Op != ir.Const || room.Signed() != -1 && (needed.Op != ir.Const || needed.Bits() > room.Bits()) {
			return
		}
	}
	if in := &f.Insts[from]; m.id == ir.MemSet && in.Op == ir.Const {
		from = f.Const(ir.I8, in.Bits())
	} else if m.id == ir.MemSet {
		from = f.Resize(from, ir.I8, call)
	}
	f.InsertBefore(call, f.MakeIntrinsic(m.id, m.name, ir.Void, to, from, length))
	f.Replace(call, to)
}
