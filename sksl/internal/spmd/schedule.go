package spmd

import (
	"math"
	"slices"
)

// This file interleaves independent chains of arithmetic. A shader is mostly long chains, one after another, such as
// the four hashes of a noise function. The processor could overlap them, but its queue fills with the waiting
// instructions of the first before it sees the second.

const (
	// window is how far an instruction may move up. A larger one makes more values live than there are registers.
	window = 40
	// issueWidth is how many instructions start in a cycle.
	issueWidth = 3
)

// latency is the rough number of cycles until the result can be used.
func (op Op) latency() int32 {
	switch op {
	case Bitcast, opSecond:
		return 0
	case opRead, opReadPair:
		return 25
	case Div, Sqrt:
		return 13
	case opMulAdd, IntToFloat, FloatToInt:
		return 4
	case Mul, Floor, Ceil, Trunc, RoundEven:
		return 3
	}
	return 2
}

type scheduler struct {
	f     *Func
	ready []int32 // when each value is, in instructions from the start
	now   int32
}

// schedule removes dead instructions from each list, and reorders the pure ones between two others.
func schedule(f *Func, facts []facts) {
	s := &scheduler{f: f, ready: make([]int32, len(f.insts))}
	regions := []*region{f.body}
	for _, l := range f.labels {
		if l.kind != dissolved {
			regions = append(regions, l.regions...)
		}
	}
	for _, r := range regions {
		r.list = slices.DeleteFunc(r.list, func(v Value) bool { return !facts[v].live })
		for _, v := range r.list {
			s.ready[v] = math.MaxInt32
		}
		for i := range r.list {
			s.moveNextToFront(r.list[i:])
		}
	}
}

// moveNextToFront picks the first instruction whose operands are ready, or else the one that waits least.
func (s *scheduler) moveNextToFront(list []Value) {
	best, start := 0, int32(math.MaxInt32)
	for i, v := range list[:min(len(list), window)] {
		in := &s.f.insts[v]
		if !in.op.isPure() || start == s.now {
			break
		}
		if at := max(s.ready[in.a], s.ready[in.b], s.ready[in.c], s.now); at < start {
			best, start = i, at
		}
	}
	v := list[best]
	copy(list[1:], list[:best])
	list[0] = v
	if start != math.MaxInt32 {
		s.now = start + 1
	}
	s.ready[v] = s.now + issueWidth*s.f.insts[v].op.latency()
}
