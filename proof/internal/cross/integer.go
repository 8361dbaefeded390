package cross

import (
	"fmt"
	"math/big"
	"slices"
)

// native says whether the machine has arithmetic of t's own, where constants get special treatment.
func native(t Type) bool {
	return t == t.container() && (t.Lanes == 0 && t.Bits <= 128 || t.Bits <= 64 && t.totalBits() == 128)
}

func (s *suite) integerArithmetic() {
	for _, t := range allInts {
		for _, name := range []string{"add", "sub", "mul", "and", "or", "xor"} {
			o := instruction(name, t)
			s.addAll(o)
			s.addSplats(o, numbers(t.Bits, 0, 1, -1, 2, 3, 5, 9, 127, 128, -128, 255, 0xffff, 1<<31-1, 1<<31, -1<<31, 1<<32-1))
		}
		for _, name := range []string{"shl", "lshr", "ashr"} {
			o := instruction(name, t)
			o.operands[1].pool = below(t.Bits, t.Bits)
			s.addAll(o)
			s.addSplats(o, numbers(t.Bits, 0, 1, 7, 8, 15, 16, 31, 32, 33, 63, 64, 65, 127).where(func(x *big.Int) bool { return x.Cmp(big.NewInt(int64(t.Bits))) < 0 }))
		}
		for _, name := range []string{"udiv", "urem", "sdiv", "srem"} {
			o := instruction(name, t)
			signed := name[0] == 's'
			o.valid = func(x []*big.Int) bool {
				return x[1].Sign() != 0 && (!signed || x[0].Cmp(pow2(t.Bits-1)) != 0 || number(x[1], t.Bits, true).Cmp(big.NewInt(-1)) != 0)
			}
			s.addAll(o)
			divisors := slices.Concat(boundaries(t), numbers(t.Bits, 4, 5, 6, -8, 14, 19, 100, 641, 1000000007))
			s.addSplats(o, distinct(divisors, t.Bits).where(func(x *big.Int) bool { return x.Sign() != 0 }))
		}
		s.addLive(operation{name: "freeze/" + t.Short(), operands: of(t), result: t, body: "%r = freeze $A %a"})
	}
}

func (s *suite) addSplats(o operation, values pool) {
	if native(o.operands[0].Type) {
		for _, value := range values {
			s.addSplat(o, value)
		}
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
		s.add(intrinsic("abs", t, []operand{{t, boundaries(t).where(func(x *big.Int) bool { return x.Cmp(pow2(t.Bits-1)) != 0 })}}, "i1 true"))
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
	single := slices.Clone(boundaries(t))
	for bit := 0; bit < t.Bits; bit += 1 + bit/64 {
		single = append(single, pow2(bit))
	}
	for _, name := range []string{"ctpop", "bitreverse", "bswap"} {
		if name != "bswap" || t.Bits%16 == 0 {
			s.addLive(intrinsic(name, t, []operand{{t, single}}))
		}
	}
	for _, name := range []string{"ctlz", "cttz"} {
		s.addLive(intrinsic(name, t, []operand{{t, single}}, "i1 false"))
		s.addLive(intrinsic(name, t, []operand{{t, single.where(func(x *big.Int) bool { return x.Sign() != 0 })}}, "i1 true"))
	}
	amounts := operand{t, slices.Concat(below(t.Bits, t.Bits), boundaries(t))}
	for _, name := range []string{"fshl", "fshr"} {
		s.addAll(intrinsic(name, t, []operand{{Type: t}, {Type: t}, amounts}))
		rotate := operation{
			name: name + ".rotate/" + t.Short(), operands: []operand{{Type: t}, amounts}, result: t,
			body: "%r = call $R @llvm." + name + "($A %a, $A %a, $A %b)",
		}
		s.addLive(rotate)
		s.addConstant(rotate, 1, 1)
	}
}

func (s *suite) withOverflow(name string, t Type) {
	pair := fmt.Sprintf("{%s, %s}", t, t.asInt(1))
	call := fmt.Sprintf("%%pair = call %s @llvm.%s($A %%a, $A %%b)\n", pair, name)
	value := operation{name: name + "/" + t.Short(), operands: of(t, t), result: t, body: call + "%r = extractvalue " + pair + " %pair, 0"}
	s.add(value)
	flag := operation{name: value.name + "/flag", operands: of(t, t), result: t.asInt(1), body: call + "%r = extractvalue " + pair + " %pair, 1"}
	s.addLive(flag)
	s.addConstant(flag, 1, 0)
	if t.Lanes == 0 {
		value.name += "/branch"
		value.body = call + fmt.Sprintf(`%%value = extractvalue %[1]s %%pair, 0
			%%flag = extractvalue %[1]s %%pair, 1
			br i1 %%flag, label %%over, label %%join
			over:
			%%inverse = xor $A %%value, -1
			br label %%join
			join:
			%%r = phi $A [%%value, %%entry], [%%inverse, %%over]`, pair)
		s.addAll(value)
	}
}

// fixedPoint expects llc's rounding, downwards. LLVM leaves the direction open, but the two
// halves of a hybrid must agree.
func (s *suite) fixedPoint() {
	for _, t := range []Type{Int(7), Int(8), Int(16), Int(24), Int(32), Int(64), Int(128), Int(16).Times(8), Int(32).Times(4), Int(32).Times(3)} {
		for _, name := range []string{"smul.fix", "umul.fix", "sdiv.fix", "udiv.fix"} {
			for _, scale := range []int{0, 2, t.Bits / 2, t.Bits - 1} {
				signed, divides := name[0] == 's', name[1] == 'd'
				immediate := fmt.Sprint("i32 ", scale)
				saturating := intrinsic(name+".sat", t, of(t, t), immediate)
				saturating.valid = func(x []*big.Int) bool { return !divides || x[1].Sign() != 0 }
				s.add(saturating)
				plain := intrinsic(name, t, of(t, t), immediate)
				plain.valid = func(x []*big.Int) bool {
					a, b, r := number(x[0], t.Bits, signed), number(x[1], t.Bits, signed), new(big.Int)
					if !divides {
						return fits(r.Rsh(r.Mul(a, b), uint(scale)), t.Bits, signed)
					}
					return b.Sign() != 0 && fits(r.Quo(r.Lsh(a, uint(scale)), b), t.Bits, signed) && (!signed || fits(plus(r, -1), t.Bits, true))
				}
				s.add(plain)
			}
		}
	}
}
