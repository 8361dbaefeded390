package pexe

import (
	"slices"
	"strings"

	"example.com/sz/translator/internal/ir"
)

// runtimePrefix starts the names of the runtime's routines that implement intrinsics.
const runtimePrefix = "__pexe_"

// A lowering is what a call of an intrinsic becomes.
type lowering uint8

const (
	unknown     lowering = iota
	operation            // the instruction of the same name
	irIntrinsic          // the IR's intrinsic of the same name
	runtimeCall          // a call of the runtime's routine
	atomicLoad
	atomicStore
	atomicRMW
	compareSwap
	fence
	isLockFree
)

// An intrinsic is a family of functions that PNaCl allows.
type intrinsic struct {
	// name lacks "llvm." and, if there are overloads, the type at its end.
	name string
	lowering
	signature signature
	overloads []ir.Type
}

// overloaded stands in a signature for the type that the name's suffix selects.
const overloaded = ^ir.Type(0)

var (
	wideInts   = []ir.Type{ir.I32, ir.I64}
	atomicInts = []ir.Type{ir.I8, ir.I16, ir.I32, ir.I64}
)

var intrinsics = [...]intrinsic{
	{"bswap", operation, signature{overloaded, overloaded}, atomicInts[1:]},
	{"ctlz", operation, signature{overloaded, overloaded, ir.I1}, wideInts},
	{"cttz", operation, signature{overloaded, overloaded, ir.I1}, wideInts},
	{"ctpop", operation, signature{overloaded, overloaded}, wideInts},
	{"fabs", operation, signature{overloaded, overloaded}, []ir.Type{ir.F32, ir.F64, ir.V4F32}},
	{"sqrt", operation, signature{overloaded, overloaded}, []ir.Type{ir.F32, ir.F64}},
	{"memcpy.p0i8.p0i8.i32", irIntrinsic, signature{ir.Void, word, word, ir.I32, ir.I32, ir.I1}, nil},
	{"memmove.p0i8.p0i8.i32", irIntrinsic, signature{ir.Void, word, word, ir.I32, ir.I32, ir.I1}, nil},
	{"memset.p0i8.i32", irIntrinsic, signature{ir.Void, word, ir.I8, ir.I32, ir.I32, ir.I1}, nil},
	{"stacksave", irIntrinsic, signature{word}, nil},
	{"stackrestore", irIntrinsic, signature{ir.Void, word}, nil},
	{"trap", irIntrinsic, signature{ir.Void}, nil},
	{"nacl.read.tp", runtimeCall, signature{word}, nil},
	{"nacl.setjmp", runtimeCall, signature{ir.I32, word}, nil},
	{"nacl.longjmp", runtimeCall, signature{ir.Void, word, ir.I32}, nil},
	{"nacl.atomic.load", atomicLoad, signature{overloaded, word, ir.I32}, atomicInts},
	{"nacl.atomic.store", atomicStore, signature{ir.Void, overloaded, word, ir.I32}, atomicInts},
	{"nacl.atomic.rmw", atomicRMW, signature{overloaded, ir.I32, word, overloaded, ir.I32}, atomicInts},
	{
		"nacl.atomic.cmpxchg", compareSwap,
		signature{overloaded, word, overloaded, overloaded, ir.I32, ir.I32}, atomicInts,
	},
	{"nacl.atomic.fence", fence, signature{ir.Void, ir.I32}, nil},
	{"nacl.atomic.fence.all", fence, signature{ir.Void}, nil},
	{"nacl.atomic.is.lock.free", isLockFree, signature{ir.I1, ir.I32, word}, nil},
}

// unknownIntrinsic may be declared, as long as nothing calls it.
var unknownIntrinsic intrinsic

// findIntrinsic returns the family that a name belongs to, and the type of its overload.
func findIntrinsic(name string) (*intrinsic, ir.Type) {
	for i := range intrinsics {
		family := &intrinsics[i]
		suffix, found := strings.CutPrefix(name, "llvm."+family.name)
		if found && suffix == "" && family.overloads == nil {
			return family, ir.Void
		}
		for _, t := range family.overloads {
			if found && suffix == typeSuffix(t) {
				return family, t
			}
		}
	}
	return &unknownIntrinsic, ir.Void
}

// typeSuffix is how the name of an overloaded intrinsic ends.
func typeSuffix(t ir.Type) string {
	if t == ir.V4F32 {
		return ".v4f32"
	}
	return "." + t.String()
}

func (fn *function) declareIntrinsic(g *ir.Global) {
	family, overload := findIntrinsic(g.Name)
	fits := slices.EqualFunc(family.signature, fn.signature, func(want, t ir.Type) bool {
		return t == want || want == overloaded && t == overload
	})
	fn.intrinsic = family
	if !fits && family.lowering != unknown {
		ir.FailMalformed("the intrinsic %s has the wrong signature", g.Name)
	}
	switch family.lowering {
	case operation, irIntrinsic:
		g.Intrinsic, g.IntrinsicOp = ir.ClassifyIntrinsic(g.Name)
	case runtimeCall:
		stem := strings.TrimPrefix(family.name, "nacl.")
		g.Name = runtimePrefix + strings.ReplaceAll(stem, ".", "_")
		g.DSOLocal = true
		if family.name == "nacl.setjmp" {
			g.FuncAttrs = ir.CallReturnsTwice
		}
	}
}

// Memory orders, as PNaCl numbers them.
const (
	relaxed                = 1
	sequentiallyConsistent = 6
)

// rmwOps is numbered as in PNaCl, from one.
var rmwOps = [...]ir.RMW{ir.RMWAdd, ir.RMWSub, ir.RMWOr, ir.RMWAnd, ir.RMWXor, ir.RMWExchange}

// atomicFlags is the flags of an atomic access. PNaCl made the source's volatile accesses atomic, so even an
// unused one must stay. Its first versions had no order but the strongest, which all but stores get here too.
func atomicFlags(t ir.Type, ordering ir.Ordering) ir.Flags {
	return ir.Volatile.WithOrdering(ordering).WithAlign(uint64(t.Bytes()))
}

// intrinsic lowers a call whose arguments have been checked against the signature.
func (d *Decoder) intrinsic(id ir.GlobalID, args []ir.Value) {
	f := d.f
	g := &d.Module.Globals[id]
	t := g.Type
	// constant and order check an immediate argument, and return it.
	constant := func(v ir.Value, low, high uint64) uint64 {
		in := &f.Insts[v]
		if in.Op != ir.Const || in.Bits() < low || in.Bits() > high {
			badOperands(g.Name)
		}
		return in.Bits()
	}
	order := func() uint64 { return constant(args[len(args)-1], relaxed, sequentiallyConsistent) }
	switch d.functions[id].intrinsic.lowering {
	case unknown:
		ir.FailUnsupported("the intrinsic %s, which is not one of PNaCl's", g.Name)
	case operation:
		in := ir.Inst{Op: g.IntrinsicOp, Type: t, A: args[0]}
		if len(args) > 1 && constant(args[1], 0, 1) == 1 {
			in.Flags = ir.ZeroIsPoison
		}
		d.emit(in)
	case irIntrinsic:
		if len(args) == 5 {
			// Of (to, from or value, length, alignment, volatile), the IR's memcpy, memmove and memset take no
			// alignment, and a pexe has no volatile accesses.
			args = append(args[:3], f.NewConst(ir.I1, 0))
		}
		d.emit(ir.MakeIntrinsic(g.Intrinsic, t, f.NewAddress(id, 0), f.NewList(args...), len(args)))
	case runtimeCall:
		var flags ir.Flags
		if g.FuncAttrs&ir.CallReturnsTwice != 0 {
			flags = ir.ReturnsTwice
		}
		d.emitCall(f.NewAddress(id, 0), t, flags)
	case atomicLoad: // (address, order)
		order()
		d.emit(ir.Inst{Op: ir.Load, Flags: atomicFlags(t, ir.SeqCst), Type: t, A: args[0]})
	case atomicStore: // (value, address, order)
		ordering := ir.Release
		if order() == sequentiallyConsistent {
			ordering = ir.SeqCst
		}
		d.emit(ir.Inst{Op: ir.Store, Flags: atomicFlags(f.TypeOf(args[0]), ordering), A: args[0], B: args[1]})
	case atomicRMW: // (operation, address, value, order)
		order()
		op := rmwOps[constant(args[0], 1, uint64(len(rmwOps)))-1]
		d.emit(ir.MakeAtomicRMW(op, atomicFlags(t, ir.SeqCst), t, args[1], args[2]))
	case compareSwap: // (address, expected, replacement, order, failure order)
		order()
		flags := atomicFlags(t, ir.SeqCst)
		d.emit(ir.Inst{Op: ir.CompareSwap, Flags: flags, Type: t, A: args[0], B: args[1], C: args[2]})
	case fence:
		if len(args) == 0 || order() != relaxed {
			d.emit(ir.Inst{Op: ir.Fence, Flags: ir.Flags(0).WithOrdering(ir.SeqCst)})
		}
	case isLockFree: // (size, address)
		var answer uint64
		if size := constant(args[0], 0, 1<<32); size <= d.machine.lockFreeBytes && ir.IsPow2(size) {
			answer = 1
		}
		d.define(f.NewConst(ir.I1, answer))
	}
}
