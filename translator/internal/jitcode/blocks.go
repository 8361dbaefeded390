// A front end makes many blocks that only one other jumps to, such as the step of a loop whose body has no Continue.
// For a routine that gets no passes, the reader appends each to the block before, which spares all later passes work.

package jitcode

import (
	"example.com/sz/internal/jit/code"
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/ir"
)

// numberBlocks finds the IR's block that each of the module's is a part of.
func (r *Reader) numberBlocks() {
	f, entries := r.f, r.from.Entries
	r.appended = 0
	if r.Forwards {
		r.appended = code.ByJump
	}
	blocks, count := arena.Resize(r.blocks, len(entries)), 0
	for b, entry := range entries {
		if entry != r.appended {
			count++
		}
		blocks[b] = ir.Block(count - 1)
	}
	r.blocks = blocks
	f.Blocks, f.Order = arena.Remake(f.Blocks, count), arena.Resize(f.Order, count)
	for b := range f.Order {
		f.Order[b] = ir.Block(b)
	}
}

func (r *Reader) beginBlock() {
	r.blockStart, r.hasGaps = uint32(len(r.f.Code)), false
	r.firstValue = ir.Value(len(r.f.Insts))
}

// endBlock follows a terminator in the IR.
func (r *Reader) endBlock() {
	f := r.f
	if r.hasGaps {
		r.closeGaps()
	}
	span := &f.Blocks[r.blocks[r.block]]
	span.Start, span.End = r.blockStart, uint32(len(f.Code))
	r.block++
	if entries := r.from.Entries; int(r.block) < len(entries) && entries[r.block] == code.FromAfar {
		r.joinedAt = uint32(r.block + 1)
	}
	r.beginBlock()
}

func (r *Reader) rareTerminator(in *code.Inst, a ir.Value) {
	f := r.f
	switch {
	case in.Op == code.Switch:
		cases := r.list(in)
		for _, b := range r.from.Extras(in) {
			f.Pool = append(f.Pool, r.blocks[b])
		}
		f.Pool = append(f.Pool, r.blocks[r.from.Default(in)])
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
