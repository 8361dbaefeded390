package main

import (
	"slices"
	"testing"
)

func prepare(t testing.TB, data *table, text string) (*expression, *filter) {
	t.Helper()
	condition, err := data.parse(text)
	if err != nil {
		t.Fatal(err)
	}
	compiled, err := data.compile(condition)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { compiled.Close() })
	return condition, compiled
}

func TestCompiledFilterMatchesTheInterpreter(t *testing.T) {
	for _, text := range []string{usualCondition, "1 < 2", "1 != 1", "price / region >= 20 || quantity + 1 <= 3"} {
		for _, rows := range []int{0, 1, 8, 15, 1003} {
			data := orders(rows)
			condition, compiled := prepare(t, data, text)
			if got, want := data.apply(compiled, nil), data.interpret(condition, nil); !slices.Equal(got, want) {
				t.Errorf("%s on %d rows gives %v, want %v", text, rows, got, want)
			}
		}
	}
}

func TestBadConditionsAreRefused(t *testing.T) {
	for _, text := range []string{"price", "cost > 1", "price >", "(price > 1) + 1 > 0", "price % 2 == 0", "1 && 2"} {
		if _, err := orders(1).parse(text); err == nil {
			t.Errorf("%s is accepted", text)
		}
	}
}

// BenchmarkFilter times the usual condition in three ways, and its compilation.
func BenchmarkFilter(b *testing.B) {
	data := orders(100000)
	condition, compiled := prepare(b, data, usualCondition)
	rows := make([]int32, 0, data.rows)
	measure := func(name string, run func()) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				run()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*data.rows), "ns/row")
		})
	}
	measure("interpreted", func() { data.interpret(condition, rows) })
	measure("written in Go", func() {
		found := rows
		quantity, discount := data.columns[1], data.columns[2]
		for i, price := range data.columns[0] {
			if price*quantity[i]*(1-discount[i]) > 500 && (data.columns[3][i] == 3 || discount[i] < 0.1) {
				found = append(found, int32(i))
			}
		}
	})
	measure("compiled", func() { data.apply(compiled, rows) })
	b.Run("compiling", func(b *testing.B) {
		for b.Loop() {
			again, err := data.compile(condition)
			if err != nil {
				b.Fatal(err)
			}
			again.Close()
		}
	})
}
