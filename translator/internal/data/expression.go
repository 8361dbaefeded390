package data

import "example.com/sz/translator/internal/ir"

// A Place is a global, or a block of a function. The zero Place is none.
type Place struct {
	Global  ir.GlobalID
	Block   ir.Block
	IsSet   bool
	IsBlock bool
}

// BlockPlace is the Place of a block in a function.
func BlockPlace(function ir.GlobalID, block ir.Block) Place {
	return Place{Global: function, Block: block, IsSet: true, IsBlock: true}
}

// An Expression is Plus - Minus + Addend.
type Expression struct {
	Plus, Minus Place
	Addend      int64
}

// isNumber reports whether e involves no address.
func (e Expression) isNumber() bool { return !e.Plus.IsSet && !e.Minus.IsSet }

// Evaluate reduces a scalar constant of f to what a relocation can express.
func (fl *Flattener) Evaluate(f *ir.Func, v ir.Value) Expression {
	fl.f = f
	fl.steps = 0
	return fl.expression(v)
}

func (fl *Flattener) expression(v ir.Value) Expression {
	in := &fl.f.Insts[v]
	fl.charge(1)
	var e Expression
	ok := false
	if in.Type.IsNumeric() && in.Type.TotalBits() <= 64 && !in.Type.IsVector() {
		e, ok = fl.fold(in)
	}
	if !ok {
		ir.FailUnsupported("an initializer that no relocation can express: %s", fl.f.Format(v))
	}
	// Arithmetic on addresses wraps at the word, so a large addend is a small negative one.
	if in.Type == fl.f.Module.Layout.Word && !e.isNumber() {
		e.Addend = signExtend(e.Addend, in.Type.Bits())
	}
	return e
}

// fold evaluates one operation, and reports whether its result is an Expression.
func (fl *Flattener) fold(in *ir.Inst) (e Expression, ok bool) {
	switch in.Op {
	case ir.Const:
		return Expression{Addend: int64(in.Bits())}, true
	case ir.Address:
		return Expression{Plus: Place{Global: in.Global(), IsSet: true}, Addend: in.AddressOffset()}, true
	case ir.BlockAddr:
		return Expression{Plus: BlockPlace(in.Global(), in.AddressedBlock())}, true
	case ir.Trunc, ir.Bitcast:
		return fl.expression(in.A), true
	case ir.ZExt:
		e = fl.expression(in.A)
		e.Addend &= int64(ir.LowBits(fl.f.TypeOf(in.A).Bits()))
		return e, e.isNumber()
	case ir.SExt:
		e = fl.expression(in.A)
		e.Addend = signExtend(e.Addend, fl.f.TypeOf(in.A).Bits())
		return e, e.isNumber() || e.Minus.IsSet // a difference of addresses is signed anyway
	case ir.Offset:
		e = fl.expression(in.A)
		e.Addend += int64(in.Disp())
		if in.B == 0 {
			return e, true
		}
		index := fl.expression(in.B)
		index.Addend <<= in.Scale()
		e, ok = e.add(index)
		return e, ok && (in.Scale() == 0 || index.isNumber())
	case ir.Add:
		return fl.expression(in.A).add(fl.expression(in.B))
	case ir.Sub:
		b := fl.expression(in.B)
		return fl.expression(in.A).add(Expression{Plus: b.Minus, Minus: b.Plus, Addend: -b.Addend})
	}
	return e, false
}

func signExtend(n int64, bits int) int64 { return n << (64 - bits) >> (64 - bits) }

// add cancels the places that it can, and reports whether at most one of each sign is left.
func (e Expression) add(other Expression) (sum Expression, ok bool) {
	if e.Plus == other.Minus {
		e.Plus, other.Minus = Place{}, Place{}
	}
	if e.Minus == other.Plus {
		e.Minus, other.Plus = Place{}, Place{}
	}
	hasTwoOfOneSign := e.Plus.IsSet && other.Plus.IsSet || e.Minus.IsSet && other.Minus.IsSet
	if other.Plus.IsSet {
		e.Plus = other.Plus
	}
	if other.Minus.IsSet {
		e.Minus = other.Minus
	}
	e.Addend += other.Addend
	return e, !hasTwoOfOneSign
}
