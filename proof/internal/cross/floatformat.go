package cross

import (
	"math"
	"math/big"
	"slices"
)

// floatFormat describes a binary format. The precision counts the leading bit, which only x87 stores.
type floatFormat struct {
	name                          string
	bits, exponentBits, precision int
}

var floatFormats = map[int]floatFormat{
	16:  {name: "half", bits: 16, exponentBits: 5, precision: 11},
	32:  {name: "float", bits: 32, exponentBits: 8, precision: 24},
	64:  {name: "double", bits: 64, exponentBits: 11, precision: 53},
	80:  {name: "x86_fp80", bits: 80, exponentBits: 15, precision: 64},
	128: {name: "fp128", bits: 128, exponentBits: 15, precision: 113},
}

func (f floatFormat) bias() int { return 1<<(f.exponentBits-1) - 1 }

// special is the biased exponent of the infinities and NaNs.
func (f floatFormat) special() int { return 1<<f.exponentBits - 1 }

// exponentShift is the position of the exponent's lowest bit.
func (f floatFormat) exponentShift() uint { return uint(f.bits - 1 - f.exponentBits) }

// pack encodes a sign, a biased exponent and the low bits of fraction.
func (f floatFormat) pack(negative bool, exponent int, fraction *big.Int) *big.Int {
	x := new(big.Int).Lsh(big.NewInt(int64(exponent)), f.exponentShift())
	x.Or(x, wrap(fraction, f.precision-1))
	if f.bits == 80 && exponent != 0 {
		x.SetBit(x, 63, 1) // the leading bit
	}
	if negative {
		x.SetBit(x, f.bits-1, 1)
	}
	return x
}

func (f floatFormat) unpack(x *big.Int) (exponent int, fraction *big.Int) {
	signAndExponent := new(big.Int).Rsh(x, f.exponentShift())
	exponent = int(signAndExponent.Int64()) & f.special()
	return exponent, wrap(x, f.precision-1)
}

func (f floatFormat) isNaN(x *big.Int) bool {
	exponent, fraction := f.unpack(x)
	return exponent == f.special() && fraction.Sign() != 0
}

func (f floatFormat) isFinite(x *big.Int) bool {
	exponent, _ := f.unpack(x)
	return exponent != f.special()
}

func (f floatFormat) isZero(x *big.Int) bool { return wrap(x, f.bits-1).Sign() == 0 }

// exactly encodes numbers that are normal and exact in every format.
func (f floatFormat) exactly(values ...float64) pool {
	const halfPrecision = 11
	var p pool
	for _, v := range values {
		mantissa, exponent := math.Frexp(math.Abs(v))
		significand := big.NewInt(int64(mantissa * (1 << halfPrecision)))
		fraction := significand.Lsh(significand, uint(f.precision-halfPrecision))
		p = append(p, f.pack(v < 0, exponent-1+f.bias(), fraction))
	}
	return p
}

// boundaries has quiet NaNs only: LLVM leaves much about signalling ones open.
func (f floatFormat) boundaries() pool {
	zero := new(big.Int)
	one := big.NewInt(1)
	ones := big.NewInt(-1)
	p := f.exactly(1, -1, 0.5, -0.5, 1.5, 2.5, -2.5, -3.5, 0.75, 3, 255.5, -129)
	for _, negative := range []bool{false, true} {
		p = append(p,
			f.pack(negative, 0, zero),
			f.pack(negative, 0, one),                           // the smallest subnormal
			f.pack(negative, f.special()-1, ones),              // the largest finite number
			f.pack(negative, f.special(), zero),                // infinity
			f.pack(negative, f.special(), pow2(f.precision-2)), // a quiet NaN
		)
	}
	p = append(p,
		f.pack(false, 0, ones),                     // the largest subnormal
		f.pack(false, 1, zero),                     // the smallest normal number
		f.pack(false, f.bias()-2, ones),            // just below a half
		f.pack(false, f.bias()+f.precision-1, one), // an odd integer with no bits for a fraction
		f.pack(true, f.bias()+f.precision-2, ones), // the most negative number that has a fraction
	)
	rng := Seeded(f.name)
	for _, exponent := range []int{-3, 0, 4, 9} {
		p = append(p, f.pack(exponent == 4, f.bias()+exponent, randomBits(rng, f.precision)))
	}
	return p
}

// conversions adds the edges of integer ranges, and the ties and limits of narrower formats.
func (f floatFormat) conversions() pool {
	p := slices.Clone(boundaries(Float(f.bits)))
	exponents := []int{
		-1074, -149, -127, -25, -24, -15,
		2, 6, 7, 8, 15, 16, 23, 24, 31, 32, 33, 62, 63, 64, 95, 127, 128, 255, 999,
	}
	for _, n := range exponents {
		if n > f.bias() || n <= 1-f.bias() {
			continue
		}
		for _, negative := range []bool{false, true} {
			power := f.pack(negative, f.bias()+n, new(big.Int))
			justBelow := f.pack(negative, f.bias()+n-1, big.NewInt(-1))
			justAbove := f.pack(negative, f.bias()+n, big.NewInt(1))
			p = append(p, power, justBelow, justAbove)
		}
	}
	for _, narrower := range []int{11, 24, 53, 64} {
		if narrower < f.precision {
			tie := pow2(f.precision - 1 - narrower)
			p = append(p, f.pack(false, f.bias(), tie), f.pack(false, f.bias(), plus(tie, 1)))
		}
	}
	return p
}
