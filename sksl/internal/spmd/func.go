// Package spmd compiles a program that is written for one pixel into code that runs several, one in each lane of a
// vector. The name is the usual one for that model: single program, multiple data.
//
// A Builder makes a Func in SSA form, on scalars, with structured control flow and no masks. It folds constants, shares
// equal expressions and hoists them out of loops as it goes. The analysis then finds which values are the same in all
// lanes, and which jumps only some lanes take. The emitter gives package jit vectors and masks for the rest. With one
// lane nothing varies, and the same emitter makes ordinary scalar code.
package spmd

// A Value is the result of an instruction. Zero is no value.
type Value int32

// Type is the type of a value in one lane.
type Type uint8

// The types. Int has 32 bits, and its operations say whether it is signed. A Pointer is the same in all lanes.
const (
	Void Type = iota
	Bool
	Int
	Float
	Pointer
)

// WordBytes is the size of an Int or a Float in memory.
const WordBytes = 4

// Op is an operation.
type Op uint8

// The operations. All that come before opLoad are pure, and cannot trap, so they may run where the program would not.
const (
	opConstant Op = iota // imm has the bits
	opFrame              // the function's one parameter
	opLane               // the number of the lane

	// These take Floats, or Ints as signed. Min is a < b ? a : b, and Max is a > b ? a : b.
	Add
	Sub
	Mul
	Div
	Min
	Max

	// These take Ints, and the first three also Bools. A shift uses the low five bits of its count.
	And
	Or
	Xor
	Shl
	Shr
	UShr
	Rem
	UDiv
	URem
	UMin
	UMax

	// These give a Bool. Only NotEqual holds for a NaN.
	Equal
	NotEqual
	Less
	LessEqual
	ULess
	ULessEqual

	// These take one Float.
	Neg
	Abs
	Sqrt
	Floor
	Ceil
	Trunc
	RoundEven

	// These convert between Int and Float. A Float that is out of range gives some Int.
	IntToFloat
	UintToFloat
	FloatToInt
	FloatToUint
	Bitcast

	opMulAdd
	opSelect
	opOffset   // the pointer a, plus b bytes
	opRead     // element b of the constant array at a
	opReadPair // the same, and the next element for opSecond
	opSecond   // of the opReadPair a

	opLoad    // slot b of the private memory at a
	opLoadRun // a word for each lane, from a on
	opPhi     // a result of a construct, or a variable at the top of a loop; imm indexes phis

	opStore
	opStoreRun
	opCall // imm indexes callees
	opHost // calls Go, with imm as the argument
	opPoll // returns if the word at a is not zero

	opConstruct // imm indexes labels
	opJump      // imm indexes jumps
)

// An inst is comparable, and is its own key in the table of available expressions.
type inst struct {
	op      Op
	typ     Type
	a, b, c Value
	imm     uint32
}

func (op Op) isPure() bool { return op < opLoad }

func (op Op) readsMemory() bool { return op >= opRead && op <= opLoadRun }

// A Func is a function whose only parameter is a pointer to a frame, and that returns nothing.
type Func struct {
	Name    string
	insts   []inst
	body    *region
	labels  []*Label
	jumps   []*jump
	phis    [][]Value // the values that each may take
	callees []*Func
}

// A region is a list of instructions that runs from top to bottom. It ends in a jump, in a construct that nothing
// leaves by its end, or as the body of a loop or of the function.
type region struct {
	list   []Value
	depth  int
	isLoop bool
	closed bool // the builder has left it, so its values are out of scope
}

type constructKind uint8

const (
	blockConstruct constructKind = iota
	ifConstruct
	loopConstruct
	dissolved // its instructions have become part of the region around it
)

// A Label is the end of a construct: a block, an if or a loop. Only a jump gets there, and a value that is made inside
// leaves only as a jump's argument. That is what lets each lane leave at its own time.
type Label struct {
	kind    constructKind
	self    Value
	parent  *Label
	regions []*region
	jumps   []*jump // in the order of the code
	results []Value // a phi for each argument of the jumps

	params  []Value // of a loop: phis that take a first value, and then one from the end of the body
	repeats bool    // the end of the body can be reached

	numVars, logStart int // the state of the builder at the start
}

type jump struct {
	self     Value
	from, to *Label
	args     []Value
	changed  map[Var]Value // while the target is being built: the variables that were set since its start
}

// crossed visits the constructs that j leaves on the way to its target, from the innermost out.
func (j *jump) crossed(visit func(*Label) bool) {
	for l := j.from; l != j.to; l = l.parent {
		if l.kind != dissolved && !visit(l) {
			return
		}
	}
}

// mayRepeat reports whether j is in a loop that its target does not end with each round.
func (j *jump) mayRepeat() bool {
	for l := range j.crossed {
		if l.kind == loopConstruct {
			return true
		}
	}
	return j.to.kind == loopConstruct
}

// cost is the rough number of cycles for which an operation keeps the processor busy, in units of an addition.
func (in *inst) cost() int {
	const slow = 6
	switch in.op {
	case opConstant, Bitcast, opJump:
		return 0
	case Div, UDiv, URem, Sqrt, opRead, opReadPair:
		return slow
	}
	return 1
}

// isCheap reports whether a list has only pure instructions, up to a cost, and then a jump.
func (f *Func) isCheap(list []Value, limit int) bool {
	for _, v := range list {
		in := &f.insts[v]
		if in.op == opJump {
			return true
		}
		limit -= in.cost()
		if !in.op.isPure() || limit < 0 {
			return false
		}
	}
	return false
}
