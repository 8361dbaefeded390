package cross

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"example.com/sz/proof/internal/rig"
)

// Idioms returns the sequences on vectors that a code generator does in fewer instructions, with near misses of them,
// and the shuffles that machines have special ways for.
func Idioms(target rig.Target) []Case {
	s := newSuite(target)
	for _, lanes := range []int{2, 4, 6, 8, 16, 32, 64} {
		s.narrowIdioms(lanes)
		s.sumIdioms(lanes)
	}
	for _, bits := range []int{128, 256, 512} {
		for _, element := range []Type{Int(8), Int(16), Int(32), Int(64), Float(32), Float(64)} {
			t := element.Times(bits / element.Bits)
			s.stridedShuffles(t)
			s.structuredShuffles(t)
			s.lookUps(t)
			if t.Kind == Integer {
				s.wholeVectorIdioms(t)
			} else {
				s.fusedIdioms(t)
			}
		}
	}
	s.fusedIdioms(Float(32))
	s.fusedIdioms(Float(64))
	return s.cases
}

// extensions are the ways to widen the operands %a and %b into %x and %y, of type $W.
var extensions = [][2]string{{"zext", "zext"}, {"sext", "sext"}, {"zext", "sext"}}

// addWidened adds a body that starts from %x and %y, with each way to extend them. It may say $W for their type.
func (s *suite) addWidened(name string, narrow, wide, result Type, body string) {
	for _, how := range extensions {
		head := fmt.Sprintf("%%x = %s $A %%a to $W\n%%y = %s $B %%b to $W\n", how[0], how[1])
		o := operation{
			name:     fmt.Sprintf("%s/%s/%s/%s-%s", name, narrow.Short(), wide.Short(), how[0], how[1]),
			operands: of(narrow, narrow),
			result:   result,
			body:     fill(head+body, "$W", wide, "$E", wide.elem()),
		}
		s.add(o)
	}
}

func (s *suite) narrowIdioms(lanes int) {
	const average = `%s = add $W %x, splat ($E 1)
		%t = add $W %s, %y
		%u = $SHIFT $W %t, splat ($E 1)
		%r = trunc $W %u to $R`
	const clamp = `%s = sub $W %x, %y
		%t = call $W @llvm.smax($W %s, $W splat ($E $LOW))
		%u = call $W @llvm.smin($W %t, $W splat ($E $HIGH))
		%r = trunc $W %u to $R`
	for _, widths := range [][2]int{{8, 16}, {8, 32}, {16, 32}, {32, 64}} {
		narrow, wide := Int(widths[0]).Times(lanes), Int(widths[1]).Times(lanes)
		if wide.totalBits() > 1024 {
			continue
		}
		for _, shift := range []string{"lshr", "ashr"} {
			s.addWidened("average."+shift, narrow, wide, narrow, fill(average, "$SHIFT", shift))
			for _, by := range []int{narrow.Bits - 1, narrow.Bits, narrow.Bits + 3} {
				high := fmt.Sprintf("%%p = mul $W %%x, %%y\n%%r = %s $W %%p, splat ($E %d)", shift, by)
				s.addWidened(fmt.Sprint("high.", shift, by), narrow, wide, wide, high)
			}
		}
		// A store between a load and its extension keeps the lanes from being loaded again.
		const overwritten = `store $A %a, ptr %out, align 1
			%loaded = load $A, ptr %out, align 1
			store $A %b, ptr %out, align 1
			%r = sext $A %loaded to $R`
		name := "overwritten/" + narrow.Short() + "/" + wide.Short()
		operands := of(narrow, narrow)
		s.add(operation{name: name, memory: narrow.size(), operands: operands, result: wide, body: overwritten})
		top := int64(1) << narrow.Bits
		s.addWidened("saturate.unsigned", narrow, wide, narrow, fill(clamp, "$LOW", 0, "$HIGH", top-1))
		s.addWidened("saturate.signed", narrow, wide, narrow, fill(clamp, "$LOW", -top/2, "$HIGH", top/2-1))
	}
	const signedHalves = `%s = shl $A %a, splat (i64 32)
		%x = ashr $A %s, splat (i64 32)
		%y = ashr $A %b, splat (i64 32)
		%r = mul $A %x, %y`
	if t := Int(64).Times(lanes); lanes <= 8 {
		s.add(operation{name: "halves/" + t.Short(), operands: of(t, t), result: t, body: signedHalves})
	}
}

func (s *suite) sumIdioms(lanes int) {
	const differences = `%s = sub $W %x, %y
		%term = call $W @llvm.abs($W %s, i1 false)
		`
	const reduce = `%sum = add $W %term, %y
		%r = call $E @llvm.vector.reduce.add($W %sum)`
	// Another use of the sum's lanes forbids moving anything between them.
	const reduceAndExtract = `%sum = add $W %term, %y
		%all = call $E @llvm.vector.reduce.add($W %sum)
		%one = extractelement $W %sum, i32 1
		%r = xor $E %all, %one`
	const pairs = `%p = mul $W %x, %y
		%even = shufflevector $W %p, $W poison, $EVEN
		%odd = shufflevector $W %p, $W poison, $ODD
		%r = add $R %odd, %even`
	const apart = `%ae = shufflevector $A %a, $A poison, $EVEN
		%ao = shufflevector $A %a, $A poison, $ODD
		%be = shufflevector $A %b, $A poison, $EVEN
		%bo = shufflevector $A %b, $A poison, $ODD
		%xe = sext $H %ae to $R
		%xo = sext $H %ao to $R
		%ye = sext $H %be to $R
		%yo = sext $H %bo to $R
		%even = mul $R %xe, %ye
		%odd = mul $R %yo, %xo
		%r = add $R %even, %odd`
	wide := Int(32).Times(lanes)
	half := wide.Times(lanes / 2)
	for _, narrow := range []Type{Int(8).Times(lanes), Int(16).Times(lanes)} {
		for _, term := range [][2]string{{"differences", differences}, {"products", "%term = mul $W %x, %y\n"}} {
			s.addWidened(term[0], narrow, wide, wide.elem(), term[1]+reduce)
			s.addWidened(term[0]+".shared", narrow, wide, wide.elem(), term[1]+reduceAndExtract)
		}
		even, odd := strideMask(lanes/2, 0, 2), strideMask(lanes/2, 1, 2)
		names := []any{"$EVEN", even, "$ODD", odd, "$H", narrow.Times(lanes / 2)}
		s.addWidened("pairs", narrow, wide, half, fill(pairs, names...))
		s.add(operation{
			name:     "pairs.apart/" + narrow.Short(),
			operands: of(narrow, narrow),
			result:   half,
			body:     fill(apart, names...),
		})
	}
}

// strideMask is the text of a mask that counts up from first.
func strideMask(lanes, first, stride int) string {
	picks := make([]string, lanes)
	for i := range picks {
		picks[i] = fmt.Sprint("i32 ", first+stride*i)
	}
	return fmt.Sprintf("<%d x i32> <%s>", lanes, strings.Join(picks, ", "))
}

func (s *suite) wholeVectorIdioms(t Type) {
	// Few bits of %x are set, so that it is often zero.
	const sparse = `%same = icmp eq $A %a, %b
		%differs = xor $A %a, %b
		%first = insertelement $A zeroinitializer, $E 1, i32 $LAST
		%x = and $A %differs, %first
		`
	for _, idiom := range []struct {
		name   string
		result Type
		body   string
	}{
		{"zero", Int(1), sparse + "%bits = bitcast $A %x to $I\n%r = icmp eq $I %bits, 0"},
		{"any", Int(1), sparse + "%bits = call $E @llvm.vector.reduce.or($A %x)\n%r = icmp ne $E %bits, 0"},
		{"equal", Int(1), sparse + `%y = xor $A %x, %a
			%left = bitcast $A %y to $I
			%right = bitcast $A %a to $I
			%r = icmp ne $I %left, %right`},
		{"signs", Int(t.Lanes), "%m = icmp slt $A %a, zeroinitializer\n%r = bitcast $M %m to $R"},
		{"unequal", Int(t.Lanes), "%m = icmp ne $A %a, %b\n%r = bitcast $M %m to $R"},
		{"by-sign", t, "%m = icmp slt $A %a, zeroinitializer\n%r = select $M %m, $A %b, $A %a"},
		{"or-zero", t, "%m = icmp sge $A %a, %b\n%r = select $M %m, $A %b, $A zeroinitializer"},
		{"and-not", t, "%m = xor $A %a, splat ($E -1)\n%r = and $A %b, %m"},
	} {
		body := fill(idiom.body, "$E", t.elem(), "$I", Int(t.totalBits()), "$M", t.asInt(1), "$LAST", t.Lanes-1)
		s.add(operation{name: idiom.name + "/" + t.Short(), operands: of(t, t), result: idiom.result, body: body})
	}
	for by := 8; by < t.Bits; by += 8 {
		body := fmt.Sprintf("%%r = call $A @llvm.fshl($A %%a, $A %%a, $A splat (%s %d))", t.elem(), by)
		s.add(operation{name: fmt.Sprint("rotate/", t.Short(), "/", by), operands: of(t), result: t, body: body})
	}
}

// fusedIdioms adds llvm.fmuladd with products that are not exact, so both compilers must fuse it or neither.
func (s *suite) fusedIdioms(t Type) {
	for signs := range 8 {
		var body strings.Builder
		operands := []string{"%a", "%b", "%c"}
		for i, name := range operands {
			if signs>>i&1 != 0 {
				operands[i] = fmt.Sprint("%negated", i)
				fmt.Fprintf(&body, "%s = fneg $A %s\n", operands[i], name)
			}
		}
		body.WriteString("%r = call $A @llvm.fmuladd($A " + strings.Join(operands, ", $A ") + ")")
		name := fmt.Sprint("fused/", t.Short(), "/", signs)
		s.addLive(operation{name: name, operands: of(t, t, t), result: t, body: body.String(), slack: anyNaN})
	}
}

// lookUps adds gathers from the middle of a table, %a, by small indices that may be negative.
func (s *suite) lookUps(t Type) {
	const body = `store $A %a, ptr %out, align 1
		%middle = getelementptr $E, ptr %out, i32 $HALF
		%index = sub $B %b, splat ($I $HALF)
		%at = getelementptr $E, ptr %middle, $B %index
		%r = call $R @llvm.masked.gather($POINTERS %at, i32 1, $C %c, $R %d)`
	if t.Bits < 32 {
		return
	}
	pointers := s.pointer.Times(t.Lanes)
	for _, index := range ints(8, 32, 64) {
		indices := operand{index.Times(t.Lanes), below(t.Lanes, index.Bits)}
		s.add(operation{
			name:     "look-up/" + t.Short() + "/" + index.Short(),
			memory:   t.size(),
			operands: []operand{{Type: t}, indices, {Type: t.asInt(1)}, {Type: t}},
			result:   t,
			body:     fill(body, "$E", t.elem(), "$I", index, "$HALF", t.Lanes/2, "$POINTERS", pointers),
		})
	}
}

// stridedShuffles adds those of a loop over records of a few fields, where t holds one field of each.
func (s *suite) stridedShuffles(t Type) {
	for _, records := range []int{t.Lanes, t.Lanes / 2} {
		for fields := 2; fields <= 4; fields++ {
			all := t.Times(fields * records)
			mask := make([]int, all.Lanes)
			for i := range mask {
				mask[i] = i%fields*records + i/fields
			}
			s.add(shuffle(fmt.Sprint("interleave", fields, "of", records), all, mask))
			for field := range fields {
				mask = make([]int, records)
				for i := range mask {
					mask[i] = fields*i + field
				}
				s.add(shuffle(fmt.Sprint("field", field, "of", fields, "of", records), all, mask))
			}
		}
	}
}

// structuredShuffles adds masks that are one or two of the steps that machines have. Random masks are never those.
func (s *suite) structuredShuffles(t Type) {
	variants := 40
	if t.totalBits() == 256 {
		variants = 120
	}
	rng := Seeded("structured" + t.Short())
	for variant := range variants {
		mask := randomStep(rng, t)
		if variant%2 == 1 {
			first, second := mask, randomStep(rng, t)
			mask = make([]int, t.Lanes)
			for i := range mask {
				mask[i] = first[second[i]%t.Lanes]
			}
		}
		for i := range mask {
			if variant%5 == 4 && rng.IntN(3) == 0 {
				mask[i] = poisonLane
			}
		}
		if variant%7 == 6 {
			mask = mask[:t.Lanes/2]
		}
		o := shuffle(fmt.Sprint("structured", variant), t, mask)
		if variant%3 == 2 {
			o.body = strings.Replace(o.body, []string{"$A %a", "$A %b"}[rng.IntN(2)], "$A zeroinitializer", 1)
		}
		s.add(o)
	}
}

// randomStep is a mask that moves units of a random size, either anywhere or in the same way within each 128 bits.
func randomStep(rng *rand.Rand, t Type) []int {
	n, perBlock := t.Lanes, 128/t.Bits
	unit := min(1<<rng.IntN(5), perBlock)
	units := max(perBlock/unit, 2)
	start := rng.IntN(units)
	picks := make([]int, n)
	for i := range picks {
		picks[i] = rng.IntN(2 * n)
	}
	// A pattern picks among the units of one block of each source.
	pattern := [...]func(i int) int{
		func(i int) int { return picks[i] % (2 * units) },
		func(i int) int { return picks[i] % units },
		func(i int) int { return i + picks[i]%2*units },
		func(i int) int { return i + start },
		func(i int) int { return start%2*units/2 + i/2 + i%2*units },
		func(i int) int { return 2*i + start%2 },
		func(int) int { return start * (picks[0] % 2) },
	}[rng.IntN(7)]
	crosses := unit == perBlock || rng.IntN(3) == 0
	if crosses {
		units = n / unit
	}
	mask := make([]int, n)
	for i := range mask {
		block := i / (units * unit) * units * unit
		pick := pattern(i / unit % units)
		mask[i] = pick/units*n + block + pick%units*unit + i%unit
	}
	return mask
}
