package cross

import (
	"fmt"
	"math/big"
	"slices"
)

func (s *suite) floatArithmetic() {
	for _, t := range allFloats {
		for _, name := range []string{"fadd", "fsub", "fmul", "fdiv", "frem"} {
			s.addAll(instruction(name, t))
		}
		s.addLive(operation{name: "fneg/" + t.Short(), operands: of(t), result: t, body: "%r = fneg $A %a"})
		s.add(operation{name: "freeze/" + t.Short(), operands: of(t), result: t, body: "%r = freeze $A %a"})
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
			o := intrinsic(name, t, of(t, t))
			o.slack = anyNaNOrZero
			s.addAll(o)
		}
		s.addAll(intrinsic("minimum", t, of(t, t)))
		s.addAll(intrinsic("maximum", t, of(t, t)))
		// Fusing is optional, so the products must be exact.
		small := operand{t, format.exactly(1, -1, 0.5, 3, -2.5, 7, 12)}
		s.addLive(intrinsic("fmuladd", t, []operand{small, small, {Type: t}}))

		classes := operand{t, append(slices.Clone(boundaries(t)), format.pack(false, format.special(), big.NewInt(1)))}
		for _, mask := range []int{0, 1, 2, 3, 4, 8, 16, 32, 64, 128, 256, 512, 96, 144, 264, 504, 516, 519, 60, 960, 1020, 682, 1023} {
			if t.Lanes == 0 || native(t) || mask == 519 || mask == 682 {
				s.add(intrinsic("is.fpclass", t.asInt(1), []operand{classes}, fmt.Sprint("i32 ", mask)))
			}
		}
	}
}

// libm covers the intrinsics that are calls: both sides reach the same library, so they agree to the bit.
func (s *suite) libm(t Type) {
	if t.Lanes > 4 {
		return
	}
	for _, name := range []string{"sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "exp", "exp2", "exp10", "log", "log2", "log10"} {
		s.add(intrinsic(name, t, of(t)))
	}
	s.addLive(intrinsic("pow", t, of(t, t)))
	s.addLive(intrinsic("fma", t, of(t, t, t)))
	s.add(intrinsic("powi", t, []operand{{Type: t}, {Int(32), numbers(32, 0, 1, 2, 3, -1, -2, 10)}}))
	s.add(intrinsic("ldexp", t, []operand{{Type: t}, {t.asInt(32), numbers(32, 0, 1, -1, 10, -24, 200, -1074, 20000, -1<<31)}}))

	format := floatFormats[t.Bits]
	finite := []operand{{t, boundaries(t).where(func(x *big.Int) bool { return format.truncated(x) != nil })}}
	pair := fmt.Sprintf("{%s, %s}", t, t.asInt(32))
	for field, result := range []Type{t, t.asInt(32)} {
		s.add(operation{
			name: fmt.Sprintf("frexp/%s/%d", t.Short(), field), operands: finite, result: result,
			body: fmt.Sprintf("%%pair = call %[1]s @llvm.frexp($A %%a)\n%%r = extractvalue %[1]s %%pair, %d", pair, field),
		})
	}
	for _, name := range []string{"lrint", "llrint", "lround", "llround"} {
		bits := 64
		if name[1] != 'l' {
			bits = s.pointer.Bits
		}
		inRange := format.conversions().where(func(x *big.Int) bool {
			n := format.truncated(x)
			return n != nil && fits(plus(n, 1), bits, true) && fits(plus(n, -1), bits, true)
		})
		if t.Lanes == 0 || name == "lrint" || name == "llrint" {
			s.add(intrinsic(name, t.asInt(bits), []operand{{t, inRange}}))
		}
	}
}
