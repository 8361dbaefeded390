package translator

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var flowSeeds = flag.Uint64("flow-seeds", 1, "how many programs TestRandomFlowGraphs makes")

var (
	flowIntegers = []string{"i8", "i16", "i32", "i32", "i64", "i64"}
	flowTypes    = append([]string{"double", "float", "<4 x i32>", "<8 x i32>"}, flowIntegers...)
	flowBits     = map[string]int{"i1": 1, "i8": 8, "i16": 16, "i32": 32, "i64": 64}
)

// A flowWriter writes functions whose blocks jump anywhere. Their variables are allocas, of which
// mem2reg makes phis. No operation has an undefined result.
type flowWriter struct {
	strings.Builder
	*rand.Rand
	// These describe the current function.
	name      string
	variables []string // their types
	blocks    int
	// names counts the values and labels that have been named.
	names int
}

func (w *flowWriter) line(format string, args ...any) { fmt.Fprintf(w, format+"\n", args...) }

func (w *flowWriter) fresh() string {
	w.names++
	return fmt.Sprint("t", w.names)
}

// value writes an instruction, and returns the name of its result.
func (w *flowWriter) value(format string, args ...any) string {
	name := "%" + w.fresh()
	w.line("%s = %s", name, fmt.Sprintf(format, args...))
	return name
}

// variable picks one of a type. There is one of each.
func (w *flowWriter) variable(t string) string {
	for {
		if i := w.IntN(len(w.variables)); w.variables[i] == t {
			return fmt.Sprintf("%%v%d", i)
		}
	}
}

func (w *flowWriter) read(t string) string { return w.value("load %s, ptr %s", t, w.variable(t)) }
func (w *flowWriter) write(t, v string)    { w.line("store %s %s, ptr %s", t, v, w.variable(t)) }

func (w *flowWriter) constant(t string) string {
	large, small := w.Int64(), w.Int64N(100)
	n := oneOf(w.Rand, 0, 1, -1, 3, 8, 127, 128, 255, -256, 0xffff, 1<<31-1, 1<<31, 1<<32-1, large, small)
	return fmt.Sprint(wrapTo(t, n))
}

// wrapTo truncates n to an integer type, as a signed number.
func wrapTo(t string, n int64) int64 {
	spare := 64 - flowBits[t]
	return n << spare >> spare
}

func (w *flowWriter) resize(v, from, to, extension string) string {
	switch {
	case flowBits[from] < flowBits[to]:
		return w.value("%s %s %s to %s", extension, from, v, to)
	case flowBits[from] > flowBits[to]:
		return w.value("trunc %s %s to %s", from, v, to)
	}
	return v
}

func (w *flowWriter) address() string {
	base := oneOf(w.Rand, "@memory", "%pointer", "%local")
	if w.IntN(2) == 0 {
		return w.value("getelementptr i8, ptr %s, i32 %d", base, 4*w.IntN(4))
	}
	element := oneOf(w.Rand, flowIntegers...)
	index := w.value("and i32 %s, 7", w.read("i32"))
	return w.value("getelementptr %s, ptr %s, i32 %s", element, base, index)
}

func (w *flowWriter) operand(t string, depth int) string {
	if flowBits[t] != 0 && w.IntN(3) == 0 {
		return w.constant(t)
	}
	return w.expression(t, depth)
}

// binary writes an operation on two operands of a type.
func (w *flowWriter) binary(op, t, a, b string) string { return w.value("%s %s %s, %s", op, t, a, b) }

func (w *flowWriter) oneOf(words string) string { return oneOf(w.Rand, strings.Fields(words)...) }

func (w *flowWriter) condition(depth int) string {
	t := oneOf(w.Rand, flowIntegers...)
	switch w.IntN(6) {
	case 0:
		return w.binary("fcmp "+w.oneOf("oeq une olt uge ogt"), "double", w.read("double"), w.read("double"))
	case 1:
		return w.binary(w.oneOf("and or xor"), "i1", w.condition(0), w.condition(0))
	case 2:
		return w.binary("icmp "+w.oneOf("eq ne slt sgt"), t, w.expression(t, depth+1), "0")
	}
	return w.binary("icmp "+w.oneOf("eq ult ule ugt slt sge"), t, w.expression(t, depth), w.operand(t, depth))
}

func (w *flowWriter) expression(t string, depth int) string {
	depth--
	switch {
	case depth < 0 && flowBits[t] != 0 && w.IntN(4) == 0:
		return w.value("load %s, ptr %s, align 1", t, w.address())
	case depth < 0:
		return w.read(t)
	case w.IntN(8) == 0:
		condition := w.condition(depth)
		a, b := w.operand(t, depth), w.operand(t, depth)
		return w.value("select i1 %s, %s %s, %s %s", condition, t, a, t, b)
	case flowBits[t] != 0:
		return w.integer(t, depth)
	case t == "<4 x i32>" && w.IntN(4) == 0:
		half := w.oneOf("0 4")
		return w.value("call %s @llvm.vector.extract(<8 x i32> %s, i64 %s)", t, w.read("<8 x i32>"), half)
	case t == "<4 x i32>" || t == "<8 x i32>":
		other := w.value("insertelement %s %s, i32 %s, i32 %d", t, w.read(t), w.operand("i32", depth), w.IntN(4))
		return w.binary(w.oneOf("add sub xor"), t, w.read(t), other)
	case w.IntN(2) == 0:
		return w.value("sitofp i16 %s to %s", w.expression("i16", depth), t)
	}
	return w.binary(w.oneOf("fadd fsub"), t, w.expression(t, depth), oneOf(w.Rand, w.read(t), "1.5"))
}

func (w *flowWriter) integer(t string, depth int) string {
	other := oneOf(w.Rand, flowIntegers...)
	extension := w.oneOf("zext sext")
	switch w.IntN(10) {
	case 0, 1:
		return w.resize(w.expression(other, depth+w.IntN(2)), other, t, extension)
	case 2:
		return w.binary(w.oneOf("add sub"), t, w.read(t), w.resize(w.condition(depth), "i1", t, extension))
	case 3:
		count := w.value("and %s %s, %d", t, w.read(t), flowBits[t]-1)
		return w.binary(w.oneOf("shl lshr ashr"), t, w.expression(t, depth), oneOf(w.Rand, count, "1", "3", "7"))
	case 4:
		notNegative := w.binary("lshr", t, w.read(t), "2")
		positive := w.binary("or", t, notNegative, "1")
		return w.binary(w.oneOf("udiv sdiv urem srem"), t, w.expression(t, depth), oneOf(w.Rand, positive, "7", "16"))
	}
	return w.binary(w.oneOf("add add sub mul and or xor"), t, w.expression(t, depth), w.operand(t, depth))
}

func (w *flowWriter) arguments() string {
	return fmt.Sprintf("(i32 %s, i32 %s, i64 %s)", w.read("i32"), w.operand("i32", 0), w.operand("i64", 0))
}

func (w *flowWriter) statement() {
	t := oneOf(w.Rand, flowTypes...)
	integer := oneOf(w.Rand, flowIntegers...)
	switch w.IntN(12) {
	case 0:
		w.write("i32", w.value("call fastcc i32 @mix%s", w.arguments()))
	case 1:
		w.line("store %s %s, ptr %s, align 1", integer, w.operand(integer, 1), w.address())
	case 2:
		// An update of memory, at times with a store in between that may overlap it.
		at := w.address()
		old := w.value("load %s, ptr %s, align 1", integer, at)
		if w.IntN(3) == 0 {
			w.line("store i8 %s, ptr %s", w.read("i8"), oneOf(w.Rand, at, "@memory"))
		}
		changed := w.binary(w.oneOf("add sub and or xor"), integer, old, w.operand(integer, 0))
		w.line("store %s %s, ptr %s, align 1", integer, changed, at)
	case 3:
		// A swap, which makes cycles of phis.
		a, b := w.variable(t), w.variable(t)
		x, y := w.value("load %s, ptr %s", t, a), w.value("load %s, ptr %s", t, b)
		w.line("store %s %s, ptr %s", t, x, b)
		w.line("store %s %s, ptr %s", t, y, a)
	case 4:
		w.write(t, w.operand(t, 0))
	default:
		w.write(t, w.expression(t, 1+w.IntN(2)))
	}
}

// terminator goes only forwards, unless it first spends some fuel. So every function ends.
func (w *flowWriter) terminator(block int) {
	lowest := block + 1
	if w.IntN(3) == 0 {
		w.spendFuel(block + 1)
		lowest = max(0, block-oneOf(w.Rand, 1, 3, block))
	}
	target := func() string {
		distance := w.IntN(oneOf(w.Rand, 2, 4, 8))
		return fmt.Sprintf("%%b%d", min(lowest+distance, w.blocks))
	}
	switch w.IntN(10) {
	case 0:
		w.line("br label %s", target())
	case 1, 2:
		w.switchOn(target)
	case 3:
		a, b := target(), target()
		address := func(label string) string { return fmt.Sprintf("blockaddress(@%s, %s)", w.name, label) }
		to := w.value("select i1 %s, ptr %s, ptr %s", w.condition(0), address(a), address(b))
		w.line("indirectbr ptr %s, [label %s, label %s]", to, a, b)
	case 4:
		w.invoke(target)
	case 5:
		const asm = `asm "testl $$1, $0; jnz ${1:l}", "r,!i,~{flags}"`
		next := w.fresh()
		w.line("callbr void %s(i32 %s) to label %%%s [label %s]", asm, w.read("i32"), next, target())
		w.line("%s:", next)
		w.line("br label %s", target())
	default:
		condition := w.condition(0)
		a, b := target(), target()
		weights := oneOf(w.Rand, "", "", ", !prof !0", ", !prof !1")
		w.line("br i1 %s, label %s, label %s%s", condition, a, b, weights)
	}
}

// spendFuel leaves for the block whenEmpty if the fuel has run out.
func (w *flowWriter) spendFuel(whenEmpty int) {
	old := w.value("load i32, ptr %%fuel")
	fuel := w.value("add i32 %s, -1", old)
	next := w.fresh()
	w.line("store i32 %s, ptr %%fuel", fuel)
	isEmpty := w.value("icmp slt i32 %s, 0", fuel)
	w.line("br i1 %s, label %%b%d, label %%%s", isEmpty, whenEmpty, next)
	w.line("%s:", next)
}

// invoke calls a function that may throw, and catches that.
func (w *flowWriter) invoke(target func() string) {
	index := w.value("and i32 %s, 1", w.read("i32"))
	entry := w.value("getelementptr ptr, ptr @callees, i32 %s", index)
	callee := w.value("load ptr, ptr %s", entry)
	normal, pad := w.fresh(), w.fresh()
	result := w.value("invoke fastcc i32 %s%s to label %%%s unwind label %%%s", callee, w.arguments(), normal, pad)
	w.line("%s:", normal)
	w.write("i32", result)
	w.line("br label %s", target())
	w.line("%s:", pad)
	caught := w.value("landingpad { ptr, i32 } catch ptr null")
	exception := w.value("extractvalue { ptr, i32 } %s, 0", caught)
	w.line("call ptr @__cxa_begin_catch(ptr %s)", exception)
	w.line("call void @__cxa_end_catch()")
	w.line("br label %s", target())
}

// switchOn has dense or sparse cases, around zero or where the numbers wrap.
func (w *flowWriter) switchOn(target func() string) {
	t := oneOf(w.Rand, flowIntegers...)
	step := oneOf[int64](w.Rand, 1, 1, 2, 13)
	signBit := int64(1) << (flowBits[t] - 1)
	first := wrapTo(t, oneOf(w.Rand, 0, 3, -5, 40, signBit-6, signBit, 1<<31-4))
	index := w.value("and %s %s, 15", t, w.read(t))
	scaled := w.value("mul %s %s, %d", t, index, step)
	on := w.value("add %s %s, %d", t, scaled, first)
	w.line("switch %s %s, label %s [", t, on, target())
	for _, i := range w.Perm(16)[:w.IntN(16)] {
		w.line("%s %d, label %s", t, wrapTo(t, first+int64(i)*step), target())
	}
	w.line("]")
}

func (w *flowWriter) function(name string) {
	w.name = name
	w.blocks = 2 + w.IntN(24)
	w.names = 0
	w.variables = slices.Clone(flowTypes)
	for range w.IntN(oneOf(w.Rand, 4, 16, 48)) {
		w.variables = append(w.variables, oneOf(w.Rand, flowTypes...))
	}
	w.line("define i64 @%s(i64 %%seed, ptr %%pointer) personality ptr @__gxx_personality_v0 {", name)
	w.line("%%fuel = alloca i32")
	w.line("store i32 40, ptr %%fuel")
	w.line("%%local = alloca [64 x i8]")
	w.line("call void @llvm.memset.p0.i32(ptr %%local, i8 5, i32 64, i1 false)")
	for i, t := range w.variables {
		w.line("%%v%d = alloca %s", i, t)
		product := w.value("mul i64 %%seed, %d", w.Int64())
		v := w.value("lshr i64 %s, %d", product, w.IntN(32))
		switch {
		case flowBits[t] != 0:
			v = w.resize(v, "i64", t, "")
		case t == "<4 x i32>":
			v = w.value("insertelement <2 x i64> <i64 1, i64 2>, i64 %s, i32 1", v)
			v = w.value("bitcast <2 x i64> %s to %s", v, t)
		case t == "<8 x i32>":
			v = w.value("insertelement <4 x i64> <i64 1, i64 2, i64 3, i64 4>, i64 %s, i32 2", v)
			v = w.value("bitcast <4 x i64> %s to %s", v, t)
		default:
			v = w.value("sitofp i16 %s to %s", w.resize(v, "i64", "i16", ""), t)
		}
		w.line("store %s %s, ptr %%v%d", t, v, i)
	}
	w.line("br label %%b0")
	for block := range w.blocks {
		w.line("b%d:", block)
		for range w.IntN(6) {
			w.statement()
		}
		w.terminator(block)
	}
	w.line("b%d:", w.blocks)
	w.returnDigest()
}

// returnDigest ends the function, with a hash of its variables and its memory.
func (w *flowWriter) returnDigest() {
	digest := "0"
	add := func(v string) {
		scaled := w.value("mul i64 %s, 1000003", digest)
		digest = w.value("add i64 %s, %s", scaled, v)
	}
	for i, t := range w.variables {
		v := w.value("load %s, ptr %%v%d", t, i)
		switch t {
		case "double":
			add(w.value("bitcast double %s to i64", v))
		case "float":
			add(w.resize(w.value("bitcast float %s to i32", v), "i32", "i64", "zext"))
		case "<4 x i32>", "<8 x i32>":
			add(w.resize(w.value("call i32 @llvm.vector.reduce.add(%s %s)", t, v), "i32", "i64", "zext"))
		default:
			add(w.resize(v, t, "i64", "zext"))
		}
	}
	for _, base := range []string{"@memory", "%local"} {
		for i := range 8 {
			at := w.value("getelementptr i64, ptr %s, i32 %d", base, i)
			add(w.value("load i64, ptr %s, align 1", at))
		}
	}
	w.line("ret i64 %s\n}", digest)
}

// randomFlow is a program that prints a line for each run of each of its functions.
func randomFlow(t *testing.T, seed uint64) string {
	const (
		functions = 40
		runs      = 6
	)
	w := &flowWriter{Rand: rand.New(rand.NewPCG(seed, 1))}
	w.WriteString(readText(t, "testdata/flow-support.ll"))
	for i := range functions {
		w.function(fmt.Sprint("f", i))
	}
	w.line("define i32 @main() {")
	for i := range functions * runs {
		w.line("call void @llvm.memset.p0.i32(ptr @memory, i8 %d, i32 128, i1 false)", w.IntN(128))
		result := w.value("call i64 @f%d(i64 %d, ptr @memory)", i/runs, w.Int64())
		w.line("call i32 (ptr, ...) @printf(ptr @format, i32 %d, i64 %s)", i/runs, result)
	}
	w.line("ret i32 0\n}")
	return w.String()
}

// asmFor rewrites the programs' inline asm, which is for x86.
var asmFor = map[string]*strings.Replacer{"aarch64": asmForAArch64, "arm32": asmForARM32, "mips32": asmForMIPS}

var asmForARM32 = strings.NewReplacer(
	"testl $$1, $0; jnz", "tst $0, #1; bne",
	"xorps %xmm0, %xmm0; xorps %xmm2, %xmm2; xorps %xmm5, %xmm5", "veor q0, q0, q0; veor d2, d2, d2; veor d9, d9, d9",
	"xorl %ecx, %ecx; xorl %edx, %edx", "mov r2, #0; mov r5, #0",
	"~{xmm0},~{xmm2},~{xmm5},~{ecx},~{edx}", "~{q0},~{d2},~{d9},~{r2},~{r5}",
)

var asmForMIPS = strings.NewReplacer(
	"testl $$1, $0; jnz", "andi $$1, $0, 1; bnez $$1,",
	"xorps %xmm0, %xmm0; xorps %xmm2, %xmm2; xorps %xmm5, %xmm5", "mtc1 $$0, $$f0; mtc1 $$0, $$f2; mtc1 $$0, $$f22",
	"xorl %ecx, %ecx; xorl %edx, %edx", "li $$8, 0; li $$17, 0",
	"~{xmm0},~{xmm2},~{xmm5},~{ecx},~{edx}", "~{$f0},~{$f2},~{$f22},~{$8},~{$17}",
)

var asmForAArch64 = strings.NewReplacer(
	"testl $$1, $0; jnz", "tst ${0:w}, 1; b.ne",
	"xorps %xmm0, %xmm0; xorps %xmm2, %xmm2; xorps %xmm5, %xmm5", "movi v0.2d, 0; movi v9.2d, 0; movi v16.2d, 0",
	"xorl %ecx, %ecx; xorl %edx, %edx", "mov x8, 0; mov x19, 0",
	"~{xmm0},~{xmm2},~{xmm5},~{ecx},~{edx}", "~{v0},~{v9},~{v16},~{x8},~{x19}",
)

// The programs mean the same on all targets, so all translations must print the same. Text goes
// through an assembler, which places branches and padding by itself.
func TestRandomFlowGraphs(t *testing.T) {
	ways := append(slices.Clone(levelsAndTargets),
		Options{Target: "x8664", FileType: Assembly},
		Options{Target: "x8664", FileType: Assembly, CPU: "x86-64-v3"},
		Options{Target: "x8664", Level: Om1, CPU: "sandybridge"},
		Options{Target: "x8632", CPU: "x86-64-v3"},
		Options{Target: "x8632", FileType: ByteAssembly},
		Options{Target: "aarch64", FileType: Assembly},
		Options{Target: "arm32", FileType: Assembly},
		Options{Target: "mips32", FileType: Assembly})
	for seed := range *flowSeeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			source := string(command(t, []byte(randomFlow(t, seed)), "opt-19", "-passes=mem2reg", "-S"))
			forX86 := assemble(t, 19, source)
			var want []string
			for _, options := range ways {
				module := forX86
				if asm := asmFor[options.Target]; asm != nil {
					module = assemble(t, 19, asm.Replace(source))
				}
				object := translate(t, module, options)
				if options.FileType != Object {
					object = assembleText(t, options.Target, object)
				}
				got := strings.Split(string(linkAndRun(t, options.Target, object, "-lstdc++")), "\n")
				if want == nil {
					want = got
				}
				if len(got) != len(want) || len(got) < 2 {
					t.Fatalf("%s prints %d lines, and the first translation %d", nameOf(options), len(got), len(want))
				}
				for i := range got {
					if got[i] != want[i] {
						way := fmt.Sprintf("%s, file type %d", nameOf(options), options.FileType)
						t.Fatalf("%s: function and result are %s, want %s", way, got[i], want[i])
					}
				}
			}
		})
	}
}
