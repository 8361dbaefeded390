package cross

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
)

// native reports whether the machine has instructions for t. Constants get special treatment there.
func native(t Type) bool {
	isScalar := t.Lanes == 0 && t.Bits <= 128
	fillsXMM := t.Bits <= 64 && t.totalBits() == 128
	return t == t.container() && (isScalar || fillsXMM)
}

func (s *suite) integerArithmetic() {
	for _, t := range allInts {
		s.basicArithmetic(t)
		s.shifts(t)
		s.divisions(t)
		s.addLive(unary("freeze", t))
	}
}

func (s *suite) basicArithmetic(t Type) {
	constants := numbers(t.Bits, 0, 1, -1, 2, 3, 5, 9, 127, 128, -128, 255, 0xffff, 1<<31-1, 1<<31, -1<<31, 1<<32-1)
	for _, name := range []string{"add", "sub", "mul", "and", "or", "xor"} {
		o := instruction(name, t)
		s.addAll(o)
		s.addSplats(o, constants)
	}
}

func (s *suite) shifts(t Type) {
	inRange := func(amount *big.Int) bool { return amount.Cmp(big.NewInt(int64(t.Bits))) < 0 }
	amounts := numbers(t.Bits, 0, 1, 7, 8, 15, 16, 31, 32, 33, 63, 64, 65, 127).where(inRange)
	for _, name := range []string{"shl", "lshr", "ashr"} {
		o := instruction(name, t)
		o.operands[1].pool = below(t.Bits, t.Bits)
		s.addAll(o)
		s.addSplats(o, amounts)
	}
}

func (s *suite) divisions(t Type) {
	divisors := slices.Concat(boundaries(t), numbers(t.Bits, 4, 5, 6, -8, 14, 19, 100, 641, 1000000007))
	divisors = distinct(divisors, t.Bits).where(isNonzero)
	mostNegative := pow2(t.Bits - 1)
	minusOne := wrap(big.NewInt(-1), t.Bits)
	for _, name := range []string{"udiv", "urem", "sdiv", "srem"} {
		signed := name[0] == 's'
		o := instruction(name, t)
		o.valid = func(x []*big.Int) bool {
			dividend, divisor := x[0], x[1]
			overflows := signed && equal(dividend, mostNegative) && equal(divisor, minusOne)
			return isNonzero(divisor) && !overflows
		}
		s.addAll(o)
		s.addSplats(o, divisors)
	}
}

// addSplats adds a form for each value as the last operand, if the type is native.
func (s *suite) addSplats(o operation, values pool) {
	if !native(o.operands[0].Type) {
		return
	}
	for _, value := range values {
		s.addSplat(o, value)
	}
}

func (s *suite) integerIntrinsics() {
	for _, t := range allInts {
		s.bitIntrinsics(t)
		for _, name := range []string{"smin", "smax", "umin", "umax", "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat"} {
			o := intrinsic(name, t, of(t, t))
			s.addLive(o)
			s.addConstant(o, 1, 0)
		}
		for _, name := range []string{"sshl.sat", "ushl.sat"} {
			s.addLive(intrinsic(name, t, []operand{{Type: t}, {t, below(t.Bits, t.Bits)}}))
		}
		for _, name := range []string{"scmp", "ucmp"} {
			for _, bits := range []int{2, 8, 32} {
				o := intrinsic(name, t.asInt(bits), of(t, t))
				o.name += fmt.Sprint("/i", bits)
				s.add(o)
			}
		}
		s.addLive(intrinsic("abs", t, of(t), "i1 false"))
		// With "i1 true", the most negative value gives poison.
		negatable := boundaries(t).where(func(x *big.Int) bool { return !equal(x, pow2(t.Bits-1)) })
		s.add(intrinsic("abs", t, []operand{{t, negatable}}, "i1 true"))
		for _, name := range []string{"sadd", "uadd", "ssub", "usub", "smul", "umul"} {
			s.withOverflow(name+".with.overflow", t)
		}
	}
	for _, t := range Ints {
		s.add(intrinsic("expect", t, of(t), t.String()+" 1"))
	}
}

func (s *suite) bitIntrinsics(t Type) {
	// Each position of the highest and the lowest set bit matters.
	values := slices.Clone(boundaries(t))
	for bit := 0; bit < t.Bits; bit += 1 + bit/64 {
		values = append(values, pow2(bit))
	}
	for _, name := range []string{"ctpop", "bitreverse", "bswap"} {
		if name != "bswap" || t.Bits%16 == 0 {
			s.addLive(intrinsic(name, t, []operand{{t, values}}))
		}
	}
	for _, name := range []string{"ctlz", "cttz"} {
		s.addLive(intrinsic(name, t, []operand{{t, values}}, "i1 false"))
		s.addLive(intrinsic(name, t, []operand{{t, values.where(isNonzero)}}, "i1 true")) // zero is poison
	}
	amounts := operand{t, slices.Concat(below(t.Bits, t.Bits), boundaries(t))}
	for _, name := range []string{"fshl", "fshr"} {
		s.addAll(intrinsic(name, t, []operand{{Type: t}, {Type: t}, amounts}))
		rotate := operation{
			name:     name + ".rotate/" + t.Short(),
			operands: []operand{{Type: t}, amounts},
			result:   t,
			body:     "%r = call $R @llvm." + name + "($A %a, $A %a, $A %b)",
		}
		s.addLive(rotate)
		s.addConstant(rotate, 1, 1)
	}
}

// withOverflow adds an intrinsic that returns a value and a flag: each alone, and a branch on the flag.
func (s *suite) withOverflow(intrinsicName string, t Type) {
	name := intrinsicName + "/" + t.Short()
	pair := fmt.Sprintf("{%s, %s}", t, t.asInt(1))
	afterCall := func(rest string) string {
		return fill("%pair = call $PAIR @llvm.$NAME($A %a, $A %b)\n"+rest, "$PAIR", pair, "$NAME", intrinsicName)
	}
	s.add(operation{
		name:     name,
		operands: of(t, t),
		result:   t,
		body:     afterCall("%r = extractvalue $PAIR %pair, 0"),
	})
	flag := operation{
		name:     name + "/flag",
		operands: of(t, t),
		result:   t.asInt(1),
		body:     afterCall("%r = extractvalue $PAIR %pair, 1"),
	}
	s.addLive(flag)
	s.addConstant(flag, 1, 0)
	if t.Lanes > 0 {
		return
	}
	s.addAll(operation{
		name:     name + "/branch",
		operands: of(t, t),
		result:   t,
		body: afterCall(`%value = extractvalue $PAIR %pair, 0
			%flag = extractvalue $PAIR %pair, 1
			br i1 %flag, label %over, label %join
			over:
			%inverse = xor $A %value, -1
			br label %join
			join:
			%r = phi $A [%value, %entry], [%inverse, %over]`),
	})
}

// fixedPoint expects results to round down, as llc's do. LLVM leaves the direction open, but the two
// sides of a hybrid must agree.
func (s *suite) fixedPoint() {
	types := append(ints(7, 8, 16, 24, 32, 64, 128), Int(16).Times(8), Int(32).Times(4), Int(32).Times(3))
	for _, t := range types {
		for _, name := range []string{"smul.fix", "umul.fix", "sdiv.fix", "udiv.fix"} {
			for _, scale := range []int{0, 2, t.Bits / 2, t.Bits - 1} {
				s.fixedPointOf(name, t, scale)
			}
		}
	}
}

func (s *suite) fixedPointOf(name string, t Type, scale int) {
	signed := name[0] == 's'
	divides := strings.Contains(name, "div")
	immediate := fmt.Sprint("i32 ", scale)

	saturating := intrinsic(name+".sat", t, of(t, t), immediate)
	saturating.valid = func(x []*big.Int) bool { return !divides || isNonzero(x[1]) }
	s.add(saturating)

	// The plain form must not overflow.
	plain := intrinsic(name, t, of(t, t), immediate)
	plain.valid = func(x []*big.Int) bool {
		a, b := number(x[0], t.Bits, signed), number(x[1], t.Bits, signed)
		result := new(big.Int)
		if !divides {
			result.Mul(a, b)
			result.Rsh(result, uint(scale))
			return fits(result, t.Bits, signed)
		}
		if b.Sign() == 0 {
			return false
		}
		result.Lsh(a, uint(scale))
		result.Quo(result, b)
		// Quo rounds towards zero, so a signed result may be one less.
		fitsRoundedDown := !signed || fits(plus(result, -1), t.Bits, true)
		return fits(result, t.Bits, signed) && fitsRoundedDown
	}
	s.add(plain)
}
