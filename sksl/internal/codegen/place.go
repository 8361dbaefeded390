package codegen

import (
	"slices"

	"example.com/sz/sksl/internal/spmd"
	"example.com/sz/sksl/internal/tree"
	"example.com/sz/sksl/internal/types"
)

// maxRegisterSlots is the size above which a variable is in memory, and is copied by a loop.
const maxRegisterSlots = 64

// A place is where the slots of a value begin. It is one of the types below, and does not know the value's type.
type place any

type (
	// values have been computed, and cannot change.
	values []spmd.Value

	// variables are the builder's, from this one on.
	variables spmd.Var

	// A constant is the slots of a tree.Constant from an offset on.
	constant struct {
		*tree.Constant
		offset int
	}

	// zeros has as many slots as are asked for.
	zeros struct{}

	// memory is a slot, as an Int, of the scratch memory or of an array that cannot change. A Bool there is 0 or 1.
	memory struct {
		array spmd.Value // zero for scratch memory
		slot  spmd.Value
	}

	// A swizzle is some components of a vector.
	swizzle struct {
		of         place
		components []int
	}

	// A choice is a ternary as a target, or an element at an index that is not constant.
	choice struct {
		cond            spmd.Value
		then, otherwise place
	}
)

func machineType(n types.Number) spmd.Type {
	switch n {
	case types.FloatNumber:
		return spmd.Float
	case types.BoolNumber:
		return spmd.Bool
	}
	return spmd.Int
}

// isFixed reports whether p has the same contents for as long as it is in scope.
func isFixed(p place) bool {
	switch p := p.(type) {
	case values, constant, zeros:
		return true
	case memory:
		return p.array != 0
	}
	return false
}

// part returns the place that begins some slots into p.
func (g *generator) part(p place, offset int) place {
	switch p := p.(type) {
	case values:
		return p[offset:]
	case variables:
		return p + variables(offset)
	case constant:
		return constant{p.Constant, p.offset + offset}
	case memory:
		return memory{p.array, g.Add(p.slot, g.Int(offset))}
	case swizzle:
		return swizzle{p.of, p.components[offset:]}
	case choice:
		return choice{p.cond, g.part(p.then, offset), g.part(p.otherwise, offset)}
	}
	return p
}

// element returns an element of p, which has type t. As in Skia, an index out of range gives the last.
func (g *generator) element(p place, t *types.Type, index spmd.Value) place {
	const maxChoices = 4
	stride := t.Elem.Slots
	index = g.Binary(spmd.UMin, index, g.Int(t.Len-1))
	if known, ok := g.Bits(index); ok {
		return g.part(p, int(known)*stride)
	}
	switch p := p.(type) {
	case zeros:
		return p
	case memory:
		return memory{p.array, g.Add(p.slot, g.Mul(index, g.Int(stride)))}
	case choice:
		return choice{p.cond, g.element(p.then, t, index), g.element(p.otherwise, t, index)}
	case constant:
		return g.element(g.table(p), t, index)
	case values:
		if t.Len > maxChoices {
			copied := g.allocate(t)
			g.copy(copied, p, t)
			return g.element(copied, t, index)
		}
	}
	result := g.part(p, (t.Len-1)*stride)
	for i := range t.Len - 1 {
		result = choice{g.Equal(index, g.Int(i)), g.part(p, i*stride), result}
	}
	return result
}

// table returns a copy of a constant in memory.
func (g *generator) table(c constant) memory {
	start, ok := g.unit.tables[c.Constant]
	if !ok {
		start = len(g.unit.Tables)
		g.unit.tables[c.Constant] = start
		for i := range c.Values {
			g.unit.Tables = append(g.unit.Tables, c.Bits(i))
		}
	}
	return memory{g.Tables(), g.Int(start + c.offset)}
}

// allocate returns new scratch memory. There is no recursion, so it needs no stack.
func (g *generator) allocate(t *types.Type) memory { return g.scratchAt(g.unit.reserve(t.Slots)) }

func (g *generator) scratchAt(slot int) memory { return memory{slot: g.Int(slot)} }

// temporary returns a new place to assign to, in memory if it is large.
func (g *generator) temporary(t *types.Type) place {
	if t.Slots > maxRegisterSlots {
		return g.allocate(t)
	}
	return variables(g.NewVars(g.load(zeros{}, t)...))
}

// snapshot returns a place that keeps the present contents of p.
func (g *generator) snapshot(p place, t *types.Type) place {
	switch {
	case isFixed(p):
		return p
	case t.Slots > maxRegisterSlots:
		copied := g.allocate(t)
		g.copy(copied, p, t)
		return copied
	}
	return g.load(p, t)
}

func (g *generator) load(p place, t *types.Type) values {
	if computed, ok := p.(values); ok {
		return slices.Clip(computed[:t.Slots])
	}
	result := make(values, t.Slots)
	for i := range result {
		result[i] = g.loadSlot(p, i, machineType(t.SlotNumber(i)))
	}
	return result
}

func (g *generator) loadSlot(p place, i int, t spmd.Type) spmd.Value {
	switch p := p.(type) {
	case values:
		return p[i]
	case variables:
		return g.Get(spmd.Var(int(p) + i))
	case constant:
		return g.Constant(t, p.Bits(p.offset+i))
	case swizzle:
		return g.loadSlot(p.of, p.components[i], t)
	case choice:
		return g.Select(p.cond, g.loadSlot(p.then, i, t), g.loadSlot(p.otherwise, i, t))
	case memory:
		switch {
		case t == spmd.Bool:
			return g.Binary(spmd.NotEqual, g.loadSlot(p, i, spmd.Int), g.Int(0))
		case p.array != 0:
			return g.Read(t, p.array, g.Add(p.slot, g.Int(i)))
		}
		return g.Load(t, g.Scratch(), g.Add(p.slot, g.Int(i)))
	}
	return g.Constant(t, 0)
}

func (g *generator) store(p place, list values) {
	switch p := p.(type) {
	case variables:
		for i, v := range list {
			g.Set(spmd.Var(int(p)+i), v)
		}
	case swizzle:
		for i := range list {
			g.store(g.part(p.of, p.components[i]), list[i:i+1])
		}
	case choice:
		g.If(p.cond, func() { g.store(p.then, list) }, func() { g.store(p.otherwise, list) })
	case memory:
		for i, v := range list {
			if g.TypeOf(v) == spmd.Bool {
				v = g.Select(v, g.Int(1), g.Int(0))
			}
			g.Store(g.Scratch(), g.Add(p.slot, g.Int(i)), v)
		}
	}
}

// copy assigns a value of type t. A large one that is in memory at both ends is copied by a loop, word by word.
func (g *generator) copy(to, from place, t *types.Type) {
	_, isComputed := from.(values)
	if t.Slots <= maxRegisterSlots || isComputed {
		g.store(to, g.load(from, t))
		return
	}
	words := types.NewArray(types.Int, t.Slots)
	g.Count(g.Int(t.Slots), 1, func(i spmd.Value) {
		g.store(g.element(to, words, i), g.load(g.element(from, words, i), types.Int))
	})
}
