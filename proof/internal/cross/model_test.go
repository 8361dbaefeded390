package cross

import (
	"math"
	"math/big"
	"testing"
)

// The model overrules llc, so it is checked against Go's own conversions.
func TestModelRoundsAsGoDoes(t *testing.T) {
	narrow := floatToFloat(Float(64), Float(32))
	for _, x := range floatFormats[64].conversions() {
		want := math.Float32bits(float32(math.Float64frombits(x.Uint64())))
		if got := narrow([]*big.Int{x}); got != nil && got.Uint64() != uint64(want) {
			t.Errorf("double %#x became float %#x, want %#x", x, got, want)
		}
	}
	convert := intToFloat(Int(64), Float(64), true)
	for _, x := range ties(64, floatFormats[64]) {
		want := math.Float64bits(float64(int64(x.Uint64())))
		if got := convert([]*big.Int{x}); got.Uint64() != want {
			t.Errorf("i64 %#x became double %#x, want %#x", x, got, want)
		}
	}
}
