package bitcode

import (
	"math/bits"

	"example.com/sz/translator/internal/ir"
)

// Most records are a load, store, branch, cast, comparison, binary operator or getelementptr on scalars, whose operands
// are defined already. The general way takes a call for each operand, which costs more than the work. So each method
// here reads the common case of one record straight from its operands. For any other case, such as a forward reference
// or an error, it adds no instruction and returns false, and the general way starts over.

// earlier is the value at a distance back, or zero for a forward reference or a constant that is not materialized.
func (d *Decoder) earlier(distance uint64) ir.Value {
	if id := uint64(len(d.values)) - distance; id < uint64(len(d.values)) {
		return d.values[id]
	}
	return 0
}

// plainAccess is the flags of an access that is not volatile.
func plainAccess(align uint64) ir.Flags { return ir.Flags(0).WithLog2Align(max(align, 1) - 1) }

// shortLoad reads [address, type, alignment, volatile].
func (d *Decoder) shortLoad(ops []uint64) bool {
	if len(ops) != 4 || ops[1] >= uint64(len(d.types)) || ops[3] != 0 {
		return false
	}
	f := d.f
	address, t := d.earlier(ops[0]), d.types[ops[1]].Type
	if f.TypeOf(address) != d.word || !t.IsNumeric() {
		return false
	}
	flags := plainAccess(ops[2])
	v, in := f.Append()
	in.Op, in.Type = ir.Load, t
	in.A = address
	in.Flags = flags
	d.define(v)
	d.noteAccess(v)
	return true
}

// shortStore reads [address, value, alignment, volatile].
func (d *Decoder) shortStore(ops []uint64) bool {
	if len(ops) != 4 || ops[3] != 0 {
		return false
	}
	f := d.f
	address, v := d.earlier(ops[0]), d.earlier(ops[1])
	if f.TypeOf(address) != d.word || v == 0 {
		return false
	}
	flags := plainAccess(ops[2])
	store, in := f.Append()
	in.Op = ir.Store
	in.A, in.B = v, address
	in.Flags = flags
	d.noteAccess(store)
	return true
}

// shortBinary reads [a, b, opcode, flags if any], on integers.
func (d *Decoder) shortBinary(ops []uint64) bool {
	if len(ops) < 3 || ops[2] >= uint64(len(intOps)) {
		return false
	}
	f := d.f
	a, b := d.earlier(ops[0]), d.earlier(ops[1])
	t := f.TypeOf(a)
	if !t.IsInt() || f.TypeOf(b) != t {
		return false
	}
	v, in := f.Append()
	in.Op, in.Type = intOps[ops[2]], t
	in.A, in.B = a, b
	if len(ops) > 3 {
		d.applyFlags(in, ops[3])
	}
	d.define(v)
	return true
}

// shortCompare reads [a, b, predicate], on integers.
func (d *Decoder) shortCompare(ops []uint64) bool {
	if len(ops) < 3 || ops[2] < uint64(ir.EQ) || ops[2] > uint64(ir.SLE) {
		return false
	}
	f := d.f
	a, b := d.earlier(ops[0]), d.earlier(ops[1])
	if t := f.TypeOf(a); !t.IsInt() || t.IsVector() || f.TypeOf(b) != t {
		return false
	}
	predicate := ir.Pred(ops[2])
	v, in := f.Append()
	in.Op, in.Type = ir.ICmp, ir.I1
	in.A, in.B = a, b
	in.SetPred(predicate)
	d.define(v)
	return true
}

// shortCast reads [a, type, opcode], if that is trunc, zext or sext of a scalar that is no constant.
func (d *Decoder) shortCast(ops []uint64) bool {
	if len(ops) < 3 || ops[1] >= uint64(len(d.types)) || ops[2] > uint64(ir.SExt-ir.Trunc) {
		return false
	}
	f := d.f
	a, op := d.earlier(ops[0]), ir.Trunc+ir.Op(ops[2])
	from, to := f.TypeOf(a), d.types[ops[1]].Type
	areScalars := from.IsInt() && to.IsInt() && !(from | to).IsVector()
	if !areScalars || f.Insts[a].Op.IsConstant() || from == to || (to < from) != (op == ir.Trunc) {
		return false
	}
	v, in := f.Append()
	in.Op, in.Type = op, to
	in.A = a
	d.define(v)
	return true
}

// shortBranch reads [block], or [block, block, condition].
func (d *Decoder) shortBranch(ops []uint64) bool {
	f := d.f
	// The entry is no block to branch to.
	others := uint64(len(f.Blocks)) - 1
	switch {
	case len(f.Blocks) == 0:
		return false
	case len(ops) == 1 && ops[0]-1 < others:
		to := ir.Block(ops[0])
		_, in := f.Append()
		in.SetJump(to)
	case len(ops) == 3 && ops[0]-1 < others && ops[1]-1 < others:
		condition := d.earlier(ops[2])
		if f.TypeOf(condition) != ir.I1 {
			return false
		}
		taken, other := ir.Block(ops[0]), ir.Block(ops[1])
		v, in := f.Append()
		in.SetBranch(condition, taken, other)
		d.branches = append(d.branches, numberedValue{d.instructions, v})
	default:
		return false
	}
	f.CloseBlock(d.block)
	d.block++
	return true
}

// shortGEP reads [no-wrap flags, source type, base, indices...], if the base is no constant and at most one index is
// not. That one must be a word, with a scale that an ir.Offset has.
func (d *Decoder) shortGEP(ops []uint64) bool {
	if len(ops) < 4 || ops[1] >= uint64(len(d.types)) {
		return false
	}
	f, m := d.f, d.Module
	current, base := d.types[ops[1]].Type, d.earlier(ops[2])
	if in := &f.Insts[base]; in.Type != d.word || in.Op == ir.Address || in.Op == ir.Const || in.Op == ir.Copy {
		return false
	}
	if !m.IsSized(current) {
		return false
	}
	var offset, scale uint64
	var variable ir.Value
	for i, distance := range ops[3:] {
		index := d.earlier(distance)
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
	if int64(offset) != int64(int32(offset)) {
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
