package check

import (
	"slices"

	"example.com/sz/sksl/internal/syntax"
	"example.com/sz/sksl/internal/tree"
	"example.com/sz/sksl/internal/types"
)

func (c *checker) newVariable(name syntax.Name, t *types.Type, storage tree.Storage) *tree.Variable {
	c.program.NumVariables++
	return &tree.Variable{Name: name.Text, Pos: name.At, Type: t, Storage: storage, ID: c.program.NumVariables - 1}
}

// reserve adds a variable's slots to those of its function, or of the globals.
func (c *checker) reserve(v *tree.Variable) {
	total, whose := &c.globalSlots, "the globals and uniforms"
	if c.current != nil {
		total, whose = &c.current.slots, "a function's variables"
	}
	if *total <= MaxSlots && *total+v.Type.Slots > MaxSlots {
		c.errorf(v.Pos, "'%s' does not fit: %s may have %d scalars together", v.Name, whose, MaxSlots)
	}
	*total += v.Type.Slots
	c.charge(v.Pos, v.Type)
}

func (c *checker) globals(group *syntax.Variables) {
	qualifiers := group.Type.Qualifiers
	if qualifiers&syntax.Uniform == 0 {
		base := c.resolveType(&group.Type, "a global that is not uniform", syntax.Const)
		c.program.Globals = append(c.program.Globals, c.variables(group, base, tree.Global)...)
		return
	}
	base := c.resolveType(&group.Type, "a uniform", syntax.Uniform|syntax.LayoutColor)
	for _, d := range group.Names {
		v := c.newVariable(d.Name, c.arrayOf(base, d.Sizes), tree.Uniform)
		v.Color = qualifiers&syntax.LayoutColor != 0
		if d.Init != nil {
			c.errorf(d.Init.Pos(), "a uniform cannot have an initial value")
		}
		c.uniform(v)
		c.declare(d.Name, &symbol{variable: v})
	}
}

func (c *checker) uniform(v *tree.Variable) {
	elem := v.Type
	if elem.Kind == types.KindArray {
		elem = elem.Elem
	}
	switch {
	case elem == types.Invalid:
	case v.Color && (elem.Kind != types.KindVector || elem.Number != types.FloatNumber || elem.Rows < 3):
		c.errorf(v.Pos, "layout(color) needs three or four floats, not '%s'", v.Type)
	case elem.Kind == types.KindChild:
		v.Storage = tree.Child
		v.Index = len(c.program.Children)
		c.program.Children = append(c.program.Children, v)
	case !elem.IsNumeric():
		c.errorf(v.Pos, "a uniform cannot have the type '%s'", v.Type)
	default:
		c.reserve(v)
		v.Index = c.program.UniformSlots
		c.program.UniformSlots += v.Type.Slots
		c.program.Uniforms = append(c.program.Uniforms, v)
	}
}

// variables declares locals or globals, and returns what sets them. A const one that folds needs nothing.
func (c *checker) variables(group *syntax.Variables, base *types.Type, storage tree.Storage) []*tree.Declare {
	var declares []*tree.Declare
	for _, d := range group.Names {
		v := c.newVariable(d.Name, c.arrayOf(base, d.Sizes), storage)
		v.Const = group.Type.Qualifiers&syntax.Const != 0
		if v.Type.Kind == types.KindChild {
			c.errorf(v.Pos, "a '%s' must be a uniform", v.Type)
			v.Type = types.Invalid
		} else if v.Type.Slots == 0 && v.Type != types.Invalid {
			c.errorf(v.Pos, "a variable cannot have the type '%s'", v.Type)
			v.Type = types.Invalid
		}
		// The name is not in scope in its own initial value.
		init := c.initialValue(v, d.Init)
		s := &symbol{variable: v}
		if constant, ok := init.(*tree.Constant); ok && v.Const {
			s.value = constant
		} else {
			c.reserve(v)
			declares = append(declares, &tree.Declare{Var: v, Init: init})
		}
		c.declare(d.Name, s)
	}
	return declares
}

func (c *checker) initialValue(v *tree.Variable, written syntax.Expr) tree.Expr {
	if written == nil {
		if v.Const {
			c.errorf(v.Pos, "the constant '%s' needs a value", v.Name)
		}
		return nil
	}
	init := c.coerce(c.expr(written), v.Type)
	switch {
	case init.isInvalid():
		if v.Const {
			v.Type = types.Invalid
		}
		return nil
	case (v.Const || v.Storage == tree.Global) && !isConstantExpr(init.x):
		c.errorf(written.Pos(), "the initial value of '%s' must be a constant expression", v.Name)
	}
	return init.x
}

// isConstantExpr also holds for what does not fold because it overflows, or is not a number.
func isConstantExpr(x tree.Expr) bool {
	switch x := x.(type) {
	case *tree.Ref:
		return x.Var.Const && x.Var.Storage != tree.Parameter
	case *tree.Assign, *tree.Call, *tree.Eval, *tree.Append:
		return false
	case *tree.Binary:
		if x.Op == tree.Comma {
			return false
		}
	}
	return !slices.ContainsFunc(tree.Operands(x), func(x tree.Expr) bool { return !isConstantExpr(x) })
}
