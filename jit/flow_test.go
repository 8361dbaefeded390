package jit_test

import (
	"io"
	"math/rand/v2"
	"slices"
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
		// The order in which blocks end is kept where it can be, as it mostly can if it is that of their numbers.
		order := random.Perm(n)
		slices.Sort(order[:random.IntN(2)*n])
		for _, b := range order {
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

// Each block, built in two pieces, mixes its number into a variable and branches on that, until the fuel ends.
func TestBlocksRunAlikeInWhicheverOrderTheyAreBuilt(t *testing.T) {
	const fuel = 50
	random := rand.New(rand.NewPCG(10, 11))
	for range 300 {
		n := 2 + random.IntN(8)
		m := jit.NewModule("flow")
		f := m.NewFunction("f", jit.Int64)
		hash, left := jit.NewVar(jit.Const(f, 1)), jit.NewVar(jit.Const(f, fuel))
		var blocks, tails []jit.Block
		var successors [][2]int
		for b := range n {
			blocks, tails = append(blocks, f.NewBlock()), append(tails, f.NewBlock())
			successors = append(successors, [2]int{(b + 1) % n, random.IntN(n)})
		}
		exit := f.NewBlock()
		f.Jump(blocks[0])
		for _, b := range random.Perm(n) {
			f.SetBlock(blocks[b])
			hash.Set(hash.Get().Mul(jit.Const(f, 31)))
		}
		order := random.Perm(n)
		slices.Sort(order[:random.IntN(2)*n])
		for _, b := range order {
			f.SetBlock(blocks[b])
			hash.Set(hash.Get().Add(jit.Const(f, b)))
			left.Set(left.Get().Sub(jit.Const(f, 1)))
			f.Branch(left.Get().Eq(jit.Const(f, 0)).Value(), exit, tails[b])
			f.SetBlock(tails[b])
			isSet := hash.Get().And(jit.Const(f, 8)).Ne(jit.Const(f, 0))
			f.Branch(isSet.Value(), blocks[successors[b][1]], blocks[successors[b][0]])
		}
		f.SetBlock(exit)
		f.Return(hash.Get().Value())

		want, b := 1, 0
		for range fuel {
			want = want*31 + b
			b = successors[b][want>>3&1]
		}
		for _, level := range []jit.Level{jit.None, jit.Default} {
			if got := routine[func() int](t, compile(t, m, jit.SetLevel(level)), "f")(); got != want {
				t.Fatalf("%v, built in the order %v, gives %d at %v, not %d", successors, order, got, level, want)
			}
		}
	}
}
