package translator

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

const vectorBytes = 16

// A vectorCase is instructions that compute %r from %a and %b, and the bytes that they must give. %a is
// the start of vectorInput, and %b is at secondOffset in it.
type vectorCase struct {
	operandType, resultType string
	secondOffset            int
	code                    string
	want                    []byte
}

// oneRegisterCase is a vectorCase whose operands and result have one type, of vectorBytes.
func oneRegisterCase(typ, code string, want []byte) vectorCase {
	return vectorCase{operandType: typ, resultType: typ, secondOffset: vectorBytes, code: code, want: want}
}

var vectorInput = func() (input [2 * vectorBytes]byte) {
	for i := range input {
		input[i] = byte(i*73 + 200)
	}
	return input
}()

func vectorType(lanes, laneBytes int) string { return fmt.Sprintf("<%d x i%d>", lanes, 8*laneBytes) }

// A maskShape makes shuffle masks of the shapes that the selector knows, and near misses of them.
type maskShape struct {
	kind, start, step int
	halves            [2]int
}

func randomMaskShape(random *rand.Rand, n int) (s maskShape) {
	s.start = random.IntN(2 * n)
	s.step = random.IntN(3) - 1
	s.halves = [2]int{random.IntN(4), random.IntN(4)}
	s.kind = random.IntN(7)
	return s
}

// pick is the source of lane i of n. It may be out of range.
func (s *maskShape) pick(random *rand.Rand, i, n int) int {
	byKind := [...]int{
		s.start + s.step*i,                             // a slide, a splat or a reversal
		s.start + s.step*i%n,                           // likewise
		s.halves[2*i/n]*n/2 + random.IntN(n/2),         // each half from one half of a source
		i + n*random.IntN(2),                           // a blend
		(s.start + i) % n,                              // a rotation
		2*i + s.start%2,                                // the even or the odd lanes
		(s.start&^1 + s.step*(i&^1) + (i^1)%2 + n) % n, // swapped pairs
	}
	return byKind[s.kind]
}

func randomShuffle(t *testing.T, random *rand.Rand) vectorCase {
	n := 8 << random.IntN(2)
	size := vectorBytes / n
	shape := randomMaskShape(random, n)
	second := "%b"
	sources := vectorInput[:]
	if random.IntN(4) == 0 {
		second = "%alias"
		sources = vectorInput[:vectorBytes]
	}
	var picks, mask []string
	var want []byte
	for i := range n {
		if pick := shape.pick(random, i, n); pick < 0 || pick >= 2*n {
			picks = append(picks, "i32 undef")
			mask = append(mask, fmt.Sprintf("i%d 0", 8*size))
			want = append(want, make([]byte, size)...)
		} else {
			picks = append(picks, fmt.Sprint("i32 ", pick))
			mask = append(mask, fmt.Sprintf("i%d -1", 8*size))
			want = append(want, sources[pick*size%len(sources):][:size]...)
		}
	}
	typ := vectorType(n, size)
	code := render(t, "masked-shuffle", fields{"Type": typ, "Second": second, "Picks": picks, "Mask": mask})
	return oneRegisterCase(typ, code, want)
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
				cases = append(cases, vectorDivision(&d))
			}
		}
	}
	return cases
}

func vectorDivision(d *division) vectorCase {
	size := d.width / 8
	var want []byte
	for at := 0; at < vectorBytes; at += size {
		var dividend uint64
		for i := range size {
			dividend |= uint64(vectorInput[at+i]) << (8 * i)
		}
		result, _ := d.result(dividend)
		for i := range size {
			want = append(want, byte(result>>(8*i)))
		}
	}
	typ := vectorType(vectorBytes/size, size)
	return oneRegisterCase(typ, fmt.Sprintf("%%r = %s %s %%a, splat (i%d %d)", d.op, typ, d.width, d.divisor), want)
}

// pixelShuffles interleave four streams of n bytes or words, and take each out again.
func pixelShuffles() (cases []vectorCase) {
	const streams = 4
	for _, size := range []int{1, 2} {
		for _, n := range []int{4, 8, 16} {
			if streams*n*size > 2*len(vectorInput) {
				continue
			}
			var interleaved []int
			for i := range streams * n {
				interleaved = append(interleaved, i%streams*n+i/streams)
			}
			cases = append(cases, pixelShuffle(2*n, size, interleaved))
			for stream := range streams {
				var picks []int
				for i := range n {
					picks = append(picks, streams*i+stream)
				}
				cases = append(cases, pixelShuffle(2*n, size, picks))
			}
		}
	}
	return cases
}

// pixelShuffle picks from two operands, each with so many lanes of size bytes.
func pixelShuffle(lanes, size int, picks []int) vectorCase {
	c := vectorCase{
		operandType:  vectorType(lanes, size),
		resultType:   vectorType(len(picks), size),
		secondOffset: lanes * size % len(vectorInput),
	}
	var indices []string
	for _, pick := range picks {
		indices = append(indices, fmt.Sprint("i32 ", pick))
		c.want = append(c.want, vectorInput[pick*size%len(vectorInput):][:size]...)
	}
	mask := fmt.Sprintf("<%d x i32> <%s>", len(picks), strings.Join(indices, ", "))
	c.code = fmt.Sprintf("%%r = shufflevector %s %%a, %[1]s %%b, %s", c.operandType, mask)
	return c
}

func TestVectorOperations(t *testing.T) {
	cases := pixelShuffles()
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		cases = append(cases, randomShuffle(t, random))
	}
	cases = append(cases, vectorDivisions()...)
	var functions []storingFunction
	for i, c := range cases {
		text := render(t, "vector-function", fields{
			"Index":        i,
			"OperandType":  c.operandType,
			"ResultType":   c.resultType,
			"SecondOffset": c.secondOffset,
			"Code":         c.code,
		})
		functions = append(functions, storingFunction{text, c.want})
	}
	checkStores(t, vectorInput[:], functions)
}
