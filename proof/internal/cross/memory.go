package cross

import (
	"fmt"
	"slices"
	"strings"
)

func (s *suite) loadsAndStores() {
	oddInts := ints(9, 17, 40, 48, 56, 72, 104, 120)
	oddVectors := slices.Concat(vectorsOf(Int(8), 7), vectorsOf(Int(16), 3, 7))
	for _, t := range slices.Concat(allTypes, oddInts, oddVectors) {
		for _, access := range []string{"", "volatile"} {
			suffix := "/" + t.Short()
			if access != "" {
				suffix += "/" + access
			}
			s.addCase("load"+suffix, func() Function { return loadAtEdge(t, access) })
			s.addCase("store"+suffix, func() Function { return storeUnaligned(t, access) })
		}
		s.addAll(operation{
			name:     "alloca/" + t.Short(),
			operands: of(t),
			result:   t,
			body: `%slot = alloca $A
				store volatile $A %a, ptr %slot
				%r = load volatile $A, ptr %slot`,
		})
		values := boundaries(t)
		fromMiddle := slices.Concat(values[len(values)/2:], values)
		s.add(operation{
			name:    "global/" + t.Short(),
			result:  t,
			globals: "@FN.data = global {i8, $R} {i8 1, $R " + literal(t, fromMiddle) + "}\n",
			body:    "%r = load volatile $R, ptr getelementptr ({i8, $R}, ptr @FN.data, i32 0, i32 1)",
		})
	}
	s.updatesInPlace()
}

// updatesInPlace adds the sequences that can become one read-modify-write instruction.
func (s *suite) updatesInPlace() {
	const body = `store volatile $A %a, ptr %out
		%old = load $A, ptr %out
		%new = $OP $A %old, %b
		store $A %new, ptr %out`
	for _, t := range ints(8, 16, 24, 32, 33, 63, 64) {
		for name := range strings.FieldsSeq("add sub and or xor") {
			o := operation{
				name:     "update." + name + "/" + t.Short(),
				operands: of(t, t),
				memory:   8,
				body:     fill(body, "$OP", name),
			}
			s.add(o)
			s.addConstant(o, 1, 0)
		}
	}
}

// loadAtEdge reads a value that ends where the readable memory does.
func loadAtEdge(t Type, access string) Function {
	// Bits past an odd width must be as a store of that type leaves them: zero.
	padded := Int(t.size() * 8)
	source := &Slot{Name: "memory", Type: padded, valueBits: padded.Bits, pool: boundaries(Int(t.totalBits()))}
	if t.Kind == Floating {
		source = &Slot{Name: "memory", Type: t, valueBits: t.Bits, pool: boundaries(t)}
	}
	f := Function{In: Layout{Slots: []*Slot{source}, Size: roundUp(t.size(), maxAlignment)}}
	source.Offset = f.In.Size - t.size()
	var code Code
	address := code.Offset("%in", source.Offset)
	value := code.Let("load %s %s, ptr %s, align 1", access, t, address)
	result := f.Output("result", t, 0)
	code.Store(result, t, value, "zext")
	f.Text = code.Entry("")
	return f
}

func storeUnaligned(t Type, access string) Function {
	// llc's loads rely on zeros past the width of an odd scalar, but not of a vector.
	stored := t
	if t.Lanes == 0 && t.Kind == Integer {
		stored = Int(t.size() * 8)
	}
	destination := &Slot{Name: "memory", Type: stored, Offset: 1}
	f := Function{Out: Layout{Slots: []*Slot{destination}, Size: destination.Offset + t.size()}}
	var code Code
	source := f.Input("a", t, 0)
	value := code.Load(source, t)
	address := code.Offset("%out", destination.Offset)
	code.Do("store %s %s %s, ptr %s, align 1", access, t, value, address)
	f.Text = code.Entry("")
	return f
}

// addresses adds getelementptr, over elements of many sizes and alignments.
func (s *suite) addresses() {
	elements := []string{
		"i8", "i16", "i24", "i32", "i64", "i128", "i129", "x86_fp80",
		"<3 x float>", "<5 x i1>", "[3 x i8]", "[9 x i8]",
		"{}", "{i8, i64}", "<{i8, i32}>", "{i8, i128}", "{i8, <8 x i32>}",
		"[1000000007 x i32]",
	}
	for _, element := range elements {
		s.addressesOf(element)
	}
}

func (s *suite) addressesOf(element string) {
	name := "gep/" + strings.ReplaceAll(element, " ", "") + "/"
	for _, index := range ints(1, 8, 16, 32, 33, 64, 128) {
		o := operation{
			name:     name + index.Short(),
			operands: of(s.pointer, index),
			result:   s.pointer,
			body:     "%r = getelementptr " + element + ", ptr %a, $B %b",
		}
		s.addLive(o)
		s.addConstant(o, 1, 0)
	}
	nested := "{i8, [5 x {i16, [3 x " + element + "]}]}"
	s.add(operation{
		name:     name + "nested",
		operands: of(s.pointer, Int(32), Int(64), Int(8)),
		result:   s.pointer,
		body:     "%r = getelementptr " + nested + ", ptr %a, $B %b, i32 1, $C %c, i32 1, $D %d",
	})
	for _, lanes := range []int{2, 3, 4} {
		pointers := s.pointer.Times(lanes)
		basesAndIndices := [][]operand{
			of(pointers, Int(32).Times(lanes)),
			of(s.pointer, Int(64).Times(lanes)),
			of(pointers, Int(16)),
		}
		for _, operands := range basesAndIndices {
			s.add(operation{
				name:     name + operands[0].Short() + "/" + operands[1].Short(),
				operands: operands,
				result:   pointers,
				body:     "%r = getelementptr {i8, " + element + "}, $A %a, $B %b, i32 1",
			})
		}
	}
}

// aggregates puts a value in a nested struct, and moves the whole through memory, a select and a phi.
func (s *suite) aggregates() {
	const body = `%slot = alloca $WHOLE
		%part = insertvalue $INNER poison, $A %b, 1
		%one = insertvalue $WHOLE zeroinitializer, $A %a, 1, 1, 1
		%two = insertvalue $WHOLE %one, $INNER %part, 1, 1
		%chosen = select i1 %c, $WHOLE %one, $WHOLE %two
		store volatile $WHOLE %chosen, ptr %slot
		br i1 %d, label %reload, label %join
		reload:
		%field = getelementptr $WHOLE, ptr %slot, i32 0, i32 1, i32 1, i32 1
		%direct = load volatile $A, ptr %field, align 1
		store volatile $WHOLE zeroinitializer, ptr %slot
		store volatile $A %direct, ptr %field, align 1
		%loaded = load volatile $WHOLE, ptr %slot
		br label %join
		join:
		%merged = phi $WHOLE [%two, %entry], [%loaded, %reload]
		%pair = extractvalue $WHOLE %merged, 1, 1
		%r = extractvalue $INNER %pair, 1`
	for _, t := range allTypes {
		inner := fmt.Sprintf("{i16, %s}", t)
		add := func(name, whole string) {
			s.add(operation{
				name:     "aggregate/" + t.Short() + "/" + name,
				operands: of(t, t, Int(1), Int(1)),
				result:   t,
				body:     fill(body, "$WHOLE", whole, "$INNER", inner),
			})
		}
		whole := fmt.Sprintf("{i8, [2 x %s], {}, double}", inner)
		add("struct", whole)
		add("packed", "<"+whole+">")
	}
}

// blockCalls are the calls of memcpy, memmove and memset, up to their length argument.
var blockCalls = []struct{ name, call string }{
	{"memcpy", "memcpy(ptr %near, ptr %in"},
	{"memcpy.inline", "memcpy.inline(ptr %near, ptr %in"},
	{"memmove.up", "memmove(ptr %near, ptr %out"},
	{"memmove.down", "memmove(ptr %out, ptr %near"},
	{"memset", "memset(ptr %near, i8 %b"},
	{"memset.zero", "memset(ptr %near, i8 0"},
	{"memset.constant", "memset(ptr align 16 %out, i8 -127"},
	{"memset.inline", "memset.inline(ptr %near, i8 %b"},
}

// blocks fills some memory with %a, and then copies or sets a block of %c bytes in it.
func (s *suite) blocks() {
	const memorySize = 320
	const body = `store volatile $A %a, ptr %out, align 16
		%near = getelementptr i8, ptr %out, i32 3
		call void @llvm.$START, $C %c, i1 false)`
	contents := Int(64).Times(memorySize / 8)
	sizes := []int64{0, 1, 2, 3, 4, 5, 7, 8, 9, 12, 15, 16, 17, 24, 31, 32, 33, 48, 63, 64, 65, 100, 128, 129, 255, 300}
	for _, lengthType := range ints(32, 64) {
		length := operand{lengthType, numbers(lengthType.Bits, sizes...)}
		for _, block := range blockCalls {
			o := operation{
				name:     block.name + "/" + length.Short(),
				memory:   memorySize,
				operands: append(of(contents, Int(8)), length),
				body:     fill(body, "$START", block.call),
			}
			needsConstantLength := strings.HasSuffix(block.name, ".inline")
			if !needsConstantLength {
				s.addLive(o)
			}
			if length.Bits == s.pointer.Bits {
				for _, size := range length.pool {
					s.addSplat(o, size)
				}
			}
		}
	}
}
