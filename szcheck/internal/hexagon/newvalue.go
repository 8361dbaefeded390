package hexagon

import "example.com/sz/szcheck/internal/hexagon/isa"

// A producer is an instruction's result that another reads as .new.
type producer struct {
	*member
	result int
	when   condition
}

func (c *checker) checkNewValues(members []*member) {
	for _, m := range members {
		if !m.Is(isa.Consumer) {
			continue
		}
		r := m.Operands[m.NewValue].Register
		if r == nil {
			continue // The reader of ELF has reported it.
		}
		when := conditionOf(m)
		p := c.producerOf(r, when, members)
		if p.member == nil {
			if !c.partial {
				c.failOn(ruleNewValue, r, "is read as .new, but nothing in the packet writes it", m)
			}
		} else if problem := c.problemWith(p, m, when); problem != "" {
			c.failOn(ruleNewValue, r, "is read as .new, but "+problem, p.member, m)
		}
	}
}

// producerOf prefers a write under the consumer's own condition. In the relaxed form the first write will do.
func (c *checker) producerOf(r *isa.Register, when condition, members []*member) producer {
	var found producer
	for _, m := range members {
		for i, output := range m.Outputs() {
			if !output.Register.Overlaps(r) {
				continue
			}
			found = producer{m, i, conditionOf(m)}
			if c.relaxed || found.when == when {
				return found
			}
		}
		if m.Kind == isa.Gather && r.Name == "vtmp" {
			return producer{member: m}
		}
	}
	return found
}

func (c *checker) problemWith(p producer, consumer *member, when condition) string {
	mayNotRun := p.when.predicate != nil && !c.relaxed
	base := 1 // A load's first result is its data.
	if p.Kind == isa.ZLoad || !p.Is(isa.Loads) {
		base = 0
	}
	switch {
	case mayNotRun && consumer.Kind == isa.NewValueJump:
		return "a jump cannot have a predicated producer"
	case mayNotRun && when.predicate == nil:
		return "only its producer is predicated"
	case mayNotRun && when.predicate != p.when.predicate:
		return "its producer has another predicate"
	case when.predicate == p.when.predicate && when != p.when:
		return "its producer has the opposite condition"
	case p.Kind == isa.Gather:
		return ""
	case p.Fields[p.result].Class.Name == "DoubleRegs":
		return "it is written as half of a pair"
	case p.Is(isa.UpdatesBase) && p.Is(isa.Loads|isa.Stores) && p.result == base:
		return "it is the address that a load or store updates"
	case consumer.Is(isa.Branches) && p.Is(isa.Float):
		return "a jump cannot have a floating-point producer"
	}
	return ""
}
