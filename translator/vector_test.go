package translator

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// A vectorCase is instructions that compute %r from %a and %b, and the bytes that they must give
// for vectorInput.
type vectorCase struct {
	typ, code string
	want      []byte
}

var vectorInput = func() (input [32]byte) {
	for i := range input {
		input[i] = byte(i*73 + 200)
	}
	return input
}()

// shuffles has masks of the shapes that the selector knows, and near misses of them.
func shuffles(random *rand.Rand) (cases []vectorCase) {
	for range 500 {
		n := 8 << random.IntN(2)
		start, step, halves := random.IntN(2*n), random.IntN(3)-1, [2]int{random.IntN(4), random.IntN(4)}
		shape, size := random.IntN(7), 16/n
		// The second source may be the first under another name.
		second, bytes := "%b", len(vectorInput)
		if random.IntN(4) == 0 {
			second, bytes = "%alias", 16
		}
		var picks []string
		var want []byte
		for i := range n {
			pick := [...]int{start + step*i, start + step*i%n, halves[2*i/n]*n/2 + random.IntN(n/2), i + n*random.IntN(2),
				(start + i) % n, 2*i + start%2, (start&^1 + step*(i&^1) + (i^1)%2 + n) % n}[shape]
			if pick < 0 || pick >= 2*n {
				picks, want = append(picks, "i32 undef"), append(want, make([]byte, size)...)
			} else {
				picks, want = append(picks, fmt.Sprint("i32 ", pick)), append(want, vectorInput[pick*size%bytes:][:size]...)
			}
		}
		typ, defined := fmt.Sprintf("<%d x i%d>", n, 8*size), make([]string, n)
		for i, pick := range picks {
			defined[i] = fmt.Sprintf("i%d -1", 8*size)
			if pick == "i32 undef" {
				defined[i] = fmt.Sprintf("i%d 0", 8*size)
			}
		}
		cases = append(cases, vectorCase{typ, fmt.Sprintf("%%q = bitcast %s %%a to <2 x i64>\n%%alias = bitcast <2 x i64> %%q to %[1]s\n"+
			"%%s = shufflevector %[1]s %%a, %[1]s %[5]s, <%[2]d x i32> <%[3]s>\n%%f = freeze %[1]s %%s\n%%r = and %[1]s %%f, <%[4]s>",
			typ, n, strings.Join(picks, ", "), strings.Join(defined, ", "), second), want})
	}
	return cases
}

func vectorDivisions() (cases []vectorCase) {
	for _, size := range []int{1, 2, 4, 8} {
		for _, op := range []string{"udiv", "sdiv", "urem", "srem"} {
			for _, divisor := range []int64{1, 2, 3, 7, 14, 64, 641, 32767, -1, -5, -8} {
				d := division{op: op, width: 8 * size}
				d.divisor = uint64(divisor) & d.mask()
				if d.divisor == d.mask() && op[0] == 's' && size == 1 {
					continue // one lane would overflow
				}
				var want []byte
				for at := 0; at < 16; at += size {
					var dividend uint64
					for i := range size {
						dividend |= uint64(vectorInput[at+i]) << (8 * i)
					}
					result, _ := d.result(dividend)
					for i := range size {
						want = append(want, byte(result>>(8*i)))
					}
				}
				typ := fmt.Sprintf("<%d x i%d>", 16/size, d.width)
				cases = append(cases, vectorCase{typ, fmt.Sprintf("%%r = %s %s %%a, splat (i%d %d)", op, typ, d.width, d.divisor), want})
			}
		}
	}
	return cases
}

// pixelShuffles interleave four streams of bytes or words, and take each out again.
func pixelShuffles() (functions []storingFunction) {
	for _, size := range []int{1, 2} {
		for _, n := range []int{4, 8, 16} {
			for stream := -1; stream < 4 && 4*n*size <= len(vectorInput)*2; stream++ {
				var picks []string
				var want []byte
				for i := range 4 * n {
					pick := i%4*n + i/4
					if stream >= 0 {
						pick = 4*i + stream
					}
					if pick < 4*n {
						picks, want = append(picks, fmt.Sprint("i32 ", pick)), append(want, vectorInput[pick*size%len(vectorInput):][:size]...)
					}
				}
				second := 2 * n * size % len(vectorInput)
				text := fmt.Sprintf("define void @f%d(ptr %%to) {\n%%a = load <%d x i%d>, ptr @input, align 1\n"+
					"%%b = load <%[2]d x i%[3]d>, ptr getelementptr (i8, ptr @input, i32 %[4]d), align 1\n"+
					"%%r = shufflevector <%[2]d x i%[3]d> %%a, <%[2]d x i%[3]d> %%b, <%[5]d x i32> <%[6]s>\nstore <%[5]d x i%[3]d> %%r, ptr %%to, align 1\nret void\n}\n",
					len(functions), 2*n, 8*size, second, len(picks), strings.Join(picks, ", "))
				functions = append(functions, storingFunction{text, want})
			}
		}
	}
	return functions
}

func TestVectorOperations(t *testing.T) {
	functions := pixelShuffles()
	for _, c := range append(shuffles(rand.New(rand.NewPCG(1, 2))), vectorDivisions()...) {
		text := fmt.Sprintf("define void @f%d(ptr %%to) {\n%%a = load %s, ptr @input, align 1\n%%b = load %[2]s, ptr getelementptr (i8, ptr @input, i32 16), align 1\n"+
			"%s\nstore %[2]s %%r, ptr %%to, align 1\nret void\n}\n", len(functions), c.typ, c.code)
		functions = append(functions, storingFunction{text, c.want})
	}
	checkStores(t, vectorInput[:], functions)
}
