package bitcode

import (
	"strings"

	"example.com/sz/translator/internal/ir"
)

// Bits of the operand that also holds a call's convention.
const (
	callTail        = 1
	callMustTail    = 1 << 14
	callHasFastMath = 1 << 17
	conventionMask  = 0x3ff
)

func (d *Decoder) plainCall() {
	attributes, marks := d.attributesAt(d.next()), d.next()
	if marks&callHasFastMath != 0 {
		d.next()
	}
	var flags ir.Flags
	if marks&callMustTail != 0 {
		flags = ir.MustTail
	} else if marks&callTail != 0 {
		flags = ir.Tail
	}
	d.call(attributes, marks>>1, flags)
}

func (d *Decoder) invoke() ir.Inst {
	d.needPersonality()
	attributes, marks := d.attributesAt(d.next()), d.next()
	normal, pad := d.nextBlock(), d.nextBlock()
	d.call(attributes, marks, ir.Unwinds)
	return ir.MakeInvokeJump(normal, pad)
}

func (d *Decoder) callBranch() ir.Inst {
	f := d.f
	attributes, marks := d.attributesAt(d.next()), d.next()
	targets := f.NewList(d.nextBlock())
	for range d.next() {
		f.Pool = append(f.Pool, d.nextBlock())
	}
	in := ir.MakeWithList(ir.AsmJump, ir.Void, targets, len(f.Pool)-int(targets))
	d.call(attributes, marks>>1, 0)
	if n := len(f.Code); n == 0 || f.Insts[f.Code[n-1]].Op != ir.Call || f.Insts[f.Insts[f.Code[n-1]].A].Op != ir.Asm {
		badOperands("callbr")
	}
	return in
}

// call reads what all calls end with: the function's type, the callee and the arguments.
func (d *Decoder) call(attributes *attributeList, convention uint64, flags ir.Flags) {
	f, sig := d.f, d.signatureAt(d.next())
	callee, result := d.nextAddress(), sig.types[0]
	// What a direct callee declares holds for the call too.
	declared := &d.attributes[0]
	if in := &f.Insts[callee]; in.Op == ir.Address && d.globals[in.Global()].signature == sig {
		g := &d.Module.Globals[in.Global()]
		if g.Intrinsic != ir.NotIntrinsic {
			d.intrinsic(g, callee, sig)
			return
		}
		declared = &d.attributes[d.globals[in.Global()].attributes]
	}
	d.arguments(sig.passable())
	n := len(d.scratch)
	start := f.NewList(d.scratch...)
	f.Pool = append(f.Pool, make([]ir.Attr, n)...)
	attrs := f.Pool[int(start)+n:]
	attributes.applyTo(attrs)
	declared.applyTo(attrs)
	for i, attr := range attrs {
		if attr != 0 {
			d.checkAttr(attr, f.TypeOf(d.scratch[i]))
		}
	}
	if sig.variadic {
		flags |= ir.Variadic
	}
	if (attributes.funcAttrs|declared.funcAttrs)&ir.CallReturnsTwice != 0 {
		flags |= ir.ReturnsTwice
	}
	if (attributes.result|declared.result)&ir.AttrZExt != 0 {
		flags |= ir.ResultZExt
	}
	conv := callConv(convention & conventionMask)
	v := f.Emit(ir.MakeCall(conv, flags, result, callee, start, n))
	if (attributes.funcAttrs|declared.funcAttrs)&ir.CallIsNoBuiltin != 0 {
		f.Insts[v].MarkNoBuiltin()
	}
	if (attributes.result|declared.result)&ir.AttrInReg != 0 {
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
	for _, t := range sig.types[1:] {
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

func (d *Decoder) intrinsic(g *ir.Global, callee ir.Value, sig *signature) {
	f, t := d.f, sig.types[0]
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
	default:
		d.emitIntrinsic(g.Intrinsic, callee, t)
	}
}

func (d *Decoder) emitIntrinsic(id ir.IntrinsicID, callee ir.Value, t ir.Type) {
	f := d.f
	v := f.Emit(ir.MakeIntrinsic(id, t, callee, f.NewList(d.scratch...), len(d.scratch)))
	if t != ir.Void {
		d.sized(t)
		d.define(v)
	}
}

// constrained reads a strict floating-point operation as the ordinary one. Our code neither
// moves nor folds those, and it uses the rounding mode of the moment.
func (d *Decoder) constrained(g *ir.Global, callee ir.Value, t ir.Type, record []uint64) {
	f, args := d.f, d.scratch
	name := ir.IntrinsicStem(g.Name)
	types := []ir.Type{t}
	for _, v := range args {
		types = append(types, f.TypeOf(v))
	}
	if id, op := ir.ClassifyIntrinsic("llvm." + name); id != ir.TargetIntrinsic && id != ir.Constrained && d.Module.FitsIntrinsic(id, op, types) && len(args) > 0 {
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
		spelled := d.metadataString(uint64(uint32(len(d.values)) - uint32(record[2])))
		for p := range ir.FTrue {
			if p.String() == spelled {
				d.define(d.expect(d.compare(uint64(p), args[0], args[1]), t))
				return
			}
		}
	}
	ir.FailUnsupported("the intrinsic %s", g.Name)
}
