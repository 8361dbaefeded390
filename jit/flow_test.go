package jit_test

import (
	"io"
	"math/rand/v2"
	"testing"

	"example.com/sz/jit"
)

// reachable is the blocks that the entry leads to without passing through one.
func reachable(successors [][2]int, avoided int) map[int]bool {
	reached := map[int]bool{}
	var visit func(b int)
	visit = func(b int) {
		if b != avoided && !reached[b] {
			reached[b] = true
			visit(successors[b][0])
			visit(successors[b][1])
		}
	}
	visit(0)
	return reached
}

func TestAUseIsRefusedExactlyIfAPathAvoidsItsDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 9))
	for range 5000 {
		n := 3 + random.IntN(10)
		m := jit.NewModule("flow")
		f := m.NewFunction("f", jit.Void, jit.Bool)
		blocks := []jit.Block{f.Block()}
		for len(blocks) < n {
			blocks = append(blocks, f.NewBlock())
		}
		definition, use := random.IntN(n), random.IntN(n)
		f.SetBlock(blocks[definition])
		x := f.Not(f.Param(0))
		f.SetBlock(blocks[use])
		f.Not(x)
		successors := make([][2]int, n)
		for _, b := range random.Perm(n) {
			successors[b] = [2]int{min(b+1, n-1), 1 + random.IntN(n-1)}
			successors[b][0] = successors[b][random.IntN(4)/3]
			f.SetBlock(blocks[b])
			f.Branch(f.Param(0), blocks[successors[b][0]], blocks[successors[b][1]])
		}
		if err := m.WriteLLVM(io.Discard); (err != nil) != reachable(successors, definition)[use] {
			t.Fatalf("in %v, a value of block %d in block %d gives the error %v", successors, definition, use, err)
		}
	}
}
