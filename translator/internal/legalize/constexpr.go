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
	// expanded maps an expression to its instruction in the block that is being listed.
	expanded []expansion
	stamp    uint32
	// phiUses chains, for each block, the places in phis that want an expression from it.
	firstUse []uint32
	phiUses  []phiUse
}

type expansion struct {
	value ir.Value
	stamp uint32
}

type phiUse struct{ place, next uint32 }

// Run expands the constant expressions of f.
func (e *Expander) Run(f *ir.Func) {
	if !f.HasConstExprs {
		return
	}
	e.f, e.stamp, e.expanded = f, 0, arena.Remake(e.expanded, len(f.Insts))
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
	e.firstUse, e.phiUses = arena.Remake(e.firstUse, len(f.Blocks)), append(e.phiUses[:0], phiUse{})
	for _, b := range f.Order {
		for _, v := range f.BlockCode(b) {
			phi := &f.Insts[v]
			if phi.Op != ir.Phi {
				break
			}
			for i, incoming := range f.List(phi) {
				if from := f.Extras(phi)[i]; f.Insts[incoming].Flags&ir.ConstExpr != 0 {
					e.phiUses = append(e.phiUses, phiUse{uint32(phi.ListStart()) + uint32(i), e.firstUse[from]})
					e.firstUse[from] = uint32(len(e.phiUses) - 1)
				}
			}
		}
	}
}

func (e *Expander) block(b ir.Block, code []ir.Value) {
	f := e.f
	// A call that ends a block by unwinding or jumping must find the edge's values ready.
	end := len(code) - 1
	if op := f.Insts[code[end]].Op; (op == ir.InvokeJump || op == ir.AsmJump) && end > 0 && f.Insts[code[end-1]].Op == ir.Call {
		end--
	}
	for i, v := range code {
		if i == end {
			for u := e.firstUse[b]; u != 0; u = e.phiUses[u].next {
				value := e.expand(f.Pool[e.phiUses[u].place])
				f.Pool[e.phiUses[u].place] = value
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
			insert.Op, insert.C = ir.InsertLane, f.NewConst(ir.I32, uint64(i))
		}
		whole = f.Emit(insert)
	}
	return whole
}
