package cross

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
)

// elements adds extractelement and insertelement.
func (s *suite) elements() {
	// An index out of range gives poison, but must not fault or write elsewhere.
	const wildBody = `%new = insertelement $A %a, $B %b, i32 %c
		%back = extractelement $A %new, i32 %c
		%inside = icmp ult i32 %c, $LANES
		%r = select i1 %inside, $B %back, $B %b`
	for _, t := range slices.Concat(allVectors, vectorsOf(s.pointer, 2, 5)) {
		for _, indexType := range ints(8, 32, 64) {
			index := operand{indexType, below(t.Lanes, indexType.Bits)}
			suffix := "/" + t.Short() + "/" + index.Short()
			s.addElementAccess(t, index, operation{
				name:     "extractelement" + suffix,
				operands: append(of(t), index),
				result:   t.elem(),
				body:     "%r = extractelement $A %a, $B %b",
			})
			s.addElementAccess(t, index, operation{
				name:     "insertelement" + suffix,
				operands: append(of(t, t.elem()), index),
				result:   t,
				body:     "%r = insertelement $A %a, $B %b, $C %c",
			})
		}
		s.add(operation{
			name:     "element.wild/" + t.Short(),
			operands: of(t, t.elem(), Int(32)),
			result:   t.elem(),
			body:     fill(wildBody, "$LANES", t.Lanes),
		})
	}
}

// addElementAccess adds an operation whose last operand is an index into t. An i32 index also gets
// constant forms: for every lane of a small vector, and a few lanes of a large one.
func (s *suite) addElementAccess(t Type, index operand, o operation) {
	s.addForm(o, form{live: true})
	if index.Bits != 32 {
		return
	}
	isSmall := t.totalBits() <= 128 && t.Lanes <= 16
	for _, value := range index.pool {
		lane := int(value.Int64())
		if isSmall || lane < 2 || lane == t.Lanes/2 || lane == t.Lanes-1 {
			s.addSplat(o, value)
		}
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
		s.patternShuffles(t)
		s.randomShuffles(t)
		s.shuffleIntrinsics(t)
	}
}

func (s *suite) patternShuffles(t Type) {
	n := t.Lanes
	for _, pattern := range shufflePatterns {
		mask := make([]int, max(1, n*pattern.eighths/8))
		for i := range mask {
			mask[i] = pattern.source(i, n) % (2 * n)
		}
		o := shuffle(pattern.name, t, mask)
		s.addForm(o, form{live: true})
		if native(t) || (t.Kind == Floating && t.totalBits() == 128) {
			s.addSplat(o, new(big.Int))
		}
	}
}

func (s *suite) randomShuffles(t Type) {
	variants := 8
	if t.totalBits() == 128 && t.Bits >= 8 {
		variants = 60
	}
	rng := Seeded("shuffle" + t.Short())
	for variant := range variants {
		o := shuffle(fmt.Sprint("random", variant), t, randomMask(rng, t.Lanes, variant))
		s.add(o)
		if variant < 2 {
			s.addConstant(o, variant, 0)
		}
	}
}

// randomMask returns a mask for operands of some lanes. Every second variant reads only the first
// operand, every third has poison lanes, and every fourth has a random length.
func randomMask(rng *rand.Rand, lanes, variant int) []int {
	sources := 2 * lanes
	if variant%2 == 1 {
		sources = lanes
	}
	hasPoison := variant%3 == 2
	length := lanes
	if variant%4 == 3 {
		length = 1 + rng.IntN(2*lanes+1)
	}
	mask := make([]int, length)
	for i := range mask {
		mask[i] = rng.IntN(sources)
		if hasPoison && rng.IntN(3) == 0 {
			mask[i] = poisonLane
		}
	}
	return mask
}

func (s *suite) shuffleIntrinsics(t Type) {
	s.add(intrinsic("vector.reverse", t, of(t)))
	s.add(intrinsic("vector.interleave2", t.Times(2*t.Lanes), of(t, t)))
	s.add(intrinsic("vector.splice", t, of(t, t), "i32 -1"))
	if t.Lanes%2 == 0 {
		half := t.Times(t.Lanes / 2)
		middle := fmt.Sprint("i64 ", half.Lanes)
		s.add(intrinsic("vector.extract", half, of(t), middle))
		s.add(intrinsic("vector.insert", t, of(t, half), middle))
	}
}

// poisonLane, in a mask, leaves a lane of the result undefined.
const poisonLane = -1

// shuffle returns a shufflevector. It overwrites any poison lanes afterwards, so that results compare.
func shuffle(name string, t Type, mask []int) operation {
	lanes := make([]string, len(mask))
	var repairs strings.Builder
	last := "%shuffled"
	for i, source := range mask {
		lanes[i] = fmt.Sprint("i32 ", source)
		if source == poisonLane {
			lanes[i] = "i32 poison"
			next := fmt.Sprintf("%%repair%d", i)
			fmt.Fprintf(&repairs, "%s = insertelement $R %s, %s zeroinitializer, i32 %d\n", next, last, t.elem(), i)
			last = next
		}
	}
	constant := fmt.Sprintf("<%d x i32> <%s>", len(mask), strings.Join(lanes, ", "))
	body := "%shuffled = shufflevector $A %a, $A %b, " + constant + "\n" + repairs.String()
	return operation{
		name:     "shuffle/" + t.Short() + "/" + name,
		operands: of(t, t),
		result:   t.Times(len(mask)),
		body:     strings.Replace(body, last+" =", "%r =", 1),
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
			if name == "fmin" || name == "fmax" {
				o.operands[0] = s.withQuietNaNs(t)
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
				name:     ordered.name + "/reassoc",
				operands: []operand{{t.elem(), exact}, {t, exact}},
				result:   t.elem(),
				body:     strings.Replace(ordered.body, "call", "call reassoc", 1),
			})
		}
	}
}

// maskedAccesses take the mask in %a and the data in %b. $POINTERS is the type of the addresses, %at.
// In a gather or a scatter, the lanes that are off hold null, and must not be touched.
var maskedAccesses = []struct{ name, body string }{
	{"load", "%r = call $R @llvm.masked.load(ptr %out, i32 1, $A %a, $B %b)"},
	{"store", "call void @llvm.masked.store($B %b, ptr %out, i32 1, $A %a)"},
	{"expandload", "%r = call $R @llvm.masked.expandload(ptr %out, $A %a, $B %b)"},
	{"compressstore", "call void @llvm.masked.compressstore($B %b, ptr %out, $A %a)"},
	{"gather", `%safe = select $A %a, $POINTERS %at, $POINTERS zeroinitializer
		%r = call $R @llvm.masked.gather($POINTERS %safe, i32 1, $A %a, $B %b)`},
	{"scatter", `%safe = select $A %a, $POINTERS %at, $POINTERS zeroinitializer
		call void @llvm.masked.scatter($B %b, $POINTERS %safe, i32 1, $A %a)`},
}

// masked adds the masked accesses to memory that starts as %c. A gather or a scatter has the indices %d.
func (s *suite) masked() {
	const setUp = `store $B %c, ptr %out, align 1
		%at = getelementptr $ELEMENT, ptr %out, $D %d
		`
	for _, t := range allVectors {
		if t != t.container() || t.Bits > 64 || t.Lanes > 17 {
			continue
		}
		indices := operand{t.asInt(32), below(t.Lanes, 32)}
		for _, access := range maskedAccesses {
			o := operation{
				name:     "masked." + access.name + "/" + t.Short(),
				memory:   t.size(),
				operands: append(of(t.asInt(1), t, t), indices),
				body:     fill(setUp+access.body, "$ELEMENT", t.elem(), "$POINTERS", s.pointer.Times(t.Lanes)),
			}
			if strings.Contains(access.body, "%r =") {
				o.result = t
			}
			s.add(o)
			s.addConstant(o, 0, 0)
		}
	}
}
