package bitcode

import (
	"math/bits"
	"slices"
	"strings"

	"example.com/sz/translator/internal/bitstream"
	"example.com/sz/translator/internal/ir"
)

// This file is as short.go, for the records that have any number of operands.

const maxShortIndices = 8

// shortGEP reads [no-wrap flags, source type, base, indices...], if the base is no constant and at most one index is
// not. That one must be a word, with a scale that an ir.Offset has.
func (d *Decoder) shortGEP(l *bitstream.Layout, b bitstream.Bits) bool {
	_, typeID, b := b.Pair(l)
	length, b := b.Item()
	distance, b := b.Item()
	if length < 2 || length > maxShortIndices || typeID >= uint64(len(d.types)) {
		return false
	}
	f, m := d.f, d.Module
	current, base := d.types[typeID].Type, d.earlier(distance)
	if in := &f.Insts[base]; in.Type != d.word || in.Op == ir.Address || in.Op == ir.Const || in.Op == ir.Copy {
		return false
	}
	if length == 2 && current == ir.I8 {
		return d.shortByteGEP(base, b)
	}
	if !m.IsSized(current) {
		return false
	}
	var offset, scale uint64
	var variable ir.Value
	for i := range length - 1 {
		if i > 0 {
			b = d.reader.Refill(b)
		}
		distance, b = b.Item()
		index := d.earlier(distance)
		if index == 0 {
			index = d.operand(distance, b)
		}
		in := &f.Insts[index]
		isConstant := in.Op == ir.Const && in.Type.IsInt()
		if i > 0 {
			if !current.IsAggregate() {
				return false
			}
			aggregate := m.Aggregate(current)
			if aggregate.Fields != nil {
				if !isConstant || in.Bits() >= uint64(len(aggregate.Fields)) {
					return false
				}
				current = aggregate.Fields[in.Bits()]
				offset += aggregate.Offsets[in.Bits()]
				continue
			}
			current = aggregate.Element
		}
		size := uint64(1)
		if current != ir.I8 {
			size = m.SizeOf(current)
		}
		switch {
		case isConstant:
			offset += uint64(in.Signed()) * size
		case variable != 0 || in.Type != d.word || size > 1<<maxShift || !ir.IsPow2(size):
			return false
		default:
			variable, scale = index, size
		}
	}
	if int64(offset) != int64(int32(offset)) || !d.reader.Consume(b) {
		return false
	}
	if variable != 0 || offset != 0 {
		v, in := f.Append()
		in.Op, in.Type = ir.Offset, d.word
		in.A, in.B = base, variable
		in.SetScale(uint8(bits.Len64(scale >> 1)))
		in.SetDisp(int32(offset))
		base = v
	}
	d.define(base)
	return true
}

// shortByteGEP reads the one index of a GEP on bytes. From LLVM 19 on, most are those.
func (d *Decoder) shortByteGEP(base ir.Value, b bitstream.Bits) bool {
	f := d.f
	distance, b := b.Item()
	index, offset := d.earlier(distance), int64(0)
	if index == 0 {
		index = d.operand(distance, b)
	}
	in := &f.Insts[index]
	if in.Op == ir.Const {
		index, offset = 0, in.Signed()
	}
	isEmpty := index == 0 && offset == 0
	if in.Type != d.word || isEmpty || offset != int64(int32(offset)) || !d.reader.Consume(b) {
		return false
	}
	v, in := f.Append()
	in.Op, in.Type = ir.Offset, d.word
	in.A, in.B = base, index
	in.SetDisp(int32(offset))
	d.define(v)
	return true
}

// shortPhi reads [type, (value, block)...], if the type is a number's.
func (d *Decoder) shortPhi(b bitstream.Bits) bool {
	f, r := d.f, &d.reader
	length, b := b.Item()
	typeID, b := b.Item()
	start, n := len(f.Pool), int(length/2)
	fits := length%2 == 1 && length < uint64(cap(f.Pool)-start)
	if !fits || typeID >= uint64(len(d.types)) || !d.types[typeID].IsNumeric() || !d.isAtBlockStart() {
		return false
	}
	t, refs := d.types[typeID].Type, len(d.phiRefs)
	f.Pool = f.Pool[:start+2*n]
	for i := start; i < start+n; i++ {
		var distance, block uint64
		distance, b = r.Refill(b).Item()
		block, b = b.Item()
		if !b.Holds() || block >= uint64(len(f.Blocks)) {
			d.phiRefs = d.phiRefs[:refs]
			return false
		}
		id := uint32(len(d.values)) - uint32(signed(distance))
		v := d.known(id)
		if f.TypeOf(v) != t {
			v = d.phiInput(ir.PoolIndex(i), id, t)
		}
		f.Pool[i], f.Pool[i+n] = v, ir.Block(block)
	}
	if !r.Consume(b) {
		return false
	}
	v, in := f.Append()
	in.Op, in.Type = ir.Phi, t
	in.SetList(ir.PoolIndex(start), n)
	d.define(v)
	return true
}

// shortCall reads [attributes, convention and flags, function type, callee, arguments...], if the callee is a global
// that returns a number or nothing, and no attribute matters but those that extend arguments.
func (d *Decoder) shortCall(b bitstream.Bits) bool {
	f, r := d.f, &d.reader
	length, b := b.Item()
	list, b := b.Item()
	callFlags, b := r.Refill(b).Item()
	typeID, b := b.Item()
	distance, b := b.Item()
	id, n := uint64(len(d.values))-distance, int(length)-4
	areInRange := id < uint64(len(d.globals)) && typeID < uint64(len(d.types)) && list < uint64(len(d.attributes))
	isUsual := callFlags&(callMustTail|callHasFastMath) == 0 && len(d.bundles) == 0 && !d.Optimises
	if !areInRange || !isUsual || !b.Holds() {
		return false
	}
	entry, sig := &d.globals[id], d.types[typeID].signature
	if entry.calls == generalCalls || entry.signature != sig || n != len(sig.parameters()) {
		return false
	}
	if entry.calls == ignoredCalls {
		for range n {
			_, b = r.Refill(b).Item()
		}
		return r.Consume(b)
	}
	if !d.attributes[list].isPlain {
		return false
	}
	callee := d.addressOf(ir.GlobalID(id))
	start, b := d.shortArguments(sig.parameters(), b)
	if !r.Consume(b) {
		return false
	}
	own, declared := &d.attributes[list], &d.attributes[entry.attributes]
	if len(own.parameters)+len(declared.parameters) > 0 {
		own.applyTo(f.Pool[int(start)+n:])
		declared.applyTo(f.Pool[int(start)+n:])
	}
	v, in := f.Append()
	in.SetCall(callConv(callFlags>>1&conventionMask), sig.result(), callee)
	in.SetList(start, n)
	if callFlags&callTail != 0 {
		in.Flags = ir.Tail
	}
	if f.Global().FuncAttrs&ir.NoBuiltins != 0 {
		in.MarkNoBuiltin()
	}
	if in.Type != ir.Void {
		d.define(v)
	}
	return true
}

// shortArguments lists those of a call in the pool, with no attributes. If it cannot, the rest does not hold.
func (d *Decoder) shortArguments(types []ir.Type, b bitstream.Bits) (ir.PoolIndex, bitstream.Bits) {
	f := d.f
	start, n := len(f.Pool), len(types)
	f.Pool = slices.Grow(f.Pool, 2*n)[:start+2*n]
	for i, t := range types {
		var distance uint64
		distance, b = d.reader.Refill(b).Item()
		v := d.earlier(distance)
		if v == 0 {
			v = d.operand(distance, b)
		}
		if f.TypeOf(v) != t {
			return 0, b.Invalid()
		}
		f.Pool[start+i], f.Pool[start+n+i] = v, 0
	}
	return ir.PoolIndex(start), b
}

// A callKind says how the calls of a global are read.
type callKind uint8

const (
	generalCalls callKind = iota
	shortCalls
	ignoredCalls // they do nothing, as those of llvm.lifetime.start
)

// callKindOf is that of a function with its signature and attributes.
func callKindOf(g *ir.Global, sig *signature, attributes *attributeList) callKind {
	isNumeric := !slices.ContainsFunc(sig.parameters(), func(t ir.Type) bool { return !t.IsNumeric() })
	switch {
	case g.Intrinsic == ir.Ignored && g.Type == ir.Void && !strings.HasPrefix(g.Name, "llvm.dbg."):
		return ignoredCalls
	case g.Intrinsic != ir.NotIntrinsic || sig.variadic || sig.hasMMX || sig.withPointers != nil || !attributes.isPlain:
	case isNumeric && (g.Type == ir.Void || g.Type.IsNumeric()):
		return shortCalls
	}
	return generalCalls
}

// changesCalls reports whether a call that has these attributes, or whose callee does, differs from one without
// in more than the extension of arguments. On MIPS nearly every call has those.
func (l *attributeList) changesCalls() bool {
	const ofCalls = ir.Untracked | ir.CallReturnsTwice | ir.CallIsNoBuiltin
	doesMore := func(p *attributeGroup) bool { return p.attr&^(ir.AttrZExt|ir.AttrSExt) != 0 }
	if slices.ContainsFunc(l.parameters, doesMore) {
		return true
	}
	return l.refusal != "" || l.funcAttrs&ofCalls != 0 || l.result&^ir.AttrSExt != 0
}
