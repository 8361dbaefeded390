package scalar

import (
	"example.com/sz/translator/internal/analysis"
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/edit"
	"example.com/sz/translator/internal/fold"
	"example.com/sz/translator/internal/ir"
)

// An SCCP is sparse conditional constant propagation, after Wegman and Zadeck. It keeps its buffers between functions.
//
// It takes each block to be unreachable and each value to be constant until that is refuted, so it finds constants
// that go round a loop. In reverse postorder only a back edge can refute what has been used, so it sweeps the blocks
// until none does, and needs no lists of users.
type SCCP struct {
	f *edit.Func
	// values has a constant, the value itself once it is known to vary, or zero until it has been reached.
	values []ir.Value
	// exits has the one successor that a block leads to, everywhere, or zero until it has been reached.
	exits   []ir.Block
	changed bool
}

const (
	everywhere = analysis.None
	// maxSweeps keeps the time linear. A function that needs more is left as it is.
	maxSweeps = 12
)

// Run is the pass.
func (s *SCCP) Run(f *edit.Func) {
	s.f = f
	s.values = arena.Remake(s.values, len(f.Insts))
	s.exits = arena.Remake(s.exits, len(f.Blocks))
	hasCycles := f.HasCycles()
	for range maxSweeps {
		s.changed = false
		for _, b := range f.Order {
			s.sweep(b)
		}
		if !s.changed || !hasCycles {
			s.apply()
			return
		}
	}
}

func (s *SCCP) isTaken(from, to ir.Block) bool {
	return s.exits[from] == everywhere || s.exits[from] == to
}

func (s *SCCP) isReached(b ir.Block) bool {
	if b == 0 || s.exits[b] != 0 {
		return true
	}
	for _, p := range s.f.Graph().Preds(b) {
		if s.isTaken(p, b) {
			return true
		}
	}
	return false
}

func (s *SCCP) sweep(b ir.Block) {
	if !s.isReached(b) {
		return
	}
	for _, v := range s.f.BlockCode(b) {
		old := s.values[v]
		if old == v {
			continue
		}
		now := s.evaluate(b, v)
		if op := s.f.Insts[now].Op; op != ir.Const && op != ir.Address && op != ir.Zero || old != 0 && old != now {
			now = v
		}
		s.changed = s.changed || now != old
		s.values[v] = now
	}
	exit := s.exit(b)
	if s.exits[b] != 0 && s.exits[b] != exit {
		exit = everywhere
	}
	s.changed = s.changed || exit != s.exits[b]
	s.exits[b] = exit
}

// valueOf is the constant that a value is taken for, or else itself.
func (s *SCCP) valueOf(v ir.Value) ir.Value {
	if int(v) < len(s.values) && s.values[v] != 0 {
		return s.values[v]
	}
	return v
}

// evaluate returns a constant, or any other value if there is none.
func (s *SCCP) evaluate(b ir.Block, v ir.Value) ir.Value {
	f := s.f
	in := f.Insts[v]
	switch {
	case in.Op == ir.Phi:
		var only ir.Value
		for i, input := range f.List(&in) {
			if !s.isTaken(f.Extras(&in)[i], b) {
				continue
			}
			if only != 0 && only != s.valueOf(input) {
				return v
			}
			only = s.valueOf(input)
		}
		return only
	case in.Op == ir.Select:
		in.C = s.valueOf(in.C)
	case in.Op > ir.Offset && in.Op != ir.Load:
		return v
	}
	in.A = s.valueOf(in.A)
	if in.Op != ir.Load {
		in.B = s.valueOf(in.B)
	}
	return s.valueOf(fold.Inst(f, &in))
}

// exit is where a block leads.
func (s *SCCP) exit(b ir.Block) ir.Block {
	f := s.f
	end := f.Terminator(b)
	if end.Op != ir.Branch && end.Op != ir.Switch {
		return everywhere
	}
	on := s.valueOf(end.A)
	if f.Insts[on].Op != ir.Const {
		return everywhere
	}
	var buffer [2]ir.Block
	successors := f.Successors(end, &buffer)
	if end.Op == ir.Branch {
		return successors[1-f.Insts[on].Bits()]
	}
	for i, n := range f.List(end) {
		if n == on {
			return successors[i]
		}
	}
	return successors[end.ListLen()]
}

func (s *SCCP) apply() {
	f := s.f
	for _, b := range f.Order {
		if s.exits[b] == 0 {
			continue
		}
		for _, v := range f.BlockCode(b) {
			f.Replace(v, s.values[v])
		}
		if s.exits[b] != everywhere {
			f.SetTerminator(b, ir.MakeJump(s.exits[b]))
		}
	}
}
