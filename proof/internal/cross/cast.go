package cross

import (
	"math/big"
	"slices"
)

func cast(name string, from operand, to Type) operation {
	return operation{
		name:     name + "/" + from.Short() + "/" + to.Short(),
		operands: []operand{from},
		result:   to,
		body:     "%r = " + name + " $A %a to $R",
		slack:    anyNaN,
	}
}

func (s *suite) casts() {
	scalars := slices.Concat(Ints, Floats)
	for _, from := range scalars {
		for _, to := range scalars {
			for _, o := range conversions(from, to) {
				s.addLive(o)
			}
		}
	}
	elements := append(ints(1, 7, 8, 16, 32, 33, 64, 128), Float(16), Float(32), Float(64))
	for _, lanes := range []int{1, 2, 3, 4, 8, 16} {
		if lanes == 2 { // these stay for all longer vectors
			elements = append(elements, Float(80), Float(128))
		}
		for _, from := range elements {
			for _, to := range elements {
				if lanes > 4 && max(from.Bits, to.Bits) > 64 {
					continue
				}
				for _, o := range conversions(from.Times(lanes), to.Times(lanes)) {
					s.add(o)
				}
			}
		}
	}
}

func (o operation) withModel(m model) operation {
	o.model = m
	return o
}

// conversions returns every operation that converts a number from one type to another.
func conversions(from, to Type) []operation {
	switch {
	case from == to:
		return nil
	case from.Kind == Integer && to.Kind == Integer:
		return intToIntCasts(from, to)
	case from.Kind == Integer:
		return intToFloatCasts(from, to)
	case to.Kind == Floating:
		return floatToFloatCasts(from, to)
	}
	return floatToIntCasts(from, to)
}

func intToIntCasts(from, to Type) []operation {
	source := operand{Type: from}
	if from.Bits > to.Bits {
		return []operation{cast("trunc", source, to)}
	}
	return []operation{cast("zext", source, to), cast("sext", source, to)}
}

func intToFloatCasts(from, to Type) []operation {
	source := operand{from, ties(from.Bits, floatFormats[to.Bits])}
	return []operation{
		cast("sitofp", source, to).withModel(intToFloat(from, to, true)),
		cast("uitofp", source, to).withModel(intToFloat(from, to, false)),
	}
}

func floatToFloatCasts(from, to Type) []operation {
	name := "fpext"
	if from.Bits > to.Bits {
		name = "fptrunc"
	}
	source := operand{from, floatFormats[from.Bits].conversions()}
	return []operation{cast(name, source, to).withModel(floatToFloat(from, to))}
}

func floatToIntCasts(from, to Type) []operation {
	format := floatFormats[from.Bits]
	source := operand{from, format.conversions()}
	var operations []operation
	for _, name := range []string{"fptosi", "fptoui"} {
		// The plain cast gives poison for a value out of range.
		inRange := source.pool.where(func(x *big.Int) bool {
			n := format.truncated(x)
			return n != nil && fits(n, to.Bits, name == "fptosi")
		})
		plain := cast(name, operand{from, inRange}, to).withModel(floatToInt(from, to))
		saturating := intrinsic(name+".sat", to, []operand{source})
		saturating.name += "/" + to.Short()
		operations = append(operations, plain, saturating)
	}
	return operations
}

func (s *suite) bitcasts() {
	types := slices.Clone(allTypes)
	for _, t := range allTypes {
		if whole := Int(t.totalBits()); !slices.Contains(types, whole) {
			types = append(types, whole)
		}
	}
	for _, from := range types {
		for _, to := range types {
			if from == to || from.totalBits() != to.totalBits() {
				continue
			}
			o := cast("bitcast", operand{Type: from}, to)
			o.slack = exactBits
			if s.pointer.Bits == 32 && to.Kind == Floating {
				o.slack = anyNaN // A pass through the x87 may make a NaN quiet.
			}
			s.addLive(o)
			s.addConstant(o, 0, 0)
		}
	}
	for _, t := range allVectors {
		if t.Kind == Integer {
			s.add(operation{
				name:     "bitcast.mask/" + t.Short(),
				operands: of(t, t),
				result:   Int(t.Lanes),
				body:     "%mask = icmp slt $A %a, %b\n%r = bitcast " + t.asInt(1).String() + " %mask to $R",
			})
		}
	}
}

func (s *suite) pointerCasts() {
	vectors := slices.Concat(vectorsOf(Int(32), 2, 4), vectorsOf(Int(64), 1, 2, 3), vectorsOf(Int(8), 2))
	for _, t := range slices.Concat(Ints, vectors) {
		pointer := s.pointer.Times(t.Lanes)
		s.addLive(cast("ptrtoint", operand{Type: pointer}, t))
		s.addLive(cast("inttoptr", operand{Type: t}, pointer))
	}
	s.addLive(intrinsic("ptrmask", s.pointer, of(s.pointer, Int(s.pointer.Bits))))
}
