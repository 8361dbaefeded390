package tree

import "example.com/sz/sksl/internal/source"

// A Stmt is a pointer to one of the types in this file.
type Stmt interface{ stmt() }

type (
	// A Block runs statements in order. Those after a Break, a Continue or a Return have been dropped.
	Block struct{ Stmts []Stmt }

	// A Declare sets a variable each time that it runs. Without Init, it sets it to zero.
	Declare struct {
		Var  *Variable
		Init Expr
	}

	// An ExprStmt evaluates X for its effects.
	ExprStmt struct{ X Expr }

	// An If has a Cond that is not constant. Else may be nil.
	If struct {
		Cond       Expr
		Then, Else Stmt
	}

	// A Loop is a for, a while or a do. The first clause of a for is a statement before it. Continue goes to Next, and
	// from there to Cond.
	Loop struct {
		Pos       source.Pos
		Cond      Expr // nil means true
		Next      Expr // may be nil
		Body      Stmt
		BodyFirst bool // a do loop
	}

	// A Switch jumps to the case that equals Value, a scalar integer, or else to the default if there is one. Cases
	// fall through. A variable that one case declares and a later one could see is declared before the Switch.
	Switch struct {
		Value Expr
		Cases []Case
	}

	// A Break leaves the nearest Loop or Switch.
	Break struct{}

	// A Continue ends this round of the nearest Loop.
	Continue struct{}

	// A Return leaves the function. Value is nil if that has no result.
	Return struct{ Value Expr }
)

// A Case is one label of a Switch, with the statements up to the next. The default need not be last.
type Case struct {
	Default bool
	Value   int32 // the bits of the label
	Body    *Block
}

func (*Block) stmt()    {}
func (*Declare) stmt()  {}
func (*ExprStmt) stmt() {}
func (*If) stmt()       {}
func (*Loop) stmt()     {}
func (*Switch) stmt()   {}
func (*Break) stmt()    {}
func (*Continue) stmt() {}
func (*Return) stmt()   {}
