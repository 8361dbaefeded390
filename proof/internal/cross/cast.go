package cross

import (
	"math/big"
	"slices"
)

func cast(name string, from operand, to Type) operation {
	return operation{
		name: name + "/" + from.Short() + "/" + to.Short(), operands: []operand{from}, result: to,
		body: "%r = " + name + " $A %a to $R", slack: anyNaN,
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
	elements := []Type{Int(1), Int(7), Int(8), Int(16), Int(32), Int(33), Int(64), Int(128), Float(16), Float(32), Float(64)}
	for _, lanes := range []int{1, 2, 3, 4, 8, 16} {
		if lanes == 2 {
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

func (o operation) with(m model) operation {
	o.model = m
	return o
}

func conversions(from, to Type) []operation {
	source := operand{Type: from}
	switch {
	case from == to:
		return nil
	case from.Kind == Integer && to.Kind == Integer && from.Bits > to.Bits:
		return []operation{cast("trunc", source, to)}
	case from.Kind == Integer && to.Kind == Integer:
		return []operation{cast("zext", source, to), cast("sext", source, to)}
	case from.Kind == Integer:
		source.pool = ties(from.Bits, floatFormats[to.Bits])
		return []operation{cast("sitofp", source, to).with(intToFloat(from, to, true)), cast("uitofp", source, to).with(intToFloat(from, to, false))}
	}
	format := floatFormats[from.Bits]
	source.pool = format.conversions()
	if to.Kind == Floating && from.Bits > to.Bits {
		return []operation{cast("fptrunc", source, to).with(floatToFloat(from, to))}
	}
	if to.Kind == Floating {
		return []operation{cast("fpext", source, to).with(floatToFloat(from, to))}
	}
	var operations []operation
	for _, name := range []string{"fptosi", "fptoui"} {
		inRange := source.pool.where(func(x *big.Int) bool {
			n := format.truncated(x)
			return n != nil && fits(n, to.Bits, name == "fptosi")
		})
		saturating := intrinsic(name+".sat", to, []operand{source})
		saturating.name += "/" + to.Short()
		operations = append(operations, cast(name, operand{from, inRange}, to).with(floatToInt(from, to)), saturating)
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
				name: "bitcast.mask/" + t.Short(), operands: of(t, t), result: Int(t.Lanes),
				body: "%mask = icmp slt $A %a, %b\n%r = bitcast " + t.asInt(1).String() + " %mask to $R",
			})
		}
	}
}

func (s *suite) pointerCasts() {
	for _, t := range slices.Concat(Ints, shapes(Int(32), 2, 4), shapes(Int(64), 1, 2, 3), shapes(Int(8), 2)) {
		pointer := s.pointer.Times(t.Lanes)
		s.addLive(cast("ptrtoint", operand{Type: pointer}, t))
		s.addLive(cast("inttoptr", operand{Type: t}, pointer))
	}
	s.addLive(intrinsic("ptrmask", s.pointer, of(s.pointer, Int(s.pointer.Bits))))
}
