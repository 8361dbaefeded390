package compile

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/target"
)

// crowdedLoop has more values than registers, and its phis pass them round on each iteration.
func crowdedLoop() []byte {
	const n = 18
	var entry, phis, body, exit strings.Builder
	for i := range n {
		fmt.Fprintf(&entry, "%%first%d = load volatile i32, ptr %%p\n", i)
		fmt.Fprintf(&phis, "%%old%d = phi i32 [ %%first%[1]d, %%entry ], [ %%new%d, %%loop ]\n", i, (i+1)%n)
		fmt.Fprintf(&body, "%%new%d = sub i32 %%old%[1]d, %%old%d\n", i, (i+5)%n)
		fmt.Fprintf(&exit, "store volatile i32 %%new%d, ptr %%p\n", i)
	}
	return fmt.Appendf(nil, `declare zeroext i1 @more()
define void @f(ptr %%p) {
entry:
  %%a = load volatile i32, ptr %%p
  %%b = load volatile i32, ptr %%p
  %%difference = sub i32 %%a, %%b
  store volatile i32 %%difference, ptr %%p
  store volatile i32 %%a, ptr %%p
%s %%vector = load volatile <4 x i32>, ptr %%p
  br label %%loop
loop:
%s%s %%again = call zeroext i1 @more()
  br i1 %%again, label %%loop, label %%exit
exit:
%s store volatile <4 x i32> %%vector, ptr %%p
  ret void
}`, &entry, &phis, &body, &exit)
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
		return in.Op == mir.Spill && in.Size == 8
	},
	"swapped operands": func(f *mir.Func, m *mir.Machine, i int) bool {
		in := &f.Insts[i]
		in.Use[0], in.Use[1] = in.Use[1], in.Use[0]
		return in.Op >= mir.FirstTargetOp && min(in.Use[0], in.Use[1]) != 0 && in.Use[0] != in.Use[1] && m.Traits[in.Op]&mir.Commutes == 0
	},
	"a register that is not saved": func(f *mir.Func, m *mir.Machine, i int) bool {
		f.Clobbered &^= f.Insts[i].Def.Bit()
		return m.CalleeSaved.Has(f.Insts[i].Def)
	},
	"a call that destroys more": func(f *mir.Func, m *mir.Machine, i int) bool {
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
	module := tool(t, crowdedLoop(), "llvm-as-19", "-o", "-")
	forLevelsAndTargets(t, func(t *testing.T, machine *target.Target, optimize bool) {
		j := &job{ctx: t.Context(), options: &Options{Targets: []*target.Target{machine}, Optimize: optimize}}
		j.open(module)
		last := slices.IndexFunc(j.recipe, func(p pass) bool { return p.leaves == allocatedOnce || p.leaves == allocatedGlobally })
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
				if !damage(&w.mir, machine.Machine, i) {
					continue
				}
				tried++
				if failure := ir.Catch(check); failure == nil || !strings.Contains(failure.Error(), "register allocation") {
					t.Errorf("%s at %q: got %v", name, machine.Machine.Format(&w.mir, &before), failure)
				}
			}
			if tried == 0 {
				t.Errorf("there is no place for %s", name)
			}
		}
	})
}
