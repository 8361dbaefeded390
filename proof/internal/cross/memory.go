package cross

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
)

func (s *suite) loadsAndStores() {
	odd := []Type{Int(9), Int(17), Int(40), Int(48), Int(56), Int(72), Int(104), Int(120), Int(8).Times(7), Int(16).Times(3), Int(16).Times(7)}
	for _, t := range slices.Concat(allTypes, odd) {
		for _, access := range []string{"", "volatile"} {
			suffix := strings.TrimSuffix("/"+t.Short()+"/"+access, "/")
			s.cases = append(s.cases,
				Case{Name: "load" + suffix, Build: func() Function { return loadAtEdge(t, access) }},
				Case{Name: "store" + suffix, Build: func() Function { return storeUnaligned(t, access) }})
		}
		s.addAll(operation{
			name: "alloca/" + t.Short(), operands: of(t), result: t,
			body: "%slot = alloca $A\nstore volatile $A %a, ptr %slot\n%r = load volatile $A, ptr %slot",
		})
		constant := literal(t, slices.Concat(boundaries(t)[len(boundaries(t))/2:], boundaries(t)))
		s.add(operation{
			name: "global/" + t.Short(), result: t, globals: "@FN.data = global {i8, $R} {i8 1, $R " + constant + "}\n",
			body: "%r = load volatile $R, ptr getelementptr ({i8, $R}, ptr @FN.data, i32 0, i32 1)",
		})
	}
	for _, t := range Ints[3:10] {
		for name := range strings.FieldsSeq("add sub and or xor") {
			o := operation{
				name: "update." + name + "/" + t.Short(), operands: of(t, t), memory: 8,
				body: "store volatile $A %a, ptr %out\n%old = load $A, ptr %out\n%new = " + name + " $A %old, %b\nstore $A %new, ptr %out",
			}
			s.add(o)
			s.addConstant(o, 1, 0)
		}
	}
}

// loadAtEdge reads a value that ends where the readable memory does.
func loadAtEdge(t Type, access string) Function {
	// Bits past an odd width must be as a store of that type leaves them: zero.
	bytes := Int(t.size() * 8)
	source := &Slot{Name: "memory", Type: bytes, valueBits: bytes.Bits, pool: boundaries(Int(t.totalBits()))}
	if t.Kind == Floating {
		source = &Slot{Name: "memory", Type: t, valueBits: t.Bits, pool: boundaries(t)}
	}
	f := Function{In: Layout{Slots: []*Slot{source}, Size: roundUp16(t.size())}}
	source.Offset = f.In.Size - t.size()
	var code Code
	value := code.Let("load %s %s, ptr %s, align 1", access, t, code.Offset("%in", source.Offset))
	code.Store(f.Output("result", t, 0), t, value, "zext")
	f.Text = code.Entry("")
	return f
}

func storeUnaligned(t Type, access string) Function {
	// llc's loads rely on zeros past the width of an odd scalar, but not of a vector.
	stored := t
	if t.Lanes == 0 && t.Kind == Integer {
		stored = Int(t.size() * 8)
	}
	f := Function{Out: Layout{Slots: []*Slot{{Name: "memory", Type: stored, Offset: 1}}, Size: 1 + t.size()}}
	var code Code
	value := code.Load(f.Input("a", t, 0), t)
	code.Do("store %s %s %s, ptr %s, align 1", access, t, value, code.Offset("%out", 1))
	f.Text = code.Entry("")
	return f
}

func (s *suite) addresses() {
	elements := []string{
		"i8", "i16", "i24", "i32", "i64", "i128", "i129", "x86_fp80", "<3 x float>", "<5 x i1>", "[3 x i8]", "[9 x i8]", "{}",
		"{i8, i64}", "<{i8, i32}>", "{i8, i128}", "{i8, <8 x i32>}", "[1000000007 x i32]",
	}
	for _, element := range elements {
		name := "gep/" + strings.ReplaceAll(element, " ", "") + "/"
		for _, index := range []Type{Int(1), Int(8), Int(16), Int(32), Int(33), Int(64), Int(128)} {
			o := operation{name: name + index.Short(), operands: of(s.pointer, index), result: s.pointer, body: "%r = getelementptr " + element + ", ptr %a, $B %b"}
			s.addLive(o)
			s.addConstant(o, 1, 0)
		}
		s.add(operation{
			name: name + "nested", operands: of(s.pointer, Int(32), Int(64), Int(8)), result: s.pointer,
			body: fmt.Sprintf("%%r = getelementptr {i8, [5 x {i16, [3 x %s]}]}, ptr %%a, $B %%b, i32 1, $C %%c, i32 1, $D %%d", element),
		})
		for _, lanes := range []int{2, 3, 4} {
			pointers := s.pointer.Times(lanes)
			for _, operands := range [][]operand{of(pointers, Int(32).Times(lanes)), of(s.pointer, Int(64).Times(lanes)), of(pointers, Int(16))} {
				s.add(operation{
					name: name + operands[0].Short() + "/" + operands[1].Short(), operands: operands, result: pointers,
					body: "%r = getelementptr {i8, " + element + "}, $A %a, $B %b, i32 1",
				})
			}
		}
	}
}

// aggregates puts a value in a nested struct, and moves the whole through memory, a select and a phi.
func (s *suite) aggregates() {
	for _, t := range allTypes {
		for _, shape := range []struct{ name, open, close string }{{"struct", "{", "}"}, {"packed", "<{", "}>"}} {
			whole := fmt.Sprintf("%si8, [2 x {i16, %s}], {}, double%s", shape.open, t, shape.close)
			inner := fmt.Sprintf("{i16, %s}", t)
			s.add(operation{
				name: "aggregate/" + t.Short() + "/" + shape.name, operands: of(t, t, Int(1), Int(1)), result: t,
				body: strings.NewReplacer("$W", whole, "$I", inner).Replace(`%slot = alloca $W
					%part = insertvalue $I poison, $A %b, 1
					%one = insertvalue $W zeroinitializer, $A %a, 1, 1, 1
					%two = insertvalue $W %one, $I %part, 1, 1
					%chosen = select i1 %c, $W %one, $W %two
					store volatile $W %chosen, ptr %slot
					br i1 %d, label %reload, label %join
					reload:
					%field = getelementptr $W, ptr %slot, i32 0, i32 1, i32 1, i32 1
					%direct = load volatile $A, ptr %field, align 1
					store volatile $W zeroinitializer, ptr %slot
					store volatile $A %direct, ptr %field, align 1
					%loaded = load volatile $W, ptr %slot
					br label %join
					join:
					%merged = phi $W [%two, %entry], [%loaded, %reload]
					%pair = extractvalue $W %merged, 1, 1
					%r = extractvalue $I %pair, 1`),
			})
		}
	}
}

func (s *suite) atomics() {
	for _, t := range []Type{Int(8), Int(16), Int(32), Int(64), Int(128), Float(16), Float(32), Float(64), s.pointer} {
		s.atomicsOf(t, "", "")
	}
	if s.pointer.Bits == 64 {
		s.atomicsOf(Int(128), "/cx16", `"target-features"="+cx16" `)
	}
	for ordering := range strings.FieldsSeq("acquire release acq_rel seq_cst") {
		for i, scope := range []string{"", `syncscope("singlethread")`} {
			s.add(operation{name: fmt.Sprint("fence/", ordering, "/", i), operands: of(Int(32)), result: Int(32), body: "fence " + scope + " " + ordering + "\n%r = add i32 %a, 1"})
		}
	}
}

func (s *suite) atomicsOf(t Type, suffix, attributes string) {
	align := fmt.Sprint(", align ", t.size())
	// The memory is the first slot of the output, so that NaNs in it compare equal.
	add := func(name string, operands []operand, result Type, body string, slack slack) {
		o := operation{
			name: name + "/" + t.Short() + suffix, operands: operands, result: result, memory: t.size(), attributes: attributes, slack: slack,
			body: "store $A %a, ptr %out" + align + "\n" + body,
		}
		forms := []form{{suffix: "/live", live: true}}
		if t.Kind != Pointer {
			forms = append(forms, form{suffix: "/const", constant: func(i int) []*big.Int { return map[int][]*big.Int{1: boundaries(t)[2:3]}[i] }})
		}
		for _, how := range forms {
			s.cases = append(s.cases, Case{Name: o.name + how.suffix, Build: func() Function {
				f := o.build(how)
				f.Out.Slots = append(f.Out.Slots, &Slot{Name: "memory", Type: t})
				return f
			}})
		}
	}
	for _, orderings := range [][2]string{{"unordered", "unordered"}, {"monotonic", "monotonic"}, {"release", "acquire"}, {"seq_cst", "seq_cst"}} {
		add("atomic."+orderings[0], of(t, t), t,
			"store atomic $A %b, ptr %out "+orderings[0]+align+"\n%r = load atomic $A, ptr %out "+orderings[1]+align, exactBits)
	}
	updates := map[Kind]string{
		Integer:  "xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap",
		Floating: "xchg fadd fsub fmax fmin",
		Pointer:  "xchg",
	}
	for name := range strings.FieldsSeq(updates[t.Kind]) {
		slack := anyNaN
		if strings.HasPrefix(name, "fm") {
			slack = anyNaNOrZero
		}
		add("atomicrmw."+name, of(t, t), t, "%r = atomicrmw "+name+" ptr %out, $A %b seq_cst"+align, slack)
		add("atomicrmw."+name+".unused", of(t, t), Type{}, "%old = atomicrmw "+name+" ptr %out, $A %b monotonic"+align, slack)
	}
	if t.Kind == Floating {
		return
	}
	few := operand{t, boundaries(t)[len(boundaries(t))-3:]}
	for field, result := range []Type{t, Int(1)} {
		for _, strength := range []string{"", "weak"} {
			add(fmt.Sprint("cmpxchg", strength, ".", field), []operand{{t, slices.Concat(few.pool, boundaries(t)[2:3])}, few, {Type: t}}, result,
				fmt.Sprintf("%%pair = cmpxchg %s ptr %%out, $A %%b, $A %%c acq_rel acquire%s\n%%r = extractvalue {$A, i1} %%pair, %d", strength, align, field), exactBits)
		}
	}
}

func (s *suite) blocks() {
	const room = 320
	sizes := []int64{0, 1, 2, 3, 4, 5, 7, 8, 9, 12, 15, 16, 17, 24, 31, 32, 33, 48, 63, 64, 65, 100, 128, 129, 255, 300}
	for _, length := range []Type{Int(32), Int(64)} {
		for _, block := range []struct{ name, call string }{
			{"memcpy", "memcpy(ptr %near, ptr %in"}, {"memcpy.inline", "memcpy.inline(ptr %near, ptr %in"},
			{"memmove.up", "memmove(ptr %near, ptr %out"}, {"memmove.down", "memmove(ptr %out, ptr %near"},
			{"memset", "memset(ptr %near, i8 %b"}, {"memset.zero", "memset(ptr %near, i8 0"},
			{"memset.constant", "memset(ptr align 16 %out, i8 -127"}, {"memset.inline", "memset.inline(ptr %near, i8 %b"},
		} {
			o := operation{
				name: block.name + "/" + length.Short(), memory: room,
				operands: append(of(Int(64).Times(room/8), Int(8)), operand{length, numbers(length.Bits, sizes...)}),
				body: "store volatile $A %a, ptr %out, align 16\n%near = getelementptr i8, ptr %out, i32 3\n" +
					"call void @llvm." + block.call + ", $C %c, i1 false)",
			}
			if !strings.HasSuffix(block.name, ".inline") {
				s.addLive(o)
			}
			if length.Bits == s.pointer.Bits {
				for _, size := range o.operands[2].pool {
					s.addSplat(o, size)
				}
			}
		}
	}
}
