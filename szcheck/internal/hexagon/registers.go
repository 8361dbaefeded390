package hexagon

import (
	"slices"

	"example.com/sz/szcheck/internal/finding"
	"example.com/sz/szcheck/internal/hexagon/isa"
)

// A condition is the predicate under which an instruction runs. The zero value is "always".
type condition struct {
	predicate *isa.Register
	negated   bool
}

// conditionOf finds the predicate among the operands, or else among the implicit reads.
func conditionOf(m *member) condition {
	if !m.Is(isa.Predicated) {
		return condition{}
	}
	for _, operand := range m.Inputs() {
		if operand.Register != nil && operand.Register.IsPredicate() {
			return condition{operand.Register, m.Is(isa.PredicatedFalse)}
		}
	}
	if i := slices.IndexFunc(m.Reads, (*isa.Register).IsPredicate); i >= 0 {
		return condition{m.Reads[i], m.Is(isa.PredicatedFalse)}
	}
	return condition{}
}

type writeKind uint8

const (
	plain writeKind = iota
	// partial sets some bits: usr's overflow bit, or one predicate of p3:0. Any number of those get along.
	partial
	late      // of a predicate
	temporary // of a .tmp load, which leaves the register as it was
)

// A write is to a register without halves.
type write struct {
	register *isa.Register
	kind     writeKind
	when     condition
	by       *member // nil for the end of a loop
}

var loopRegisters = [2][2]string{{"sa0", "lc0"}, {"sa1", "lc1"}}

func (c *checker) collectWrites() {
	c.writes = c.writes[:0]
	for loop, names := range loopRegisters {
		if c.endsLoop[loop] {
			c.writes = append(c.writes,
				write{register: c.table.Register(names[0])}, write{register: c.table.Register(names[1])})
		}
	}
	for _, m := range c.members {
		when := conditionOf(m)
		add := func(r *isa.Register, kind writeKind) {
			if r.IsPredicate() && m.Is(isa.LatePredicate) {
				kind = late
			}
			c.writes = append(c.writes, write{r, kind, when, m})
		}
		for _, r := range m.Writes {
			switch {
			case r.Name == "pc", m.Is(isa.Calls) && r.Name != "r31": // The callee writes the others, later.
			case r.Name == "usr.ovf":
				add(r, partial)
			default:
				add(r, plain)
			}
		}
		for i, output := range m.Outputs() {
			for _, part := range output.Register.Parts {
				switch {
				case part.Name == "p3:0" && part != output.Register:
					add(part, partial)
				case i == 0 && m.Kind == isa.VectorLoadTmp:
					add(part, temporary)
				default:
					add(part, plain)
				}
			}
		}
	}
}

func (c *checker) count(r *isa.Register, kind writeKind) int {
	n := 0
	for i := range c.writes {
		if c.writes[i].register == r && c.writes[i].kind == kind {
			n++
		}
	}
	return n
}

func (c *checker) writers(r *isa.Register) []*member {
	var members []*member
	for _, w := range c.writes {
		if w.register == r && w.by != nil && !slices.Contains(members, w.by) {
			members = append(members, w.by)
		}
	}
	return members
}

func (c *checker) checkWrites() {
	for _, m := range c.members {
		for _, output := range m.Outputs() {
			if r := output.Register; r.Name == "pc" || r.Name == "c9:8" {
				c.failOn(ruleReadOnly, c.table.Register("pc"), "is read-only", m)
			}
		}
	}
	for i, w := range c.writes {
		r := w.register
		if w.kind != plain || r.IsPredicate() { // The results of several compares are ANDed.
			continue
		}
		shown := r
		if r.Name == "usr.ovf" || r.Name == "c8" {
			shown = c.table.Register("usr")
		}
		switch {
		case r.Name == "usr.ovf" && c.count(r, partial) > 0:
			c.failOn(ruleOverflow, shown, "is written beside an instruction that sets its overflow bit",
				c.writers(r)...)
		case c.count(r, partial) > 0:
			c.failOn(ruleDoubleWrite, shown, "is written both whole and in part", c.writers(r)...)
		case !c.collides(i):
		case c.writes[slices.IndexFunc(c.writes, func(o write) bool { return o.register == r })].by == nil:
			c.failOn(ruleLoopRegister, r, "is written in the packet that ends its loop", c.writers(r)...)
		default:
			c.failOn(ruleDoubleWrite, shown, "is written more than once", c.writers(r)...)
		}
	}
}

// collides reports whether a write is sure to meet another. Two under different predicates may never both happen.
func (c *checker) collides(index int) bool {
	w := &c.writes[index]
	for i := range c.writes {
		other := &c.writes[i]
		if i == index || other.register != w.register || other.kind != plain {
			continue
		}
		if w.when.predicate == nil || w.when == other.when {
			return true
		}
		// Opposite writes cover every case between them, and leave no room for a third.
		if w.when.predicate == other.when.predicate && c.count(w.register, plain) > 2 {
			return true
		}
	}
	return false
}

func (c *checker) checkPredicates() {
	for _, m := range c.members {
		p := conditionOf(m).predicate
		if p == nil || !m.Is(isa.PredicatedNew) {
			continue
		}
		all := c.table.Register("p3:0")
		switch {
		case c.count(p, late) > 0:
			c.failOn(ruleNewPredicate, p, "is read as .new, but is set too late for that", append(c.writers(p), m)...)
		case c.count(all, plain) > 0:
			c.failOn(ruleNewPredicate, p, "is read as .new beside a write to p3:0", append(c.writers(all), m)...)
		case c.count(p, plain) == 0 && !c.partial:
			c.failOn(ruleNewPredicate, p, "is read as .new, but nothing in the packet sets it", m)
		}
	}
	for _, w := range c.writes {
		if w.kind == late && c.count(w.register, late)+c.count(w.register, plain) > 1 {
			c.failOn(ruleLate, w.register, "is set late, so it can be set only once", c.writers(w.register)...)
		}
	}
}

func (c *checker) isRead(r *isa.Register) bool {
	return slices.ContainsFunc(c.members, func(m *member) bool {
		return slices.ContainsFunc(m.Inputs(), func(input isa.Operand) bool {
			return input.Register != nil && input.Register.Overlaps(r)
		})
	})
}

// checkVectorLoads checks .cur and .tmp, which pass a loaded vector to others in the packet.
func (c *checker) checkVectorLoads() {
	for _, m := range c.members {
		if !m.Is(isa.Vector) || m.Results == 0 {
			continue
		}
		r := m.Operands[0].Register
		if m.Is(isa.Accumulates) && c.count(r, temporary) > 0 {
			c.failOn(ruleAccumulator, r, "is loaded as .tmp, and so cannot accumulate", c.writers(r)...)
		}
		suffix := ""
		if m.Is(isa.Cur) && m.Is(isa.Loads) {
			suffix = ".cur"
		}
		// A histogram reads every .tmp vector without naming it.
		isHistogram := func(other *member) bool { return other.Kind == isa.Histogram }
		if m.Kind == isa.VectorLoadTmp && !slices.ContainsFunc(c.members, isHistogram) {
			suffix = ".tmp"
		}
		if suffix != "" && !c.partial && !c.isRead(r) {
			message := r.Name + " is loaded as " + suffix + ", but nothing in the packet reads it"
			c.report(finding.Warning, ruleUnusedLoad, r, message, []*member{m})
		}
	}
}
