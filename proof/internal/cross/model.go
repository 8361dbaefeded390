package cross

import "math/big"

// A model computes a lane's result exactly, or returns nil if it leaves that lane to llc.
// It exists for the operations that every llc gets wrong for some operands.
type model func(lane []*big.Int) *big.Int

// value is the number that x stands for, or nil if it is not finite.
func (f floatFormat) value(x *big.Int) *big.Float {
	exponent, fraction := f.unpack(x)
	if exponent == f.special() {
		return nil
	}
	if exponent > 0 {
		fraction.SetBit(fraction, f.precision-1, 1)
	}
	v := new(big.Float).SetInt(fraction)
	v.SetMantExp(v, max(exponent, 1)-f.bias()-(f.precision-1))
	if x.Bit(f.bits-1) == 1 {
		v.Neg(v)
	}
	return v
}

// truncated is x rounded towards zero, or nil if it is not finite.
func (f floatFormat) truncated(x *big.Int) *big.Int {
	v := f.value(x)
	if v == nil {
		return nil
	}
	n, _ := v.Int(nil)
	return n
}

// nearest rounds v once, with ties to even.
func (f floatFormat) nearest(v *big.Float) *big.Int {
	if v == nil {
		return nil
	}
	exponent := max(v.MantExp(nil)-1+f.bias(), 1)
	// Scale so that the integer part is the significand.
	scaled := new(big.Float).Abs(v)
	scaled.SetMantExp(scaled, f.precision-1-(exponent-f.bias()))
	significand, _ := scaled.Int(nil)
	remainder := scaled.Sub(scaled, new(big.Float).SetInt(significand))
	versusHalf := remainder.Cmp(big.NewFloat(0.5))
	isOdd := significand.Bit(0) == 1
	if versusHalf > 0 || (versusHalf == 0 && isOdd) {
		significand = plus(significand, 1)
	}
	switch {
	case significand.BitLen() < f.precision:
		exponent = 0 // subnormal
	case significand.BitLen() > f.precision:
		exponent++ // rounding carried into a new bit
	}
	if exponent >= f.special() {
		return f.pack(v.Signbit(), f.special(), new(big.Int)) // infinity
	}
	return f.pack(v.Signbit(), exponent, significand)
}

func intToFloat(from, to Type, signed bool) model {
	return func(x []*big.Int) *big.Int {
		exact := new(big.Float).SetInt(number(x[0], from.Bits, signed))
		return floatFormats[to.Bits].nearest(exact)
	}
}

func floatToFloat(from, to Type) model {
	return func(x []*big.Int) *big.Int {
		exact := floatFormats[from.Bits].value(x[0])
		return floatFormats[to.Bits].nearest(exact)
	}
}

func floatToInt(from, to Type) model {
	return func(x []*big.Int) *big.Int {
		exact := floatFormats[from.Bits].truncated(x[0])
		return wrap(exact, to.Bits)
	}
}

// matchesModel reports whether an output is exact in every lane. In a lane that the model leaves out,
// it must match llc's output, theirs.
func (f *Function) matchesModel(row, theirs, output []byte) bool {
	if f.model == nil {
		return false
	}
	result := f.Out.Slots[0]
	llc := result.lanes(theirs[guard:])
	for lane, got := range result.lanes(output[guard:]) {
		var operands []*big.Int
		for _, s := range f.In.Slots {
			lanes := s.lanes(row)
			operands = append(operands, wrap(lanes[lane%len(lanes)], s.valueBits))
		}
		want := f.model(operands)
		if want == nil {
			want = llc[lane]
		}
		if !f.equivalent(result.Type, wrap(want, result.valueBits), wrap(got, result.valueBits)) {
			return false
		}
	}
	return true
}
