package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strconv"
)

// A table has columns of one length.
type table struct {
	rows    int
	names   map[string]int
	columns [][]float32
}

// An expression is a column, a constant, or an operator on others. Truth is 1, and falsehood 0.
type expression struct {
	op          token.Token
	column      int
	constant    float32
	left, right *expression
}

// parse reads a condition on a table's columns, in Go's syntax.
func (t *table) parse(text string) (*expression, error) {
	syntax, err := parser.ParseExpr(text)
	if err != nil {
		return nil, err
	}
	return t.convert(syntax, true)
}

func (t *table) convert(syntax ast.Expr, isCondition bool) (e *expression, err error) {
	switch s := ast.Unparen(syntax).(type) {
	case *ast.Ident:
		if column, exists := t.names[s.Name]; exists && !isCondition {
			return &expression{op: token.IDENT, column: column}, nil
		}
	case *ast.BasicLit:
		if x, err := strconv.ParseFloat(s.Value, 32); err == nil && !isCondition {
			return &expression{op: token.FLOAT, constant: float32(x)}, nil
		}
	case *ast.BinaryExpr:
		isLogic := s.Op == token.LAND || s.Op == token.LOR
		isArithmetic := s.Op >= token.ADD && s.Op <= token.QUO
		if operators[s.Op] == nil || isArithmetic == isCondition {
			break
		}
		e = &expression{op: s.Op}
		e.left, err = t.convert(s.X, isLogic)
		if err == nil {
			e.right, err = t.convert(s.Y, isLogic)
		}
		return e, err
	}
	if isCondition {
		return nil, fmt.Errorf("%s is not a condition", types.ExprString(syntax))
	}
	return nil, fmt.Errorf("%s is not a column, a number or arithmetic on those", types.ExprString(syntax))
}
