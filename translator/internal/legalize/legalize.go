// Package legalize rewrites a function into the operations and types that a target declares legal.
//
// Legal instructions stay as they are. Each other one is rebuilt through methods such as binary
// and convert, which take values of any type and call each other until all is legal. So an
// expansion is written once, in terms of simpler operations, and holds for every width and shape.
//
// A value whose type has no register is a Parts, which generates no code:
//
//	struct, array     its members
//	integer           words, lowest first, or one smaller register; the bits above its width are zero
//	vector of i1      one vector with wider lanes, each all ones or zero
//	vector            whole registers if it has the elements of one, with any bits in the spare lanes
//	any other vector  its lanes
package legalize

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/ir"
)

// A function may grow by this much: a fixed allowance, and so many times its own size.
const (
	GrowthAllowance = 1 << 22
	GrowthFactor    = 200
)

// A Legalizer keeps its buffers between functions.
type Legalizer struct {
	// Optimizes makes division by a constant illegal.
	Optimizes bool

	target   *Target
	f        *ir.Func
	m        *ir.Module
	word     ir.Type
	wordBits int
	// direct is the types that cross a call as they are.
	direct    TypeSet
	limit     int
	hasCopies bool

	oldCode  []ir.Value
	oldOrder []ir.Block
	block    ir.Block
	// lastPiece maps a block to the one that now holds its terminator, if loops split it.
	lastPiece []ir.Block
	oldPhis   []oldPhi
	arena     []ir.Value
	scratch   ir.Value
	// resultAddress is the hidden parameter of a function that returns through memory.
	resultAddress ir.Value
	passed        passedValues
	types         []ir.Type
}

// An oldPhi is a phi of the source, whose operands are settled once all blocks are.
type oldPhi struct {
	ir.Inst
	replacement ir.Value
}

// Run legalizes f.
func (l *Legalizer) Run(f *ir.Func, target *Target) {
	l.start(f, target)
	if l.firstIllegal() == 0 && l.returnsDirectly() {
		return
	}
	l.lastPiece = arena.Remake(l.lastPiece, len(f.Blocks))
	l.oldCode, f.Code = f.Code, l.oldCode[:0]
	l.oldOrder, f.Order = f.Order, l.oldOrder[:0]
	for _, b := range l.oldOrder {
		code := l.oldCode[f.Blocks[b].Start:f.Blocks[b].End]
		l.beginBlock(b)
		if b == 0 {
			code = l.parameters(code)
		}
		for _, v := range code {
			l.instruction(v)
		}
		l.endBlock()
		l.lastPiece[b] = l.block
	}
	l.finishPhis()
	if l.hasCopies {
		f.ResolveCopies()
	}
}

func (l *Legalizer) start(f *ir.Func, target *Target) {
	l.target, l.f, l.m = target, f, f.Module
	l.word, l.wordBits = l.m.Layout.Word, l.m.Layout.Word.Bits()
	l.direct = target.Registers &^ (Types(ir.F16, ir.BF16) | target.PassedAsWords)
	if f.Global().FuncAttrs&ir.SoftFloat != 0 {
		l.direct &= Types(ir.I1, ir.I8, ir.I16, ir.I32, l.word)
	}
	l.limit = GrowthAllowance + GrowthFactor*(len(f.Insts)+len(f.Pool))
	l.oldPhis, l.scratch, l.resultAddress, l.hasCopies = l.oldPhis[:0], 0, 0, false
}

func (l *Legalizer) returnsDirectly() bool {
	t := l.f.Global().Type
	return t == ir.Void || l.direct.Has(t)
}

// Verify checks that the target takes every instruction of f.
func (l *Legalizer) Verify(f *ir.Func, target *Target) {
	l.start(f, target)
	optimizes := l.Optimizes
	defer func() { l.Optimizes = optimizes }()
	l.direct, l.Optimizes = target.Registers, false
	if v := l.firstIllegal(); v != 0 {
		ir.FailInternal("%s is not legal", f.Format(v))
	}
}

func (l *Legalizer) firstIllegal() ir.Value {
	f := l.f
	for _, b := range f.Order {
		for _, v := range f.BlockCode(b) {
			if !l.isLegal(&f.Insts[v]) {
				return v
			}
		}
	}
	return 0
}

func (l *Legalizer) isLegal(in *ir.Inst) bool {
	f := l.f
	if in.Op <= ir.AShrAll {
		if isDivision(in.Op) && f.Insts[in.B].Op == ir.Const {
			if magnitude, _ := l.constantDivisor(in.Op, in.B); magnitude != 0 {
				return false
			}
		}
		return l.target.Allows(in.Op, in.Type, f.Insts[in.A].Type)
	}
	switch in.Op {
	case ir.Jump, ir.Branch, ir.IndirectJump, ir.InvokeJump, ir.AsmJump, ir.Unreachable, ir.Fence, ir.Alloca, ir.Result:
		return true
	case ir.Phi:
		return l.target.Registers.Has(in.Type)
	case ir.Param:
		return l.direct.Has(in.Type)
	case ir.LandingPad:
		return in.Type == ir.Void
	case ir.Intrinsic:
		return in.IntrinsicID().IsSelected() && l.passesDirectly(in)
	case ir.Call, ir.Return:
		return l.passesDirectly(in)
	case ir.Load, ir.Store:
		if in.Flags&ir.Atomic != 0 && Types(in.Type, f.TypeOf(in.A))&^atomicTypes != 0 {
			return false
		}
	case ir.AtomicRMW:
		if in.RMW() > ir.RMWSub {
			return false
		}
	case ir.ExtractLane:
		if !l.isLaneIndex(in.B, f.TypeOf(in.A)) {
			return false
		}
	case ir.InsertLane:
		if !l.isLaneIndex(in.C, in.Type) {
			return false
		}
	case ir.Shuffle:
		if in.Type != f.TypeOf(in.A) {
			return false
		}
	}
	return l.target.Allows(in.Op, in.Type, f.Insts[in.A].Type)
}

func (l *Legalizer) isLaneIndex(index ir.Value, vector ir.Type) bool {
	in := &l.f.Insts[index]
	return in.Op == ir.Const && in.Bits() < uint64(vector.Lanes())
}

func (l *Legalizer) passesDirectly(in *ir.Inst) bool {
	return l.areDirect(l.f.List(in)) && (in.Type == ir.Void || l.direct.Has(in.Type))
}

func (l *Legalizer) areDirect(values []ir.Value) bool {
	for _, v := range values {
		if !l.direct.Has(l.f.TypeOf(v)) {
			return false
		}
	}
	return true
}

func (l *Legalizer) instruction(v ir.Value) {
	f := l.f
	in := f.Insts[v]
	if l.isLegal(&in) {
		f.Code = append(f.Code, v)
		if in.Op == ir.Phi {
			l.oldPhis = append(l.oldPhis, oldPhi{Inst: in})
		}
		return
	}
	l.arena = l.arena[:0]
	if in.Op != ir.Phi && in.Op != ir.LandingPad {
		f.MapOperands(v, l.operand)
	}
	if result := l.rebuild(f.Insts[v]); in.Type != ir.Void {
		if f.TypeOf(result) != in.Type {
			ir.FailInternal("legalizing %v gave %v for %v", in.Op, f.TypeOf(result), in.Type)
		}
		l.replace(v, result)
	}
}

func (l *Legalizer) replace(old, v ir.Value) {
	l.f.Replace(old, v)
	l.hasCopies = true
}

// rebuild emits legal code for an instruction whose operands are in their legal form.
func (l *Legalizer) rebuild(in ir.Inst) ir.Value {
	switch {
	case isDivision(in.Op):
		return l.divide(in.Op, in.A, in.B, in.IsExact())
	case in.Op.IsBinary():
		return l.binary(in.Op, in.A, in.B)
	case in.Op.IsUnary():
		return l.unary(in.Op, in.A)
	case in.Op.IsConversion():
		return l.convert(in.Op, in.A, in.Type)
	}
	switch in.Op {
	case ir.ICmp, ir.FCmp:
		return l.compare(in.Pred(), in.A, in.B)
	case ir.Select:
		return l.choose(in.A, in.B, in.C)
	case ir.ExtractMember:
		return l.parts(in.A)[in.ExtractedMember()]
	case ir.InsertMember:
		return l.withPart(in.A, in.InsertedMember(), in.B)
	case ir.ExtractLane:
		return l.extractLane(in.A, in.B)
	case ir.InsertLane:
		return l.insertLane(in.A, in.B, in.C)
	case ir.Shuffle:
		return l.shuffle(in.A, in.B, l.f.Mask(&in))
	case ir.Phi:
		phi := l.newPhi(in.Type, in.ListLen())
		l.oldPhis = append(l.oldPhis, oldPhi{in, phi})
		return phi
	case ir.Load:
		return l.load(in.Type, in.A, 0, in.Flags)
	case ir.Store:
		l.store(in.A, in.B, 0, in.Flags)
	case ir.AtomicRMW:
		return l.atomicRMW(in.RMW(), in.A, in.B, in.Flags)
	case ir.CompareSwap:
		return l.compareSwap(in.A, in.B, in.C, in.Flags)
	case ir.VAArg:
		return l.vaArg(in.Type, in.A)
	case ir.Call:
		return l.call(in, l.f.List(&in), l.f.Extras(&in))
	case ir.Intrinsic:
		return l.intrinsic(in)
	case ir.LandingPad:
		return l.landingPad(in)
	case ir.Switch:
		l.switchOn(in)
	case ir.Return:
		l.returnValue(l.f.List(&in)[0])
	case ir.Resume:
		l.library(ir.Void, "_Unwind_Resume", "", "", l.parts(in.A)[0])
		l.emit(ir.Inst{Op: ir.Unreachable})
	default:
		ir.FailUnsupported("%v of type %v", in.Op, in.Type)
	}
	return 0
}

// operand is the legal form of a value of the source.
func (l *Legalizer) operand(v ir.Value) ir.Value {
	f := l.f
	v = f.Resolve(v)
	in := &f.Insts[v]
	switch {
	case in.Op == ir.Parts || l.target.Registers.Has(in.Type):
		return v
	case !in.Op.IsConstant():
		ir.FailMalformed("a value is used where its definition does not reach")
	}
	return l.splitConstant(*in)
}

func (l *Legalizer) emit(in ir.Inst) ir.Value {
	l.reserve(1)
	return l.f.Emit(in)
}

// reserve refuses a function that would grow past its limit with n more items.
func (l *Legalizer) reserve(n uint64) {
	if n+uint64(len(l.f.Insts)+len(l.f.Pool)) > uint64(l.limit) {
		ir.FailUnsupported("its wide values expand to more than %d instructions and operands", l.limit)
	}
}

// temp is room for n values, until the next instruction of the source.
func (l *Legalizer) temp(n int) []ir.Value {
	l.reserve(uint64(n))
	if len(l.arena)+n > cap(l.arena) {
		l.arena = make([]ir.Value, 0, max(min(2*cap(l.arena), 1<<16), n, 256))
	}
	start := len(l.arena)
	l.arena = l.arena[:start+n]
	clear(l.arena[start:])
	return l.arena[start : start+n : start+n]
}

// each makes n values.
func (l *Legalizer) each(n int, build func(i int) ir.Value) []ir.Value {
	values := l.temp(n)
	for i := range values {
		values[i] = build(i)
	}
	return values
}

func (l *Legalizer) typeOf(v ir.Value) ir.Type { return l.f.Insts[v].Type }
