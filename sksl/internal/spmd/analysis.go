package spmd

// This file finds which instructions are needed, and which of those differ between lanes.
//
// Both data and control can diverge, and each makes the other do so. All the rules have the form "if this diverges,
// so does that", so they are the edges of one graph, on values, jumps and constructs alike:
//
//   - A value varies if an operand does. The sources are the lane's number, and memory that each lane has for itself.
//   - A construct is divergent if lanes may wait at its end while others still run inside: an if whose condition
//     varies, and the target of a masked jump.
//   - A jump is masked if it leaves a divergent construct on the way to its target. It cannot be a branch, since the
//     lanes that wait there must go on. So are the jumps that end the arms of a divergent if.
//   - The results of a divergent construct vary, if lanes can arrive more than once.
//
// So in `for (int i = 0; i < 9; i++) { if (d < e) break; ... }` the counter stays a scalar, and so does its test. Only
// the copy of it that leaves the loop is a vector.

type facts struct {
	live     bool
	diverges bool
	splat    bool // a vector instruction uses it
	leaks    bool // of a construct: a masked jump leaves it, so fewer lanes may get to its end than entered
}

type edge struct {
	to   Value
	next int32
}

type analysis struct {
	f     *Func
	facts []facts
	work  []Value
	first []int32 // the head of each value's list of edges
	edges []edge
}

// analyse returns the facts about each value of f.
func analyse(f *Func, lanes int) []facts {
	a := &analysis{
		f:     f,
		facts: make([]facts, len(f.insts)),
		first: make([]int32, len(f.insts)),
		edges: make([]edge, 1, 2*len(f.insts)),
	}
	a.keepEffects(f.body)
	for len(a.work) > 0 {
		v := a.pop()
		for operand := range a.operands(v) {
			a.keep(operand)
			a.implies(operand, v)
		}
	}
	if lanes > 1 {
		a.addControl()
		a.propagate()
		a.findSplats()
	}
	return a.facts
}

func (a *analysis) pop() Value {
	v := a.work[len(a.work)-1]
	a.work = a.work[:len(a.work)-1]
	return v
}

func (a *analysis) operands(v Value) func(func(Value) bool) {
	return func(visit func(Value) bool) {
		in := &a.f.insts[v]
		list := []Value{in.a, in.b, in.c}
		if in.op == opPhi {
			list = a.f.phis[in.imm]
		}
		for _, operand := range list {
			if operand != 0 && !visit(operand) {
				return
			}
		}
	}
}

func (a *analysis) keep(v Value) {
	if !a.facts[v].live {
		a.facts[v].live = true
		a.work = append(a.work, v)
	}
}

func (a *analysis) keepEffects(r *region) {
	for _, v := range r.list {
		in := &a.f.insts[v]
		if in.op >= opStore {
			a.keep(v)
		}
		if in.op == opConstruct {
			for _, inner := range a.f.labels[in.imm].regions {
				a.keepEffects(inner)
			}
		}
	}
}

// implies notes that if from diverges, so does to.
func (a *analysis) implies(from, to Value) {
	a.edges = append(a.edges, edge{to, a.first[from]})
	a.first[from] = int32(len(a.edges) - 1)
}

func (a *analysis) addControl() {
	for _, j := range a.f.jumps {
		for l := range j.crossed {
			a.implies(l.self, j.self)
		}
		if j.to.kind == ifConstruct {
			a.implies(j.to.self, j.self)
		} else {
			a.implies(j.self, j.to.self)
		}
	}
	for _, l := range a.f.labels {
		if len(l.jumps) > 1 || len(l.jumps) == 1 && l.jumps[0].mayRepeat() {
			for _, result := range l.results {
				a.implies(l.self, result)
			}
		}
	}
}

func (a *analysis) propagate() {
	mark := func(v Value) {
		if a.facts[v].live && !a.facts[v].diverges {
			a.facts[v].diverges = true
			a.work = append(a.work, v)
		}
	}
	for v := range a.f.insts {
		if op := a.f.insts[v].op; op == opLane || op == opLoad || op == opLoadRun {
			mark(Value(v))
		}
	}
	for len(a.work) > 0 {
		for e := a.first[a.pop()]; e != 0; e = a.edges[e].next {
			mark(a.edges[e].to)
		}
	}
	for _, j := range a.f.jumps {
		if a.facts[j.self].diverges {
			for l := range j.crossed {
				a.facts[l.self].leaks = true
			}
		}
	}
}

// findSplats lets a scalar be broadcast where it is made, which may be outside the loops that use it.
func (a *analysis) findSplats() {
	for v := range a.f.insts {
		switch in := &a.f.insts[v]; {
		case !a.facts[v].live:
		case in.op == opStore || in.op == opStoreRun:
			a.facts[in.c].splat = true
		case a.facts[v].diverges && !in.op.readsMemory():
			for operand := range a.operands(Value(v)) {
				a.facts[operand].splat = true
			}
		}
	}
}
