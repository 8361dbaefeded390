package check

import (
	"strconv"
	"sync"

	"example.com/sz/sksl/internal/source"
	"example.com/sz/sksl/internal/syntax"
	"example.com/sz/sksl/internal/tree"
	"example.com/sz/sksl/internal/types"
)

// builtinTypes has the types by Skia's names and by GLSL's.
var builtinTypes = sync.OnceValue(func() map[string]*types.Type {
	named := make(map[string]*types.Type, 96)
	for _, t := range []*types.Type{types.Void, types.Shader, types.ColorFilter, types.Blender, types.Pipeline} {
		named[t.Name] = t
	}
	for _, scalar := range []*types.Type{
		types.Float, types.Half, types.Int, types.Short, types.Uint, types.Ushort, types.Bool,
	} {
		for n := 1; n <= 4; n++ {
			named[scalar.Vector(n).Name] = scalar.Vector(n)
		}
	}
	for n := 2; n <= 4; n++ {
		digit := strconv.Itoa(n)
		named["vec"+digit] = types.Float.Vector(n)
		named["ivec"+digit] = types.Int.Vector(n)
		named["uvec"+digit] = types.Uint.Vector(n)
		named["bvec"+digit] = types.Bool.Vector(n)
		named["mat"+digit] = types.Float.Matrix(n, n)
		for rows := 2; rows <= 4; rows++ {
			named["mat"+digit+"x"+strconv.Itoa(rows)] = types.Float.Matrix(n, rows)
			named[types.Float.Matrix(n, rows).Name] = types.Float.Matrix(n, rows)
			named[types.Half.Matrix(n, rows).Name] = types.Half.Matrix(n, rows)
		}
	}
	return named
})

// lookupType returns nil if the name is not a type's.
func (c *checker) lookupType(name string) *types.Type {
	if s := c.symbols[name]; s != nil {
		return s.structure
	}
	return builtinTypes()[name]
}

// resolveType also defines the struct, if t is one. where names the declaration, and allowed is its qualifiers.
func (c *checker) resolveType(t *syntax.Type, where string, allowed syntax.Qualifiers) *types.Type {
	if extra := t.Qualifiers &^ (allowed | syntax.Precisions); extra != 0 {
		c.errorf(t.At, "'%s' is not allowed on %s", extra, where)
	}
	if t.Fields != nil {
		c.declare(t.Name, &symbol{structure: c.structure(t)})
	}
	resolved := c.lookupType(t.Name.Text)
	if resolved == nil {
		c.missingf(t.Name.At, "there is no type '%s'", t.Name.Text)
		return types.Invalid
	}
	return c.arrayOf(c.withPrecision(resolved, t), t.Sizes)
}

func (c *checker) withPrecision(t *types.Type, written *syntax.Type) *types.Type {
	precision := written.Qualifiers & syntax.Precisions
	switch {
	case precision == 0 || t == types.Invalid:
	case precision&(precision-1) != 0:
		c.errorf(written.At, "only one precision is allowed")
	case !t.IsNumeric() || t.Low:
		c.errorf(written.At, "'%s' cannot have a precision", t)
	case precision != syntax.HighPrecision:
		low := [...]*types.Type{
			types.FloatNumber: types.Half, types.IntNumber: types.Short, types.UintNumber: types.Ushort,
		}
		return low[t.Number].Matrix(t.Cols, t.Rows)
	}
	return t
}

func (c *checker) arrayOf(elem *types.Type, sizes []syntax.Expr) *types.Type {
	if len(sizes) == 0 || elem == types.Invalid {
		return elem
	}
	at := sizes[0].Pos()
	size := c.expr(sizes[0])
	constant, isConstant := size.x.(*tree.Constant)
	switch {
	case size.isInvalid():
	case len(sizes) > 1 || elem.Kind == types.KindArray:
		c.errorf(at, "an array can have only one dimension")
	case elem.Slots == 0:
		c.errorf(at, "an array cannot hold '%s'", elem)
	case !isConstant || !size.typ().IsInteger() || size.typ().Kind != types.KindScalar:
		c.errorf(at, "an array's size must be a constant integer")
	case constant.Values[0] < 1:
		c.errorf(at, "an array's size must be positive")
	default:
		return c.withinLimits(at, types.NewArray(elem, int(min(constant.Values[0], MaxSlots+1))))
	}
	return types.Invalid
}

func (c *checker) structure(t *syntax.Type) *types.Type {
	var fields []types.Field
	seen := map[string]bool{}
	valid := true
	for _, group := range t.Fields {
		if group.Type.Fields != nil {
			c.errorf(group.Type.At, "a struct cannot be defined inside another")
		}
		base := c.resolveType(&group.Type, "a field", 0)
		for _, d := range group.Names {
			field := types.Field{Name: d.Name.Text, Type: c.arrayOf(base, d.Sizes)}
			switch {
			case field.Type == types.Invalid:
			case field.Type.Slots == 0:
				c.errorf(d.Name.At, "a field cannot have the type '%s'", field.Type)
			case d.Init != nil:
				c.errorf(d.Init.Pos(), "a field cannot have an initial value")
			case builtinTypes()[field.Name] != nil:
				c.errorf(d.Name.At, "'%s' is the name of a type", field.Name)
			case seen[field.Name]:
				c.errorf(d.Name.At, "'%s' already has a field '%s'", t.Name.Text, field.Name)
			}
			valid = valid && field.Type.Slots > 0
			seen[field.Name] = true
			fields = append(fields, field)
		}
	}
	if !valid || fields == nil {
		return types.Invalid
	}
	return c.withinLimits(t.Name.At, types.NewStruct(t.Name.Text, fields))
}

func (c *checker) withinLimits(at source.Pos, t *types.Type) *types.Type {
	switch {
	case t.Slots > MaxSlots:
		c.errorf(at, "the type is too large: the limit is %d scalars", MaxSlots)
	case t.Depth > MaxTypeDepth:
		c.errorf(at, "structs and arrays may nest only %d deep", MaxTypeDepth)
	default:
		return t
	}
	return types.Invalid
}
