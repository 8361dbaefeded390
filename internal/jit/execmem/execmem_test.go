package execmem

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"golang.org/x/sys/unix"
)

func TestBlocksKeepTheirCodeAndGiveBackTheirPages(t *testing.T) {
	type filled struct {
		Block
		code []byte
	}
	random := rand.New(rand.NewPCG(1, 2))
	var blocks []filled
	free := func(i int) {
		if b := &blocks[i]; !bytes.HasPrefix(b.Memory, b.code) {
			t.Fatalf("the block at %#x has changed", b.Address())
		}
		blocks[i].Free()
		blocks = slices.Delete(blocks, i, i+1)
	}
	for round := range 3000 {
		size, align := random.IntN(1<<random.IntN(15)), 1<<random.IntN(13)
		if round%1000 == 1 {
			size += chunkBytes
		}
		b, err := Allocate(size, align)
		code := bytes.Repeat([]byte{byte(round) | 1}, size)
		if err == nil {
			err = b.Write(code)
		}
		if err != nil || b.Address()%uintptr(align) != 0 {
			t.Fatalf("%d bytes aligned to %d are at %#x: %v", size, align, b.Address(), err)
		}
		blocks = append(blocks, filled{b, code})
		if random.IntN(3) != 0 {
			free(random.IntN(len(blocks)))
		}
	}
	for len(blocks) > 0 {
		free(random.IntN(len(blocks)))
	}
	for _, c := range heap.chunks {
		if !slices.Equal(c.free, []extent{{0, len(c.memory)}}) {
			t.Errorf("an empty chunk has the free extents %v", c.free)
		}
	}
	var stat unix.Stat_t
	if err := unix.Fstat(heap.file, &stat); err != nil || stat.Blocks*512 > residentBytes {
		t.Errorf("with all free, the file has %d bytes: %v", stat.Blocks*512, err)
	}
}
