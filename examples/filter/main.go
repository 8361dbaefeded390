// Filter compiles a condition on the columns of a table to vector code, and times that beside an interpreter.
//
//	go run ./examples/filter 'price * quantity > 500 && discount < 0.1'
//
// The table is a million random orders, with the columns price, quantity, discount and region.
package main

import (
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"slices"
	"time"
)

const usualCondition = "price * quantity * (1 - discount) > 500 && (region == 3 || discount < 0.1)"

func orders(rows int) *table {
	t := &table{rows, map[string]int{"price": 0, "quantity": 1, "discount": 2, "region": 3}, make([][]float32, 4)}
	random := rand.New(rand.NewPCG(1, 2))
	for range rows {
		order := []float32{
			100 * random.Float32(), float32(1 + random.IntN(20)), random.Float32() / 2, float32(random.IntN(8)),
		}
		for i, value := range order {
			t.columns[i] = append(t.columns[i], value)
		}
	}
	return t
}

func main() {
	log.SetFlags(0)
	text := usualCondition
	if len(os.Args) > 1 {
		text = os.Args[1]
	}
	if err := compare(orders(1e6), text); err != nil {
		log.Fatal(err)
	}
}

func compare(t *table, text string) error {
	condition, err := t.parse(text)
	if err != nil {
		return err
	}
	started := time.Now()
	lap := func(what string) {
		fmt.Printf("%-12s %v\n", what, time.Since(started))
		started = time.Now()
	}
	interpreted := t.interpret(condition, make([]int32, 0, t.rows))
	lap("interpreting")
	compiled, err := t.compile(condition)
	if err != nil {
		return err
	}
	defer compiled.Close()
	lap("compiling")
	rows := t.apply(compiled, nil)
	lap("running")
	fmt.Printf("%d of %d rows match; the two agree: %v\n", len(rows), t.rows, slices.Equal(rows, interpreted))
	return nil
}
