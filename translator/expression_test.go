package translator

import (
	"bytes"
	"flag"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var expressionSeeds = flag.Int("expression-seeds", 1, "the number of modules of random expressions")

// An expression is a value of a generated function, with what each of its lanes must be.
type expression struct {
	name  string
	width int
	lanes []*big.Int
}

// An expressionWriter makes the arithmetic that C does on narrow values: extend, compute, limit and
// truncate. The code for that depends on several instructions at once, which the cross tests never show.
type expressionWriter struct {
	strings.Builder
	random *rand.Rand
	input  []byte
	// lanes is that of every value in the current function.
	lanes int
	// values counts those that have been named.
	values int
}

func signedValue(n *big.Int, width int) *big.Int {
	half := new(big.Int).Lsh(big.NewInt(1), uint(width-1))
	return new(big.Int).Sub(unsignedValue(new(big.Int).Add(n, half), width), half)
}

func unsignedValue(n *big.Int, width int) *big.Int {
	return new(big.Int).Mod(n, new(big.Int).Lsh(big.NewInt(1), uint(width)))
}

func (w *expressionWriter) typeOf(width int) string {
	if w.lanes == 1 {
		return fmt.Sprint("i", width)
	}
	return fmt.Sprintf("<%d x i%d>", w.lanes, width)
}

func (w *expressionWriter) operand(e expression) string { return w.typeOf(e.width) + " " + e.name }

// define writes an instruction. lane computes each lane of its result, before truncation to width.
func (w *expressionWriter) define(width int, code string, lane func(i int) *big.Int) expression {
	w.values++
	e := expression{name: fmt.Sprintf("%%v%d", w.values), width: width}
	for i := range w.lanes {
		e.lanes = append(e.lanes, signedValue(lane(i), width))
	}
	fmt.Fprintf(w, "%s = %s\n", e.name, code)
	return e
}

func (w *expressionWriter) constant(width int, n int64) expression {
	value := signedValue(big.NewInt(n), width)
	e := expression{value.String(), width, slices.Repeat([]*big.Int{value}, w.lanes)}
	if w.lanes > 1 {
		e.name = fmt.Sprintf("splat (i%d %s)", width, e.name)
	}
	return e
}

// boundary is at or beside a limit of some narrow type.
func (w *expressionWriter) boundary(width int) expression {
	n := oneOf[int64](w.random, 0, 0, 127, -128, 255, 255, 32767, -32768, 65535, 1<<32-1, 100)
	offset := oneOf[int64](w.random, 0, 0, 0, 1, -1)
	return w.constant(width, n+offset)
}

func (w *expressionWriter) load(width int) expression {
	size := width / 8
	at := w.random.IntN(len(w.input) - size*w.lanes)
	code := fmt.Sprintf("load %s, ptr getelementptr (i8, ptr @input, i32 %d), align 1", w.typeOf(width), at)
	return w.define(width, code, func(i int) *big.Int {
		lane := slices.Clone(w.input[at+i*size:][:size])
		slices.Reverse(lane)
		return new(big.Int).SetBytes(lane)
	})
}

func (w *expressionWriter) resize(e expression, width int) expression {
	op := oneOf(w.random, "zext", "sext")
	if width == e.width {
		return e
	}
	if width < e.width {
		op = "trunc"
	}
	return w.define(width, fmt.Sprintf("%s %s to %s", op, w.operand(e), w.typeOf(width)), func(i int) *big.Int {
		if op == "zext" {
			return unsignedValue(e.lanes[i], e.width)
		}
		return e.lanes[i]
	})
}

func (w *expressionWriter) binary(op string, a, b expression) expression {
	code := fmt.Sprintf("%s %s, %s", op, w.operand(a), b.name)
	if strings.Contains("smin smax umin umax", op) {
		suffix := strings.NewReplacer("<", "v", " x ", "", ">", "").Replace(w.typeOf(a.width))
		code = fmt.Sprintf("call %s @llvm.%s.%s(%s, %s)", w.typeOf(a.width), op, suffix, w.operand(a), w.operand(b))
	}
	return w.define(a.width, code, func(i int) *big.Int {
		x, y := a.lanes[i], b.lanes[i]
		if op == "lshr" || op[0] == 'u' {
			x, y = unsignedValue(x, a.width), unsignedValue(y, a.width)
		}
		return evaluate(op, x, y)
	})
}

// evaluate is the exact result of a binary operation.
func evaluate(op string, x, y *big.Int) *big.Int {
	z := new(big.Int)
	switch op {
	case "add":
		return z.Add(x, y)
	case "sub":
		return z.Sub(x, y)
	case "mul":
		return z.Mul(x, y)
	case "and":
		return z.And(x, y)
	case "xor":
		return z.Xor(x, y)
	case "shl":
		return z.Lsh(x, uint(y.Uint64()))
	case "lshr", "ashr":
		return z.Rsh(x, uint(y.Uint64()))
	case "smin", "umin":
		return slices.MinFunc([]*big.Int{x, y}, (*big.Int).Cmp)
	case "smax", "umax":
		return slices.MaxFunc([]*big.Int{x, y}, (*big.Int).Cmp)
	}
	panic("unknown operation " + op)
}

// shiftAmounts may be constant or not, and the same in each lane or not.
func (w *expressionWriter) shiftAmounts(width int) expression {
	e := w.binary("and", w.load(width), w.constant(width, int64(width-1)))
	switch choice := w.random.IntN(3); {
	case w.lanes > 1 && choice == 0:
		code := fmt.Sprintf("shufflevector %s, %[1]s, <%d x i32> zeroinitializer", w.operand(e), w.lanes)
		return w.define(width, code, func(int) *big.Int { return e.lanes[0] })
	case w.lanes > 1 && choice == 1:
		var lanes []string
		for _, lane := range e.lanes {
			lanes = append(lanes, fmt.Sprintf("i%d %v", width, lane))
		}
		e.name = "<" + strings.Join(lanes, ", ") + ">"
	}
	return e
}

func (w *expressionWriter) oneOf(words string) string {
	return oneOf(w.random, strings.Fields(words)...)
}

func (w *expressionWriter) narrower(width int) int { return max(8, width>>w.random.IntN(3)) }

func (w *expressionWriter) tree(width, depth int) expression {
	if depth == 0 {
		return w.resize(w.load(w.narrower(width)), width)
	}
	a := w.tree(width, depth-1)
	switch w.random.IntN(8) {
	case 0:
		return w.binary(w.oneOf("lshr ashr"), a, w.constant(width, int64(width/2+w.random.IntN(3)-1)))
	case 1:
		return w.binary(w.oneOf("add sub mul mul and and xor"), a, w.boundary(width))
	case 2:
		return w.binary(w.oneOf("smin umin"), w.binary("smax", a, w.boundary(width)), w.boundary(width))
	case 3:
		return w.binary(w.oneOf("smin smax umin umax"), a, w.boundary(width))
	case 4:
		return w.binary(w.oneOf("shl lshr ashr"), a, w.shiftAmounts(width))
	}
	return w.binary(w.oneOf("add sub mul mul mul smin umax"), a, w.tree(width, w.random.IntN(depth)))
}

// function writes one that stores a random expression, and gives the bytes that it must store.
func (w *expressionWriter) function(index int) (want []byte) {
	width := 8 << w.random.IntN(4)
	w.lanes = 1 << w.random.IntN(5)
	if w.lanes == 1 {
		width = 64 << w.random.IntN(2)
	}
	fmt.Fprintf(w, "define void @f%d(ptr %%to) {\n", index)
	result := w.resize(w.tree(width, 1+w.random.IntN(3)), w.narrower(width))
	fmt.Fprintf(w, "store %s, ptr %%to, align 1\nret void\n}\n", w.operand(result))
	for _, lane := range result.lanes {
		image := unsignedValue(lane, result.width).FillBytes(make([]byte, result.width/8))
		slices.Reverse(image)
		want = append(want, image...)
	}
	return want
}

func TestRandomExpressions(t *testing.T) {
	for seed := range uint64(*expressionSeeds) {
		w := &expressionWriter{random: rand.New(rand.NewPCG(seed, 1)), input: make([]byte, 512)}
		for i := range w.input {
			some, other := byte(w.random.Uint32()), byte(w.random.Uint32())
			w.input[i] = oneOf(w.random, 0, 0, 0x7f, 0x80, 0xff, 0xff, some, other)
		}
		var cases []storingFunction
		for i := range 2000 {
			w.Reset()
			want := w.function(i)
			cases = append(cases, storingFunction{w.String(), want})
		}
		checkStores(t, w.input, cases)
	}
}

// A storingFunction is the text of @fN, which reads @input and must store some bytes at its argument.
type storingFunction struct {
	text string
	want []byte
}

// checkStores runs the functions at each level and on each target.
func checkStores(t *testing.T, input []byte, functions []storingFunction) {
	t.Helper()
	var text strings.Builder
	var offsets []int
	size := 0
	for _, f := range functions {
		text.WriteString(f.text)
		offsets = append(offsets, size)
		size += len(f.want)
	}
	source := render(t, "stores", fields{"Input": input, "Functions": text.String(), "Offsets": offsets, "Size": size})
	module := assemble(t, 19, source)
	for _, options := range append(slices.Clone(levelsAndTargets), Options{Target: "x8664", CPU: "x86-64-v3"}) {
		output := bytes.NewBuffer(linkAndRun(t, options.Target, translate(t, module, options)))
		for _, f := range functions {
			if got := output.Next(len(f.want)); !bytes.Equal(got, f.want) {
				t.Errorf("%s: got %x, want %x from\n%s", nameOf(options), got, f.want, f.text)
			}
		}
	}
}
