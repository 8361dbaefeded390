// A front end makes many blocks that only one other jumps to, such as the step of a loop whose body has no Continue.
// For a routine that gets no passes, the reader appends each to the block before, which spares all later passes work.

package jitcode

import (
	"example.com/sz/internal/jit/code"
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/ir"
)

// A block is what becomes of one of the module's.
type block struct {
	// number is that of the IR's block, which it is a part of.
	number ir.Block
	// isJoin is set if it is entered otherwise than by falling out of the one before. Registers keep their values in
	// all others.
	isJoin bool
	// isAppended means that it continues the block before.
	isAppended bool
}

func (r *Reader) planBlocks() {
	from := r.from
	r.blocks = arena.Remake(r.blocks, len(from.Ends))
	blocks := r.blocks
	blocks[0].isJoin = true
	var buffer [2]code.Block
	for b := range code.Block(len(blocks)) {
		end := from.Terminator(b)
		if end.Op == code.Jump && end.Target() == b+1 {
			blocks[b+1].isAppended = r.Forwards
			continue
		}
		for _, successor := range from.Successors(end, &buffer) {
			if successor != b+1 {
				blocks[successor].isJoin = true
			}
		}
	}
	number := ir.Block(0)
	for i := 1; i < len(blocks); i++ {
		b := &blocks[i]
		b.isAppended = b.isAppended && !b.isJoin
		if !b.isAppended {
			number++
		}
		b.number = number
	}
}

func (r *Reader) beginBlock() {
	r.blockStart, r.firstGap = uint32(len(r.f.Code)), noGap
	r.firstValue = ir.Value(len(r.f.Insts))
}

// terminator ends the IR's block, unless the next is appended to that.
func (r *Reader) terminator(in *code.Inst) {
	f := r.f
	switch in.Op {
	case code.Jump:
		target := r.blocks[in.Target()]
		if target.isAppended {
			return
		}
		_, out := f.Append()
		out.SetJump(target.number)
	case code.Branch:
		_, out := f.Append()
		out.SetBranch(r.values[in.A], r.blocks[in.Then()].number, r.blocks[in.Else()].number)
	default:
		r.rareTerminator(in, r.values[in.A])
	}
	if r.firstGap != noGap {
		r.closeGaps()
	}
	f.Order = append(f.Order, ir.Block(len(f.Blocks)))
	f.Blocks = append(f.Blocks, ir.Span{})
	span := &f.Blocks[len(f.Blocks)-1]
	span.Start, span.End = r.blockStart, uint32(len(f.Code))
	r.beginBlock()
}

func (r *Reader) rareTerminator(in *code.Inst, a ir.Value) {
	f := r.f
	switch {
	case in.Op == code.Switch:
		cases := r.list(in)
		for _, b := range r.from.Extras(in) {
			f.Pool = append(f.Pool, r.blocks[b].number)
		}
		f.Pool = append(f.Pool, r.blocks[r.from.Default(in)].number)
		f.Emit(ir.MakeSwitch(a, cases, len(r.from.List(in))))
	case in.Op == code.Return && a == 0:
		r.emit(ir.Return, ir.Void, 0, 0, 0)
	case in.Op == code.Return:
		f.Emit(ir.MakeWithList(ir.Return, ir.Void, f.NewList(a), 1))
	case in.Op == code.Trap:
		r.intrinsic(in.Op, ir.Void)
		r.emit(ir.Unreachable, ir.Void, 0, 0, 0)
	default:
		r.emit(ir.Unreachable, ir.Void, 0, 0, 0)
	}
}
