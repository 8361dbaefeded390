// Package hexagon checks Hexagon's packets, in assembly text and in ELF files.
//
// Up to four instructions issue together, as a packet. They all read their registers before any writes, except
// where one reads another's result as .new. The hardware does not check that they get along, so the assembler must.
// The rules here give the verdicts of LLVM's assembler, also where that is laxer than the processor's manual.
//
// A reader fills in a packet, and checker.check applies the rules to it.
package hexagon

import (
	"fmt"
	"slices"
	"strings"

	"example.com/sz/szcheck/internal/finding"
	"example.com/sz/szcheck/internal/hexagon/isa"
)

// The names of the rules, as reports give them.
const (
	ruleBranches     = "branches"
	ruleLoopBranch   = "loop-branch"
	ruleNewPredicate = "new-predicate"
	ruleLate         = "late-predicate"
	ruleNewValue     = "new-value"
	ruleReadOnly     = "read-only"
	ruleDoubleWrite  = "double-write"
	ruleLoopRegister = "loop-register"
	ruleOverflow     = "overflow"
	ruleAccumulator  = "tmp-accumulator"
	ruleUnusedLoad   = "unused-load"
	ruleSolo         = "solo"
	ruleSlots        = "slots"
	ruleUnits        = "units"
	ruleSize         = "size"
	ruleExtender     = "extender"
	ruleVersion      = "version"
	ruleOperand      = "operand"
	ruleSuffix       = "suffix"
	ruleUnknown      = "unknown"
)

const (
	maxWords = 4
	// maxMembers bounds the work on one packet. No legal one has more than four compounds' worth.
	maxMembers = 2 * maxWords
)

// A member is an instruction of a packet.
type member struct {
	isa.Inst
	text string // as it was written, if it was
}

func (m *member) String() string {
	if m.text != "" {
		return strings.Join(strings.Fields(m.text), " ")
	}
	return m.Inst.String()
}

// A packet has no extenders among its members. Those of a duplex come last, the low one first.
type packet struct {
	place    finding.Place
	members  []*member
	endsLoop [2]bool
	// inOrder is :mem_noshuf, which keeps loads and stores in their order.
	inOrder bool
	// encoded says that the assembler has had its turn, and made any compounds and duplexes.
	encoded bool
	// partial says that some instruction is unknown, and may be the one that another needs.
	partial bool
}

// A checker holds the findings of a file, and the packet that is being read.
type checker struct {
	packet
	table   *isa.Table
	version isa.Version
	relaxed bool
	result  finding.Result
	first   int // of the findings of this packet

	pool   [maxMembers + 2]member
	writes []write
	nop    *isa.Opcode
}

func newChecker(version isa.Version, options finding.Options) *checker {
	table := isa.Get()
	return &checker{table: table, version: version, relaxed: options.RelaxNewValues, nop: table.Opcode("A2_nop")}
}

// versionNamed takes a name as -mcpu does.
func versionNamed(name string) (isa.Version, error) {
	short := strings.TrimPrefix(name, "hexagon")
	if short == "v67t" { // LLVM takes any packet of v67 for the tiny core.
		return isa.V67, nil
	}
	i := slices.Index(isa.Versions[:], short)
	if i < 0 {
		return 0, fmt.Errorf("there are no rules for the processor %s, only for hexagon%s",
			name, strings.Join(isa.Versions[:], ", "))
	}
	return isa.Version(i), nil
}

func (c *checker) begin(place finding.Place) {
	c.packet = packet{place: place, members: c.members[:0]}
	c.first = len(c.result.Findings)
}

// spare returns a member for a reader to fill in, and then to keep.
func (c *checker) spare() *member {
	return &c.pool[min(len(c.members), maxMembers+1)]
}

func (c *checker) keep(m *member) {
	c.result.Instructions++
	if len(c.members) <= maxMembers {
		c.members = append(c.members, m)
	}
}

func (c *checker) add(f finding.Finding) {
	f.Place = c.place
	same := func(other finding.Finding) bool {
		return other.Message == f.Message && slices.Equal(other.Instructions, f.Instructions)
	}
	recent := max(c.first, len(c.result.Findings)-100)
	if !slices.ContainsFunc(c.result.Findings[recent:], same) {
		c.result.Findings = append(c.result.Findings, f)
	}
}

func (c *checker) report(severity, rule string, r *isa.Register, message string, members []*member) {
	f := finding.Finding{Severity: severity, Rule: rule, Message: message}
	if r != nil {
		f.Register = r.Name
	}
	for _, m := range members {
		f.Instructions = append(f.Instructions, m.String())
	}
	c.add(f)
}

func (c *checker) fail(rule, message string, members ...*member) {
	c.report(finding.Error, rule, nil, message, members)
}

// failOn reports a violation whose message starts with a register.
func (c *checker) failOn(rule string, r *isa.Register, problem string, members ...*member) {
	c.report(finding.Error, rule, r, r.Name+" "+problem, members)
}

func (c *checker) unchecked(message, text string) {
	c.partial = true
	c.add(finding.Finding{
		Severity: finding.Unchecked, Rule: ruleUnknown, Message: message, Instructions: []string{text},
	})
}

func (c *checker) failed() bool {
	return slices.ContainsFunc(c.result.Findings[c.first:], func(f finding.Finding) bool {
		return f.Severity == finding.Error
	})
}

// check applies all the rules.
func (c *checker) check() {
	if len(c.members) > maxMembers {
		c.fail(ruleSize, "the packet has more than four words", c.members...)
		return
	}
	c.collectWrites()
	c.checkWrites()
	c.checkPredicates()
	c.checkNewValues(c.members)
	c.checkVectorLoads()
	words := c.words()
	c.checkBranches(words)
	c.checkSolo()
	if c.partial {
		return
	}
	if !c.encoded {
		words = c.assemble(words)
	}
	c.checkResources(words)
	if !c.encoded && !c.failed() {
		// These two depend on the order, which the assembler has changed.
		c.checkBranches(words)
		c.checkNewValues(membersOf(words))
	}
}

func (c *checker) checkVersion(m *member, versions isa.VersionSet) {
	if !versions.Has(c.version) {
		c.fail(ruleVersion, fmt.Sprintf("%v does not have this instruction", c.version), m)
		return
	}
	for _, operand := range m.Operands[:len(m.Fields)] {
		if r := operand.Register; r != nil && r.Since > c.version {
			c.failOn(ruleVersion, r, fmt.Sprintf("needs %v or later", r.Since), m)
		}
	}
}

func (c *checker) checkSolo() {
	for _, m := range c.members {
		if m.Is(isa.Solo) && (len(c.members) > 1 || m.Extended) {
			c.fail(ruleSolo, m.String()+" must be alone in its packet", c.members...)
		} else if m.Is(isa.Solo) && c.leastWords() > 1 {
			c.fail(ruleSolo, "a solo instruction cannot end a hardware loop", m)
		}
		if !m.Is(isa.SoloAX) {
			continue
		}
		for _, other := range c.members {
			isALU := other.Kind == isa.ALU32 || other.Kind == isa.Sub && other.Group() == "A1"
			if other != m && (other.Is(isa.Float) || !isALU && other.Kind != isa.XType) {
				c.fail(ruleSolo, "only ALU32 and integer XTYPE instructions may share a packet with "+m.String(),
					m, other)
			}
		}
	}
}

// leastWords is how many words it takes to mark the ends of loops.
func (p *packet) leastWords() int {
	switch {
	case p.endsLoop[1]:
		return 3
	case p.endsLoop[0]:
		return 2
	}
	return 0
}

func (c *checker) checkBranches(words []word) {
	var opcodes []*isa.Opcode
	var branches []*member
	for _, w := range words {
		for i, op := range w.opcodes() {
			if op == nil || !op.Is(isa.Branches|isa.Calls|isa.Returns) {
				continue
			}
			opcodes = append(opcodes, op)
			branches = append(branches, w.members[i])
		}
	}
	if len(branches) > 0 && c.leastWords() > 0 {
		c.fail(ruleLoopBranch, "a packet that ends a hardware loop cannot branch", branches...)
	}
	if len(branches) < 2 {
		return
	}
	for i, op := range opcodes {
		switch {
		case !op.Is(isa.OneBranch):
		case !op.Is(isa.FirstBranch | isa.SecondBranch):
			c.fail(ruleBranches, branches[i].String()+" must be its packet's only branch", branches...)
		case i == 0 && !op.Is(isa.FirstBranch):
			c.fail(ruleBranches, branches[i].String()+" cannot be the first of two branches", branches...)
		case i == 1 && !op.Is(isa.SecondBranch):
			c.fail(ruleBranches, branches[i].String()+" cannot be the second of two branches", branches...)
		}
	}
}
