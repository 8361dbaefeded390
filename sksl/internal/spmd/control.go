package spmd

import (
	"maps"
	"slices"
)

// This file builds control flow, and turns variables into SSA values on the way.
//
// The builder knows the current value of each variable, and logs each change. A jump notes the variables that have
// changed since its target's construct began. At the end of the construct the log is undone, and each variable on which
// the jumps disagree gets a phi.

// selectLimit is the greatest cost of an arm of an if that always runs, so that selects can replace the branch.
const selectLimit = 6

// A Var is a variable that holds one value.
type Var int32

type binding struct {
	value    Value
	loggedIn *region // the log needs only the first change in each region
}

type change struct {
	variable Var
	old      binding
}

// NewVars makes consecutive variables with those values, and returns the first.
func (b *Builder) NewVars(values ...Value) Var {
	for _, x := range values {
		b.vars = append(b.vars, binding{x, b.current()})
	}
	return Var(len(b.vars) - len(values))
}

// Get returns the current value of a variable.
func (b *Builder) Get(v Var) Value { return b.vars[v].value }

// Set assigns to a variable.
func (b *Builder) Set(v Var, x Value) {
	if b.vars[v].loggedIn != b.current() {
		b.log = append(b.log, change{v, b.vars[v]})
	}
	b.vars[v] = binding{x, b.current()}
}

// Reachable reports whether the code that is built now can run. Building what cannot does no harm.
func (b *Builder) Reachable() bool { return !b.dead }

// Jump leaves the construct that ends at a label.
func (b *Builder) Jump(to *Label) {
	if b.dead {
		return
	}
	j := &jump{from: b.label, to: to, changed: map[Var]Value{}}
	for _, c := range b.log[to.logStart:] {
		if int(c.variable) < to.numVars {
			j.changed[c.variable] = b.Get(c.variable)
		}
	}
	b.jumpWork += len(j.changed)
	j.self = b.append(inst{op: opJump, imm: uint32(len(b.f.jumps))})
	b.f.jumps = append(b.f.jumps, j)
	to.jumps = append(to.jumps, j)
	b.dead = true
}

// Block builds code that can be left early, by a jump to end.
func (b *Builder) Block(body func(end *Label)) {
	l := b.begin(blockConstruct, 0)
	b.region(l, func() {
		body(l)
		b.Jump(l)
	})
	if len(l.jumps) == 1 && l.jumps[0].from == l {
		b.dissolve(l)
		b.eachChange(l, func(v Var, values []Value) { b.Set(v, values[0]) })
		return
	}
	b.end(l)
}

// If builds a choice. otherwise may be nil.
func (b *Builder) If(cond Value, then, otherwise func()) {
	if otherwise == nil {
		otherwise = func() {}
	}
	if bits, ok := b.Bits(cond); ok {
		if bits == 0 {
			then = otherwise
		}
		then()
		return
	}
	l := b.begin(ifConstruct, cond)
	for _, arm := range [...]func(){then, otherwise} {
		b.region(l, func() {
			arm()
			b.Jump(l)
		})
	}
	if len(l.jumps) == 2 && b.f.isCheap(l.regions[0].list, selectLimit) && b.f.isCheap(l.regions[1].list, selectLimit) {
		b.dissolve(l)
		b.eachChange(l, func(v Var, values []Value) { b.Set(v, b.Select(cond, values[0], values[1])) })
		return
	}
	b.end(l)
}

// Loop repeats body until it jumps out. Of the variables from before the loop, it may set only those that are listed.
func (b *Builder) Loop(assigned []Var, body func(end *Label)) {
	l := b.begin(loopConstruct, 0)
	b.region(l, func() {
		for _, v := range assigned {
			param := b.phi([]Value{b.Get(v)})
			l.params = append(l.params, param)
			b.Set(v, param)
		}
		body(l)
		l.repeats = !b.dead
		for i, param := range l.params {
			if l.repeats {
				sources := &b.f.phis[b.f.insts[param].imm]
				*sources = append(*sources, b.Get(assigned[i]))
			}
		}
	})
	b.end(l)
}

func (b *Builder) phi(sources []Value) Value {
	b.f.phis = append(b.f.phis, sources)
	b.jumpWork += len(sources)
	return b.define(inst{op: opPhi, typ: b.TypeOf(sources[0]), imm: uint32(len(b.f.phis) - 1)}, b.current())
}

func (b *Builder) begin(kind constructKind, cond Value) *Label {
	l := &Label{kind: kind, parent: b.label, numVars: len(b.vars), logStart: len(b.log)}
	l.self = b.define(inst{op: opConstruct, a: cond, imm: uint32(len(b.f.labels))}, b.current())
	b.f.labels = append(b.f.labels, l)
	return l
}

// region builds a part of a construct, and then puts the variables back as they were.
func (b *Builder) region(l *Label, body func()) {
	r := &region{depth: len(b.open), isLoop: l.kind == loopConstruct}
	l.regions = append(l.regions, r)
	wasDead := b.dead
	b.open = append(b.open, r)
	b.label = l

	body()

	for _, c := range slices.Backward(b.log[l.logStart:]) {
		b.vars[c.variable] = c.old
	}
	b.log = b.log[:l.logStart]
	b.vars = b.vars[:l.numVars]
	b.label = l.parent
	b.open = b.open[:r.depth]
	b.dead = wasDead
	r.closed = true
}

// dissolve moves the code of a construct, less the jumps to its end, into the region around it.
func (b *Builder) dissolve(l *Label) {
	outer := b.current()
	for _, r := range l.regions {
		for _, v := range r.list {
			if b.f.insts[v].op != opJump {
				outer.list = append(outer.list, v)
				b.adopt(v, outer)
			}
		}
	}
	l.kind = dissolved
}

func (b *Builder) adopt(v Value, r *region) {
	b.home[v] = r
	if in := &b.f.insts[v]; in.op == opConstruct {
		for _, result := range b.f.labels[in.imm].results {
			b.home[result] = r
		}
	}
}

// eachChange visits the variables that were set in a construct, with the value that each jump to its end brings.
func (b *Builder) eachChange(l *Label, visit func(v Var, values []Value)) {
	var changed []Var
	for _, j := range l.jumps {
		changed = slices.AppendSeq(changed, maps.Keys(j.changed))
	}
	slices.Sort(changed)
	for _, v := range slices.Compact(changed) {
		values := make([]Value, len(l.jumps))
		for i, j := range l.jumps {
			values[i] = b.Get(v)
			if x, ok := j.changed[v]; ok {
				values[i] = x
			}
		}
		visit(v, values)
	}
}

// end completes a construct, and continues after it.
func (b *Builder) end(l *Label) {
	if b.dead {
		return
	}
	outer := b.current()
	outer.list = append(outer.list, l.self)
	b.eachChange(l, func(v Var, values []Value) {
		if slices.Min(values) == slices.Max(values) && !b.home[values[0]].closed {
			b.Set(v, values[0])
			return
		}
		for i, j := range l.jumps {
			j.args = append(j.args, values[i])
		}
		l.results = append(l.results, b.phi(values))
		b.Set(v, l.results[len(l.results)-1])
	})
	b.dead = len(l.jumps) == 0
}
