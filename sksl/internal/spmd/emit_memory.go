package spmd

import "example.com/sz/jit"

func (e *emitter) read(t Type, array, index jit.Value, isVector bool) jit.Value {
	if isVector {
		return e.Gather(array, index, e.Splat(e.Bool(true), e.lanes), e.Zero(e.typeFor(t, true)))
	}
	return e.Load(scalarTypes[t], e.Index(scalarTypes[t], array, index))
}

// slotAddress is for a slot that is the same in all lanes.
func (e *emitter) slotAddress(in *inst) jit.Value {
	return e.Index(e.typeFor(Int, true), e.get(in.a, false), e.get(in.b, false))
}

// slotWords is the index of each lane's word, for a slot that varies.
func (e *emitter) slotWords(in *inst) jit.Value {
	slots := e.get(in.b, true)
	return e.Add(e.Mul(slots, e.Int(slots.Type(), int64(e.lanes))), e.laneNumbers())
}

func (e *emitter) load(in *inst) jit.Value {
	if e.varies(in.b) {
		return e.read(in.typ, e.get(in.a, false), e.slotWords(in), true)
	}
	return e.Load(e.typeFor(in.typ, true), e.slotAddress(in))
}

// store writes the old contents back to the inactive lanes. That is faster than a masked store, and no other thread
// uses the memory.
func (e *emitter) store(in *inst) {
	x := e.get(in.c, true)
	if !e.mask.all {
		x = e.blend(x, e.load(&inst{typ: e.source.insts[in.c].typ, a: in.a, b: in.b}))
	}
	if !e.varies(in.b) {
		e.Store(e.slotAddress(in), x)
		return
	}
	words := e.slotWords(in)
	for lane := range e.lanes {
		e.Store(e.Index(jit.Int32, e.get(in.a, false), e.Extract(words, lane)), e.Extract(x, lane))
	}
}

// inBlock is the key for what is made from a value where it is needed, and so can be used only in that block.
type inBlock struct {
	value Value
	block jit.Block
}

// separate returns the lanes of an index as scalars. It takes them out two at a time, and keeps them for the next row
// of an image.
func (e *emitter) separate(index Value) []jit.Value {
	key := inBlock{index, e.Block()}
	if e.separated[key] == nil {
		pairs := e.Bitcast(e.values[index], jit.Vector(e.lanes/2, jit.Uint64))
		for i := range e.lanes / 2 {
			pair := e.Extract(pairs, i)
			e.separated[key] = append(e.separated[key], e.Convert(pair, jit.Uint32), e.Shr(pair, e.Int(jit.Int32, 32)))
		}
	}
	return e.separated[key]
}

// readPair loads 64 bits for each lane, and then parts the words. That is faster than two gathers.
func (e *emitter) readPair(in *inst) (first, second jit.Value) {
	array := e.get(in.a, false)
	if !e.varies(in.b) {
		address := e.Index(jit.Int32, array, e.get(in.b, false))
		return e.Load(jit.Int32, address), e.Load(jit.Int32, e.Offset(address, WordBytes))
	}
	indices := e.separate(in.b)

	// Lanes go in fours, as x86 shuffles within 128 bits: one source gets the first two of each, and one the others.
	var sources [2]jit.Value
	for i := range sources {
		var quarters []jit.Value
		for lane := 2 * i; lane < e.lanes; lane += 4 {
			quarter := e.Zero(jit.Vector(2, jit.Float64))
			for k, index := range indices[lane : lane+2] {
				quarter = e.Insert(quarter, k, e.Load(jit.Float64, e.Index(jit.Int32, array, index)))
			}
			quarters = append(quarters, quarter)
		}
		if len(quarters) == 2 {
			quarters[0] = e.Shuffle(quarters[0], quarters[1], 0, 1, 2, 3)
		}
		sources[i] = e.Bitcast(quarters[0], e.typeFor(Int, true))
	}
	part := func(word int) jit.Value {
		picks := make([]int, e.lanes)
		for lane := range picks {
			picks[lane] = lane/2%2*e.lanes + lane/4*4 + lane%2*2 + word
		}
		return e.Shuffle(sources[0], sources[1], picks...)
	}
	return part(0), part(1)
}
