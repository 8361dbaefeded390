package spmd

import (
	"math"

	"example.com/sz/jit"
)

// Options say how to emit functions.
type Options struct {
	Lanes int
	// Host is the Go function for Builder.Host. It takes a pointer to the frame, and the request as an int32.
	Host any
}

// HostLanes is how many lanes the processor's vectors have.
func HostLanes() int { return jit.VectorBytes() / WordBytes }

type module struct {
	*jit.Module
	Options
	host        *jit.Extern
	subroutines map[*Func]*jit.Function
}

// Emit returns a module with a routine for each entry, under its name, and for all that they call.
func Emit(name string, entries []*Func, options Options) *jit.Module {
	m := &module{Module: jit.NewModule(name), Options: options, subroutines: map[*Func]*jit.Function{}}

	// The builder has done the rest of what the optimiser would.
	m.Configure(jit.SetLevel(jit.Less))
	for _, f := range entries {
		m.define(f, false)
	}
	return m.Module
}

// An emitter writes one routine.
type emitter struct {
	*jit.Function
	module    *module
	lanes     int
	source    *Func
	facts     []facts
	values    []jit.Value // a vector if it diverges, and otherwise a scalar
	splats    []jit.Value
	seconds   map[Value]jit.Value // of pairs
	separated map[inBlock][]jit.Value

	mask      mask
	labels    []labelState
	cancelled exit
}

func (m *module) define(f *Func, takesMask bool) *jit.Function {
	params := []jit.Type{jit.Pointer}
	if takesMask {
		params = append(params, jit.Vector(m.Lanes, jit.Int32))
	}
	e := &emitter{
		Function:  m.NewFunction(f.Name, jit.Void, params...),
		module:    m,
		lanes:     m.Lanes,
		source:    f,
		facts:     analyse(f, m.Lanes),
		values:    make([]jit.Value, len(f.insts)),
		splats:    make([]jit.Value, len(f.insts)),
		seconds:   map[Value]jit.Value{},
		separated: map[inBlock][]jit.Value{},
		mask:      mask{all: true},
		labels:    make([]labelState, len(f.labels)),
	}
	schedule(f, e.facts)
	if takesMask {
		e.mask = mask{lanes: e.Param(1)}
	}
	e.region(f.body, &e.cancelled)
	e.join(&e.cancelled)
	if !e.HasEnded() {
		e.Return()
	}
	return e.Function
}

var scalarTypes = [...]jit.Type{Bool: jit.Bool, Int: jit.Int32, Float: jit.Float32, Pointer: jit.Pointer}

func (e *emitter) typeFor(t Type, isVector bool) jit.Type {
	if isVector {
		return jit.Vector(e.lanes, scalarTypes[t])
	}
	return scalarTypes[t]
}

func (e *emitter) varies(v Value) bool { return e.facts[v].diverges }

func (e *emitter) isConstant(v Value) bool { return e.source.insts[v].op == opConstant }

// get returns v as a vector, or as the scalar that it must then be.
func (e *emitter) get(v Value, asVector bool) jit.Value {
	switch in := &e.source.insts[v]; {
	case v == 0:
		return jit.Value{}
	case in.op == opConstant:
		return e.constant(in, asVector)
	case asVector && e.lanes > 1 && !e.varies(v):
		return e.splats[v]
	}
	return e.values[v]
}

func (e *emitter) constant(in *inst, asVector bool) jit.Value {
	t := e.typeFor(in.typ, asVector)
	switch {
	case in.typ == Float:
		return e.Float(t, float64(math.Float32frombits(in.imm)))
	case in.typ == Int:
		return e.Int(t, int64(int32(in.imm)))
	case asVector:
		return e.Splat(e.Bool(in.imm != 0), e.lanes)
	}
	return e.Bool(in.imm != 0)
}

func (e *emitter) set(v Value, x jit.Value) {
	e.values[v] = x
	switch {
	case !e.facts[v].splat || e.varies(v):
	case e.source.insts[v].typ == Bool:
		e.splats[v] = e.isNegative(e.Splat(e.Mask(x, jit.Int32), e.lanes))
	default:
		e.splats[v] = e.Splat(x, e.lanes)
	}
}

func (e *emitter) isNegative(x jit.Value) jit.Value { return e.Lt(x, e.Zero(x.Type())) }

// instruction emits one that is not control flow.
func (e *emitter) instruction(v Value) {
	switch in := &e.source.insts[v]; in.op {
	case opFrame:
		e.set(v, e.Param(0))
	case opLane:
		e.set(v, e.laneNumbers())
	case opOffset:
		e.set(v, e.Index(jit.Uint8, e.get(in.a, false), e.get(in.b, false)))
	case opRead:
		e.set(v, e.read(in.typ, e.get(in.a, false), e.get(in.b, e.varies(in.b)), e.varies(in.b)))
	case opReadPair:
		first, second := e.readPair(in)
		e.set(v, first)
		e.seconds[v] = second
	case opSecond:
		e.set(v, e.seconds[in.a])
	case opLoad:
		e.set(v, e.load(in))
	case opLoadRun:
		e.set(v, e.Load(e.typeFor(in.typ, true), e.get(in.a, false)))
	case opStore:
		e.store(in)
	case opStoreRun:
		e.Store(e.get(in.a, false), e.get(in.c, true))
	case opCall:
		e.call(e.source.callees[in.imm])
	case opHost:
		if e.module.host == nil {
			e.module.host = e.module.Callback("host", e.module.Host)
		}
		e.Call(e.module.host, e.Param(0), e.Int(jit.Int32, int64(in.imm)))
	case opPoll:
		flag := e.LoadWith(jit.Int32, e.get(in.a, false), jit.Access{Order: jit.Relaxed})
		e.continueIf(e.Eq(flag, e.Zero(jit.Int32)), &e.cancelled)
	default:
		e.set(v, e.arithmetic(in, e.varies(v)))
	}
}

func (e *emitter) laneNumbers() jit.Value {
	numbers := make([]int64, e.lanes)
	for i := range numbers {
		numbers[i] = int64(i)
	}
	return e.Int(e.typeFor(Int, true), numbers...)
}

func (e *emitter) call(callee *Func) {
	takesMask := e.lanes > 1
	routine, ok := e.module.subroutines[callee]
	if !ok {
		routine = e.module.define(callee, takesMask)
		e.module.subroutines[callee] = routine
	}
	if takesMask {
		e.Call(routine, e.Param(0), e.activeLanes())
	} else {
		e.Call(routine, e.Param(0))
	}
}
