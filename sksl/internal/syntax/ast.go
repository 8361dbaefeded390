// Package syntax parses SkSL. It knows no names: whether one is a type, a function or a variable is for package check.
package syntax

import (
	"example.com/sz/sksl/internal/source"
	"example.com/sz/sksl/internal/tree"
)

// A Name is an identifier where it is written.
type Name struct {
	At   source.Pos
	Text string
}

// An Expr is a *Name or a pointer to one of the types below.
type Expr interface{ Pos() source.Pos }

// Place is where an expression's literal, operator or opening bracket is.
type Place source.Pos

// Pos returns the place to which an error about the expression points.
func (p Place) Pos() source.Pos { return source.Pos(p) }

// Pos returns the start of the name.
func (n *Name) Pos() source.Pos { return n.At }

type (
	// A Literal is a number, true or false.
	Literal struct {
		Place
		Kind  LiteralKind
		Value float64
	}

	// A Unary is a prefix operator other than an increment. Op is tree.Add for a plus.
	Unary struct {
		Place
		Op tree.Op
		X  Expr
	}

	// An Increment is ++, whose Op is tree.Add, or --.
	Increment struct {
		Place
		Op      tree.Op
		X       Expr
		Postfix bool
	}

	// A Binary is an infix operator. With Assign it is a compound assignment, or a plain one if Op is tree.None.
	Binary struct {
		Place
		Op     tree.Op
		Assign bool
		X, Y   Expr
	}

	// A Ternary is Cond ? Then : Else.
	Ternary struct {
		Place
		Cond, Then, Else Expr
	}

	// A Call is a call or a constructor.
	Call struct {
		Place
		Func Expr
		Args []Expr
	}

	// An Index is X[Index], which may also be the type of an array.
	Index struct {
		Place
		X, Index Expr
	}

	// A Selector is a field, a swizzle or a method. Its place is that of Name.
	Selector struct {
		Place
		X    Expr
		Name string
	}
)

// LiteralKind is the sort of a literal.
type LiteralKind uint8

// The sorts of literal.
const (
	IntLiteral LiteralKind = iota
	FloatLiteral
	BoolLiteral
)

// Qualifiers is a set of the words that may come before a type.
type Qualifiers uint16

// The qualifiers.
const (
	Const Qualifiers = 1 << iota
	In
	Out
	Uniform
	Inline
	NoInline
	HighPrecision
	MediumPrecision
	LowPrecision
	LayoutColor

	Precisions = HighPrecision | MediumPrecision | LowPrecision
)

var qualifierNames = [...]string{
	"const", "in", "out", "uniform", "inline", "noinline", "highp", "mediump", "lowp", "layout(color)",
}

// String names the first qualifier in the set.
func (q Qualifiers) String() string {
	for i, name := range qualifierNames {
		if q&(1<<i) != 0 {
			return name
		}
	}
	return ""
}

// A Type is a type's name with its qualifiers, and any sizes in brackets.
type Type struct {
	At         source.Pos // of the first qualifier
	Qualifiers Qualifiers
	Name       Name
	Sizes      []Expr
	Fields     []*Variables // if this defines a struct
}

// A Declarator is one name in a declaration.
type Declarator struct {
	Name  Name // empty for a parameter without one
	Sizes []Expr
	Init  Expr
}

// A Param is a parameter of a function.
type Param struct {
	Type Type
	Declarator
}

// A Stmt is a pointer to one of the types below. Only *Variables and *Function are at the top of a file.
type Stmt interface{ stmt() }

type (
	// Variables declares variables or fields of one type. It has no names if it only defines a struct.
	Variables struct {
		Type  Type
		Names []Declarator
	}

	// A Function is a definition, or without Body a prototype.
	Function struct {
		Result Type
		Name   Name
		Params []Param
		Body   *Block
	}

	// A Block is statements in braces, or the empty statement.
	Block struct{ Stmts []Stmt }

	// An ExprStmt is an expression and a semicolon.
	ExprStmt struct{ X Expr }

	// An If may have no Else.
	If struct {
		Cond       Expr
		Then, Else Stmt
	}

	// A Loop is a for, a while, or with BodyFirst a do. All but Body may be nil.
	Loop struct {
		At         source.Pos
		Init       Stmt
		Cond, Next Expr
		Body       Stmt
		BodyFirst  bool
	}

	// A Switch has its cases in the order written.
	Switch struct {
		Value Expr
		Cases []Case
	}

	// A Break is break.
	Break struct{ At source.Pos }

	// A Continue is continue.
	Continue struct{ At source.Pos }

	// A Return may have no Value.
	Return struct {
		At    source.Pos
		Value Expr
	}
)

// A Case is a label and the statements after it. Value is nil for the default.
type Case struct {
	At    source.Pos
	Value Expr
	Stmts []Stmt
}

func (*Variables) stmt() {}
func (*Function) stmt()  {}
func (*Block) stmt()     {}
func (*ExprStmt) stmt()  {}
func (*If) stmt()        {}
func (*Loop) stmt()      {}
func (*Switch) stmt()    {}
func (*Break) stmt()     {}
func (*Continue) stmt()  {}
func (*Return) stmt()    {}
