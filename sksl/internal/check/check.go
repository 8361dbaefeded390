// Package check turns the text of a program into a typed tree, by the rules of Skia's runtime effects.
//
// It makes one pass over the syntax, since SkSL declares every name before its use. An expression with an error gets
// the type Invalid, about which nothing more is said, so that one fault gives one message.
//
// It accepts more than Skia does: GLSL ES 3.0's constructs need no #version, loops need no fixed count, and a ternary
// can be assigned.
package check

import (
	"strings"

	"example.com/sz/sksl/internal/source"
	"example.com/sz/sksl/internal/syntax"
	"example.com/sz/sksl/internal/tree"
	"example.com/sz/sksl/internal/types"
)

// The limits of a program. syntax.MaxNesting is one more.
const (
	MaxSourceSize = 1 << 20 // bytes
	MaxChain      = 2000    // depth of an expression, where a + b + c counts as three
	MaxSlots      = 100_000 // of a type, of a function's variables together, and of all globals and uniforms
	MaxTypeDepth  = 32      // of structs and arrays in each other
	MaxCallDepth  = 64
	MaxOverloads  = 256     // of one name
	MaxWork       = 1 << 22 // the slots of all expressions and variables together
)

type checker struct {
	scopes
	stages  []string // the names that append takes, apart from the program's own
	errors  *source.Reporter
	program *tree.Program
	// incomplete is whether the parser dropped something, so that what seems to be missing may not be.
	incomplete bool

	declarations []syntax.Stmt
	functions    []*function
	fragCoord    *tree.Variable
	globalSlots  int
	work         int // see MaxWork
	chain        int // see MaxChain

	current  *function // nil outside any
	loops    int       // around the current statement
	switches int
}

// Check returns the program in file, which may append the stages that are named. Its error is a source.Errors.
func Check(file *source.File, stages []string) (*tree.Program, error) {
	errors := &source.Reporter{File: file}
	if len(file.Text) > MaxSourceSize {
		errors.Errorf(0, "the program has %d bytes, and the limit is %d", len(file.Text), MaxSourceSize)
		return nil, errors.Err()
	}
	if strings.Contains(file.Text, "\x00") {
		// An image, or text in UTF-16, would give an error every few bytes.
		return nil, source.Errors{{File: file.Name, Line: 1, Column: 1, Message: "this is not text in UTF-8"}}
	}
	declarations, complete := syntax.Parse(errors)
	c := &checker{
		stages:       stages,
		scopes:       scopes{symbols: map[string]*symbol{}},
		errors:       errors,
		program:      &tree.Program{File: file},
		incomplete:   !complete,
		declarations: declarations,
	}
	for _, d := range declarations {
		switch d := d.(type) {
		case *syntax.Function:
			c.function(d)
		case *syntax.Variables:
			c.globals(d)
		}
	}
	c.checkCalls()
	if err := errors.Err(); err != nil {
		return nil, err
	}
	return c.program, nil
}

// errorf reports a fault, and returns what stands for the faulty expression.
func (c *checker) errorf(at source.Pos, format string, args ...any) operand {
	if c.work <= MaxWork {
		c.errors.Errorf(at, format, args...)
	}
	return invalid
}

// missingf reports a fault that an earlier error of syntax might explain.
func (c *checker) missingf(at source.Pos, format string, args ...any) operand {
	if c.incomplete {
		return invalid
	}
	return c.errorf(at, format, args...)
}

// charge counts the slots of one value, and reports whether the program is still within MaxWork. A few lines can
// describe huge values, which cost time here and in the back end.
func (c *checker) charge(at source.Pos, t *types.Type) bool {
	if c.work > MaxWork {
		return false
	}
	if c.work+t.Slots > MaxWork {
		c.errorf(at, "the program is too large: its values have more than %d scalars in all", MaxWork)
	}
	c.work += t.Slots
	return c.work <= MaxWork
}
