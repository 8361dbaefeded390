package tree

import (
	"math"

	"example.com/sz/sksl/internal/source"
	"example.com/sz/sksl/internal/types"
)

// An Expr is a pointer to one of the types below. Its operands are evaluated once each, from left to right.
//
// A target is an expression that can be assigned: a Ref, a Field, an Index or a Swizzle of a target, or a Ternary of
// two targets. A Swizzle that is a target names no component twice.
type Expr interface {
	Type() *types.Type
	Pos() source.Pos
}

// Node is what all expressions have.
type Node struct {
	T  *types.Type
	At source.Pos
}

// Type returns the type of the expression's value.
func (n *Node) Type() *types.Type { return n.T }

// Pos returns the place to which an error about the expression points.
func (n *Node) Pos() source.Pos { return n.At }

type (
	// A Constant has a value for each slot, of any type. Floats are exact as float32, and a bool is 0 or 1.
	Constant struct {
		Node
		Values []float64
	}

	// A Ref names a variable.
	Ref struct {
		Node
		Var *Variable
	}

	// A Field is X.Type().Fields[Index].
	Field struct {
		Node
		X     Expr
		Index int
	}

	// An Index is an element of an array, a column of a matrix, or a component of a vector. Index is a scalar integer,
	// signed or not. A Constant is in range, and any other must be clamped.
	Index struct {
		Node
		X, Index Expr
	}

	// A Swizzle picks one to four slots of a scalar or a vector.
	Swizzle struct {
		Node
		X          Expr
		Components []int
	}

	// A Construct has the slots of all its arguments, in order, which already hold the right kind of number. It makes
	// a value of any type.
	Construct struct {
		Node
		Args []Expr
	}

	// A Splat has the scalar X in every slot of a vector or a matrix.
	Splat struct {
		Node
		X Expr
	}

	// A Diagonal is a matrix with the scalar X on its diagonal, and zeros elsewhere.
	Diagonal struct {
		Node
		X Expr
	}

	// A Resize is a matrix with the part of the matrix X that fits, and the identity's values elsewhere.
	Resize struct {
		Node
		X Expr
	}

	// A Convert changes each slot of a scalar or a vector to another kind of number. A float is truncated towards zero,
	// int and uint keep their bits, and whatever is not zero is true.
	Convert struct {
		Node
		X Expr
	}

	// A Unary is Neg, Not or Complement of each slot.
	Unary struct {
		Node
		Op Op
		X  Expr
	}

	// A Binary is an operator on two values. Their types agree, except for MatMul and Comma.
	Binary struct {
		Node
		Op   Op
		X, Y Expr
	}

	// An Assign stores Value in Target, or with an Op other than None, the Binary of the two. The indices and
	// conditions in Target are evaluated once, and first. Its own value is what was stored, or with Postfix what was
	// there before. Increments and decrements are an Add or a Sub of a Constant.
	Assign struct {
		Node
		Op            Op
		Target, Value Expr
		Postfix       bool
	}

	// A Ternary evaluates only one of Then and Else. It may have any type.
	Ternary struct {
		Node
		Cond, Then, Else Expr
	}

	// A Call calls a function of the program. The argument for an Out or InOut parameter is a target.
	Call struct {
		Node
		Func *Function
		Args []Expr
	}

	// A BuiltinCall calls a built-in function.
	BuiltinCall struct {
		Node
		Func Builtin
		Args []Expr
	}

	// An Eval samples a child, and is a half4. Args is a float2 for a shader, a half4 for a colour filter, and two for
	// a blender. Child's storage is always Child, since no function takes one.
	Eval struct {
		Node
		Child *Variable
		Args  []Expr
	}

	// An Append is append(pipeline, stage), and is void. The stage is Func, which is a main or for which
	// IsStage holds; or Child; or if both are nil, the one called Name among those that the checker was given.
	Append struct {
		Node
		Pipeline *Variable // a parameter
		Func     *Function
		Child    *Variable
		Name     string
	}
)

// Bits returns slot i as it is in memory. True is 1.
func (c *Constant) Bits(i int) uint32 {
	if c.T.SlotNumber(i) == types.FloatNumber {
		return math.Float32bits(float32(c.Values[i]))
	}
	return uint32(int64(c.Values[i]))
}

// Op is an operator.
type Op uint8

// The operators.
const (
	None Op = iota

	// These work on each slot. A scalar beside a vector or a matrix has been made a Splat.
	Add
	Sub
	Mul
	Div
	Rem // this and the next five take only integers
	And
	Or
	Xor
	Shl
	Shr

	// MatMul is the product of two matrices, of a matrix and a column vector, or of a row vector and a matrix.
	MatMul

	// Equal and NotEqual compare whole values of any type, and give one bool.
	Equal
	NotEqual

	// These compare two scalars.
	Less
	LessEqual
	Greater
	GreaterEqual

	// These take two bools. The first two evaluate Y only if X does not decide the result.
	LogicalAnd
	LogicalOr
	LogicalXor

	// Comma evaluates X, which may be void, and then is Y.
	Comma

	Neg
	Not
	Complement
)

var opNames = [...]string{
	None: "", Add: "+", Sub: "-", Mul: "*", Div: "/", Rem: "%", And: "&", Or: "|", Xor: "^", Shl: "<<", Shr: ">>",
	MatMul: "*", Equal: "==", NotEqual: "!=", Less: "<", LessEqual: "<=", Greater: ">", GreaterEqual: ">=",
	LogicalAnd: "&&", LogicalOr: "||", LogicalXor: "^^", Comma: ",", Neg: "-", Not: "!", Complement: "~",
}

func (op Op) String() string { return opNames[op] }
