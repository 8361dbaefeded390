package ir

import "example.com/sz/translator/internal/arena"

// The readers of all input formats use these methods to fill a function's blocks, in order.

// DeclareBlocks makes n empty blocks, for a body that has bitsLeft bits of input left.
func (f *Func) DeclareBlocks(n, bitsLeft uint64) {
	// Each block needs a terminator, which takes at least two bits.
	if len(f.Blocks) != 0 || n > bitsLeft/2 {
		FailMalformed("the body cannot hold the %d blocks that it declares", n)
	}
	f.Blocks = arena.Remake(f.Blocks, int(n))
}

// CheckedBlock returns block n, and rejects the input if it was not declared.
func (f *Func) CheckedBlock(n uint64) Block {
	if n >= uint64(len(f.Blocks)) {
		FailMalformed("block %d does not exist", n)
	}
	return Block(n)
}

// EndBlock emits the terminator of b, and starts the block after it.
func (f *Func) EndBlock(b Block, terminator Inst) Value {
	v := f.Emit(terminator)
	f.CloseBlock(b)
	return v
}

// CloseBlock is EndBlock for a terminator that has been emitted.
func (f *Func) CloseBlock(b Block) {
	blocks, end := f.Blocks, uint32(len(f.Code))
	if uint(b) >= uint(len(blocks)) {
		panic(errTooManyBlocks)
	}
	blocks[b].End = end
	if next := uint(b) + 1; next < uint(len(blocks)) {
		blocks[next].Start = end
	}
}

var errTooManyBlocks = &Error{Kind: Malformed, Message: "the body has more blocks than it declares"}
