// Package code is a module as package jit records it: plain data, which the translator reads as it does bitcode.
//
// The builder appends instructions to a Draft, with its blocks in any order. Draft.Finish checks the flow of control
// and makes a Func, which never changes again. So a module can be printed, and compiled many times at once.
//
// There are no phis. A value that depends on the path lives in a stack slot until the optimiser promotes it.
package code

import "iter"

// A Module is routines, and the functions and data that they refer to.
type Module struct {
	Name    string
	Globals []Global
	// Features changes those of the host's processor, as in "-avx2,-fma".
	Features string
}

// A Recipe says how to compile a routine.
type Recipe struct {
	// Optimize chooses the back end's -O2 over -Om1.
	Optimize bool
	// Passes names those of the optimiser.
	Passes []string
}

// A Global is a routine if it has a Body, constant data if it has Data, and otherwise the declaration of a function.
type Global struct {
	Name      string
	Signature Signature
	Body      *Func
	// Recipe is a routine's. Routines that are compiled alike share one.
	Recipe *Recipe
	// Frame is nil unless the routine is the state machine of a coroutine.
	Frame *Frame
	Data  []byte
	Align int
	// Link tells the loader where a declared function is, and for a callback is the Go function. If it is nil, the
	// loader looks up the Name.
	Link any
}

// A Value is an index in Func.Insts. Zero is no value.
type Value uint32

// A Block is an index in Func.Blocks, or in a Draft's. The entry is zero. It shares Value's type since instructions
// and the pool hold both.
type Block = Value

// An Inst is one instruction. The first Op.Operands of A, B and C are values. Accessors read what the rest hold.
type Inst struct {
	Op Op
	// Aux holds a Pred or an Access. For a Call of a variadic function it is one more than its number of parameters.
	Aux     uint8
	Type    Type
	A, B, C Value
}

// Bits is the value of a Const, zero-extended.
func (in *Inst) Bits() uint64 { return uint64(in.A) | uint64(in.B)<<32 }

// Index is the number that the comment on the Op describes.
func (in *Inst) Index() int { return int(in.C) }

// Pred is the predicate of a comparison.
func (in *Inst) Pred() Pred { return Pred(in.Aux) }

// Access qualifies an access to memory.
func (in *Inst) Access() Access { return Access(in.Aux) }

// FixedParams is the number of parameters that a Call's callee declares, if that is variadic.
func (in *Inst) FixedParams() (n int, isVariadic bool) { return int(in.Aux) - 1, in.Aux != 0 }

// Variable is, for a Load or a Store of a variable, one more than the index of its slot, and otherwise zero. Such a
// slot has no other uses.
func (in *Inst) Variable() Value { return in.C }

// Target is the successor of a Jump or a Yield.
func (in *Inst) Target() Block { return in.B }

// Then is the successor of a Branch whose condition is true.
func (in *Inst) Then() Block { return in.B }

// Else is the successor of a Branch whose condition is false.
func (in *Inst) Else() Block { return in.C }

// A StackSlot is a fixed part of the frame.
type StackSlot struct {
	// Type is that of the elements, of which there are Count.
	Type  Type
	Count int
}

// Size is the number of bytes in the slot.
func (s StackSlot) Size() int { return s.Type.Size() * s.Count }

// Align is the alignment of the slot. A vector's is at most 16, since more would make the routine realign the stack.
func (s StackSlot) Align() int {
	size := s.Type.Size()
	return min(size&-size, 16)
}

// A Run is the instructions from Start up to End. Those that are not constants follow each other in one block.
type Run struct{ Start, End Value }

// An Entry is how a block is reached.
type Entry uint8

// The entries.
const (
	ByJump   Entry = 1 + iota // only by that of the block before
	ByBranch                  // only by any other terminator of the block before
	FromAfar                  // from some other block, or from the caller
)

// A Func is the body of a routine.
type Func struct {
	Insts []Inst
	// Runs lists those of all blocks. Each block is reachable, and comes after those that dominate it.
	Runs []Run
	// Constants lists the instructions that are in no block.
	Constants []Value
	// Ends has, for each block, where it ends in Runs. The next starts there.
	Ends []uint32
	// Entries has how each block is entered.
	Entries []Entry
	// Pool holds lists of operands, types, blocks and lanes.
	Pool  []Value
	Slots []StackSlot
}

// BlockRuns is the runs of a block.
func (f *Func) BlockRuns(b Block) []Run {
	if b == 0 {
		return f.Runs[:f.Ends[0]]
	}
	return f.Runs[f.Ends[b-1]:f.Ends[b]]
}

// BlockCode yields the instructions of a block, of which the last is its terminator.
func (f *Func) BlockCode(b Block) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for _, r := range f.BlockRuns(b) {
			for v := r.Start; v < r.End; v++ {
				if !f.Insts[v].Op.IsConstant() && !yield(v) {
					return
				}
			}
		}
	}
}

// Terminator is the last instruction of a block.
func (f *Func) Terminator(b Block) *Inst { return &f.Insts[f.Runs[f.Ends[b]-1].End-1] }

// List is the values of an instruction that has a list.
func (f *Func) List(in *Inst) []Value { return f.Pool[in.B : in.B+in.C] }

// Extras is what follows the list, one for each value: types or blocks.
func (f *Func) Extras(in *Inst) []Value { return f.Pool[in.B+in.C : in.B+2*in.C] }

// Default is where a Switch goes if no case matches.
func (f *Func) Default(in *Inst) Block { return f.Pool[in.B+2*in.C] }

// Mask is the lanes that a Shuffle picks.
func (f *Func) Mask(in *Inst) []Value { return f.Pool[in.C:][:in.Type.Lanes()] }

// Lane is the bits of one lane of a Const or of Lanes, which has two words for each in the pool.
func (f *Func) Lane(in *Inst, i int) uint64 {
	if in.Op == Const {
		return in.Bits()
	}
	words := f.Pool[in.Index()+2*i:]
	return uint64(words[0]) | uint64(words[1])<<32
}

// Successors is the targets of a terminator, with duplicates. The result may point into buffer.
func (f *Func) Successors(in *Inst, buffer *[2]Block) []Block {
	buffer[0], buffer[1] = in.B, in.C
	switch in.Op {
	case Jump, Yield:
		return buffer[:1]
	case Branch:
		return buffer[:]
	case Switch:
		return f.Pool[in.B+in.C : in.B+2*in.C+1]
	}
	return nil
}

// mapOperands replaces each value that an instruction uses by what change returns for it. change may add instructions.
func (f *Func) mapOperands(v Value, change func(Value) Value) {
	in := f.Insts[v]
	for _, operand := range []*Value{&in.A, &in.B, &in.C}[:in.Op.Operands()] {
		*operand = change(*operand)
	}
	if in.Op.hasList() {
		for i, operand := range f.List(&in) {
			f.Pool[int(in.B)+i] = change(operand)
		}
	}
	f.Insts[v] = in
}
