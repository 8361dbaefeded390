package main

import (
	"go/token"
	"slices"
	"unsafe"

	"example.com/sz/jit"
)

var operators = map[token.Token]func(f *jit.Function, x, y jit.Value) jit.Value{
	token.ADD: (*jit.Function).Add, token.SUB: (*jit.Function).Sub,
	token.MUL: (*jit.Function).Mul, token.QUO: (*jit.Function).Div,
	token.EQL: (*jit.Function).Eq, token.NEQ: (*jit.Function).Ne,
	token.LSS: (*jit.Function).Lt, token.LEQ: (*jit.Function).Le,
	token.GTR: (*jit.Function).Gt, token.GEQ: (*jit.Function).Ge,
	token.LAND: (*jit.Function).And, token.LOR: (*jit.Function).Or,
}

// A filter is a condition as machine code.
type filter struct {
	*jit.Program
	// run stores the numbers of the rows for which it holds, and returns how many there are.
	run func(columns **float32, rows int, found *int32) int
}

// compile makes a loop that tests a vector of rows at a time, and a second for the rows that are left.
func (t *table) compile(condition *expression) (*filter, error) {
	m := jit.NewModule("filter")
	f := m.NewFunction("filter", jit.Int64, jit.Pointer, jit.Int64, jit.Pointer)
	rows, found := jit.As[int](f.Param(1)), jit.AsPtr[int32](f.Param(2))
	var columns []jit.Ptr[float32]
	for i := range t.columns {
		columns = append(columns, jit.AsPtr[float32](f.Load(jit.Pointer, f.Offset(f.Param(0), i*jit.Pointer.Size()))))
	}
	count := jit.NewVar(rows.Const(0))
	scan := func(from, to jit.Expr[int], lanes int) {
		places := jit.Table(f, placesOfBits(lanes))
		jit.For(f, from, to, lanes, func(row jit.Expr[int]) {
			bits := f.SignBits(build(f, condition, columns, row, lanes))
			// Store a whole vector, of which the rows that match come first. The next store overwrites the rest.
			entry := jit.Convert[int](jit.As[uint64](bits)).Mul(row.Const(lanes))
			found.Store(count.Get(), jit.Convert[int32](places.LoadVector(entry, lanes)).Add(jit.Convert[int32](row)))
			count.Set(count.Get().Add(jit.Convert[int](jit.As[uint64](f.OnesCount(bits)))))
		})
	}
	lanes := m.VectorBytes() / jit.Float32.Size()
	inVectors := rows.And(rows.Const(-lanes))
	scan(rows.Const(0), inVectors, lanes)
	scan(inVectors, rows, 1)
	f.Return(count.Get().Value())

	program, err := m.Compile()
	if err != nil {
		return nil, err
	}
	run, err := jit.Func[func(**float32, int, *int32) int](program, "filter")
	return &filter{program, run}, err
}

// build is the value of an expression for some rows.
func build(f *jit.Function, e *expression, columns []jit.Ptr[float32], row jit.Expr[int], lanes int) jit.Value {
	switch e.op {
	case token.IDENT:
		return columns[e.column].LoadVector(row, lanes).Value()
	case token.FLOAT:
		return jit.Const(f, e.constant).Splat(lanes).Value()
	}
	return operators[e.op](f, build(f, e.left, columns, row, lanes), build(f, e.right, columns, row, lanes))
}

// placesOfBits has, for each number of so many bits, as many bytes that start with the places of those that are set.
func placesOfBits(bits int) []uint8 {
	places := make([]uint8, bits<<bits)
	for number := range 1 << bits {
		next := number * bits
		for place := range bits {
			if number>>place&1 != 0 {
				places[next] = uint8(place)
				next++
			}
		}
	}
	return places
}

// apply appends the numbers of the rows for which the filter's condition holds.
func (t *table) apply(f *filter, rows []int32) []int32 {
	starts := make([]*float32, len(t.columns))
	for i, column := range t.columns {
		starts[i] = unsafe.SliceData(column)
	}
	rows = slices.Grow(rows, t.rows)
	count := f.run(unsafe.SliceData(starts), t.rows, unsafe.SliceData(rows[len(rows):]))
	return rows[:len(rows)+count]
}
