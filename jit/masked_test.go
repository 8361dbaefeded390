package jit_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"syscall"
	"testing"
	"unsafe"

	"example.com/sz/jit"
)

func TestMaskedAccesses(t *testing.T) {
	forEachType(t, map[jit.Type]func(*suite){
		jit.Bool: maskedAccesses[bool], jit.Uint8: maskedAccesses[uint8], jit.Int16: maskedAccesses[int16],
		jit.Int32: maskedAccesses[int32], jit.Uint64: maskedAccesses[uint64],
		jit.Float32: maskedAccesses[float32], jit.Float64: maskedAccesses[float64],
	})
}

// fencedPage is a page of memory, after which any access faults.
func fencedPage(t *testing.T) []byte {
	size := os.Getpagesize()
	const readWrite = syscall.PROT_READ | syscall.PROT_WRITE
	pages, err := syscall.Mmap(-1, 0, 2*size, readWrite, syscall.MAP_PRIVATE|syscall.MAP_ANON)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = syscall.Munmap(pages) })
	if err := syscall.Mprotect(pages[size:], syscall.PROT_NONE); err != nil {
		t.Fatal(err)
	}
	return pages[:size]
}

// A maskedAccess is an operation, with what it does in Go to the memory or to the lanes for one lane that is enabled.
type maskedAccess[T jit.Scalar] struct {
	name  string
	build func(f *function, memory, indices, mask, lanes jit.Value) jit.Value
	// enabled counts the lanes before this one that are enabled.
	apply func(memory []T, lane *T, i, index, enabled int)
}

func maskedAccesses[T jit.Scalar](s *suite) {
	accesses := []maskedAccess[T]{
		{"MaskedLoad", func(f *function, p, _, mask, x jit.Value) jit.Value { return f.MaskedLoad(p, mask, x) },
			func(memory []T, lane *T, i, _, _ int) { *lane = memory[i] }},
		{"Gather", (*function).Gather, func(memory []T, lane *T, _, index, _ int) { *lane = memory[index] }},
		{"MaskedStore", func(f *function, p, _, mask, x jit.Value) jit.Value {
			f.MaskedStore(p, mask, x)
			return x
		}, func(memory []T, lane *T, i, _, _ int) { memory[i] = *lane }},
		{"CompressStore", func(f *function, p, _, mask, x jit.Value) jit.Value {
			f.CompressStore(p, mask, x)
			return x
		}, func(memory []T, lane *T, _, _, enabled int) { memory[enabled] = *lane }},
		{"Scatter", func(f *function, p, indices, mask, x jit.Value) jit.Value {
			f.Scatter(p, indices, mask, x)
			return x
		}, func(memory []T, lane *T, _, index, _ int) { memory[index] = *lane }},
	}
	for _, access := range accesses {
		for _, n := range vectorLengths[:6] {
			access.check(s, n)
		}
	}
}

func (a maskedAccess[T]) check(s *suite, n int) {
	name := fmt.Sprintf("%s, %d lanes", a.name, n)
	s.builds = append(s.builds, func(m *jit.Module) {
		f := m.NewFunction(name, jit.Void, jit.Pointer, jit.Pointer, jit.Pointer, jit.Pointer)
		load := func(t jit.Type, param int) jit.Value { return f.Load(jit.Vector(n, t), f.Param(param)) }
		f.Store(f.Param(3), a.build(f, f.Param(0), load(jit.Int32, 1), load(jit.Bool, 2), load(jit.TypeFor[T](), 3)))
		f.Return()
	})
	values := slices.DeleteFunc(edges[T](), func(x T) bool { return !slices.Contains([]T{x}, x) }) // not the NaNs
	s.checks = append(s.checks, func(t *testing.T, p *jit.Program) {
		call := routine[func(memory *T, indices *int32, mask *bool, lanes *T)](t, p, name)
		page := fencedPage(t)
		random := rand.New(rand.NewPCG(6, 7))
		for length := 1; length <= n; length++ {
			// Only so many elements exist, and the lanes that are disabled point past them.
			memory := unsafe.Slice((*T)(unsafe.Pointer(&page[len(page)-length*jit.TypeFor[T]().Size()])), length)
			indices, mask := make([]int32, n), make([]bool, n)
			lanes := make([]T, n)
			for i := range n {
				mask[i] = i < length && random.IntN(3) > 0
				indices[i] = int32(choose(mask[i], random.IntN(length), length+i))
				lanes[i] = values[random.IntN(len(values))]
				memory[i%length] = values[random.IntN(len(values))]
			}
			wantMemory, wantLanes := slices.Clone(memory), slices.Clone(lanes)
			enabled := 0
			for i := range n {
				if mask[i] {
					a.apply(wantMemory, &wantLanes[i], i, int(indices[i]), enabled)
					enabled++
				}
			}
			call(&memory[0], &indices[0], &mask[0], &lanes[0])
			if !slices.Equal(memory, wantMemory) || !slices.Equal(lanes, wantLanes) {
				t.Fatalf("%s by %v at %v: memory %v, lanes %v; want %v, %v",
					name, mask, indices, memory, lanes, wantMemory, wantLanes)
			}
		}
	})
}
