package main

import "go/token"

// interpret appends the numbers of the rows for which a condition holds.
func (t *table) interpret(condition *expression, rows []int32) []int32 {
	for row := range t.rows {
		if t.evaluate(condition, row) != 0 {
			rows = append(rows, int32(row))
		}
	}
	return rows
}

func truth(holds bool) float32 {
	if holds {
		return 1
	}
	return 0
}

func (t *table) evaluate(e *expression, row int) float32 {
	switch e.op {
	case token.IDENT:
		return t.columns[e.column][row]
	case token.FLOAT:
		return e.constant
	case token.LAND:
		return truth(t.evaluate(e.left, row) != 0 && t.evaluate(e.right, row) != 0)
	case token.LOR:
		return truth(t.evaluate(e.left, row) != 0 || t.evaluate(e.right, row) != 0)
	}
	x, y := t.evaluate(e.left, row), t.evaluate(e.right, row)
	switch e.op {
	case token.ADD:
		return x + y
	case token.SUB:
		return x - y
	case token.MUL:
		return x * y
	case token.QUO:
		return x / y
	case token.EQL:
		return truth(x == y)
	case token.NEQ:
		return truth(x != y)
	case token.LSS:
		return truth(x < y)
	case token.LEQ:
		return truth(x <= y)
	case token.GTR:
		return truth(x > y)
	}
	return truth(x >= y)
}
