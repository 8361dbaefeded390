package compile

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"text/template"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/target"
)

// crowdedLoop is a function that needs spills, reloads and copies.
func crowdedLoop(t *testing.T) []byte {
	const n = 18
	// Each phi takes the new value of another, and has a third subtracted from it.
	type phi struct{ From, Minus int }
	var phis []phi
	for i := range n {
		phis = append(phis, phi{From: (i + 1) % n, Minus: (i + 5) % n})
	}
	source, err := template.ParseFiles("testdata/crowded-loop.ll.tmpl")
	if err != nil {
		t.Fatal(err)
	}
	var text bytes.Buffer
	if err := source.Execute(&text, phis); err != nil {
		t.Fatal(err)
	}
	return text.Bytes()
}

// Each damage makes instruction i of an allocation wrong, or reports that it does not apply there.
var damages = map[string]func(f *mir.Func, m *mir.Machine, i int) bool{
	"a lost spill":  func(f *mir.Func, _ *mir.Machine, i int) bool { return removeIf(f, i, mir.Spill) },
	"a lost reload": func(f *mir.Func, _ *mir.Machine, i int) bool { return removeIf(f, i, mir.Reload) },
	"a lost copy":   func(f *mir.Func, _ *mir.Machine, i int) bool { return removeIf(f, i, mir.Copy) },
	"a reload from another slot": func(f *mir.Func, _ *mir.Machine, i int) bool {
		f.Insts[i].SetSlot(f.NewSlot(16, 16))
		return f.Insts[i].Op == mir.Reload
	},
	"half a vector spilled": func(f *mir.Func, _ *mir.Machine, i int) bool {
		in := &f.Insts[i]
		in.Size /= 2
		return in.Op == mir.Spill && in.Size >= 8
	},
	"swapped operands": func(f *mir.Func, m *mir.Machine, i int) bool {
		in := &f.Insts[i]
		in.Use[0], in.Use[1] = in.Use[1], in.Use[0]
		hasTwoOperands := in.Use[0] != 0 && in.Use[1] != 0 && in.Use[0] != in.Use[1]
		return in.Op >= mir.FirstTargetOp && hasTwoOperands && m.Traits[in.Op]&mir.Commutes == 0
	},
	"a register that is not saved": func(f *mir.Func, m *mir.Machine, i int) bool {
		f.Clobbered &^= f.Insts[i].Def.Bit()
		return m.CalleeSaved.Has(f.Insts[i].Def)
	},
	"a call that clobbers more": func(f *mir.Func, m *mir.Machine, i int) bool {
		in := &f.Insts[i]
		if m.Traits[in.Op]&mir.Calls == 0 {
			return false
		}
		f.ConstraintOf(in).Clobbers |= m.CalleeSaved
		return true
	},
}

func removeIf(f *mir.Func, i int, op mir.Op) bool {
	applies := f.Insts[i].Op == op
	f.Insts = slices.Delete(f.Insts, i, i+1)
	return applies
}

func TestCheckerRejectsDamagedAllocations(t *testing.T) {
	module := tool(t, crowdedLoop(t), "llvm-as-19", "-o", "-")
	forLevelsAndTargets(t, func(t *testing.T, machine *target.Target, optimize bool) {
		j := &job{ctx: t.Context(), options: &Options{Targets: []*target.Target{machine}, Optimize: optimize}}
		j.open(module)
		last := slices.IndexFunc(j.recipe, func(p pass) bool { return p.name == "allocate" })
		w := j.newWorker()
		w.id = j.functions[0].id
		allocate := func() {
			for _, p := range j.recipe[:last+1] {
				w.mir.MarksOrigins = true
				p.run(w)
			}
		}
		check := func() { w.verify(j.recipe[last].leaves) }
		allocate()
		length := len(w.mir.Insts)
		if failure := ir.Catch(check); failure != nil {
			t.Fatal(failure)
		}
		for name, damage := range damages {
			tried := 0
			for i := range length {
				allocate()
				before := w.mir.Insts[i]
				applies := damage(&w.mir, machine.Machine, i)
				if !applies {
					continue
				}
				tried++
				failure := ir.Catch(check)
				if failure == nil || !strings.Contains(failure.Error(), "register allocation") {
					t.Errorf("%s at %q: got %v", name, machine.Machine.Format(&w.mir, &before), failure)
				}
			}
			if tried == 0 {
				t.Errorf("there is no place for %s", name)
			}
		}
	})
}
