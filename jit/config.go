package jit

import (
	"fmt"
	"slices"
	"sync"

	"example.com/sz/internal/jit/code"
)

// A Level is how hard the compiler works. It chooses the back end, and stands for a list of passes.
type Level uint8

// The levels.
const (
	// None compiles fastest: it has no passes, and a back end that looks at each instruction once.
	None Level = iota
	// Less keeps variables in registers, and has the optimising back end, as do all above it.
	Less
	// Default has the ten classic passes, from SROA to ADCE.
	Default
	// Aggressive also inlines calls, and unrolls and vectorises loops.
	Aggressive
)

func (l Level) String() string {
	if l > Aggressive {
		return fmt.Sprintf("Level(%d)", uint8(l))
	}
	return [...]string{"None", "Less", "Default", "Aggressive"}[l]
}

// A Pass is one of the optimiser's, by the name that szc -passes and szbisect -explain have for it.
type Pass string

// The passes.
const (
	SROA        Pass = "sroa"        // keeps variables and small arrays in registers
	EarlyCSE    Pass = "early-cse"   // reuses results, cheaply
	SCCP        Pass = "sccp"        // propagates constants
	SimplifyCFG Pass = "simplifycfg" // merges blocks, and turns branches into selects
	Reassociate Pass = "reassociate" // regroups integer arithmetic
	InstCombine Pass = "instcombine" // simplifies instructions
	LICM        Pass = "licm"        // moves what does not change out of loops
	GVN         Pass = "gvn"         // reuses results and loads
	DSE         Pass = "dse"         // removes stores that nothing reads
	ADCE        Pass = "adce"        // removes what is not used

	Inline        Pass = "inline"         // copies small routines into their callers
	JumpThreading Pass = "jump-threading" // skips branches whose outcome the path decides
	TailRecursion Pass = "tail-recursion" // turns recursion into loops
	LoopRotate    Pass = "loop-rotate"    // moves a loop's test to its end
	LoopUnroll    Pass = "loop-unroll"    // unrolls loops with few rounds
	LoopVectorise Pass = "loop-vectorise" // does several rounds at once
	IndVars       Pass = "indvars"        // widens counters
	Sink          Pass = "sink"           // moves work to the branch that needs it
)

var levelPasses = [...][]Pass{
	Less:    {SROA},
	Default: {SROA, EarlyCSE, SCCP, SimplifyCFG, Reassociate, InstCombine, LICM, GVN, DSE, ADCE},
	// Each pass is in this list, which so also tells which names are known.
	Aggressive: {
		SROA, EarlyCSE, SCCP, InstCombine, SimplifyCFG,
		Inline, SROA, InstCombine, SimplifyCFG, JumpThreading, TailRecursion, LoopUnroll, Reassociate, InstCombine,
		ADCE, LoopRotate, SimplifyCFG, LICM, IndVars, GVN, DSE, SimplifyCFG, LoopVectorise, ADCE, Sink,
	},
}

func (p Pass) isUnknown() bool { return !slices.Contains(levelPasses[Aggressive], p) }

// Passes is the list that the level stands for. It may change between releases.
func (l Level) Passes() []Pass {
	if l > Aggressive {
		return nil
	}
	return slices.Clone(levelPasses[l])
}

// A Config says how to compile a routine. Each routine gets [DefaultConfig], changed by the edits of its module, then
// by those given to [Module.Compile], and last by its own.
type Config struct {
	// Level chooses the back end.
	Level Level
	// Passes run in this order. One may appear several times.
	Passes []Pass
}

// An Edit changes a configuration.
type Edit func(*Config)

// SetLevel sets the level, and replaces the passes by those that it stands for.
func SetLevel(l Level) Edit { return func(c *Config) { *c = Config{l, l.Passes()} } }

// AddPasses appends passes.
func AddPasses(passes ...Pass) Edit {
	passes = slices.Clone(passes)
	return func(c *Config) { c.Passes = append(c.Passes, passes...) }
}

// RemovePasses removes each appearance of some passes. A name that is no pass is an error where the edit is used.
func RemovePasses(passes ...Pass) Edit {
	if i := slices.IndexFunc(passes, Pass.isUnknown); i >= 0 {
		return AddPasses(passes[i]) // an edit cannot fail, but the check of its result does
	}
	passes = slices.Clone(passes)
	return func(c *Config) {
		c.Passes = slices.DeleteFunc(c.Passes, func(p Pass) bool { return slices.Contains(passes, p) })
	}
}

// ClearPasses removes all passes.
func ClearPasses() Edit { return func(c *Config) { c.Passes = nil } }

// With is a copy of c, changed by each edit in turn. A nil edit does nothing.
func (c Config) With(edits ...Edit) Config {
	c.Passes = slices.Clone(c.Passes)
	for _, edit := range edits {
		if edit != nil {
			edit(&c)
		}
	}
	return c
}

func (c Config) check() error {
	if c.Level > Aggressive {
		return fmt.Errorf("%v is not a level", c.Level)
	}
	for _, p := range c.Passes {
		if p.isUnknown() {
			return fmt.Errorf("there is no pass %q", p)
		}
	}
	return nil
}

func (c Config) recipe() (*code.Recipe, error) {
	if err := c.check(); err != nil {
		return nil, misuse("%v", err)
	}
	r := &code.Recipe{Optimize: c.Level != None, Passes: make([]string, len(c.Passes))}
	for i, p := range c.Passes {
		r.Passes[i] = string(p)
	}
	return r, nil
}

var defaults = struct {
	sync.Mutex
	config Config
}{config: Config{Default, levelPasses[Default]}}

// DefaultConfig is the configuration that edits start from. At first it is the level Default, with its passes.
func DefaultConfig() Config {
	defaults.Lock()
	defer defaults.Unlock()
	return defaults.config.With()
}

// SetDefaultConfig changes the default of the whole process, for all that is compiled later. A library should configure
// its own modules instead.
func SetDefaultConfig(c Config) error {
	if err := c.check(); err != nil {
		return misuse("%v", err)
	}
	defaults.Lock()
	defer defaults.Unlock()
	defaults.config = c.With()
	return nil
}

// Configure adds edits for all of the module's routines.
func (m *Module) Configure(edits ...Edit) {
	if err := (Config{}).With(edits...).check(); err != nil {
		m.fail("%v", err)
	} else if m.isOpen() {
		m.edits = append(m.edits, edits...)
	}
}

// Configure adds edits for this routine alone.
func (f *Function) Configure(edits ...Edit) {
	if err := (Config{}).With(edits...).check(); err != nil {
		f.fail("%v", err)
	} else if f.isBuilding() {
		f.edits = append(f.edits, edits...)
	}
}
