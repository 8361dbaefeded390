package translator

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A division is one operation by a constant, with dividends for which it is defined. All numbers
// are the bits of a width.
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
	top, magnitude := uint64(1)<<(d.width-1), d.divisor
	if d.op[0] == 's' && d.divisor >= top {
		magnitude = -d.divisor & d.mask()
	}
	some := random.Uint64() & d.mask()
	for _, near := range []uint64{0, magnitude, -magnitude, top, (top - 1) / magnitude * magnitude, -(top / magnitude * magnitude), d.mask() / magnitude * magnitude, some, some / 2 / magnitude * magnitude} {
		for _, n := range []uint64{near - 1, near, near + 1} {
			if _, isDefined := d.result(n & d.mask()); isDefined {
				d.dividends = append(d.dividends, n&d.mask())
			}
		}
	}
}

func divisions() (all []division) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, width := range []int{2, 7, 8, 16, 24, 32, 33, 64} {
		top := uint64(1) << (width - 1)
		divisors := []uint64{1, 2, 3, 5, 6, 7, 10, 14, 19, 28, 641, 1e9 + 7, 1 << 31, 1<<32 - 1, 1<<32 + 1, top/2 - 1, top / 2, top/2 + 1, top - 1, top}
		for range 8 {
			divisors = append(divisors, random.Uint64()>>(64-width)>>random.IntN(width))
		}
		for i, n := range divisors {
			divisors[i] = n & (2*top - 1)
			divisors = append(divisors, -n&(2*top-1))
		}
		slices.Sort(divisors)
		for _, divisor := range slices.DeleteFunc(slices.Compact(divisors), func(n uint64) bool { return n == 0 }) {
			for _, op := range []string{"udiv", "sdiv", "urem", "srem", "udiv exact", "sdiv exact"} {
				d := division{op: op, width: width, divisor: divisor}
				d.chooseDividends(random)
				all = append(all, d)
			}
		}
	}
	return all
}

// divisionProgram prints each result on a line. The dividends have set bits above their width.
func divisionProgram(all []division) string {
	var text, main strings.Builder
	text.WriteString(`@format = constant [6 x i8] c"%llx\0A\00"
declare i32 @printf(ptr, ...)
define void @each(ptr %f, ptr %dividends, i32 %count) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i64, ptr %dividends, i32 %i
  %n = load i64, ptr %at
  %r = call i64 %f(i64 %n)
  call i32 (ptr, ...) @printf(ptr @format, i64 %r)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}
`)
	for i, d := range all {
		narrow, widen := "trunc", "zext"
		if d.width == 64 {
			narrow, widen = "bitcast", "bitcast"
		}
		fmt.Fprintf(&text, "define i64 @f%d(i64 %%n) {\n%%a = %s i64 %%n to i%d\n%%r = %s i%[3]d %%a, %[5]d\n%%wide = %[6]s i%[3]d %%r to i64\nret i64 %%wide\n}\n",
			i, narrow, d.width, d.op, d.signed(d.divisor), widen)
		var elements []string
		for _, n := range d.dividends {
			elements = append(elements, fmt.Sprint("i64 ", int64(n|0xa5a5a5a5a5a5a5a5&^d.mask())))
		}
		fmt.Fprintf(&text, "@d%d = constant [%d x i64] [%s]\n", i, len(elements), strings.Join(elements, ", "))
		fmt.Fprintf(&main, "call void @each(ptr @f%d, ptr @d%[1]d, i32 %d)\n", i, len(elements))
	}
	return text.String() + "define i32 @main() {\n" + main.String() + "ret i32 0\n}\n"
}

func TestDivisionByConstants(t *testing.T) {
	all := divisions()
	module := assemble(t, 19, divisionProgram(all))
	for _, options := range levelsAndTargets {
		t.Run(nameOf(options), func(t *testing.T) {
			lines := strings.Split(string(linkAndRun(t, options.Target, translate(t, module, options))), "\n")
			for _, d := range all {
				for _, dividend := range d.dividends {
					if want, _ := d.result(dividend); lines[0] != strconv.FormatUint(want, 16) {
						t.Fatalf("%s i%d %#x, %#x is 0x%s, want %#x", d.op, d.width, dividend, d.divisor, lines[0], want)
					}
					lines = lines[1:]
				}
			}
		})
	}
}
