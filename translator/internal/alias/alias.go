// Package alias says whether two accesses may touch the same memory.
//
// They do not if they are at different offsets from one address, in different objects, or of types that the source
// language keeps apart. Pointers are integers in the IR, so what makes a value point into an object is a chain of
// Offsets, each of which stays within the object of its base. Any other arithmetic on an address lets it escape.
package alias

import (
	"example.com/sz/translator/internal/ir"
)

// A Location is the bytes at Base + Index<<Scale + Offset.
type Location struct {
	// Index may be absent. One that is narrower than an address is sign-extended.
	Base, Index  ir.Value
	Offset, Size int64
	Tag          ir.AccessTag
	Scale        uint8
	object       ir.Value
}

// Unbounded is the Size of a location whose end is not known.
const Unbounded = 1 << 40

// HasSameAddress reports whether two locations differ only by a constant.
func (l *Location) HasSameAddress(other *Location) bool {
	return l.Base == other.Base && l.Index == other.Index && l.Scale == other.Scale
}

// Covers reports whether l surely has all the bytes of another location.
func (l *Location) Covers(other *Location) bool {
	isInside := l.Offset <= other.Offset && other.Offset+other.Size <= l.Offset+l.Size
	return isInside && l.HasSameAddress(other) && l.Size != Unbounded
}

// Equals reports whether two locations are surely the same bytes.
func (l *Location) Equals(other *Location) bool { return l.Size == other.Size && l.Covers(other) }

// Locate is the location of size bytes at an address.
func (a *Analysis) Locate(address ir.Value, size int64) Location {
	return a.Rebase(Location{Size: size}, address, 0)
}

// Rebase is l with another Base and Index, which it takes apart in their turn.
func (a *Analysis) Rebase(l Location, base, index ir.Value) Location {
	const maxSteps = 6
	f := a.f
	l.Base, l.Index = f.Resolve(base), f.Resolve(index)
	for range maxSteps {
		in := &f.Insts[l.Base]
		if in.Op != ir.Offset || in.B != 0 && l.Index != 0 {
			break
		}
		if in.B != 0 {
			l.Index, l.Scale = f.Resolve(in.B), in.Scale()
		}
		l.Base = f.Resolve(in.A)
		l.Offset += int64(in.Disp())
	}
	if l.Index != 0 {
		a.splitIndex(&l)
	}
	if in := &f.Insts[l.Base]; in.Op == ir.Address && in.AddressOffset() != 0 {
		l.Offset += in.AddressOffset()
		l.Base = f.Address(in.Global(), 0)
	}
	if f.Module.Layout.Word == ir.I32 {
		l.Offset = int64(int32(l.Offset))
	}
	l.object = a.objectOf(l.Base)
	return l
}

// splitIndex moves the constant part of the index into the offset.
func (a *Analysis) splitIndex(l *Location) {
	f := a.f
	if in := &f.Insts[l.Index]; in.Op == ir.SExt {
		l.Index = f.Resolve(in.A)
	}
	in := &f.Insts[l.Index]
	if in.Op == ir.Add && (in.Type == f.Module.Layout.Word || in.HasNoSignedWrap()) && isSmall(&f.Insts[in.B]) {
		l.Offset += f.Insts[in.B].Signed() << l.Scale
		l.Index = f.Resolve(in.A)
		in = &f.Insts[l.Index]
	}
	switch {
	case in.Op == ir.SExt:
		l.Index = f.Resolve(in.A)
	case isSmall(in):
		l.Offset += in.Signed() << l.Scale
		l.Index, l.Scale = 0, 0
	}
}

func isSmall(in *ir.Inst) bool {
	const limit = 1 << 27
	return in.Op == ir.Const && in.Signed() > -limit && in.Signed() < limit
}

// SizeOf is the number of bytes that an access of a type touches.
func (a *Analysis) SizeOf(t ir.Type) int64 {
	if t.IsAggregate() {
		return int64(min(a.f.Module.SizeOf(t), Unbounded))
	}
	return int64(t.Bytes())
}

// Accessed is what a Load reads, or what a Store, memcpy, memmove or memset writes. It fails for anything else.
func (a *Analysis) Accessed(in *ir.Inst) (l Location, ok bool) {
	tag := in.AccessTag()
	switch {
	case in.Op == ir.Load:
		l = a.Locate(in.A, a.SizeOf(in.Type))
	case in.Op == ir.Store:
		l = a.Locate(in.B, a.SizeOf(a.f.TypeOf(in.A)))
	case IsBlockOperation(in):
		return a.blockOperand(in, 0), true
	default:
		return l, false
	}
	l.Tag = tag
	return l, true
}

// Source is what a memcpy or memmove reads.
func (a *Analysis) Source(in *ir.Inst) Location { return a.blockOperand(in, 1) }

// IsBlockOperation reports whether an instruction is a memcpy, a memmove or a memset.
func IsBlockOperation(in *ir.Inst) bool {
	return in.Op == ir.Intrinsic && in.IntrinsicID() >= ir.MemCopy && in.IntrinsicID() <= ir.MemSet
}

func (a *Analysis) blockOperand(in *ir.Inst, operand int) Location {
	args := a.f.List(in)
	size := int64(Unbounded)
	if length := &a.f.Insts[a.f.Resolve(args[2])]; length.Op == ir.Const {
		size = int64(min(length.Bits(), Unbounded))
	}
	return a.Locate(args[operand], size)
}

// MayAlias reports whether two locations may share a byte. A value in both must be from the same round of any loop.
func (a *Analysis) MayAlias(x, y *Location) bool {
	return a.MayOverlap(x, y) && (x.HasSameAddress(y) || a.TagsMayAlias(x.Tag, y.Tag))
}

// MayOverlap is MayAlias without regard to types.
func (a *Analysis) MayOverlap(x, y *Location) bool {
	switch {
	case x.Base != y.Base:
		return a.mayShare(x.object, y.object)
	case x.HasSameAddress(y):
		return x.Offset < y.Offset+y.Size && y.Offset < x.Offset+x.Size
	}
	return !a.precedesArray(x, y) && !a.precedesArray(y, x)
}

// precedesArray reports whether a field ends before an element of an array in the same struct, whose index is unsigned.
func (a *Analysis) precedesArray(field, element *Location) bool {
	index := &a.f.Insts[element.Index]
	isUnsigned := index.Op == ir.ZExt && 2*a.f.TypeOf(index.A).Bits() <= a.f.Module.Layout.Word.Bits()
	return field.Index == 0 && isUnsigned && field.Offset+field.Size <= element.Offset
}

// TagsMayAlias reports whether the types of two accesses let them touch the same memory.
func (a *Analysis) TagsMayAlias(x, y ir.AccessTag) bool {
	if x == y || x == 0 || y == 0 {
		return true
	}
	first, second := a.paths[x], a.paths[y]
	if first[len(first)-1].Type != second[len(second)-1].Type {
		// They are of two languages.
		return true
	}
	return passesThrough(first, second[0]) || passesThrough(second, first[0])
}

func passesThrough(path ir.AccessPath, start ir.AccessStep) bool {
	for _, step := range path {
		if step.Type == start.Type {
			return step.Offset == start.Offset
		}
	}
	return false
}

// MayWrite reports whether an instruction may change a location, or let another thread's change be seen.
func (a *Analysis) MayWrite(v ir.Value, l *Location) bool {
	return !a.IsConstant(l) && a.mayTouch(v, l, ir.WritesMemory)
}

// MayRead reports whether an instruction may read a location, or let another thread do so.
func (a *Analysis) MayRead(v ir.Value, l *Location) bool { return a.mayTouch(v, l, ir.ReadsMemory) }

func (a *Analysis) mayTouch(v ir.Value, l *Location, how ir.Effects) bool {
	in := a.f.Insts[v]
	if (in.Op == ir.Load || in.Op == ir.Store) && in.Flags.IsAtomic() && !a.IsPrivate(l) {
		return true
	}
	if a.f.EffectsOf(&in)&how == 0 {
		return false
	}
	switch {
	case in.Op == ir.LifeStart || in.Op == ir.LifeEnd:
		return a.mayShare(l.object, a.objectOf(in.A))
	case IsBlockOperation(&in) && how == ir.ReadsMemory:
		source := a.Source(&in)
		return a.MayOverlap(&source, l)
	case in.Op == ir.Call:
		return a.callMayTouch(&in, l)
	}
	if accessed, ok := a.Accessed(&in); ok {
		return a.MayAlias(&accessed, l)
	}
	// An object that any other instruction uses has escaped.
	return !a.IsPrivate(l)
}

func (a *Analysis) callMayTouch(call *ir.Inst, l *Location) bool {
	f := a.f
	if !a.IsPrivate(l) && f.CallFacts(call)&ir.OnlyArgMemory == 0 {
		return true
	}
	for _, arg := range f.List(call) {
		arg = f.Resolve(arg)
		isPointer := f.TypeOf(arg).Element() == f.Module.Layout.Word && f.Insts[arg].Op != ir.Const
		if isPointer && a.mayShare(a.objectOf(arg), l.object) {
			return true
		}
	}
	return false
}

// IsConstant reports whether a location is in a global that never changes.
func (a *Analysis) IsConstant(l *Location) bool {
	if l.object == anywhere {
		return false
	}
	in := &a.f.Insts[l.object]
	return in.Op == ir.Address && a.f.GlobalAt(in.Global()).Constant
}

// IsDereferenceable reports whether a location can be read at any time.
func (a *Analysis) IsDereferenceable(l *Location) bool {
	f := a.f
	var size uint64
	switch in := &f.Insts[l.Base]; in.Op {
	case ir.Slot:
		size = f.Slots[in.SlotIndex()].Size
	case ir.Address:
		g := f.GlobalAt(in.Global())
		if g.Kind == ir.Variable && (g.Defined || g.Linkage != ir.Weak) && f.Module.IsSized(g.Type) {
			size = f.Module.SizeOf(g.Type)
		}
	}
	return l.Index == 0 && l.Offset >= 0 && uint64(l.Offset+l.Size) <= size
}

// MayNotReturn reports whether the instruction after one may not run, for another cause than a bad address.
func (a *Analysis) MayNotReturn(in *ir.Inst) bool {
	if in.Op == ir.Call {
		return !a.f.CallFacts(in).Has(ir.NoUnwind | ir.WillReturn)
	}
	return in.Op >= ir.Load && !in.Op.IsTerminator() && a.f.EffectsOf(in)&ir.IsObservable != 0
}
