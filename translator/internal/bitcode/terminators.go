package bitcode

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/ir"
)

func (d *Decoder) terminator(code uint64) ir.Inst {
	f := d.f
	switch code {
	case instReturn: // [value if any]
		if t := f.Global().Type; t != ir.Void {
			v := d.expect(d.nextValue(), t)
			return ir.MakeWithList(ir.Return, ir.Void, f.NewList(v), 1)
		}
		return ir.Inst{Op: ir.Return}
	case instSwitch:
		return d.switchOn()
	case instIndirectBranch: // [type, address, blocks...]
		d.next()
		in := ir.Inst{Op: ir.IndirectJump, A: d.nextValueOf(d.word)}
		in.SetList(ir.PoolIndex(len(f.Pool)), len(d.rest()))
		for len(d.rest()) > 0 {
			f.Pool = append(f.Pool, d.nextBlock())
		}
		return in
	case instResume:
		exception := d.nextValue()
		d.checkExceptionType(f.TypeOf(exception))
		return ir.Inst{Op: ir.Resume, A: exception}
	case instInvoke:
		return d.invoke()
	case instCallBranch:
		return d.callBranch()
	}
	return ir.Inst{Op: ir.Unreachable}
}

// switchOn reads [type, value, default block, (case, block)...]. The cases have absolute ids.
func (d *Decoder) switchOn() ir.Inst {
	f := d.f
	t := d.nextType()
	on := d.nextValueOf(t)
	otherwise := d.nextBlock()
	n := len(d.rest()) / 2
	d.scratch = arena.Remake(d.scratch, 2*n+1)
	for i := range n {
		d.scratch[i] = d.expect(d.constant(d.next()), t)
		d.scratch[n+i] = d.nextBlock()
		if op := f.Insts[d.scratch[i]].Op; op != ir.Const && op != ir.Data && op != ir.Zero {
			badOperands("switch")
		}
	}
	if !t.IsInt() || t.IsVector() {
		badOperands("switch")
	}
	d.scratch[2*n] = otherwise
	return ir.MakeSwitch(on, f.NewList(d.scratch...), n)
}

// branch reads [block], or [block, block, condition].
func (d *Decoder) branch() {
	f := d.f
	taken := d.nextBlock()
	d.branchesToEntry = d.branchesToEntry || taken == 0
	if d.hasMore() {
		other := d.nextBlock()
		d.branchesToEntry = d.branchesToEntry || other == 0
		condition := d.nextValueOf(ir.I1)
		v, in := f.Append()
		in.SetBranch(condition, taken, other)
		d.branches = append(d.branches, numberedValue{d.instructions, v})
	} else {
		_, in := f.Append()
		in.SetJump(taken)
	}
	f.CloseBlock(d.block)
	d.block++
}

// endBlock emits any terminator but a branch.
func (d *Decoder) endBlock(terminator ir.Inst) {
	d.f.EndBlock(d.block, terminator)
	d.hasOtherEdges = d.hasOtherEdges || terminator.Op != ir.Return && terminator.Op != ir.Unreachable
	d.block++
}
