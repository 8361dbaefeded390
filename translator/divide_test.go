package translator

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A division is one operation by a constant, with dividends for which it is defined. The numbers are
// zero-extended from width bits.
type division struct {
	op        string
	width     int
	divisor   uint64
	dividends []uint64
}

func (d *division) mask() uint64          { return 1<<d.width - 1 }
func (d *division) signed(n uint64) int64 { return int64(n) << (64 - d.width) >> (64 - d.width) }

// result is Go's answer, if LLVM defines one.
func (d *division) result(dividend uint64) (n uint64, isDefined bool) {
	quotient, remainder := dividend/d.divisor, dividend%d.divisor
	if a, b := d.signed(dividend), d.signed(d.divisor); d.op[0] == 's' {
		if b == -1 && dividend == 1<<(d.width-1) {
			return 0, false
		}
		quotient, remainder = uint64(a/b), uint64(a%b)
	}
	if strings.HasSuffix(d.op, "rem") {
		return remainder & d.mask(), true
	}
	return quotient & d.mask(), remainder == 0 || !strings.HasSuffix(d.op, "exact")
}

// chooseDividends takes the multiples nearest to the ends of both ranges, where a reciprocal is
// least exact, and their neighbours.
func (d *division) chooseDividends(random *rand.Rand) {
	top := uint64(1) << (d.width - 1)
	magnitude := d.divisor
	if d.op[0] == 's' && d.divisor >= top {
		magnitude = -d.divisor & d.mask()
	}
	some := random.Uint64() & d.mask()
	multipleBelow := func(n uint64) uint64 { return n / magnitude * magnitude }
	for _, near := range []uint64{
		0, magnitude, -magnitude, top,
		multipleBelow(top - 1), -multipleBelow(top), multipleBelow(d.mask()),
		some, multipleBelow(some / 2),
	} {
		for _, n := range []uint64{near - 1, near, near + 1} {
			if _, isDefined := d.result(n & d.mask()); isDefined {
				d.dividends = append(d.dividends, n&d.mask())
			}
		}
	}
}

// chooseDivisors takes small ones, those around powers of two, a few random ones, and their negations.
func chooseDivisors(random *rand.Rand, width int) []uint64 {
	top := uint64(1) << (width - 1)
	mask := 2*top - 1
	chosen := []uint64{
		1, 2, 3, 5, 6, 7, 10, 14, 19, 28, 641, 1e9 + 7,
		1 << 31, 1<<32 - 1, 1<<32 + 1,
		top/2 - 1, top / 2, top/2 + 1, top - 1, top,
	}
	for range 8 {
		n := random.Uint64() >> (64 - width)
		chosen = append(chosen, n>>random.IntN(width))
	}
	var divisors []uint64
	for _, n := range chosen {
		if n&mask != 0 {
			divisors = append(divisors, n&mask, -n&mask)
		}
	}
	slices.Sort(divisors)
	return slices.Compact(divisors)
}

func divisions() (all []division) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, width := range []int{2, 7, 8, 16, 24, 32, 33, 64} {
		for _, divisor := range chooseDivisors(random, width) {
			for _, op := range []string{"udiv", "sdiv", "urem", "srem", "udiv exact", "sdiv exact"} {
				d := division{op: op, width: width, divisor: divisor}
				d.chooseDividends(random)
				all = append(all, d)
			}
		}
	}
	return all
}

// divisionProgram prints each result on a line. The dividends have garbage above their width.
func divisionProgram(t *testing.T, all []division) string {
	const garbage = 0xa5a5a5a5a5a5a5a5
	var functions []fields
	for _, d := range all {
		var dividends []string
		for _, n := range d.dividends {
			dividends = append(dividends, fmt.Sprint("i64 ", int64(n|garbage&^d.mask())))
		}
		function := fields{"Op": d.op, "Width": d.width, "Divisor": d.signed(d.divisor), "Dividends": dividends}
		functions = append(functions, function)
	}
	return render(t, "divisions", fields{"Divisions": functions})
}

func TestDivisionByConstants(t *testing.T) {
	all := divisions()
	module := assemble(t, 19, divisionProgram(t, all))
	for _, options := range levelsAndTargets {
		t.Run(nameOf(options), func(t *testing.T) {
			output := linkAndRun(t, options.Target, translate(t, module, options))
			lines := strings.Split(string(output), "\n")
			for _, d := range all {
				for _, dividend := range d.dividends {
					if want, _ := d.result(dividend); lines[0] != strconv.FormatUint(want, 16) {
						operation := fmt.Sprintf("%s i%d %#x, %#x", d.op, d.width, dividend, d.divisor)
						t.Fatalf("%s is 0x%s, want %#x", operation, lines[0], want)
					}
					lines = lines[1:]
				}
			}
		})
	}
}
