package native

import (
	"bytes"
	"cmp"
	"math"
	"math/big"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

func builtin[F any](t *testing.T, name string) F {
	target, _ := Builtin(name)
	s, err := NewSignature(reflect.TypeFor[F]())
	if err != nil {
		t.Fatal(err)
	}
	return Bind[F](Routine{Entry: target.Address, Lease: new(Lease), Explain: func(err error) error { return err }}, s)
}

func TestMemoryRoutinesMatchGo(t *testing.T) {
	memmove := builtin[func(to, from *byte, n int) *byte](t, "memmove")
	memset := builtin[func(to *byte, value int32, n int) *byte](t, "memset")
	memcmp := builtin[func(a, b *byte, n int) int32](t, "memcmp")
	random := rand.New(rand.NewPCG(1, 2))
	original := make([]byte, 8192)
	for i := range original {
		original[i] = byte(random.Int())
	}
	for range 20_000 {
		n := random.IntN(1 << random.IntN(13))
		to, from := random.IntN(1<<random.IntN(13)), random.IntN(1<<random.IntN(13))
		got, want := slices.Clone(original), slices.Clone(original)
		copy(want[to:to+n], want[from:])
		if memmove(&got[to], &got[from], n) != &got[to] || !bytes.Equal(got, want) {
			t.Fatalf("memmove of %d bytes from %d to %d is wrong", n, from, to)
		}
		got[to+random.IntN(n+1)] = byte(random.Int())
		order := memcmp(&got[to], &want[to], n)
		if cmp.Compare(order, 0) != bytes.Compare(got[to:][:n], want[to:][:n]) {
			t.Fatalf("memcmp of %d bytes gives %d", n, order)
		}
		value := random.Int32()
		copy(got, want)
		copy(want[to:], bytes.Repeat([]byte{byte(value)}, n))
		if memset(&got[to], value, n) != &got[to] || !bytes.Equal(got, want) {
			t.Fatalf("memset of %d bytes at %d is wrong", n, to)
		}
	}
}

func TestFusedMulAddRoundsOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	exact := func(x float32) *big.Float { return big.NewFloat(float64(x)).SetPrec(1000) }
	// Factors of few bits make ties, which a tiny addend must break.
	short := func() float32 { return float32(random.IntN(1<<13)|1) - 1<<12 }
	for range 20_000 {
		x, y := short()*2+1, short()*2+1
		z := float32(math.Ldexp(random.NormFloat64(), 10-random.IntN(80)))
		sum := exact(x)
		want, _ := sum.Add(sum.Mul(sum, exact(y)), exact(z)).Float32()
		if got := fusedMulAdd32(x, y, z); got != want {
			t.Fatalf("%v*%v + %v is %v, not %v", x, y, z, got, want)
		}
	}
}
