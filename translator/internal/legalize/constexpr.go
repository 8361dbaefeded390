package legalize

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/ir"
)

// An Expander turns constant expressions into instructions. It keeps its buffers between functions.
//
// An expression goes just before its first use in a block, and serves the rest of that block.
// For a phi the place of use is the end of the predecessor, so all edges from one block get one
// value. A landing pad's clauses are data for the unwinder, and stay constants.
type Expander struct {
	f       *ir.Func
	oldCode []ir.Value
	// expanded maps an expression to its instruction. An entry is valid if it has the current block's stamp.
	expanded []expansion
	stamp    uint32
	// firstUse has, for each block, the head of a linked list in phiUses: the operands of phis that need an
	// expression from that block. Zero ends a list.
	firstUse []uint32
	phiUses  []phiUse
}

type expansion struct {
	value ir.Value
	stamp uint32
}

type phiUse struct {
	operand ir.PoolIndex
	next    uint32
}

// Run expands the constant expressions of f.
func (e *Expander) Run(f *ir.Func) {
	if !f.HasConstExprs {
		return
	}
	e.f = f
	e.stamp = 0
	e.expanded = arena.Remake(e.expanded, len(f.Insts))
	e.findPhiUses()
	e.oldCode, f.Code = f.Code, e.oldCode[:0]
	for _, b := range f.Order {
		span := &f.Blocks[b]
		code := e.oldCode[span.Start:span.End]
		span.Start = uint32(len(f.Code))
		e.stamp++
		e.block(b, code)
		span.End = uint32(len(f.Code))
	}
	f.HasConstExprs = false
}

func (e *Expander) findPhiUses() {
	f := e.f
	e.firstUse = arena.Remake(e.firstUse, len(f.Blocks))
	e.phiUses = append(e.phiUses[:0], phiUse{})
	for _, b := range f.Order {
		for _, v := range f.BlockCode(b) {
			phi := &f.Insts[v]
			if phi.Op != ir.Phi {
				break
			}
			for i, incoming := range f.List(phi) {
				if f.Insts[incoming].Flags&ir.ConstExpr != 0 {
					from := f.Extras(phi)[i]
					e.phiUses = append(e.phiUses, phiUse{phi.ListStart() + ir.PoolIndex(i), e.firstUse[from]})
					e.firstUse[from] = uint32(len(e.phiUses) - 1)
				}
			}
		}
	}
}

func (e *Expander) block(b ir.Block, code []ir.Value) {
	f := e.f
	// The operands of phis go before the terminator, and also before the call of an invoke or an asm goto.
	end := len(code) - 1
	terminator := f.Insts[code[end]].Op
	followsCall := end > 0 && f.Insts[code[end-1]].Op == ir.Call
	if followsCall && (terminator == ir.InvokeJump || terminator == ir.AsmJump) {
		end--
	}
	for i, v := range code {
		if i == end {
			for u := e.firstUse[b]; u != 0; u = e.phiUses[u].next {
				operand := e.phiUses[u].operand
				value := e.expand(f.Pool[operand])
				f.Pool[operand] = value
			}
		}
		if op := f.Insts[v].Op; op != ir.Phi && op != ir.LandingPad {
			f.MapOperands(v, e.expand)
		}
		f.Code = append(f.Code, v)
	}
}

func (e *Expander) expand(v ir.Value) ir.Value {
	f := e.f
	in := f.Insts[v]
	if in.Flags&ir.ConstExpr == 0 {
		return v
	}
	if e.expanded[v].stamp == e.stamp {
		return e.expanded[v].value
	}
	var result ir.Value
	if in.Op == ir.Members {
		result = e.assemble(&in)
	} else {
		in.Flags &^= ir.ConstExpr
		result = f.New(in)
		f.MapOperands(result, e.expand)
		f.Code = append(f.Code, result)
	}
	e.expanded[v] = expansion{result, e.stamp}
	return result
}

// assemble builds an aggregate or a vector one member at a time.
func (e *Expander) assemble(in *ir.Inst) ir.Value {
	f := e.f
	whole := f.NewZero(in.Type)
	for i, member := range f.List(in) {
		insert := ir.MakeInsertMember(in.Type, whole, e.expand(member), i)
		if in.Type.IsVector() {
			insert.Op = ir.InsertLane
			insert.C = f.NewConst(ir.I32, uint64(i))
		}
		whole = f.Emit(insert)
	}
	return whole
}
