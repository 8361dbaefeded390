package code

import (
	"math/rand/v2"
	"testing"
)

// randomFlow ends each of so many blocks with a branch, so that many loops have several entries.
func randomFlow(random *rand.Rand, blocks int) *Draft {
	d := NewDraft()
	for range blocks - 1 {
		d.NewBlock()
	}
	target := func() Block { return Block(1 + random.IntN(blocks-1)) }
	for b := range Block(blocks) {
		d.Enter(b)
		op := []Op{Jump, Branch, Branch}[random.IntN(3)]
		d.End(b, d.Add(op, 0, Void, 0, target(), target()))
	}
	return d
}

// reachedWithout marks the blocks that some path leads to which avoids one.
func reachedWithout(d *Draft, avoided Block) []bool {
	isReached := make([]bool, len(d.blocks))
	var visit func(b Block)
	visit = func(b Block) {
		if b == avoided || isReached[b] {
			return
		}
		isReached[b] = true
		for _, successor := range d.successorsOf(b, new([2]Block)) {
			visit(successor)
		}
	}
	visit(0)
	return isReached
}

func TestDefinitionReachesWhatNoPathAroundItDoes(t *testing.T) {
	for seed := range uint64(2000) {
		blocks := 2 + int(seed%20)
		d := randomFlow(rand.New(rand.NewPCG(seed, 0)), blocks)
		d.Sort()
		for definition := range Block(blocks) {
			for use, isBypassed := range reachedWithout(d, definition) {
				if d.Reaches(definition, Block(use)) == isBypassed {
					t.Fatalf("seed %d: Reaches(%d, %d) is %v", seed, definition, use, isBypassed)
				}
			}
		}
		d.Release()
	}
}
