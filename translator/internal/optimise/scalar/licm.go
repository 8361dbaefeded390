package scalar

import (
	"slices"

	"example.com/sz/translator/internal/alias"
	"example.com/sz/translator/internal/analysis"
	"example.com/sz/translator/internal/edit"
	"example.com/sz/translator/internal/ir"
)

// An LICM moves loop-invariant code to the preheader, and keeps in registers the memory that a loop updates. It keeps
// its buffers between functions.
//
// What is hoisted takes a register all through the loop. So what an instruction gets for free stays where it is, as an
// addition in an address does, and so does what a large loop seldom runs.
type LICM struct {
	f       *edit.Func
	aliases alias.Analysis
	loops   *analysis.Loops
	loop    *analysis.Loop
	// budget bounds the pairs of accesses that are compared.
	budget int

	// accesses lists the loop's instructions that touch memory, and writes those that may write it.
	accesses, writes []loopAccess
	// lastCertain is the last instruction before which the loop can neither be left nor stop.
	lastCertain ir.Value
	latches     []ir.Block
	size        int
	hasCalls    bool
	mayLeave    bool

	promoter
}

type loopAccess struct {
	value ir.Value
	// isSimple means that it is a plain load or store of the location.
	isSimple bool
	location alias.Location
}

const (
	// maxLoopDepth bounds how often an instruction is looked at.
	maxLoopDepth = 8
	// maxSmallLoop is the most instructions in a loop that has registers to spare for what it may not run.
	maxSmallLoop = 200
	// maxHoisted bounds the instructions that leave a loop.
	maxHoisted = 48
	// pairsForEach is the budget for each instruction of the function.
	pairsForEach = 64
)

// Run is the pass.
func (m *LICM) Run(f *edit.Func) {
	if !f.HasCycles() {
		return
	}
	m.f = f
	m.budget = pairsForEach * len(f.Code)
	f.EnsurePreheaders()
	m.loops = f.Loops()
	m.aliases.Start(f)
	// Outer loops come first, so that an instruction moves once.
	for i := range slices.Backward(m.loops.All) {
		if m.survey(&m.loops.All[i]) {
			m.hoistAll()
		}
	}
	m.promoteAll()
}

// survey makes a loop the current one. It fails if the loop is to be left alone.
func (m *LICM) survey(l *analysis.Loop) bool {
	f := m.f
	if l.Preheader == analysis.None || l.Depth > maxLoopDepth {
		return false
	}
	m.loop = l
	m.accesses, m.writes = m.accesses[:0], m.writes[:0]
	m.size = 0
	m.hasCalls, m.mayLeave = false, false
	m.latches = append(m.latches[:0], f.Graph().Preds(l.Header)[1:]...)
	isCertain := true
	for _, b := range l.Blocks {
		for _, v := range f.BlockCode(b) {
			if isCertain {
				m.lastCertain = v
			}
			if m.surveyInstruction(v) {
				isCertain = false
			}
		}
		m.size += len(f.BlockCode(b))
		// An inner loop may never end.
		isCertain = isCertain && (b == l.Header || !f.Graph().StartsCycle(b)) && !m.isExiting(b)
	}
	return true
}

// surveyInstruction reports whether the instruction may not return.
func (m *LICM) surveyInstruction(v ir.Value) bool {
	f := m.f
	in := f.Insts[v]
	if in.Op < ir.Load || in.Op.IsTerminator() {
		return false
	}
	effects := f.EffectsOf(&in)
	a := loopAccess{value: v, isSimple: (in.Op == ir.Load || in.Op == ir.Store) && in.Flags.IsPlain()}
	if a.isSimple {
		a.location, _ = m.aliases.Accessed(&in)
	}
	if effects&(ir.ReadsMemory|ir.WritesMemory) != 0 {
		m.accesses = append(m.accesses, a)
	}
	if effects&ir.WritesMemory != 0 || in.Op == ir.Load && in.Flags.IsAtomic() {
		m.writes = append(m.writes, a)
	}
	m.hasCalls = m.hasCalls || in.Op == ir.Call
	mayLeave := m.aliases.MayNotReturn(&in)
	m.mayLeave = m.mayLeave || mayLeave
	return mayLeave
}

func (m *LICM) runsInEveryRound(b ir.Block) bool {
	for _, latch := range m.latches {
		if !m.f.Dominators().Dominates(b, latch) {
			return false
		}
	}
	return true
}

func (m *LICM) isExiting(b ir.Block) bool {
	return slices.ContainsFunc(m.f.Graph().Succs(b), func(s ir.Block) bool { return !m.loops.Contains(m.loop, s) })
}

// isCertain reports whether an instruction that has not moved runs whenever the loop is entered.
func (m *LICM) isCertain(v ir.Value) bool {
	f := m.f
	return f.IndexOf(v) <= f.IndexOf(m.lastCertain) && m.runsInEveryRound(f.BlockOf(v))
}

func (m *LICM) hoistAll() {
	f := m.f
	hoisted := 0
	for _, b := range m.loop.Blocks {
		// An inner loop gets its turn, and keeps to itself the registers for what it hoists.
		isFrequent := m.runsInEveryRound(b) || m.size <= maxSmallLoop && !m.hasCalls
		if !isFrequent {
			continue
		}
		for _, v := range f.BlockCode(b) {
			if f.Insts[v].Op > ir.Copy && hoisted < maxHoisted && m.shouldHoist(v) {
				m.hoist(v)
				hoisted++
			}
		}
	}
}

// isFree reports whether the selectors fold an instruction into its users.
func isFree(in *ir.Inst) bool {
	return in.Op == ir.Offset && in.B == 0 || (in.Op == ir.ICmp || in.Op == ir.Trunc) && in.Type <= ir.I64
}

// isInvariant reports whether a value is defined outside the loop, or is free to compute from such values.
func (m *LICM) isInvariant(v ir.Value, depth int) bool {
	f := m.f
	v = f.Resolve(v)
	in := &f.Insts[v]
	if isOutside(f, m.loop, v) {
		return true
	}
	return depth > 0 && isFree(in) && m.isInvariant(in.A, depth-1) && m.isInvariant(in.B, depth-1)
}

const maxFreeDepth = 3

func (m *LICM) shouldHoist(v ir.Value) bool {
	f := m.f
	in := f.Insts[v]
	const harmless = ir.MayTrap | ir.UsesFloatState
	onlyReads := in.Op == ir.Call && !f.HasStrictFloats && f.EffectsOf(&in)&^harmless == ir.ReadsMemory
	isLoad := in.Op == ir.Load && in.Flags.IsPlain()
	if in.Op == ir.Phi || isFree(&in) || !isExpression(f, &in) && !isLoad && !onlyReads {
		return false
	}
	var buffer [3]ir.Value
	fixed, list := f.Operands(&in, &buffer)
	isVariant := func(operand ir.Value) bool { return !m.isInvariant(operand, maxFreeDepth) }
	if slices.ContainsFunc(fixed, isVariant) || slices.ContainsFunc(list, isVariant) {
		return false
	}
	if onlyReads {
		return m.isCertain(v) && f.CallFacts(&in)&ir.ReturnsFresh == 0 && !m.changesResultOf(&in)
	}
	if isLoad {
		l, _ := m.aliases.Accessed(&in)
		isSafe := m.isCertain(v) || m.aliases.IsDereferenceable(&l) && !in.Type.IsVector()
		return isSafe && !m.isWritten(&l)
	}
	return f.EffectsOf(&in)&ir.MayTrap == 0 || m.isCertain(v) || m.hasSafeDivisor(&in)
}

// changesResultOf reports whether the loop may write what a call reads.
func (m *LICM) changesResultOf(call *ir.Inst) bool {
	f := m.f
	if f.CallFacts(call)&ir.OnlyArgMemory == 0 {
		return len(m.writes) > 0
	}
	for i := range call.ListLen() {
		arg := f.List(call)[i]
		if t := f.TypeOf(arg); !t.IsNumeric() || t.IsVector() {
			return true
		} else if t != f.Module.Layout.Word || f.Insts[arg].Op == ir.Const {
			continue
		}
		whole := m.aliases.Locate(arg, alias.Unbounded)
		whole.Offset = -alias.Unbounded / 2
		if m.isWritten(&whole) {
			return true
		}
	}
	return false
}

func (m *LICM) hasSafeDivisor(in *ir.Inst) bool {
	if in.Op < ir.UDiv || in.Op > ir.SRem {
		return false
	}
	divisor := &m.f.Insts[in.B]
	return divisor.Op == ir.Const && divisor.Signed() > 0
}

func (m *LICM) isWritten(l *alias.Location) bool {
	if m.aliases.IsConstant(l) {
		return false
	}
	for i := range m.writes {
		m.budget--
		if m.budget < 0 || m.mayWrite(&m.writes[i], l) {
			return true
		}
	}
	return false
}

func (m *LICM) mayWrite(w *loopAccess, l *alias.Location) bool {
	// Its address may have been hoisted since it was located.
	if w.isSimple && m.f.Insts[w.location.Base].Op != ir.Copy {
		return m.aliases.MayAlias(&w.location, l)
	}
	return m.aliases.MayWrite(w.value, l)
}

func (m *LICM) hoist(v ir.Value) { m.f.Replace(v, m.copyOut(v)) }

// copyOut makes an instruction again in the preheader, whose source position it gets.
func (m *LICM) copyOut(v ir.Value) ir.Value {
	f := m.f
	copied := f.New(f.Insts[v])
	f.MapOperands(copied, m.outside)
	at := f.End(m.loop.Preheader)
	f.PutBefore(copied, at)
	f.Inherit(copied, at)
	return copied
}

// outside is an invariant value as the preheader has it.
func (m *LICM) outside(v ir.Value) ir.Value {
	v = m.f.Resolve(v)
	if m.isInvariant(v, 0) {
		return v
	}
	return m.copyOut(v)
}
