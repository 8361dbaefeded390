package cross

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
)

func (s *suite) floatArithmetic() {
	for _, t := range allFloats {
		for _, name := range []string{"fadd", "fsub", "fmul", "fdiv", "frem"} {
			s.addAll(instruction(name, t))
		}
		s.addLive(unary("fneg", t))
		s.add(unary("freeze", t))
	}
}

func (s *suite) floatIntrinsics() {
	for _, t := range allFloats {
		format := floatFormats[t.Bits]
		wide := []operand{{t, format.conversions()}}
		for _, name := range []string{"sqrt", "floor", "ceil", "trunc", "rint", "nearbyint", "round", "roundeven"} {
			s.addLive(intrinsic(name, t, wide))
		}
		s.libm(t)
		for _, o := range []operation{intrinsic("fabs", t, of(t)), intrinsic("copysign", t, of(t, t))} {
			o.slack = exactBits
			s.addAll(o)
		}
		for _, name := range []string{"minnum", "maxnum"} {
			o := intrinsic(name, t, []operand{s.withQuietNaNs(t), s.withQuietNaNs(t)})
			o.slack = anyNaNOrZero
			s.addAll(o)
		}
		s.addAll(intrinsic("minimum", t, of(t, t)))
		s.addAll(intrinsic("maximum", t, of(t, t)))
		// Fusing is optional, so the products must be exact.
		small := operand{t, format.exactly(1, -1, 0.5, 3, -2.5, 7, 12)}
		s.addLive(intrinsic("fmuladd", t, []operand{small, small, {Type: t}}))
		s.classTests(t)
	}
}

// withQuietNaNs is an operand whose NaNs are quiet on the target. MIPS gives the quiet bit the opposite meaning.
func (s *suite) withQuietNaNs(t Type) operand {
	if !s.target.IsMIPS() {
		return operand{Type: t}
	}
	format := floatFormats[t.Bits]
	values := format.exactly(1, -1, 0.5, -2.5, 3, 255.5, -129)
	for _, negative := range []bool{false, true} {
		zero := format.pack(negative, 0, new(big.Int))
		infinity := format.pack(negative, format.special(), new(big.Int))
		values = append(values, zero, infinity, format.pack(negative, format.special(), big.NewInt(1)))
	}
	return operand{t, values}
}

// classTests adds llvm.is.fpclass, whose mask has a bit for each class of value.
func (s *suite) classTests(t Type) {
	masks := []int{0, 1, 2, 3, 4, 8, 16, 32, 64, 128, 256, 512, 96, 144, 264, 504, 516, 519, 60, 960, 1020, 682, 1023}
	if t.Lanes > 0 && !native(t) {
		masks = []int{519, 682} // not finite, and every other class
	}
	format := floatFormats[t.Bits]
	signallingNaN := format.pack(false, format.special(), big.NewInt(1))
	classes := operand{t, slices.Concat(boundaries(t), pool{signallingNaN})}
	for _, mask := range masks {
		s.add(intrinsic("is.fpclass", t.asInt(1), []operand{classes}, fmt.Sprint("i32 ", mask)))
	}
}

// libm covers the intrinsics that are calls: both sides reach the same library, so they agree to the bit.
func (s *suite) libm(t Type) {
	if t.Lanes > 4 {
		return
	}
	const functions = "sin cos tan asin acos atan sinh cosh tanh exp exp2 exp10 log log2 log10"
	for name := range strings.FieldsSeq(functions) {
		s.add(intrinsic(name, t, of(t)))
	}
	s.addLive(intrinsic("pow", t, of(t, t)))
	s.addLive(intrinsic("fma", t, of(t, t, t)))
	powers := operand{Int(32), numbers(32, 0, 1, 2, 3, -1, -2, 10)}
	s.add(intrinsic("powi", t, []operand{{Type: t}, powers}))
	exponents := operand{t.asInt(32), numbers(32, 0, 1, -1, 10, -24, 200, -1074, 20000, -1<<31)}
	s.add(intrinsic("ldexp", t, []operand{{Type: t}, exponents}))
	s.frexp(t)
	s.roundingsToInt(t)
}

func (s *suite) frexp(t Type) {
	if !s.isX86 && t == Float(64).Times(1) {
		return // for AArch64, llc 22 never finishes
	}
	const body = `%pair = call $PAIR @llvm.frexp($A %a)
		%r = extractvalue $PAIR %pair, $FIELD`
	finite := operand{t, boundaries(t).where(floatFormats[t.Bits].isFinite)}
	pair := fmt.Sprintf("{%s, %s}", t, t.asInt(32))
	for field, result := range []Type{t, t.asInt(32)} {
		s.add(operation{
			name:     fmt.Sprintf("frexp/%s/%d", t.Short(), field),
			operands: []operand{finite},
			result:   result,
			body:     fill(body, "$PAIR", pair, "$FIELD", field),
		})
	}
}

// roundingsToInt adds the intrinsics that return a long or a long long.
func (s *suite) roundingsToInt(t Type) {
	names := []string{"lrint", "llrint"}
	if t.Lanes == 0 {
		names = append(names, "lround", "llround")
	}
	format := floatFormats[t.Bits]
	for _, name := range names {
		width := s.pointer.Bits
		if strings.HasPrefix(name, "ll") {
			width = 64
		}
		// The result must fit whichever way the value is rounded.
		inRange := format.conversions().where(func(x *big.Int) bool {
			n := format.truncated(x)
			return n != nil && fits(plus(n, 1), width, true) && fits(plus(n, -1), width, true)
		})
		s.add(intrinsic(name, t.asInt(width), []operand{{t, inRange}}))
	}
}
