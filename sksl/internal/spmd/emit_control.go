package spmd

import (
	"slices"

	"example.com/sz/jit"
)

// This file emits control flow for several lanes.
//
// A mask says which lanes are active. Inactive lanes compute too, but nothing keeps what they get: a value reaches the
// code after a construct only through a jump, which blends it into the result in the active lanes. So an assignment
// needs no blend, and a loop carries only what it would on scalars, and perhaps the mask.
//
// A masked jump leaves no lane active, so control goes on to where others may be waiting: the next arm of the
// innermost construct, or its end. Code does not run under an empty mask unless it is pure and cheap, and that is also
// how a loop ends when its last lane has left.

// testLimit is the greatest cost of code that runs without a test for whether any lane needs it.
const testLimit = 24

// A mask has all ones in the active lanes. As integers, they go round a loop without being converted.
type mask struct {
	lanes jit.Value
	all   bool
}

func (e *emitter) activeLanes() jit.Value {
	if e.mask.all {
		return e.Int(e.typeFor(Int, true), -1)
	}
	return e.mask.lanes
}

// blend returns x in the active lanes, and old in the others.
func (e *emitter) blend(x, old jit.Value) jit.Value {
	return e.Select(e.isNegative(e.mask.lanes), x, old)
}

func (e *emitter) skipIfIdle(next *exit) { e.continueIf(e.Any(e.isNegative(e.mask.lanes)), next) }

// An exit is a place that code may branch forward to. It gets a block only if some does.
type exit struct {
	block jit.Block
	used  bool
}

func (e *emitter) blockOf(x *exit) jit.Block {
	if !x.used {
		*x = exit{e.NewBlock(), true}
	}
	return x.block
}

// join continues at an exit.
func (e *emitter) join(x *exit) {
	if x.used {
		e.leave(x)
		e.SetBlock(x.block)
	}
}

func (e *emitter) leave(x *exit) {
	if !e.HasEnded() {
		e.Jump(e.blockOf(x))
	}
}

func (e *emitter) continueIf(cond jit.Value, otherwise *exit) {
	next := e.NewBlock()
	e.Branch(cond, next, e.blockOf(otherwise))
	e.SetBlock(next)
}

type labelState struct {
	end      exit
	results  []jit.Variable
	arrived  jit.Variable // the lanes that have jumped here; only if the construct leaks
	hasJumps bool
}

func (e *emitter) stateOf(l *Label) *labelState { return &e.labels[e.source.insts[l.self].imm] }

// region emits a list, and reports whether it runs to its end. If not, the current block has ended or must go on to
// next.
func (e *emitter) region(r *region, next *exit) bool {
	for i, v := range r.list {
		switch in := &e.source.insts[v]; in.op {
		case opJump:
			e.jump(e.source.jumps[in.imm], next)
			return false
		case opConstruct:
			l := e.source.labels[in.imm]
			if !e.construct(l) {
				return false
			}
			if e.facts[v].leaks && !e.source.isCheap(r.list[i+1:], testLimit) {
				e.skipIfIdle(next)
			}
		default:
			e.instruction(v)
		}
	}
	return true
}

func (e *emitter) jump(j *jump, next *exit) {
	state := e.stateOf(j.to)

	// The first lanes to arrive need no blend: those that come later overwrite their own.
	blends := e.varies(j.to.self) && (state.hasJumps || j.mayRepeat()) && !e.mask.all
	state.hasJumps = true
	for i, result := range j.to.results {
		if !e.facts[result].live {
			continue
		}
		x := e.get(j.args[i], e.varies(result))
		if blends {
			x = e.blend(x, state.results[i].Get())
		}
		state.results[i].Set(x)
	}
	if e.facts[j.to.self].leaks {
		lanes := e.activeLanes()
		if blends {
			lanes = e.Or(lanes, state.arrived.Get())
		}
		state.arrived.Set(lanes)
	}
	if !e.varies(j.self) && next != &state.end {
		e.leave(&state.end)
	}
}

// construct emits a block, an if or a loop, and reports whether any lane can get to its end.
func (e *emitter) construct(l *Label) bool {
	state := e.stateOf(l)
	state.results = make([]jit.Variable, len(l.results))
	for i, result := range l.results {
		if e.facts[result].live {
			state.results[i] = e.Variable(e.Zero(e.typeFor(e.source.insts[result].typ, e.varies(result))))
		}
	}
	leaks := e.facts[l.self].leaks
	if leaks {
		state.arrived = e.Variable(e.Zero(e.typeFor(Int, true)))
	}
	entered := e.mask
	switch {
	case l.kind == blockConstruct:
		e.region(l.regions[0], &state.end)
	case l.kind == loopConstruct:
		e.loop(l, &state.end)
	case e.varies(l.self):
		e.maskedIf(l)
	default:
		e.branchingIf(l, &state.end)
	}
	e.join(&state.end)
	if len(l.jumps) == 0 {
		return false
	}
	e.mask = entered
	if leaks {
		e.mask = mask{lanes: state.arrived.Get()}
	}
	for i, result := range l.results {
		if e.facts[result].live {
			e.set(result, state.results[i].Get())
		}
	}
	return true
}

func (e *emitter) branchingIf(l *Label, end *exit) {
	entered := e.mask
	var otherwise exit
	e.continueIf(e.get(e.source.insts[l.self].a, false), &otherwise)
	e.region(l.regions[0], end)
	e.leave(end)
	e.join(&otherwise)
	e.mask = entered
	e.region(l.regions[1], end)
}

// maskedIf runs both arms. A cheap one goes first, since the results then have a value that needs no branch.
func (e *emitter) maskedIf(l *Label) {
	taken := e.Mask(e.get(e.source.insts[l.self].a, true), jit.Int32)
	if !e.mask.all {
		taken = e.And(taken, e.mask.lanes)
	}
	arms := slices.Clone(l.regions)
	masks := []jit.Value{taken, e.Xor(taken, e.activeLanes())}
	if !e.source.isCheap(arms[0].list, testLimit) {
		slices.Reverse(arms)
		slices.Reverse(masks)
	}
	for i, arm := range arms {
		var next exit
		e.mask = mask{lanes: masks[i]}
		if !e.source.isCheap(arm.list, testLimit) {
			e.skipIfIdle(&next)
		}
		e.region(arm, &next)
		e.join(&next)
	}
}

func (e *emitter) loop(l *Label, end *exit) {
	params := slices.DeleteFunc(slices.Clone(l.params), func(v Value) bool { return !e.facts[v].live })
	source := func(param Value, i int) jit.Value {
		return e.get(e.source.phis[e.source.insts[param].imm][i], e.varies(param))
	}
	variables := make([]jit.Variable, len(params))
	for i, param := range params {
		variables[i] = e.Variable(source(param, 0))
	}
	losesLanes := e.varies(l.self) || e.facts[l.self].leaks
	var running jit.Variable
	if losesLanes {
		running = e.Variable(e.activeLanes())
	}

	top := e.NewBlock()
	e.Jump(top)
	e.SetBlock(top)
	for i, param := range params {
		e.set(param, variables[i].Get())
	}
	if losesLanes {
		e.mask = mask{lanes: running.Get()}
	}
	if !e.region(l.regions[0], end) {
		return
	}
	for i, param := range params {
		variables[i].Set(source(param, 1))
	}
	if losesLanes {
		running.Set(e.activeLanes())
	}
	e.Jump(top)
}
