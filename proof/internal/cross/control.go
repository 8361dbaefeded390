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
	for _, t := range append(slices.Clone(allTypes), s.pointer, s.pointer.Times(2), s.pointer.Times(3)) {
		instruction, predicates := "icmp", intPredicates
		if t.Kind == Floating {
			instruction, predicates = "fcmp", floatPredicates
		}
		for _, predicate := range predicates {
			s.compare(instruction+" "+predicate, t)
		}
	}
}

func (s *suite) compare(compare string, t Type) {
	name := strings.ReplaceAll(compare, " ", ".") + "/" + t.Short()
	value := operation{name: name, operands: of(t, t), result: t.asInt(1), body: "%r = " + compare + " $A %a, %b"}
	flag := "%flag = " + compare + " $A %a, %b\n"
	choice := operation{
		name: name + "/select", operands: of(t, t), result: t,
		body: flag + fmt.Sprintf("%%r = select %s %%flag, $A %%a, $A %%b", t.asInt(1)),
	}
	s.add(choice)
	if t.Lanes > 0 {
		s.add(value)
		if t.Kind != Pointer {
			s.addConstant(value, 1, 0)
		}
		if t.Bits > 1 && t.Bits <= 64 {
			s.add(operation{name: name + "/mask", operands: of(t, t), result: t.asInt(t.Bits), body: flag + fmt.Sprintf("%%r = sext %s %%flag to $R", t.asInt(1))})
		}
		return
	}
	s.addLive(value)
	branch := operation{name: name + "/branch", operands: of(t, t), result: Int(32), body: flag + `br i1 %flag, label %yes, label %no
		yes:
		store volatile i8 1, ptr %out
		br label %join
		no:
		br label %join
		join:
		%r = phi i32 [7, %yes], [9, %no]`, memory: 1}
	if t.Kind == Pointer {
		s.add(branch)
		return
	}
	s.addAll(branch)
	s.addSplat(branch, new(big.Int))
	// The arithmetic between the compare and its uses must not spoil the flags.
	s.add(operation{name: name + "/apart", operands: of(t, t, Int(32)), result: Int(32), body: flag + `%sum = add i32 %c, 5
		%picked = select i1 %flag, i32 %sum, i32 0
		%wide = zext i1 %flag to i32
		%r = sub i32 %picked, %wide`})
}

func (s *suite) selects() {
	for _, t := range allTypes {
		body := "%r = select $A %a, $B %b, $B %c"
		s.addAll(operation{name: "select/" + t.Short(), operands: of(Int(1), t, t), result: t, body: body})
		if t.Lanes == 0 {
			continue
		}
		s.addAll(operation{name: "select.lanes/" + t.Short(), operands: of(t.asInt(1), t, t), result: t, body: body})
		// Masks from compares of other widths have to be resized to meet.
		for _, widths := range [][2]int{{8, 32}, {64, 16}} {
			s.add(operation{
				name: fmt.Sprintf("select.mixed/%s/i%d-i%d", t.Short(), widths[0], widths[1]), result: t,
				operands: of(t.asInt(widths[0]), t.asInt(widths[1]), t, t),
				body: fmt.Sprintf(`%%first = icmp slt $A %%a, zeroinitializer
					%%second = icmp sgt $B %%b, zeroinitializer
					%%mask = xor %[1]s %%first, %%second
					%%r = select %[1]s %%mask, $R %%c, $R %%d`, t.asInt(1)),
			})
		}
	}
}

// phis rotates three values round a loop, which needs the copies on an edge to be parallel.
func (s *suite) phis() {
	for _, t := range allTypes {
		o := operation{
			name: "phi/" + t.Short(), operands: append(of(t, t, t), operand{Int(8), below(5, 8)}), result: t,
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

func (s *suite) switches() {
	for _, t := range Ints {
		run := func(start *big.Int, count, step int64) (p pool) {
			for i := range count {
				p = append(p, plus(start, i*step))
			}
			return p
		}
		zero := new(big.Int)
		for _, shape := range []struct {
			name   string
			labels pool
		}{
			{"empty", nil}, {"one", run(zero, 1, 1)}, {"dense", run(zero, 12, 1)}, {"holes", run(big.NewInt(3), 20, 2)},
			{"around-zero", run(big.NewInt(-6), 13, 1)}, {"around-sign", run(plus(pow2(t.Bits-1), -6), 13, 1)},
			{"sparse", slices.Clone(boundaries(t))}, {"long", run(zero, 256, 1)},
			{"clusters", slices.Concat(run(zero, 8, 1), run(big.NewInt(1000), 8, 1), run(pow2(32), 8, 1), run(pow2(64), 8, 1))},
		} {
			s.addLive(switchOn(t, shape.name, distinct(shape.labels, t.Bits)))
		}
	}
}

func switchOn(t Type, name string, labels pool) operation {
	var cases, blocks, incoming strings.Builder
	probes := slices.Clone(boundaries(t))
	const targets = 7
	for i, label := range labels {
		probes = append(probes, label, plus(label, 1), plus(label, -1), new(big.Int).Add(label, pow2(32)), new(big.Int).Add(label, pow2(64)))
		// Some edges lead straight to the phi, more than once.
		if i%(targets+1) == targets {
			fmt.Fprintf(&cases, " $A %s, label %%join", literal(t, pool{label}))
			incoming.WriteString(", [-1, %entry]")
			continue
		}
		fmt.Fprintf(&cases, " $A %s, label %%case%d", literal(t, pool{label}), i%(targets+1))
		if i < targets {
			fmt.Fprintf(&blocks, "case%d:\nbr label %%join\n", i)
			fmt.Fprintf(&incoming, ", [%d, %%case%d]", i*i, i)
		}
	}
	return operation{
		name: "switch/" + t.Short() + "/" + name, operands: []operand{{t, distinct(probes, t.Bits)}}, result: Int(32),
		body: fmt.Sprintf("switch $A %%a, label %%other [%s ]\n%sother:\nbr label %%join\njoin:\n%%r = phi i32 [99, %%other]%s", &cases, &blocks, &incoming),
	}
}
