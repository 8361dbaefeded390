package sksl_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

var seeds = flag.Int("seeds", 150, "how many programs TestRandomControlFlow makes")

// TestRandomControlFlow makes integer programs in which uniform and varying control flow nest in every way. Each is
// made both as text and as Go closures, which give the right answer.
func TestRandomControlFlow(t *testing.T) {
	const width = 19
	for seed := range *seeds {
		m := &maker{Rand: rand.New(rand.NewPCG(uint64(seed), 0))}
		helper := m.block(3)
		m.helper = helper.run
		body := m.block(4)
		source := fmt.Sprintf(`
			uniform int u;
			int x, v0, v1, v2, v3, a[4];
			void helper() %s
			void body() %s
			void draw(int column, int row, inout half4 color) {
				x = column;
				body();
				color = half4(int4(v0, v1, v2, v3 + a[0] + 3 * a[1] + 5 * a[2] + 7 * a[3]) & 65535);
			}`, helper.text, body.text)
		effect := compile(t, source)
		check(t, effect.SetUniform("u", uniformValue))
		for _, lanes := range laneCounts {
			for x, c := range colors(t, width, lanes, stageOf(t, effect, "draw")) {
				s := &state{x: int32(x)}
				body.run(s)
				s.v[3] += s.a[0] + 3*s.a[1] + 5*s.a[2] + 7*s.a[3]
				for i, got := range []float32{c.R, c.G, c.B, c.A} {
					if want := s.v[i] & 65535; got != float32(want) {
						t.Fatalf("seed %d, %d lanes, x = %d: v%d is %v, want %d\n%s",
							seed, lanes, x, i, got, want, source)
					}
				}
			}
		}
	}
}

const uniformValue = 3

type state struct {
	x        int32
	v, a     [4]int32
	counters [256]int32
}

type outcome int

const (
	completes outcome = iota
	breaks
	continues
	returns
)

// A piece is some code in both forms.
type piece[T any] struct {
	text string
	run  func(*state) T
}

func infix[T any](a piece[T], op string, b piece[T]) string {
	return fmt.Sprintf("(%s %s %s)", a.text, op, b.text)
}

type maker struct {
	*rand.Rand
	helper   func(*state) outcome
	loops    []int // the counters in scope
	counters int
	switches int
}

func (m *maker) number(depth int) piece[int32] {
	n := m.Int32N(4)
	switch kind := m.IntN(6 + 4*depth); {
	case kind == 0:
		return piece[int32]{"x", func(s *state) int32 { return s.x }}
	case kind == 1:
		return piece[int32]{fmt.Sprintf("(u + %d)", n), func(*state) int32 { return uniformValue + n }}
	case kind < 4 && len(m.loops) > 0:
		i := m.loops[m.IntN(len(m.loops))]
		return piece[int32]{fmt.Sprint("i", i), func(s *state) int32 { return s.counters[i] }}
	case kind < 6:
		return piece[int32]{fmt.Sprint("v", n), func(s *state) int32 { return s.v[n] }}
	}
	a, b := m.number(depth-1), m.number(depth-1)
	switch m.IntN(7) {
	case 0:
		return piece[int32]{"a[" + a.text + " & 3]", func(s *state) int32 {
			i := a.run(s) & 3
			return s.a[i]
		}}
	case 1:
		return piece[int32]{fmt.Sprintf("(++v%d)", n), func(s *state) int32 {
			s.v[n]++
			return s.v[n]
		}}
	case 2:
		cond := m.condition(depth - 1)
		return piece[int32]{fmt.Sprintf("(%s ? %s : %s)", cond.text, a.text, b.text), func(s *state) int32 {
			if cond.run(s) {
				return a.run(s)
			}
			return b.run(s)
		}}
	case 3:
		return piece[int32]{infix(a, "^", b), func(s *state) int32 { return a.run(s) ^ b.run(s) }}
	}
	return piece[int32]{infix(a, "* 3 +", b), func(s *state) int32 { return a.run(s)*3 + b.run(s) }}
}

func (m *maker) condition(depth int) piece[bool] {
	if depth == 0 || m.IntN(3) > 0 {
		a, limit := m.number(depth), 1+m.Int32N(3)
		text := fmt.Sprintf("(%s & 3) < %d", a.text, limit)
		return piece[bool]{text, func(s *state) bool { return a.run(s)&3 < limit }}
	}
	a, b := m.condition(depth-1), m.condition(depth)
	if m.IntN(2) == 0 {
		return piece[bool]{infix(a, "&&", b), func(s *state) bool { return a.run(s) && b.run(s) }}
	}
	return piece[bool]{infix(a, "||", b), func(s *state) bool { return a.run(s) || b.run(s) }}
}

func (m *maker) block(depth int) piece[outcome] {
	var list []piece[outcome]
	var texts []string
	add := func(p piece[outcome]) {
		list = append(list, p)
		texts = append(texts, p.text)
	}
	for range m.IntN(3) + depth/2 {
		add(m.statement(depth))
	}
	leave := func(text string, o outcome) { add(piece[outcome]{text, func(*state) outcome { return o }}) }
	switch kind := m.IntN(12); {
	case kind == 0:
		leave("return;", returns)
	case kind < 3 && len(m.loops)+m.switches > 0:
		leave("break;", breaks)
	case kind < 5 && len(m.loops) > 0:
		leave("continue;", continues)
	}
	return piece[outcome]{"{\n" + strings.Join(texts, "\n") + "\n}", func(s *state) outcome {
		for _, p := range list {
			if o := p.run(s); o != completes {
				return o
			}
		}
		return completes
	}}
}

func (m *maker) statement(depth int) piece[outcome] {
	effect := func(text string, run func(*state)) piece[outcome] {
		return piece[outcome]{text, func(s *state) outcome {
			run(s)
			return completes
		}}
	}
	n, value := m.IntN(4), m.number(m.IntN(3))
	switch kind := m.IntN(5 + 7*min(depth, 1)); {
	case kind == 0 && m.helper != nil:
		return effect("helper();", func(s *state) { m.helper(s) })
	case kind == 1:
		index := m.number(0)
		return effect(fmt.Sprintf("a[%s & 3] = %s;", index.text, value.text), func(s *state) {
			i := index.run(s) & 3
			s.a[i] = value.run(s)
		})
	case kind < 5:
		return effect(fmt.Sprintf("v%d = %s;", n, value.text), func(s *state) { s.v[n] = value.run(s) })
	case kind < 9:
		cond := m.condition(m.IntN(2))
		then, otherwise := m.block(depth-1), m.block(m.IntN(depth))
		text := fmt.Sprintf("if (%s) %s else %s", cond.text, then.text, otherwise.text)
		return piece[outcome]{text, func(s *state) outcome {
			if cond.run(s) {
				return then.run(s)
			}
			return otherwise.run(s)
		}}
	case kind < 11:
		return m.loop(depth)
	}
	return m.switchStatement(value, depth)
}

func (m *maker) loop(depth int) piece[outcome] {
	i := m.counters
	limit := m.number(0)
	bodyFirst := m.IntN(3) == 0
	m.counters++
	m.loops = append(m.loops, i)
	body := m.block(depth - 1)
	m.loops = m.loops[:len(m.loops)-1]
	text := fmt.Sprintf("for (int i%[1]d = 0; i%[1]d < (%s & 3); i%[1]d++) %[3]s", i, limit.text, body.text)
	if bodyFirst {
		text = fmt.Sprintf("{ int i%[1]d = 0; do %s while (++i%[1]d < (%[3]s & 3)); }", i, body.text, limit.text)
	}
	return piece[outcome]{text, func(s *state) outcome {
		counter := &s.counters[i]
		for *counter = 0; bodyFirst && *counter == 0 || *counter < limit.run(s)&3; *counter++ {
			switch body.run(s) {
			case breaks:
				return completes
			case returns:
				return returns
			}
		}
		return completes
	}}
}

// switchStatement has the cases 0 and 1 and a default, in any order.
func (m *maker) switchStatement(value piece[int32], depth int) piece[outcome] {
	labels := m.Perm(3)
	text := "switch (" + value.text + " & 3) {\n"
	var bodies []piece[outcome]
	m.switches++
	for i, label := range labels {
		bodies = append(bodies, m.block(depth-1))
		text += []string{"case 0: ", "case 1: ", "default: "}[label] + bodies[i].text + "\n"
	}
	m.switches--
	return piece[outcome]{text + "}", func(s *state) outcome {
		chosen, entered := min(int(value.run(s)&3), 2), false
		for i, label := range labels {
			entered = entered || label == chosen
			if !entered {
				continue
			}
			switch o := bodies[i].run(s); o {
			case breaks:
				return completes
			case continues, returns:
				return o
			}
		}
		return completes
	}}
}
