package bench

import (
	"bytes"
	"fmt"
)

// shape is a kind of module that can be made at any size. Each stresses a different part of a code
// generator, where an algorithm that is not linear would show.
type shape struct {
	name string
	// count makes some 30,000 instructions, so that starting a process is a small part of the time.
	count int
	write func(m *moduleText, count int)
}

var shapes = []shape{
	{"functions", 2000, manyFunctions},
	{"straight-line", 5000, straightLine},
	{"loops", 2000, loops},
	{"live-values", 8000, func(m *moduleText, n int) { liveValues(m, n, 0) }},
	{"live-across-blocks", 3000, func(m *moduleText, n int) { liveValues(m, n, n) }},
	{"switch", 5000, bigSwitch},
}

// moduleText is LLVM IR being generated.
type moduleText struct{ bytes.Buffer }

// repeat writes text and a newline n times. In the text, %[1]d is the index i, and %[2]d is i+1.
func (m *moduleText) repeat(n int, text string) {
	for i := range n {
		// The explicit index keeps fmt from reporting an argument that the text does not use.
		fmt.Fprintf(m, text+"%[3]s", i, i+1, "\n")
	}
}

func (s shape) text(count int) []byte {
	var m moduleText
	m.WriteString("declare i64 @external(i64)\n")
	s.write(&m, count)
	return m.Bytes()
}

const (
	header = "define i64 @f(ptr %p, i64 %v0) {\n br label %b0\n"
	// loop goes from block b and value v to the next of each, through a loop with a branch in it.
	loop = `b%[1]d:
 br label %%head%[1]d
head%[1]d:
 %%i%[1]d = phi i64 [0, %%b%[1]d], [%%next%[1]d, %%latch%[1]d]
 %%sum%[1]d = phi i64 [%%v%[1]d, %%b%[1]d], [%%v%[2]d, %%latch%[1]d]
 %%at%[1]d = getelementptr i64, ptr %%p, i64 %%i%[1]d
 %%x%[1]d = load i64, ptr %%at%[1]d
 %%less%[1]d = icmp slt i64 %%x%[1]d, %%sum%[1]d
 br i1 %%less%[1]d, label %%then%[1]d, label %%latch%[1]d
then%[1]d:
 %%y%[1]d = call i64 @external(i64 %%x%[1]d)
 br label %%latch%[1]d
latch%[1]d:
 %%z%[1]d = phi i64 [%%x%[1]d, %%head%[1]d], [%%y%[1]d, %%then%[1]d]
 %%v%[2]d = add i64 %%sum%[1]d, %%z%[1]d
 %%next%[1]d = add i64 %%i%[1]d, 1
 %%done%[1]d = icmp eq i64 %%next%[1]d, %%v%[1]d
 br i1 %%done%[1]d, label %%b%[2]d, label %%head%[1]d`
)

func manyFunctions(m *moduleText, n int) {
	m.repeat(n, "define i64 @f%[1]d(ptr %%p, i64 %%v%[1]d) {\n"+loop+`
b%[2]d:
 %%result = call i64 @f%[2]d(ptr %%p, i64 %%v%[2]d)
 ret i64 %%result
}`)
	fmt.Fprintf(m, "declare i64 @f%d(ptr, i64)\n", n)
}

func loops(m *moduleText, n int) {
	m.WriteString(header)
	m.repeat(n, loop)
	fmt.Fprintf(m, "b%d:\n ret i64 %%v%[1]d\n}\n", n)
}

func straightLine(m *moduleText, n int) {
	m.WriteString(header + "b0:\n")
	m.repeat(n, ` %%at%[1]d = getelementptr i64, ptr %%p, i64 %[1]d
 %%x%[1]d = load i64, ptr %%at%[1]d
 %%y%[1]d = mul i64 %%x%[1]d, %%v%[1]d
 %%z%[1]d = lshr i64 %%y%[1]d, 7
 %%v%[2]d = xor i64 %%z%[1]d, %%v%[1]d
 store i64 %%v%[2]d, ptr %%at%[1]d`)
	fmt.Fprintf(m, " ret i64 %%v%d\n}\n", n)
}

// liveValues loads n values, passes a call and some branches, and only then uses them.
func liveValues(m *moduleText, n, branches int) {
	m.WriteString("define i64 @f(ptr %p, i64 %v) {\n")
	m.repeat(n, " %%at%[1]d = getelementptr i64, ptr %%p, i64 %[1]d\n %%x%[1]d = load i64, ptr %%at%[1]d")
	m.WriteString(" %v0 = call i64 @external(i64 %v)\n br label %b0\n")
	m.repeat(branches, `b%[1]d:
 %%less%[1]d = icmp ult i64 %%v0, %[2]d
 br i1 %%less%[1]d, label %%then%[1]d, label %%b%[2]d
then%[1]d:
 store volatile i64 %[1]d, ptr %%p
 br label %%b%[2]d`)
	fmt.Fprintf(m, "b%d:\n", branches)
	m.repeat(n, " %%y%[1]d = mul i64 %%v%[1]d, %%x%[1]d\n %%v%[2]d = xor i64 %%y%[1]d, %%x%[1]d")
	fmt.Fprintf(m, " ret i64 %%v%d\n}\n", n)
}

// bigSwitch is an interpreter's loop, whose cases all meet in two phis.
func bigSwitch(m *moduleText, n int) {
	m.WriteString("define i64 @f(ptr %p, i64 %v) {\nentry:\n br label %head\n")
	m.repeat(n, `case%[1]d:
 %%x%[1]d = mul i64 %%a, %[2]d
 %%y%[1]d = add i64 %%x%[1]d, %%b
 br label %%head`)
	m.WriteString("head:\n %a = phi i64 [%v, %entry]\n")
	m.repeat(n, " , [%%y%[1]d, %%case%[1]d]")
	m.WriteString(" %b = phi i64 [1, %entry]\n")
	m.repeat(n, " , [%%x%[1]d, %%case%[1]d]")
	m.WriteString(" %op = load volatile i32, ptr %p\n switch i32 %op, label %exit [\n")
	m.repeat(n, " i32 %[1]d, label %%case%[1]d")
	m.WriteString(" ]\nexit:\n ret i64 %a\n}\n")
}
