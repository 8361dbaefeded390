package cross

import (
	"fmt"
	"hash/fnv"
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

func equal(a, b *big.Int) bool          { return a.Cmp(b) == 0 }
func isNonzero(x *big.Int) bool         { return x.Sign() != 0 }
func pow2(n int) *big.Int               { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }
func plus(x *big.Int, n int64) *big.Int { return new(big.Int).Add(x, big.NewInt(n)) }

// wrap returns the low bits of x, in two's complement.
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

// fits reports whether a number is in the range of an integer type.
func fits(x *big.Int, bits int, signed bool) bool {
	return equal(number(wrap(x, bits), bits, signed), x)
}

func randomBits(rng *rand.Rand, bits int) *big.Int {
	x := new(big.Int)
	for range (bits + 63) / 64 {
		word := new(big.Int).SetUint64(rng.Uint64())
		x.Lsh(x, 64)
		x.Or(x, word)
	}
	return wrap(x, bits)
}

// numbers returns the pool of the given values at a width.
func numbers(bits int, values ...int64) pool {
	var p pool
	for _, v := range values {
		p = append(p, big.NewInt(v))
	}
	return distinct(p, bits)
}

// distinct wraps the values to a width, sorts them and removes duplicates, all in place.
func distinct(p pool, bits int) pool {
	for i := range p {
		p[i] = wrap(p[i], bits)
	}
	slices.SortFunc(p, (*big.Int).Cmp)
	return slices.CompactFunc(p, equal)
}

// below returns the numbers from 0 to n-1 at a width, or the interesting ones if there are many.
func below(n, bits int) pool {
	var values []int64
	for i := range n {
		nearEnd := i < 3 || i >= n-2
		nearWordEdge := i < 200 && (i+1)%32 < 3
		if n <= 64 || nearEnd || i == n/2 || nearWordEdge {
			values = append(values, int64(i))
		}
	}
	return numbers(bits, values...)
}

// boundaryPools caches boundaries, by element type.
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
		if top < f.precision || top >= bits {
			continue
		}
		// A tie has one bit more than the precision, and that bit is set. Its highest bit is at top.
		for _, odd := range []int64{1, 3} {
			tie := new(big.Int).Lsh(plus(pow2(f.precision), odd), uint(top-f.precision))
			above := plus(tie, 1)
			p = append(p, tie, above, plus(tie, -1), new(big.Int).Neg(above))
		}
	}
	return distinct(p, bits)
}

// literal writes a constant, without its type. The lanes repeat if there are too few.
func literal(t Type, lanes []*big.Int) string {
	if t.Lanes > 0 {
		parts := make([]string, t.Lanes)
		for i := range parts {
			lane := lanes[i%len(lanes)]
			parts[i] = fmt.Sprint(t.elem(), " ", literal(t.elem(), pool{lane}))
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
