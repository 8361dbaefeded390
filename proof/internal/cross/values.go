package cross

import (
	"fmt"
	"hash/fnv"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
)

// A pool holds the bit patterns that a lane may take.
type pool []*big.Int

func (p pool) pick(rng *rand.Rand) *big.Int { return p[rng.IntN(len(p))] }

func (p pool) where(keep func(*big.Int) bool) pool {
	return slices.DeleteFunc(slices.Clone(p), func(x *big.Int) bool { return !keep(x) })
}

// Seeded gives the same numbers for the same name, so that adding a case changes no other.
func Seeded(name string) *rand.Rand {
	h := fnv.New64a()
	h.Write([]byte(name))
	return rand.New(rand.NewPCG(h.Sum64(), 0))
}

func pow2(n int) *big.Int               { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }
func plus(x *big.Int, n int64) *big.Int { return new(big.Int).Add(x, big.NewInt(n)) }
func wrap(x *big.Int, bits int) *big.Int {
	return new(big.Int).And(x, plus(pow2(bits), -1))
}

// number reads a bit pattern as signed or unsigned.
func number(x *big.Int, bits int, signed bool) *big.Int {
	if signed && x.Bit(bits-1) == 1 {
		return new(big.Int).Sub(x, pow2(bits))
	}
	return x
}

func fits(x *big.Int, bits int, signed bool) bool {
	return number(wrap(x, bits), bits, signed).Cmp(x) == 0
}

func randomBits(rng *rand.Rand, bits int) *big.Int {
	x := new(big.Int)
	for range (bits + 63) / 64 {
		x.Lsh(x, 64).Or(x, new(big.Int).SetUint64(rng.Uint64()))
	}
	return wrap(x, bits)
}

func numbers(bits int, values ...int64) pool {
	var p pool
	for _, v := range values {
		p = append(p, big.NewInt(v))
	}
	return distinct(p, bits)
}

func distinct(p pool, bits int) pool {
	for i := range p {
		p[i] = wrap(p[i], bits)
	}
	slices.SortFunc(p, (*big.Int).Cmp)
	return slices.CompactFunc(p, func(a, b *big.Int) bool { return a.Cmp(b) == 0 })
}

func below(n, bits int) pool {
	var values []int64
	for i := range n {
		if n <= 64 || i < 3 || i >= n-2 || i == n/2 || i < 200 && (i+1)%32 < 3 {
			values = append(values, int64(i))
		}
	}
	return numbers(bits, values...)
}

var boundaryPools sync.Map

// boundaries are the values of t's elements at which code tends to go wrong, and a few random ones.
func boundaries(t Type) pool {
	t = t.elem()
	if known, ok := boundaryPools.Load(t); ok {
		return known.(pool)
	}
	p := intBoundaries(t.Bits)
	if t.Kind == Floating {
		p = floatFormats[t.Bits].boundaries()
	}
	boundaryPools.Store(t, p)
	return p
}

func intBoundaries(bits int) pool {
	p := numbers(bits, 0, 1, 2, 3, 7, 10, -1, -2, -7, -128, -129, int64(bits), int64(bits-1))
	for _, n := range []int{7, 8, 15, 16, 31, 32, 63, 64, 128, bits / 2, bits - 1} {
		if n < bits {
			p = append(p, pow2(n), plus(pow2(n), -1))
		}
	}
	p = append(p, plus(pow2(bits-1), 1))
	rng := Seeded(fmt.Sprint("i", bits))
	for _, n := range []int{bits, bits, bits, bits, bits * 2 / 3, bits / 3} {
		p = append(p, randomBits(rng, n))
	}
	return distinct(p, bits)
}

// ties are integers at and just past the halfway point between two floats, where rounding twice shows.
func ties(bits int, f floatFormat) pool {
	p := slices.Clone(boundaries(Int(bits)))
	for _, top := range []int{f.precision, 31, 62, 63, 64, 100, 127, bits - 2, bits - 1} {
		if top >= f.precision && top < bits {
			for _, odd := range []int64{1, 3} {
				tie := new(big.Int).Lsh(plus(pow2(f.precision), odd), uint(top-f.precision))
				p = append(p, tie, plus(tie, 1), plus(tie, -1), new(big.Int).Neg(plus(tie, 1)))
			}
		}
	}
	return distinct(p, bits)
}

// floatFormat describes a binary format. The precision counts the leading bit, which only x87 stores.
type floatFormat struct {
	name                      string
	bits, exponent, precision int
}

var floatFormats = map[int]floatFormat{
	16: {"half", 16, 5, 11}, 32: {"float", 32, 8, 24}, 64: {"double", 64, 11, 53},
	80: {"x86_fp80", 80, 15, 64}, 128: {"fp128", 128, 15, 113},
}

func (f floatFormat) bias() int    { return 1<<(f.exponent-1) - 1 }
func (f floatFormat) special() int { return 1<<f.exponent - 1 }

func (f floatFormat) pack(negative bool, exponent int, fraction *big.Int) *big.Int {
	x := new(big.Int).Lsh(big.NewInt(int64(exponent)), uint(f.bits-1-f.exponent))
	x.Or(x, wrap(fraction, f.precision-1))
	if f.bits == 80 && exponent != 0 {
		x.SetBit(x, 63, 1)
	}
	if negative {
		x.SetBit(x, f.bits-1, 1)
	}
	return x
}

func (f floatFormat) unpack(x *big.Int) (exponent int, fraction *big.Int) {
	return int(new(big.Int).Rsh(x, uint(f.bits-1-f.exponent)).Int64()) & f.special(), wrap(x, f.precision-1)
}

func (f floatFormat) isNaN(x *big.Int) bool {
	exponent, fraction := f.unpack(x)
	return exponent == f.special() && fraction.Sign() != 0
}

func (f floatFormat) isZero(x *big.Int) bool { return wrap(x, f.bits-1).Sign() == 0 }

// exactly encodes numbers that are normal and exact in every format.
func (f floatFormat) exactly(values ...float64) pool {
	var p pool
	for _, v := range values {
		mantissa, exponent := math.Frexp(math.Abs(v))
		fraction := new(big.Int).Lsh(big.NewInt(int64(mantissa*(1<<11))), uint(f.precision-11))
		p = append(p, f.pack(v < 0, exponent-1+f.bias(), fraction))
	}
	return p
}

// boundaries has quiet NaNs only: LLVM leaves much about signalling ones open.
func (f floatFormat) boundaries() pool {
	zero, ones := new(big.Int), big.NewInt(-1)
	p := f.exactly(1, -1, 0.5, -0.5, 1.5, 2.5, -2.5, -3.5, 0.75, 3, 255.5, -129)
	for _, negative := range []bool{false, true} {
		p = append(p, f.pack(negative, 0, zero), f.pack(negative, 0, big.NewInt(1)), f.pack(negative, f.special()-1, ones),
			f.pack(negative, f.special(), zero), f.pack(negative, f.special(), pow2(f.precision-2)))
	}
	p = append(p, f.pack(false, 0, ones), f.pack(false, 1, zero), f.pack(false, f.bias()-2, ones),
		f.pack(false, f.bias()+f.precision-1, big.NewInt(1)), f.pack(true, f.bias()+f.precision-2, ones))
	rng := Seeded(f.name)
	for _, exponent := range []int{-3, 0, 4, 9} {
		p = append(p, f.pack(exponent == 4, f.bias()+exponent, randomBits(rng, f.precision)))
	}
	return p
}

// conversions adds the edges of integer ranges, and the ties and limits of narrower formats.
func (f floatFormat) conversions() pool {
	p := slices.Clone(boundaries(Float(f.bits)))
	for _, n := range []int{-1074, -149, -127, -25, -24, -15, 2, 6, 7, 8, 15, 16, 23, 24, 31, 32, 33, 62, 63, 64, 95, 127, 128, 255, 999} {
		if n > f.bias() || n <= 1-f.bias() {
			continue
		}
		for _, negative := range []bool{false, true} {
			p = append(p, f.pack(negative, f.bias()+n, new(big.Int)), f.pack(negative, f.bias()+n-1, big.NewInt(-1)),
				f.pack(negative, f.bias()+n, big.NewInt(1)))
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

// literal writes a constant, without its type.
func literal(t Type, lanes []*big.Int) string {
	if t.Lanes > 0 {
		parts := make([]string, t.Lanes)
		for i := range parts {
			parts[i] = fmt.Sprint(t.elem(), " ", literal(t.elem(), lanes[i%len(lanes):]))
		}
		return "<" + strings.Join(parts, ", ") + ">"
	}
	digits := number(lanes[0], t.Bits, true).String()
	if t.Kind == Floating {
		// The parser folds this, which spares us the five notations for floats.
		return fmt.Sprintf("bitcast (i%d %s to %s)", t.Bits, digits, t)
	}
	return digits
}
