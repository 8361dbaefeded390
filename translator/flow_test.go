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

// flowSupport is what the random functions call. Their state is in @memory and in their result.
const flowSupport = `
@memory = internal global [128 x i8] zeroinitializer, align 16
@callees = internal global [2 x ptr] [ptr @mix, ptr @throwOnSome]
@format = private constant [9 x i8] c"%d %llx\0A\00"
@_ZTIi = external constant ptr
declare i32 @printf(ptr, ...)
declare i32 @__gxx_personality_v0(...)
declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)
declare ptr @__cxa_begin_catch(ptr)
declare void @__cxa_end_catch()

define internal fastcc i32 @mix(i32 %a, i32 %b, i64 %c) {
  call void asm sideeffect "xorps %xmm0, %xmm0; xorps %xmm2, %xmm2; xorps %xmm5, %xmm5; xorl %ecx, %ecx; xorl %edx, %edx", "~{xmm0},~{xmm2},~{xmm5},~{ecx},~{edx},~{flags}"()
  %low = trunc i64 %c to i32
  %product = mul i32 %a, 31
  %sum = add i32 %product, %b
  %r = xor i32 %sum, %low
  ret i32 %r
}

define internal fastcc i32 @throwOnSome(i32 %a, i32 %b, i64 %c) {
  %bits = and i32 %a, 6
  %throws = icmp eq i32 %bits, 0
  br i1 %throws, label %throw, label %fine
throw:
  %e = call ptr @__cxa_allocate_exception(i64 4)
  call void @__cxa_throw(ptr %e, ptr @_ZTIi, ptr null)
  unreachable
fine:
  %r = tail call fastcc i32 @mix(i32 %b, i32 %a, i64 %c)
  ret i32 %r
}
!0 = !{!"branch_weights", i32 1, i32 2000}
!1 = !{!"branch_weights", i32 2000, i32 1}
`

var (
	flowIntegers = []string{"i8", "i16", "i32", "i32", "i64", "i64"}
	flowTypes    = append([]string{"double", "float", "<4 x i32>"}, flowIntegers...)
	flowBits     = map[string]int{"i1": 1, "i8": 8, "i16": 16, "i32": 32, "i64": 64}
)

// A flowWriter writes functions whose blocks jump anywhere. Their variables are allocas, of which
// mem2reg makes phis. No operation has an undefined result.
type flowWriter struct {
	strings.Builder
	*rand.Rand
	name          string
	variables     []string // their types
	blocks, names int
}

func oneOf[T any](w *flowWriter, choices ...T) T { return choices[w.IntN(len(choices))] }

func (w *flowWriter) line(format string, args ...any) { fmt.Fprintf(w, format+"\n", args...) }

func (w *flowWriter) fresh() string {
	w.names++
	return fmt.Sprint("t", w.names)
}

func (w *flowWriter) value(format string, args ...any) string {
	name := "%" + w.fresh()
	w.line("%s = %s", name, fmt.Sprintf(format, args...))
	return name
}

// variable relies on there being one of each type.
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
	n := oneOf(w, 0, 1, -1, 3, 8, 127, 128, 255, -256, 0xffff, 1<<31-1, 1<<31, 1<<32-1, w.Int64(), w.Int64N(100))
	spare := 64 - flowBits[t]
	return fmt.Sprint(n << spare >> spare)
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
	base := oneOf(w, "@memory", "%pointer", "%local")
	if w.IntN(2) == 0 {
		return w.value("getelementptr i8, ptr %s, i32 %d", base, 4*w.IntN(4))
	}
	return w.value("getelementptr %s, ptr %s, i32 %s", oneOf(w, flowIntegers...), base, w.value("and i32 %s, 7", w.read("i32")))
}

func (w *flowWriter) operand(t string, depth int) string {
	if flowBits[t] != 0 && w.IntN(3) == 0 {
		return w.constant(t)
	}
	return w.expression(t, depth)
}

func (w *flowWriter) condition(depth int) string {
	switch t := oneOf(w, flowIntegers...); w.IntN(6) {
	case 0:
		return w.value("fcmp %s double %s, %s", oneOf(w, "oeq", "une", "olt", "uge", "ogt"), w.read("double"), w.read("double"))
	case 1:
		return w.value("%s i1 %s, %s", oneOf(w, "and", "or", "xor"), w.condition(0), w.condition(0))
	case 2:
		return w.value("icmp %s %s %s, 0", oneOf(w, "eq", "ne", "slt", "sgt"), t, w.expression(t, depth+1))
	default:
		return w.value("icmp %s %s %s, %s", oneOf(w, "eq", "ult", "ule", "ugt", "slt", "sge"), t, w.expression(t, depth), w.operand(t, depth))
	}
}

func (w *flowWriter) expression(t string, depth int) string {
	depth--
	switch {
	case depth < 0 && flowBits[t] != 0 && w.IntN(4) == 0:
		return w.value("load %s, ptr %s, align 1", t, w.address())
	case depth < 0:
		return w.read(t)
	case w.IntN(8) == 0:
		return w.value("select i1 %s, %s %s, %[2]s %[4]s", w.condition(depth), t, w.operand(t, depth), w.operand(t, depth))
	case flowBits[t] != 0:
		return w.integer(t, depth)
	case t == "<4 x i32>":
		other := w.value("insertelement %s %s, i32 %s, i32 %d", t, w.read(t), w.operand("i32", depth), w.IntN(4))
		return w.value("%s %s %s, %s", oneOf(w, "add", "sub", "xor"), t, w.read(t), other)
	case w.IntN(2) == 0:
		return w.value("sitofp i16 %s to %s", w.expression("i16", depth), t)
	}
	return w.value("%s %s %s, %s", oneOf(w, "fadd", "fsub"), t, w.expression(t, depth), oneOf(w, w.read(t), "1.5"))
}

func (w *flowWriter) integer(t string, depth int) string {
	switch other, extension := oneOf(w, flowIntegers...), oneOf(w, "zext", "sext"); w.IntN(10) {
	case 0, 1:
		return w.resize(w.expression(other, depth+w.IntN(2)), other, t, extension)
	case 2:
		return w.value("%s %s %s, %s", oneOf(w, "add", "sub"), t, w.read(t), w.resize(w.condition(depth), "i1", t, extension))
	case 3:
		count := w.value("and %s %s, %d", t, w.read(t), flowBits[t]-1)
		return w.value("%s %s %s, %s", oneOf(w, "shl", "lshr", "ashr"), t, w.expression(t, depth), oneOf(w, count, "1", "3", "7"))
	case 4:
		divisor := w.value("or %s %s, 1", t, w.value("lshr %s %s, 2", t, w.read(t)))
		return w.value("%s %s %s, %s", oneOf(w, "udiv", "sdiv", "urem", "srem"), t, w.expression(t, depth), oneOf(w, divisor, "7", "16"))
	}
	return w.value("%s %s %s, %s", oneOf(w, "add", "add", "sub", "mul", "and", "or", "xor"), t, w.expression(t, depth), w.operand(t, depth))
}

func (w *flowWriter) arguments() string {
	return fmt.Sprintf("(i32 %s, i32 %s, i64 %s)", w.read("i32"), w.operand("i32", 0), w.operand("i64", 0))
}

func (w *flowWriter) statement() {
	switch t, integer := oneOf(w, flowTypes...), oneOf(w, flowIntegers...); w.IntN(12) {
	case 0:
		w.write("i32", w.value("call fastcc i32 @mix%s", w.arguments()))
	case 1:
		w.line("store %s %s, ptr %s, align 1", integer, w.operand(integer, 1), w.address())
	case 2:
		// An update of memory, at times with a store in between that may overlap it.
		at := w.address()
		old := w.value("load %s, ptr %s, align 1", integer, at)
		if w.IntN(3) == 0 {
			w.line("store i8 %s, ptr %s", w.read("i8"), oneOf(w, at, "@memory"))
		}
		changed := w.value("%s %s %s, %s", oneOf(w, "add", "sub", "and", "or", "xor"), integer, old, w.operand(integer, 0))
		w.line("store %s %s, ptr %s, align 1", integer, changed, at)
	case 3:
		a, b := w.variable(t), w.variable(t)
		x, y := w.value("load %s, ptr %s", t, a), w.value("load %s, ptr %s", t, b)
		w.line("store %s %s, ptr %s\nstore %[1]s %[4]s, ptr %[5]s", t, x, b, y, a)
	case 4:
		w.write(t, w.operand(t, 0))
	default:
		w.write(t, w.expression(t, 1+w.IntN(2)))
	}
}

// terminator goes only forwards, unless it first spends some fuel.
func (w *flowWriter) terminator(block int) {
	lowest := block + 1
	if w.IntN(3) == 0 {
		fuel, on := w.value("add i32 %s, -1", w.value("load i32, ptr %%fuel")), w.fresh()
		w.line("store i32 %s, ptr %%fuel", fuel)
		w.line("br i1 %s, label %%b%d, label %%%s\n%[3]s:", w.value("icmp slt i32 %s, 0", fuel), lowest, on)
		lowest = max(0, block-oneOf(w, 1, 3, block))
	}
	target := func() string { return fmt.Sprintf("%%b%d", min(lowest+w.IntN(oneOf(w, 2, 4, 8)), w.blocks)) }
	switch w.IntN(10) {
	case 0:
		w.line("br label %s", target())
	case 1, 2:
		w.switchOn(target)
	case 3:
		a, b := target(), target()
		to := w.value("select i1 %s, ptr blockaddress(@%s, %s), ptr blockaddress(@%[2]s, %[4]s)", w.condition(0), w.name, a, b)
		w.line("indirectbr ptr %s, [label %s, label %s]", to, a, b)
	case 4:
		callee := w.value("load ptr, ptr %s", w.value("getelementptr ptr, ptr @callees, i32 %s", w.value("and i32 %s, 1", w.read("i32"))))
		fine, pad := w.fresh(), w.fresh()
		result := w.value("invoke fastcc i32 %s%s to label %%%s unwind label %%%s\n%[3]s:", callee, w.arguments(), fine, pad)
		w.write("i32", result)
		w.line("br label %s\n%s:", target(), pad)
		w.line("call ptr @__cxa_begin_catch(ptr %s)", w.value("extractvalue { ptr, i32 } %s, 0", w.value("landingpad { ptr, i32 } catch ptr null")))
		w.line("call void @__cxa_end_catch()\nbr label %s", target())
	case 5:
		on := w.fresh()
		w.line(`callbr void asm "testl $$1, $0; jnz ${1:l}", "r,!i,~{flags}"(i32 %s) to label %%%s [label %s]`, w.read("i32"), on, target())
		w.line("%s:\nbr label %s", on, target())
	default:
		w.line("br i1 %s, label %s, label %s%s", w.condition(0), target(), target(), oneOf(w, "", "", ", !prof !0", ", !prof !1"))
	}
}

// switchOn has dense or sparse cases, around zero or where the numbers wrap.
func (w *flowWriter) switchOn(target func() string) {
	t := oneOf(w, flowIntegers...)
	spare, step := 64-flowBits[t], oneOf[int64](w, 1, 1, 2, 13)
	first := oneOf(w, 0, 3, -5, 40, int64(1)<<(flowBits[t]-1)-6, int64(1)<<(flowBits[t]-1), 1<<31-4) << spare >> spare
	on := w.value("add %s %s, %d", t, w.value("mul %s %s, %d", t, w.value("and %s %s, 15", t, w.read(t)), step), first)
	w.line("switch %s %s, label %s [", t, on, target())
	for _, i := range w.Perm(16)[:w.IntN(16)] {
		w.line("%s %d, label %s", t, (first+int64(i)*step)<<spare>>spare, target())
	}
	w.line("]")
}

func (w *flowWriter) function(name string) {
	w.name, w.blocks, w.names, w.variables = name, 2+w.IntN(24), 0, append(w.variables[:0], flowTypes...)
	for range w.IntN(oneOf(w, 4, 16, 48)) {
		w.variables = append(w.variables, oneOf(w, flowTypes...))
	}
	w.line("define i64 @%s(i64 %%seed, ptr %%pointer) personality ptr @__gxx_personality_v0 {", name)
	w.line("%%fuel = alloca i32\nstore i32 40, ptr %%fuel\n%%local = alloca [64 x i8]\ncall void @llvm.memset.p0.i32(ptr %%local, i8 5, i32 64, i1 false)")
	for i, t := range w.variables {
		w.line("%%v%d = alloca %s", i, t)
		v := w.value("lshr i64 %s, %d", w.value("mul i64 %%seed, %d", w.Int64()), w.IntN(32))
		switch {
		case flowBits[t] != 0:
			v = w.resize(v, "i64", t, "")
		case t == "<4 x i32>":
			v = w.value("bitcast <2 x i64> %s to %s", w.value("insertelement <2 x i64> <i64 1, i64 2>, i64 %s, i32 1", v), t)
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

func (w *flowWriter) returnDigest() {
	digest := "0"
	add := func(v string) { digest = w.value("add i64 %s, %s", w.value("mul i64 %s, 1000003", digest), v) }
	for i, t := range w.variables {
		switch v := w.value("load %s, ptr %%v%d", t, i); t {
		case "double":
			add(w.value("bitcast double %s to i64", v))
		case "float":
			add(w.resize(w.value("bitcast float %s to i32", v), "i32", "i64", "zext"))
		case "<4 x i32>":
			add(w.resize(w.value("call i32 @llvm.vector.reduce.add.v4i32(%s %s)", t, v), "i32", "i64", "zext"))
		default:
			add(w.resize(v, t, "i64", "zext"))
		}
	}
	for i := range 16 {
		add(w.value("load i64, ptr %s, align 1", w.value("getelementptr i64, ptr %s, i32 %d", []string{"@memory", "%local"}[i/8], i%8)))
	}
	w.line("ret i64 %s\n}", digest)
}

// randomFlow is a program that prints a line for each run of each of its functions.
func randomFlow(seed uint64) string {
	const functions, runs = 40, 6
	w := &flowWriter{Rand: rand.New(rand.NewPCG(seed, 1))}
	w.WriteString(flowSupport)
	for i := range functions {
		w.function(fmt.Sprint("f", i))
	}
	w.line("define i32 @main() {")
	for i := range functions * runs {
		w.line("call void @llvm.memset.p0.i32(ptr @memory, i8 %d, i32 128, i1 false)", w.IntN(128))
		w.line("call i32 (ptr, ...) @printf(ptr @format, i32 %d, i64 %s)", i/runs, w.value("call i64 @f%d(i64 %d, ptr @memory)", i/runs, w.Int64()))
	}
	w.line("ret i32 0\n}")
	return w.String()
}

// The programs mean the same on both targets, so all translations must print the same. Text goes
// through an assembler, which places branches and padding by itself.
func TestRandomFlowGraphs(t *testing.T) {
	ways := append(slices.Clone(levelsAndTargets), Options{Target: "x8664", FileType: Assembly}, Options{Target: "x8632", FileType: ByteAssembly})
	for seed := range *flowSeeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			module := command(t, []byte(randomFlow(seed)), "opt-19", "-passes=mem2reg", "-o", "-")
			var want []string
			for _, options := range ways {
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
						t.Fatalf("%s, file type %d: function and result are %s, want %s", nameOf(options), options.FileType, got[i], want[i])
					}
				}
			}
		})
	}
}
