package legalize

import "example.com/sz/translator/internal/ir"

// A chain of n insertions into a value of n parts would copy the list of parts n times. So an insertion into a long
// list is only noted, as a patch: an ir.InsertMember that is in no block, whose operands are in their legal form.
// The first use of the whole list applies the chain at once, and turns the last patch into an ir.Parts.

// maxCopiedParts is the longest list that an insertion copies.
const maxCopiedParts = 32

// withPart is whole with part i replaced.
func (l *Legalizer) withPart(whole ir.Value, i int, part ir.Value) ir.Value {
	t := l.typeOf(whole)
	if l.partCount(t) > maxCopiedParts {
		return l.f.New(ir.MakeInsertMember(t, whole, part, i))
	}
	parts := l.tempList(l.parts(whole)...)
	parts[i] = part
	return l.fromParts(t, parts...)
}

// isPatch tells a patch from an instruction of the input.
func (l *Legalizer) isPatch(v ir.Value) bool {
	return v >= l.firstNew && l.f.Insts[v].Op == ir.InsertMember
}

// part is one of the parts of a value. It searches a short chain, and applies one that is long enough to pay for that.
func (l *Legalizer) part(whole ir.Value, i int) ir.Value {
	v := whole
	for steps := 0; l.isPatch(v); steps++ {
		patch := &l.f.Insts[v]
		if patch.InsertedMember() == i {
			return patch.B
		}
		if steps > l.partCount(patch.Type)/maxCopiedParts {
			return l.parts(whole)[i]
		}
		v = patch.A
	}
	return l.parts(v)[i]
}

func (l *Legalizer) applyPatches(last ir.Value) {
	f := l.f
	parts := l.tempValues(l.partCount(l.typeOf(last)))
	v := last
	for ; l.isPatch(v); v = f.Insts[v].A {
		if patch := &f.Insts[v]; parts[patch.InsertedMember()] == 0 {
			parts[patch.InsertedMember()] = patch.B
		}
	}
	for i, original := range l.parts(v) {
		if parts[i] == 0 {
			parts[i] = original
		}
	}
	f.Insts[last] = ir.MakeWithList(ir.Parts, l.typeOf(last), f.NewList(parts...), len(parts))
}

// splitOnce is splitConstant for an operand. Many instructions may each take one part of a long constant.
func (l *Legalizer) splitOnce(v ir.Value) ir.Value {
	in := l.f.Insts[v]
	if !in.Type.IsAggregate() && in.Type.TotalBits() <= maxCopiedParts*l.wordBits {
		return l.splitConstant(in)
	}
	if l.splitConstants == nil {
		l.splitConstants = map[ir.Value]ir.Value{}
	}
	if l.splitConstants[v] == 0 {
		l.splitConstants[v] = l.splitConstant(in)
	}
	return l.splitConstants[v]
}
