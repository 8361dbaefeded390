package cross

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
)

var (
	intPredicates   = strings.Fields("eq ne ugt uge ult ule sgt sge slt sle")
	floatPredicates = strings.Fields("false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true")
)

func (s *suite) compares() {
	for _, t := range slices.Concat(allTypes, vectorsOf(s.pointer, 0, 2, 3)) {
		opcode, predicates := "icmp", intPredicates
		if t.Kind == Floating {
			opcode, predicates = "fcmp", floatPredicates
		}
		for _, predicate := range predicates {
			s.compare(opcode+" "+predicate, t)
		}
	}
}

// compare adds a comparison with each use of its result: as a value, in a select, and in a branch.
func (s *suite) compare(compare string, t Type) {
	name := strings.ReplaceAll(compare, " ", ".") + "/" + t.Short()
	flagType := t.asInt(1)
	setFlag := "%flag = " + compare + " $A %a, %b\n"
	value := operation{
		name:     name,
		operands: of(t, t),
		result:   flagType,
		body:     "%r = " + compare + " $A %a, %b",
	}
	s.add(operation{
		name:     name + "/select",
		operands: of(t, t),
		result:   t,
		body:     setFlag + fill("%r = select $FLAG %flag, $A %a, $A %b", "$FLAG", flagType),
	})
	if t.Lanes > 0 {
		s.add(value)
		if t.Kind != Pointer {
			s.addConstant(value, 1, 0)
		}
		if t.Bits > 1 && t.Bits <= 64 {
			s.add(operation{
				name:     name + "/mask",
				operands: of(t, t),
				result:   t.asInt(t.Bits),
				body:     setFlag + fill("%r = sext $FLAG %flag to $R", "$FLAG", flagType),
			})
		}
		return
	}
	s.addLive(value)
	branch := operation{
		name:     name + "/branch",
		operands: of(t, t),
		result:   Int(32),
		memory:   1,
		body: setFlag + `br i1 %flag, label %yes, label %no
			yes:
			store volatile i8 1, ptr %out
			br label %join
			no:
			br label %join
			join:
			%r = phi i32 [7, %yes], [9, %no]`,
	}
	if t.Kind == Pointer {
		s.add(branch)
		return
	}
	s.addAll(branch)
	s.addSplat(branch, new(big.Int))
	// The arithmetic between the compare and its uses must not clobber the flags.
	s.add(operation{
		name:     name + "/apart",
		operands: of(t, t, Int(32)),
		result:   Int(32),
		body: setFlag + `%sum = add i32 %c, 5
			%picked = select i1 %flag, i32 %sum, i32 0
			%wide = zext i1 %flag to i32
			%r = sub i32 %picked, %wide`,
	})
}

func (s *suite) selects() {
	for _, t := range allTypes {
		body := "%r = select $A %a, $B %b, $B %c"
		s.addAll(operation{
			name:     "select/" + t.Short(),
			operands: of(Int(1), t, t),
			result:   t,
			body:     body,
		})
		if t.Lanes == 0 {
			continue
		}
		s.addAll(operation{
			name:     "select.lanes/" + t.Short(),
			operands: of(t.asInt(1), t, t),
			result:   t,
			body:     body,
		})
		// The masks come from compares of two other widths, so they must be resized before they combine.
		const mixedBody = `%first = icmp slt $A %a, zeroinitializer
			%second = icmp sgt $B %b, zeroinitializer
			%mask = xor $MASK %first, %second
			%r = select $MASK %mask, $R %c, $R %d`
		for _, widths := range [][2]int{{8, 32}, {64, 16}} {
			s.add(operation{
				name:     fmt.Sprintf("select.mixed/%s/i%d-i%d", t.Short(), widths[0], widths[1]),
				operands: of(t.asInt(widths[0]), t.asInt(widths[1]), t, t),
				result:   t,
				body:     fill(mixedBody, "$MASK", t.asInt(1)),
			})
		}
	}
}

// phis rotates three values round a loop, which needs the copies on an edge to be parallel.
func (s *suite) phis() {
	for _, t := range allTypes {
		iterations := operand{Int(8), below(5, 8)}
		o := operation{
			name:     "phi/" + t.Short(),
			operands: append(of(t, t, t), iterations),
			result:   t,
			body: `br label %loop
				loop:
				%r = phi $R [%a, %entry], [%y, %loop]
				%y = phi $R [%b, %entry], [%z, %loop]
				%z = phi $R [%c, %entry], [%r, %loop]
				%n = phi i8 [0, %entry], [%next, %loop]
				%next = add i8 %n, 1
				%again = icmp ult i8 %n, %d
				br i1 %again, label %loop, label %exit
				exit:`,
		}
		s.addLive(o)
		s.addConstant(o, 1, 0)
	}
}

// progression returns count numbers from start, a step apart.
func progression(start *big.Int, count, step int64) pool {
	var p pool
	for i := range count {
		p = append(p, plus(start, i*step))
	}
	return p
}

func (s *suite) switches() {
	zero := new(big.Int)
	for _, t := range Ints {
		var clusters pool
		for _, start := range []*big.Int{zero, big.NewInt(1000), pow2(32), pow2(64)} {
			clusters = append(clusters, progression(start, 8, 1)...)
		}
		layouts := []struct {
			name   string
			labels pool
		}{
			{"empty", nil},
			{"one", progression(zero, 1, 1)},
			{"dense", progression(zero, 12, 1)},
			{"holes", progression(big.NewInt(3), 20, 2)},
			{"around-zero", progression(big.NewInt(-6), 13, 1)},
			{"around-sign", progression(plus(pow2(t.Bits-1), -6), 13, 1)},
			{"sparse", slices.Clone(boundaries(t))},
			{"long", progression(zero, 256, 1)},
			{"clusters", clusters},
		}
		for _, layout := range layouts {
			s.addLive(switchOn(t, layout.name, distinct(layout.labels, t.Bits)))
		}
	}
}

// switchOn returns a switch whose labels lead by turns to a few blocks, and straight to the phi that
// joins those. So the phi has several edges from the same block.
func switchOn(t Type, name string, labels pool) operation {
	const blockCount = 7
	var cases, blocks, incoming strings.Builder
	conditions := slices.Clone(boundaries(t))
	for i, label := range labels {
		// Try the label, its neighbours, and the values that equal it only in their low words.
		conditions = append(conditions, label, plus(label, 1), plus(label, -1))
		conditions = append(conditions, new(big.Int).Add(label, pow2(32)), new(big.Int).Add(label, pow2(64)))

		constant := literal(t, pool{label})
		block := i % (blockCount + 1)
		if block == blockCount {
			fmt.Fprintf(&cases, " $A %s, label %%join", constant)
			incoming.WriteString(", [-1, %entry]")
			continue
		}
		fmt.Fprintf(&cases, " $A %s, label %%case%d", constant, block)
		if i < blockCount {
			fmt.Fprintf(&blocks, "case%d:\nbr label %%join\n", block)
			fmt.Fprintf(&incoming, ", [%d, %%case%d]", block*block, block)
		}
	}
	const body = `switch $A %a, label %other [$CASES ]
		$BLOCKS other:
		br label %join
		join:
		%r = phi i32 [99, %other]$INCOMING`
	return operation{
		name:     "switch/" + t.Short() + "/" + name,
		operands: []operand{{t, distinct(conditions, t.Bits)}},
		result:   Int(32),
		body:     fill(body, "$CASES", &cases, "$BLOCKS", &blocks, "$INCOMING", &incoming),
	}
}
