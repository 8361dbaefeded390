package cross

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
)

func (s *suite) elements() {
	for _, t := range append(slices.Clone(allVectors), s.pointer.Times(2), s.pointer.Times(5)) {
		for _, index := range []Type{Int(8), Int(32), Int(64)} {
			lane := operand{index, below(t.Lanes, index.Bits)}
			for _, o := range []operation{
				{name: "extractelement", operands: []operand{{Type: t}, lane}, result: t.elem(), body: "%r = extractelement $A %a, $B %b"},
				{name: "insertelement", operands: append(of(t, t.elem()), lane), result: t, body: "%r = insertelement $A %a, $B %b, $C %c"},
			} {
				o.name += "/" + t.Short() + "/" + index.Short()
				s.addForm(o, form{live: true})
				if index.Bits != 32 {
					continue
				}
				for _, i := range lane.pool {
					if n := int(i.Int64()); t.totalBits() <= 128 && t.Lanes <= 16 || n < 2 || n == t.Lanes/2 || n == t.Lanes-1 {
						s.addSplat(o, i)
					}
				}
			}
		}
		// An index out of range gives poison, but must not fault or write elsewhere.
		s.add(operation{
			name: "element.wild/" + t.Short(), operands: of(t, t.elem(), Int(32)), result: t.elem(),
			body: fmt.Sprintf(`%%new = insertelement $A %%a, $B %%b, i32 %%c
				%%back = extractelement $A %%new, i32 %%c
				%%inside = icmp ult i32 %%c, %d
				%%r = select i1 %%inside, $B %%back, $B %%b`, t.Lanes),
		})
	}
}

// shufflePatterns give the source of lane i, for operands of n lanes.
var shufflePatterns = []struct {
	name string
	// eighths is the length of the result, in eighths of an operand.
	eighths int
	source  func(i, n int) int
}{
	{"splat", 8, func(_, _ int) int { return 0 }},
	{"splat-last", 8, func(_, n int) int { return 2*n - 1 }},
	{"reverse", 8, func(i, n int) int { return n - 1 - i }},
	{"swap-pairs", 8, func(i, _ int) int { return i ^ 1 }},
	{"rotate", 8, func(i, n int) int { return (i + 1) % n }},
	{"slide", 8, func(i, _ int) int { return i + 1 }},
	{"slide-back", 8, func(i, n int) int { return i + n - 1 }},
	{"blend", 8, func(i, n int) int { return i + i%2*n }},
	{"replace-first", 8, func(i, n int) int { return i + n*(1-min(i, 1)) }},
	{"unpack-low", 8, func(i, n int) int { return i/2 + i%2*n }},
	{"unpack-high", 8, func(i, n int) int { return n/2 + i/2 + i%2*n }},
	{"even", 8, func(i, _ int) int { return 2 * i }},
	{"odd", 8, func(i, _ int) int { return 2*i + 1 }},
	{"high-to-low", 8, func(i, n int) int { return n/2 + i%max(n/2, 1) }},
	{"low-half", 4, func(i, _ int) int { return i }},
	{"high-half", 4, func(i, n int) int { return n/2 + i }},
	{"stride-3", 5, func(i, _ int) int { return 3 * i }},
	{"concatenate", 16, func(i, _ int) int { return i }},
	{"interleave", 16, func(i, n int) int { return i/2 + i%2*n }},
	{"double", 16, func(i, _ int) int { return i / 2 }},
}

func (s *suite) shuffles() {
	for _, t := range allVectors {
		n := t.Lanes
		for _, pattern := range shufflePatterns {
			mask := make([]int, max(1, n*pattern.eighths/8))
			for i := range mask {
				mask[i] = pattern.source(i, n) % (2 * n)
			}
			o := shuffle(pattern.name, t, mask)
			s.addForm(o, form{live: true})
			if native(t) || t.Kind == Floating && t.totalBits() == 128 {
				s.addSplat(o, new(big.Int))
			}
		}
		variants := 8
		if t.totalBits() == 128 && t.Bits >= 8 {
			variants = 60
		}
		rng := Seeded("shuffle" + t.Short())
		for variant := range variants {
			mask := make([]int, n)
			if variant%4 == 3 {
				mask = make([]int, 1+rng.IntN(2*n+1))
			}
			for i := range mask {
				mask[i] = rng.IntN(n * (2 - variant%2))
				if variant%3 == 2 && rng.IntN(3) == 0 {
					mask[i] = -1
				}
			}
			o := shuffle(fmt.Sprint("random", variant), t, mask)
			s.add(o)
			if variant < 2 {
				s.addConstant(o, variant, 0)
			}
		}
		s.add(intrinsic("vector.reverse", t, of(t)))
		s.add(intrinsic("vector.interleave2", t.Times(2*n), of(t, t)))
		s.add(intrinsic("vector.splice", t, of(t, t), "i32 -1"))
		if n%2 == 0 {
			s.add(intrinsic("vector.extract", t.Times(n/2), of(t), fmt.Sprint("i64 ", n/2)))
			s.add(intrinsic("vector.insert", t, of(t, t.Times(n/2)), fmt.Sprint("i64 ", n/2)))
		}
	}
}

// shuffle takes -1 for a poison lane, and overwrites such lanes afterwards.
func shuffle(name string, t Type, mask []int) operation {
	lanes := make([]string, len(mask))
	var repairs strings.Builder
	last := "%shuffled"
	for i, source := range mask {
		lanes[i] = fmt.Sprint("i32 ", source)
		if source < 0 {
			lanes[i] = "i32 poison"
			next := fmt.Sprintf("%%repair%d", i)
			fmt.Fprintf(&repairs, "%s = insertelement $R %s, %s zeroinitializer, i32 %d\n", next, last, t.elem(), i)
			last = next
		}
	}
	body := fmt.Sprintf("%%shuffled = shufflevector $A %%a, $A %%b, <%d x i32> <%s>\n%s", len(mask), strings.Join(lanes, ", "), &repairs)
	return operation{
		name: "shuffle/" + t.Short() + "/" + name, operands: of(t, t), result: t.Times(len(mask)),
		body: strings.Replace(body, last+" =", "%r =", 1),
	}
}

func (s *suite) reductions() {
	for _, t := range IntVectors {
		for name := range strings.FieldsSeq("add mul and or xor smin smax umin umax") {
			s.addLive(intrinsic("vector.reduce."+name, t.elem(), of(t)))
		}
	}
	for _, t := range FloatVectors {
		for name := range strings.FieldsSeq("fmin fmax fminimum fmaximum") {
			o := intrinsic("vector.reduce."+name, t.elem(), of(t))
			if len(name) == len("fmin") {
				o.slack = anyNaNOrZero
			}
			s.addLive(o)
		}
		format := floatFormats[t.Bits]
		for _, name := range []string{"vector.reduce.fadd", "vector.reduce.fmul"} {
			ordered := intrinsic(name, t.elem(), of(t.elem(), t))
			ordered.name = name + "/" + t.Short()
			s.addLive(ordered)
			// Any order gives the same result for these values.
			exact := format.exactly(1, -1, 1, -1, 2, 0.5)
			if name == "vector.reduce.fmul" && t.Bits == 16 {
				exact = exact[:2]
			}
			s.add(operation{
				name: ordered.name + "/reassoc", operands: []operand{{t.elem(), exact}, {t, exact}}, result: t.elem(),
				body: strings.Replace(ordered.body, "call", "call reassoc", 1),
			})
		}
	}
}

func (s *suite) masked() {
	for _, t := range allVectors {
		if t != t.container() || t.Bits > 64 || t.Lanes > 17 {
			continue
		}
		mask, pointers := t.asInt(1), s.pointer.Times(t.Lanes)
		fill := fmt.Sprintf("store $B %%c, ptr %%out, align 1\n%%at = getelementptr %s, ptr %%out, $D %%d\n", t.elem())
		for _, access := range []struct{ name, call string }{
			{"load", "%r = call $R @llvm.masked.load(ptr %out, i32 1, $A %a, $B %b)"},
			{"store", "call void @llvm.masked.store($B %b, ptr %out, i32 1, $A %a)"},
			{"expandload", "%r = call $R @llvm.masked.expandload(ptr %out, $A %a, $B %b)"},
			{"compressstore", "call void @llvm.masked.compressstore($B %b, ptr %out, $A %a)"},
			// The lanes that are off hold null, and must not be touched.
			{"gather", "%safe = select $A %a, $P %at, $P zeroinitializer\n%r = call $R @llvm.masked.gather($P %safe, i32 1, $A %a, $B %b)"},
			{"scatter", "%safe = select $A %a, $P %at, $P zeroinitializer\ncall void @llvm.masked.scatter($B %b, $P %safe, i32 1, $A %a)"},
		} {
			o := operation{
				name: "masked." + access.name + "/" + t.Short(), memory: t.size(),
				operands: append(of(mask, t, t), operand{t.asInt(32), below(t.Lanes, 32)}),
				body:     fill + strings.ReplaceAll(access.call, "$P", pointers.String()),
			}
			if strings.Contains(access.call, "%r =") {
				o.result = t
			}
			s.add(o)
			s.addConstant(o, 0, 0)
		}
	}
}
