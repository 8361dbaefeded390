package bitcode

import (
	"cmp"
	"slices"
	"strings"

	"example.com/sz/translator/internal/ir"
)

// Bits of the operand that also holds a call's convention.
const (
	callTail        = 1
	callMustTail    = 1 << 14
	callNoTail      = 1 << 16
	callHasFastMath = 1 << 17
	conventionMask  = 0x3ff
)

// plainCall reads [attributes, convention and flags, fast-math flags if any, the operands of call].
func (d *Decoder) plainCall() {
	attributes := d.attributesAt(d.next())
	callFlags := d.next()
	if callFlags&callHasFastMath != 0 {
		d.next()
	}
	var flags ir.Flags
	if callFlags&callMustTail != 0 {
		flags = ir.MustTail
	} else if callFlags&callTail != 0 {
		flags = ir.Tail
	}
	if callFlags&callNoTail != 0 && d.Optimises {
		marked := *attributes
		marked.facts |= ir.NoTail
		attributes = &marked
	}
	d.call(attributes, callFlags>>1, flags)
}

// invoke reads [attributes, convention, normal block, landing pad, the operands of call].
func (d *Decoder) invoke() ir.Inst {
	d.needPersonality()
	attributes := d.attributesAt(d.next())
	convention := d.next()
	normal, pad := d.nextBlock(), d.nextBlock()
	d.call(attributes, convention, ir.Unwinds)
	return ir.MakeInvokeJump(normal, pad)
}

// callBranch reads a callbr: [attributes, convention and flags, default block, n, n blocks, the operands of call].
func (d *Decoder) callBranch() ir.Inst {
	f := d.f
	attributes := d.attributesAt(d.next())
	callFlags := d.next()
	targets := f.NewList(d.nextBlock())
	for range d.next() {
		f.Pool = append(f.Pool, d.nextBlock())
	}
	in := ir.MakeWithList(ir.AsmJump, ir.Void, targets, len(f.Pool)-int(targets))
	d.call(attributes, callFlags>>1, 0)
	if !endsWithAsmCall(f) {
		badOperands("callbr")
	}
	return in
}

func endsWithAsmCall(f *ir.Func) bool {
	if len(f.Code) == 0 {
		return false
	}
	last := &f.Insts[f.Code[len(f.Code)-1]]
	return last.Op == ir.Call && f.Insts[last.A].Op == ir.Asm
}

// call reads the operands that all calls end with: [function type, callee, arguments...].
func (d *Decoder) call(attributes *attributeList, convention uint64, flags ir.Flags) {
	f := d.f
	sig := d.signatureAt(d.next())
	if d.hasDebugInformation && d.readDebugCall() {
		return
	}
	callee := d.nextAddress()
	if len(d.bundles) > 0 {
		d.checkBundles(callee)
	}
	result := sig.result()
	// The attributes of a direct callee apply to the call too.
	declared := &d.attributes[0]
	if in := &f.Insts[callee]; in.Op == ir.Address && d.globals[in.Global()].signature == sig {
		g := &d.Module.Globals[in.Global()]
		if g.Intrinsic != ir.NotIntrinsic {
			d.intrinsic(g, callee, sig, attributes)
			return
		}
		declared = &d.attributes[d.globals[in.Global()].attributes]
	}
	d.arguments(sig.passable())
	start, n := d.listArguments()
	if len(attributes.parameters)+len(declared.parameters) > 0 {
		attrs := f.Pool[int(start)+n:]
		attributes.applyTo(attrs)
		declared.applyTo(attrs)
		for i, attr := range attrs {
			d.checkAttr(attr, f.TypeOf(d.scratch[i]))
		}
	}
	sig.markPointers(f.Pool[int(start)+n:])
	flags |= d.keepCallFacts(attributes)
	if sig.variadic {
		flags |= ir.Variadic
	}
	funcAttrs := attributes.funcAttrs | declared.funcAttrs
	resultAttr := attributes.result | declared.result
	if attributes.refusal != "" || declared.refusal != "" {
		ir.FailUnsupported("a call that needs %s", cmp.Or(attributes.refusal, declared.refusal))
	}
	if attributes.funcAttrs&ir.Untracked != 0 {
		flags |= ir.NoTrack
	}
	if funcAttrs&ir.CallReturnsTwice != 0 {
		flags |= ir.ReturnsTwice
	}
	if resultAttr&ir.AttrZExt != 0 {
		flags |= ir.ResultZExt
	}
	conv := callConv(convention & conventionMask)
	v := f.Emit(ir.MakeCall(conv, flags, result, callee, start, n))
	if funcAttrs&ir.CallIsNoBuiltin != 0 || f.Global().FuncAttrs&ir.NoBuiltins != 0 {
		f.Insts[v].MarkNoBuiltin()
	}
	if resultAttr&ir.AttrInReg != 0 {
		f.Insts[v].MarkResultInReg()
	}
	if result != ir.Void {
		d.sized(result)
		d.define(v)
	}
}

// arguments reads the rest of the record into scratch, leaving out metadata.
func (d *Decoder) arguments(sig *signature) {
	d.scratch = d.scratch[:0]
	for _, t := range sig.parameters() {
		if t == metadataType {
			d.next()
		} else {
			d.scratch = append(d.scratch, d.nextValueOf(t))
		}
	}
	for sig.variadic && len(d.rest()) > 0 {
		d.scratch = append(d.scratch, d.nextValue())
	}
}

// listArguments copies scratch to the pool, with no attributes yet. So few take less time in a loop than in memmove.
func (d *Decoder) listArguments() (ir.PoolIndex, int) {
	start, n := len(d.f.Pool), len(d.scratch)
	d.f.Pool = slices.Grow(d.f.Pool, 2*n)[:start+2*n]
	list := d.f.Pool[start:]
	for i, v := range d.scratch {
		list[i], list[n+i] = v, 0
	}
	return ir.PoolIndex(start), n
}

// intrinsic reads the arguments of an intrinsic. It folds the trivial ones, and those that are an ir.Op.
func (d *Decoder) intrinsic(g *ir.Global, callee ir.Value, sig *signature, attributes *attributeList) {
	f := d.f
	t := sig.result()
	if d.Optimises && d.keepForOptimiser(g, callee, sig) {
		return
	}
	if g.Intrinsic == ir.Ignored {
		if t != ir.Void {
			d.define(f.NewZero(d.sized(t)))
		}
		return
	}
	if g.Intrinsic == ir.TargetIntrinsic && t != ir.Void && !d.Module.IsSized(t) {
		ir.FailUnsupported("the intrinsic %s", g.Name)
	}
	record := d.rest()
	d.arguments(sig)
	args := d.scratch
	switch g.Intrinsic {
	case ir.FirstArgument:
		d.defineAlias(args[0])
	case ir.AlwaysFalse:
		d.define(f.NewZero(t))
	case ir.AlwaysTrue:
		d.define(f.NewConst(t, 1))
	case ir.Operation:
		in := ir.Inst{Op: g.IntrinsicOp, Type: t, A: args[0]}
		if in.Op.IsBinary() {
			in.B = args[1]
		} else if len(args) > 1 && f.Insts[args[1]].Op == ir.Const && f.Insts[args[1]].Bits32() != 0 {
			in.Flags = ir.ZeroIsPoison
		}
		d.define(f.Emit(in))
	case ir.Constrained:
		d.constrained(g, callee, t, record)
	case ir.Trap, ir.DebugTrap:
		d.emitIntrinsic(g.Intrinsic, callee, t)
		f.Insts[len(f.Insts)-1].SetTrapFunction(attributes.trapFunction)
	case ir.MemCopy, ir.MemMove, ir.MemSet:
		d.emitIntrinsic(g.Intrinsic, callee, t)
		f.Insts[len(f.Insts)-1].Flags = d.memoryIntrinsicFlags(g.Intrinsic, args, attributes)
	default:
		d.emitIntrinsic(g.Intrinsic, callee, t)
	}
}

// memoryIntrinsicFlags is the flags of a call with the arguments (to, from or value, length, is volatile).
func (d *Decoder) memoryIntrinsicFlags(id ir.IntrinsicID, args []ir.Value, attributes *attributeList) ir.Flags {
	flags := ir.AlignedTo(max(attributes.aligns[0], 1))
	if id != ir.MemSet {
		flags = flags.At(max(attributes.aligns[1], 1))
	}
	if last := &d.f.Insts[args[len(args)-1]]; last.Op == ir.Const && last.Type == ir.I1 && last.Bits() != 0 {
		flags |= ir.Volatile
	}
	return flags
}

// emitIntrinsic emits an Intrinsic whose arguments are in scratch.
func (d *Decoder) emitIntrinsic(id ir.IntrinsicID, callee ir.Value, t ir.Type) {
	f := d.f
	v := f.Emit(ir.MakeIntrinsic(id, t, callee, f.NewList(d.scratch...), len(d.scratch)))
	if t != ir.Void {
		d.sized(t)
		d.define(v)
	}
}

// constrained reads a constrained floating-point intrinsic as the ordinary operation. That is sound since no
// pass then moves or folds those, and they use the dynamic rounding mode. record is the call's raw arguments.
func (d *Decoder) constrained(g *ir.Global, callee ir.Value, t ir.Type, record []uint64) {
	f := d.f
	args := d.scratch
	f.HasStrictFloats = true
	name := ir.IntrinsicStem(g.Name)
	types := []ir.Type{t}
	for _, v := range args {
		types = append(types, f.TypeOf(v))
	}
	id, op := ir.ClassifyIntrinsic("llvm." + name)
	isOrdinary := id != ir.TargetIntrinsic && id != ir.Constrained
	if isOrdinary && d.Module.FitsIntrinsic(id, op, types) && len(args) > 0 {
		if id == ir.Operation {
			d.define(f.Emit(ir.Inst{Op: op, Type: t, A: args[0], B: args[len(args)-1]}))
		} else {
			d.emitIntrinsic(id, callee, t)
		}
		return
	}
	for op := ir.FPToUI; op <= ir.FPExt && len(args) == 1; op++ {
		if op.String() == name {
			d.defineAlias(d.cast(uint64(op-ir.Trunc), args[0], t))
			return
		}
	}
	if strings.HasPrefix(name, "fcmp") && len(args) == 2 && len(record) > 2 {
		// The third argument is the predicate, as a metadata string with a relative id.
		predicate := d.metadataString(ref(len(d.values)) - ref(record[2]) + 1)
		for p := range ir.FTrue {
			if p.String() == predicate {
				d.define(d.expect(d.compare(uint64(p), args[0], d.expect(args[1], types[1])), t))
				return
			}
		}
	}
	ir.FailUnsupported("the intrinsic %s", g.Name)
}
