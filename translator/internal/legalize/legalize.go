// Package legalize rewrites a function into the operations and types that a target declares legal.
//
// The input may apply any operation to any type, such as i67 or <3 x half>, while a selector knows only a few
// of each. Most functions are legal already, so Run first scans for an illegal instruction, and returns if
// there is none.
//
// Otherwise it walks the blocks once, definitions before uses. Legal instructions stay as they are. Each other
// one is lowered through methods such as binary and convert, which take values of any type and call each other
// until all is legal. So an expansion is written once, in terms of simpler operations, and holds for every width
// and shape. There is no worklist, and no separate phase for types. With 64-bit words:
//
//	xor i67        binary promotes the operands to i128, and calls itself
//	xor i128       binary expands them into words, and calls itself for each
//	xor i64        binary emits it
//
// The old instruction becomes an ir.Copy of the new value, and the copies are propagated at the end. Phis get
// their operands last, since those may come from later blocks. parts.go tells how a value of an illegal type
// is held.
package legalize

import (
	"math/bits"
	"slices"

	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/ir"
)

// A function may grow to a fixed allowance plus a multiple of its own size.
const (
	GrowthAllowance = 1 << 22
	GrowthFactor    = 200
)

// A Legalizer keeps its buffers between functions.
type Legalizer struct {
	// Optimizes makes division by a constant illegal, so that it is strength-reduced.
	Optimizes bool

	target   *Target
	f        *ir.Func
	m        *ir.Module
	word     ir.Type
	wordBits int
	// direct is the types that calls pass and return as they are.
	direct TypeSet
	// asWords is the floats that have registers, but that calls pass as integers.
	asWords TypeSet
	// promotesHalves is set if they pass a half as an f32.
	promotesHalves bool
	// needsAlignment is the types whose accesses must be aligned.
	needsAlignment             TypeSet
	hasVectors, hasWideVectors bool
	// verifies is set while it only checks the result of an earlier run.
	verifies bool
	// plain is like plainFor.legal, for the operations that are legal if their types are.
	plain    [1 << 8][typeSetBits]TypeSet
	plainFor *Target
	// limit bounds the number of instructions and pool entries.
	limit     int
	hasCopies bool
	// firstCopyAt is the length of the code when hasCopies was set.
	firstCopyAt int
	// illegal has a bit for each index in the input's code, or is empty if none would be set.
	illegal       []uint64
	hasMetVectors bool

	// firstNew is the first value that is not of the input. splitConstants has the parts of its long constants.
	firstNew       ir.Value
	splitConstants map[ir.Value]ir.Value

	oldCode  []ir.Value
	oldOrder []ir.Block
	block    ir.Block
	// lastBlock maps a block of the input to the one that holds its terminator, which differs if a loop splits it.
	lastBlock []ir.Block
	oldPhis   []oldPhi
	// arena backs the slices that tempValues returns.
	arena []ir.Value
	// scratch is the address of the function's scratchSlot, or zero.
	scratch ir.Value
	// castSlot is the same for castInMemory, which may run while the other is in use.
	castSlot ir.Value
	// resultAddress is the hidden parameter of a function that returns through memory.
	resultAddress ir.Value
	passed        passedValues
	// lastHalves is the latest low and high halves that the current instruction has extracted.
	lastHalves [2]extractedHalf
	// originals has the instructions on vectors that were replaced, if the legalizer findsIdioms.
	originals   map[ir.Value]ir.Inst
	findsIdioms bool
	sums        sumAnalysis
	// types backs the result of passedTypes.
	types []ir.Type
}

// An oldPhi is an illegal phi of the input, for finishPhis.
type oldPhi struct {
	ir.Inst
	// replacement is the phis of its parts.
	replacement ir.Value
}

// Run legalizes f.
func (l *Legalizer) Run(f *ir.Func, target *Target) {
	l.start(f, target)
	l.applyRequests()
	if l.firstIllegal() == 0 && l.returnsDirectly() {
		f.NumParams = slices.IndexFunc(f.BlockCode(0), func(v ir.Value) bool { return f.Insts[v].Op != ir.Param })
		return
	}
	l.startIdioms()
	if l.findsIdioms && l.hasMetVectors {
		l.markIllegal() // now with those that may end an idiom
	}
	l.firstNew = ir.Value(len(f.Insts))
	clear(l.splitConstants)
	l.lastBlock = arena.Remake(l.lastBlock, len(f.Blocks))
	l.oldCode, f.Code = f.Code, l.oldCode[:0]
	l.oldOrder, f.Order = f.Order, l.oldOrder[:0]
	for rest := l.oldOrder; len(rest) > 0; rest = l.keepBlocks(rest[1:]) {
		l.rewriteBlock(rest[0])
	}
	l.finishPhis()
	if l.hasCopies {
		l.resolveCopies()
	}
}

// resolveCopies skips the code before the first replacement, where only phis can use a later value.
func (l *Legalizer) resolveCopies() {
	f := l.f
	f.ResolveCopiesIn(f.Code[l.firstCopyAt:])
	for _, b := range f.Order {
		if int(f.Blocks[b].Start) >= l.firstCopyAt {
			break
		}
		for code := f.BlockCode(b); f.Insts[code[0]].Op == ir.Phi; code = code[1:] {
			f.ResolveOperands(code[0])
		}
	}
}

func (l *Legalizer) start(f *ir.Func, target *Target) {
	l.target = target
	l.f = f
	l.m = f.Module
	l.word = l.m.Layout.Word
	l.wordBits = l.word.Bits()
	widest := target.VectorBits()
	l.hasVectors, l.hasWideVectors = widest != 0, widest == wideBits
	l.verifies = false
	l.findsIdioms = false
	l.needsAlignment = target.Registers &^ target.UnalignedIn(f)
	if l.plainFor != target {
		l.findPlain()
	}
	copy(l.plain[ir.Load][:], target.legal[ir.Load][:])
	for rest := l.needsAlignment; rest != 0; rest &= rest - 1 {
		l.plain[ir.Load][bits.TrailingZeros32(uint32(rest))] = 0
	}
	l.plain[ir.Store][bitOf(ir.Void)] = target.legal[ir.Store][bitOf(ir.Void)] &^ l.needsAlignment
	l.asWords = target.Passing.AsWords
	if l.m.LLVMVersion < target.Passing.HalvesInRegistersSince {
		l.asWords |= halves
	}
	l.promotesHalves = l.m.LLVMVersion < target.Passing.HalvesPromotedBefore
	l.direct = target.Registers &^ (halves | l.asWords)
	if f.Global().FuncAttrs&ir.SoftFloat != 0 {
		l.direct &= Types(ir.I1, ir.I8, ir.I16, ir.I32, l.word)
	}
	l.limit = GrowthAllowance + GrowthFactor*(len(f.Insts)+len(f.Pool))
	l.oldPhis = l.oldPhis[:0]
	l.scratch = 0
	l.castSlot = 0
	l.resultAddress = 0
	l.hasCopies = false
	l.hasMetVectors = false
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
	l.direct = target.Registers
	l.Optimizes = false
	l.verifies = true
	if v := l.firstIllegal(); v != 0 {
		ir.FailInternal("%s is not legal", f.Format(v))
	}
}

// rewriteBlock keeps the instructions that are legal, and replaces the others.
func (l *Legalizer) rewriteBlock(b ir.Block) {
	f := l.f
	start, end := f.Blocks[b].Start, f.Blocks[b].End
	l.beginBlock(b)
	if b == 0 {
		start = end - uint32(len(l.parameters(l.oldCode[start:end])))
	}
	for start < end {
		at := l.nextIllegal(start, end)
		f.Code = append(f.Code, l.oldCode[start:at]...)
		if at < end {
			l.instruction(l.oldCode[at])
		}
		start = at + 1
	}
	l.endBlock()
	l.lastBlock[b] = l.block
}

// keepBlocks keeps blocks for as long as they are legal, and returns the rest. It copies adjacent ones at once.
func (l *Legalizer) keepBlocks(blocks []ir.Block) []ir.Block {
	f := l.f
	// The code from start to end is yet to be copied.
	var start, end uint32
	kept := 0
	for ; kept < len(blocks); kept++ {
		b := blocks[kept]
		span := &f.Blocks[b]
		if l.nextIllegal(span.Start, span.End) < span.End {
			break
		}
		if span.Start != end {
			f.Code = append(f.Code, l.oldCode[start:end]...)
			start = span.Start
		}
		end = span.End
		moved := uint32(len(f.Code)) - start
		span.Start += moved
		span.End += moved
		l.lastBlock[b] = b
	}
	f.Code = append(f.Code, l.oldCode[start:end]...)
	f.Order = append(f.Order, blocks[:kept]...)
	return blocks[kept:]
}

// instruction replaces one that is illegal.
func (l *Legalizer) instruction(v ir.Value) {
	f := l.f
	in := f.Insts[v]
	first := l.beginInstruction()
	if l.findsIdioms && l.concernsVectors(&in) {
		if isReplaced := l.replaceIdiom(v, first); isReplaced {
			return
		}
	}
	if in.Op != ir.Phi && in.Op != ir.LandingPad {
		f.MapOperands(v, l.operand)
	}
	result := l.lower(f.Insts[v])
	f.Inherit(first, v)
	if in.Type == ir.Void {
		return
	}
	if f.TypeOf(result) != in.Type {
		ir.FailInternal("legalizing %v gave %v for %v", in.Op, f.TypeOf(result), in.Type)
	}
	if l.isLatest(result, first) && !l.findsIdioms {
		// Nothing uses the result yet. In the old value's place, it leaves no copy to propagate.
		f.Insts[v], f.Insts[result] = f.Insts[result], ir.Inst{}
		f.Code[len(f.Code)-1] = v
		return
	}
	l.replace(v, result)
}

// isLatest reports whether v was made since first, ends the code, and is no phi.
func (l *Legalizer) isLatest(v, first ir.Value) bool {
	code := l.f.Code
	return v >= first && len(code) > 0 && code[len(code)-1] == v && l.f.Insts[v].Op != ir.Phi
}

// beginInstruction drops what the last one left, and returns the first value that this one will make.
func (l *Legalizer) beginInstruction() ir.Value {
	l.arena = l.arena[:0]
	l.lastHalves = [2]extractedHalf{}
	return ir.Value(len(l.f.Insts))
}

func (l *Legalizer) replace(old, v ir.Value) {
	l.f.Replace(old, v)
	// All that use a value of an illegal type are replaced too, and so resolve their own operands.
	if !l.hasCopies && l.target.Registers.Has(l.typeOf(v)) {
		l.firstCopyAt = len(l.f.Code)
		l.hasCopies = true
	}
}

// lower emits legal code for an instruction whose operands are in their legal form.
func (l *Legalizer) lower(in ir.Inst) ir.Value {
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
		return l.selectValue(in.A, in.B, in.C)
	case ir.ExtractMember:
		return l.part(in.A, in.ExtractedMember())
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
	case ir.Load, ir.Store, ir.AtomicRMW, ir.CompareSwap:
		return l.access(in)
	case ir.Offset:
		return l.expandOffset(in)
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
		l.resume(l.parts(in.A)[0])
		l.emit(ir.Inst{Op: ir.Unreachable})
	default:
		ir.FailUnsupported("%v of type %v", in.Op, in.Type)
	}
	return 0
}

// operand is the legal form of a value of the input.
func (l *Legalizer) operand(v ir.Value) ir.Value {
	f := l.f
	v = f.Resolve(v)
	in := &f.Insts[v]
	switch {
	case v == 0 || in.Op == ir.Parts || l.target.Registers.Has(in.Type) || l.isPatch(v):
		return v
	case !in.Op.IsConstant():
		ir.FailMalformed("a value is used where its definition does not reach")
	}
	return l.splitOnce(v)
}

func (l *Legalizer) emit(in ir.Inst) ir.Value {
	l.checkGrowth(1)
	return l.f.Emit(in)
}

// checkGrowth fails if n more instructions or operands would take the function past its limit.
func (l *Legalizer) checkGrowth(n uint64) {
	if n+uint64(len(l.f.Insts)+len(l.f.Pool)) > uint64(l.limit) {
		ir.FailUnsupported("its wide values expand to more than %d instructions and operands", l.limit)
	}
}

// tempValues returns n zeroed values, which are valid until the next instruction of the input.
func (l *Legalizer) tempValues(n int) []ir.Value {
	l.checkGrowth(uint64(n))
	if len(l.arena)+n > cap(l.arena) {
		l.arena = make([]ir.Value, 0, max(min(2*cap(l.arena), 1<<16), n, 256))
	}
	start := len(l.arena)
	l.arena = l.arena[:start+n]
	clear(l.arena[start:])
	return l.arena[start : start+n : start+n]
}

// makeValues returns a temporary slice of the n values that build makes, in order.
func (l *Legalizer) makeValues(n int, build func(i int) ir.Value) []ir.Value {
	values := l.tempValues(n)
	for i := range values {
		values[i] = build(i)
	}
	return values
}

func (l *Legalizer) typeOf(v ir.Value) ir.Type { return l.f.Insts[v].Type }
