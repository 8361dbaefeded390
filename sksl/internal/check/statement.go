package check

import (
	"example.com/sz/sksl/internal/syntax"
	"example.com/sz/sksl/internal/tree"
	"example.com/sz/sksl/internal/types"
)

// statements checks a list in the current scope. What cannot be reached is checked, and then dropped.
func (c *checker) statements(list []syntax.Stmt) *tree.Block {
	block := &tree.Block{Stmts: make([]tree.Stmt, 0, len(list))}
	var unreachable tree.Block
	into := block
	for _, s := range list {
		if group, ok := s.(*syntax.Variables); ok {
			for _, d := range c.variables(group, c.resolveType(&group.Type, "a local", syntax.Const), tree.Local) {
				into.Stmts = append(into.Stmts, d)
			}
			continue
		}
		into.Stmts = append(into.Stmts, c.statement(s))
		if endsInJump(into) {
			into = &unreachable
		}
	}
	return block
}

func (c *checker) statement(s syntax.Stmt) tree.Stmt {
	c.current.Size++
	switch s := s.(type) {
	case *syntax.Block:
		c.openScope()
		defer c.closeScope()
		return c.statements(s.Stmts)
	case *syntax.Variables:
		c.errorf(s.Type.At, "a declaration here needs braces around it")
	case *syntax.ExprStmt:
		return &tree.ExprStmt{X: c.discarded(s.X)}
	case *syntax.If:
		return c.ifStatement(s)
	case *syntax.Loop:
		return c.loop(s)
	case *syntax.Switch:
		return c.switchStatement(s)
	case *syntax.Break:
		if c.loops+c.switches == 0 {
			c.errorf(s.At, "'break' must be in a loop or a switch")
		}
		return &tree.Break{}
	case *syntax.Continue:
		if c.loops == 0 {
			c.errorf(s.At, "'continue' must be in a loop")
		}
		return &tree.Continue{}
	case *syntax.Return:
		return c.returnStatement(s)
	}
	return &tree.Block{}
}

// discarded checks an expression whose value is not used.
func (c *checker) discarded(written syntax.Expr) tree.Expr {
	o := c.expr(written)
	if o.isOpaque() {
		return c.errorf(written.Pos(), "a '%s' is not a value", o.typ()).x
	}
	return o.x
}

func (c *checker) condition(written syntax.Expr) tree.Expr {
	return c.coerce(c.expr(written), types.Bool).x
}

// truth returns the value of a condition, and whether that is constant.
func truth(cond tree.Expr) (value, known bool) {
	values := constantValues(cond)
	return values != nil && values[0] != 0, values != nil
}

func (c *checker) ifStatement(written *syntax.If) tree.Stmt {
	s := &tree.If{Cond: c.condition(written.Cond)}
	s.Then = c.statement(written.Then)
	if written.Else != nil {
		s.Else = c.statement(written.Else)
	}
	switch value, known := truth(s.Cond); {
	case !known:
		return s
	case value:
		return s.Then
	case s.Else != nil:
		return s.Else
	}
	return &tree.Block{}
}

func (c *checker) loop(written *syntax.Loop) tree.Stmt {
	c.openScope()
	defer c.closeScope()
	outer := &tree.Block{}
	if written.Init != nil {
		outer = c.statements([]syntax.Stmt{written.Init})
	}
	loop := &tree.Loop{Pos: written.At, BodyFirst: written.BodyFirst}
	if written.Cond != nil {
		loop.Cond = c.condition(written.Cond)
		if always, _ := truth(loop.Cond); always {
			loop.Cond = nil
		}
	}
	if written.Next != nil {
		loop.Next = c.discarded(written.Next)
	}
	c.loops++
	if body, ok := written.Body.(*syntax.Block); ok && written.Init != nil {
		loop.Body = c.statements(body.Stmts) // It shares its scope with the first clause.
	} else {
		loop.Body = c.statement(written.Body)
	}
	c.loops--
	if len(outer.Stmts) == 0 {
		return loop
	}
	boundFloatLoop(outer.Stmts[0], loop)
	outer.Stmts = append(outer.Stmts, loop)
	return outer
}

// boundFloatLoop makes `for (float x = 0; x != 1; x += 0.1)` test x < 1, as Skia does, since rounding may step over 1.
func boundFloatLoop(init tree.Stmt, loop *tree.Loop) {
	counter, isDeclare := init.(*tree.Declare)
	test, isBinary := loop.Cond.(*tree.Binary)
	step, isAssign := loop.Next.(*tree.Assign)
	if !isDeclare || !isBinary || !isAssign || test.Op != tree.NotEqual {
		return
	}
	isCounter := func(x tree.Expr) bool {
		ref, ok := x.(*tree.Ref)
		return ok && ref.Var == counter.Var && (ref.T == types.Float || ref.T == types.Half)
	}
	first, last := constantValues(counter.Init), constantValues(test.Y)
	delta := constantValues(step.Value)
	if !isCounter(test.X) || !isCounter(step.Target) || first == nil || last == nil || delta == nil {
		return
	}
	rises := step.Op == tree.Add && delta[0] > 0 || step.Op == tree.Sub && delta[0] < 0
	falls := step.Op == tree.Add && delta[0] < 0 || step.Op == tree.Sub && delta[0] > 0
	if rises && first[0] < last[0] {
		test.Op = tree.Less
	} else if falls && first[0] > last[0] {
		test.Op = tree.Greater
	}
}

func (c *checker) switchStatement(written *syntax.Switch) tree.Stmt {
	value := c.integer(c.expr(written.Value))
	s := &tree.Switch{Value: value.x}
	outer := &tree.Block{}
	c.openScope()
	c.switches++
	type label struct {
		isDefault bool
		value     int32
	}
	seen := map[label]bool{}
	for i, w := range written.Cases {
		one, valid := c.caseLabel(w, value.typ())
		if valid && seen[label{one.Default, one.Value}] {
			c.errorf(w.At, "the switch already has this case")
		}
		seen[label{one.Default, one.Value}] = valid
		declaredBefore := len(c.stack)
		one.Body = c.statements(w.Stmts)
		if i < len(written.Cases)-1 {
			outer.Stmts = append(outer.Stmts, hoist(one.Body, c.stack[declaredBefore:])...)
		}
		s.Cases = append(s.Cases, one)
	}
	c.switches--
	c.closeScope()
	if outer.Stmts == nil {
		return s
	}
	outer.Stmts = append(outer.Stmts, s)
	return outer
}

func (c *checker) caseLabel(written syntax.Case, t *types.Type) (label tree.Case, valid bool) {
	if written.Value == nil {
		return tree.Case{Default: true}, true
	}
	value := c.coerce(c.expr(written.Value), t)
	if value.isInvalid() {
		return label, false
	}
	constant, ok := value.x.(*tree.Constant)
	if !ok {
		c.errorf(written.Value.Pos(), "a case must be a constant integer")
		return label, false
	}
	return tree.Case{Value: int32(constant.Bits(0))}, true
}

// hoist returns declarations for the variables of a case, which later cases can see, and turns its own into
// assignments.
func hoist(body *tree.Block, declared []*symbol) []tree.Stmt {
	var hoisted []tree.Stmt
	for _, s := range declared {
		if s.variable != nil && s.value == nil {
			s.variable.Assigned = true
			hoisted = append(hoisted, &tree.Declare{Var: s.variable})
		}
	}
	for i, s := range body.Stmts {
		d, ok := s.(*tree.Declare)
		if !ok {
			continue
		}
		body.Stmts[i] = &tree.Block{}
		if d.Init != nil {
			node := tree.Node{T: d.Var.Type, At: d.Var.Pos}
			target := &tree.Ref{Node: node, Var: d.Var}
			body.Stmts[i] = &tree.ExprStmt{X: &tree.Assign{Node: node, Target: target, Value: d.Init}}
		}
	}
	return hoisted
}

func (c *checker) returnStatement(written *syntax.Return) tree.Stmt {
	result := c.current.Result
	switch {
	case written.Value != nil && result == types.Void:
		c.errorf(written.Value.Pos(), "'%s' is void, so it cannot return a value", c.current.Name)
	case written.Value != nil:
		return &tree.Return{Value: c.coerce(c.expr(written.Value), result).x}
	case result.Slots > 0:
		c.errorf(written.At, "'%s' must return a value of type '%s'", c.current.Name, result)
	}
	return &tree.Return{}
}
