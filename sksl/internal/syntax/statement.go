package syntax

func (p *parser) block() *Block {
	p.expect("{")
	b := &Block{Stmts: p.statements(false)}
	p.closeBrace()
	return b
}

// closeBrace does not abandon a block that is left open, since each block around it would then be scanned again.
func (p *parser) closeBrace() {
	if !p.accept("}") {
		p.errors.Errorf(p.prevEnd, "expected '}', but the file ends")
	}
}

// statements parses up to a closing brace, or in a switch up to a label.
func (p *parser) statements(inSwitch bool) []Stmt {
	var list []Stmt
	for !p.is("}") && p.token.kind != endOfFile && !p.errors.Full() {
		if inSwitch && (p.is("case") || p.is("default")) {
			break
		}
		if s := p.recovering(p.statement); s != nil {
			list = append(list, s)
		}
	}
	return list
}

func (p *parser) statement() Stmt {
	p.nest()
	defer p.unnest()
	switch p.token.text {
	case "{":
		return p.block()
	case "if":
		return p.ifStatement()
	case "for":
		return p.forLoop()
	case "while":
		loop := &Loop{At: p.advance().at}
		loop.Cond = p.parenthesised()
		loop.Body = p.statement()
		return loop
	case "do":
		return p.doLoop()
	case "switch":
		return p.switchStatement()
	case "break":
		s := &Break{p.advance().at}
		p.semicolon()
		return s
	case "continue":
		s := &Continue{p.advance().at}
		p.semicolon()
		return s
	case "return":
		s := &Return{At: p.advance().at}
		if !p.is(";") {
			s.Value = p.expression()
		}
		p.semicolon()
		return s
	case "discard":
		p.fail(p.token.at, "a runtime effect cannot discard: return a transparent colour")
	}
	return p.simpleStatement()
}

// simpleStatement parses what may start a for loop.
func (p *parser) simpleStatement() Stmt {
	if p.accept(";") {
		return &Block{}
	}
	if p.startsDeclaration() {
		return p.variables(p.qualifiedType())
	}
	s := &ExprStmt{p.expression()}
	p.semicolon()
	return s
}

func (p *parser) parenthesised() Expr {
	p.expect("(")
	x := p.expression()
	p.expect(")")
	return x
}

func (p *parser) ifStatement() Stmt {
	p.advance()
	s := &If{Cond: p.parenthesised()}
	s.Then = p.statement()
	if p.accept("else") {
		s.Else = p.statement()
	}
	return s
}

func (p *parser) forLoop() Stmt {
	loop := &Loop{At: p.advance().at}
	p.expect("(")
	loop.Init = p.simpleStatement()
	if !p.is(";") {
		loop.Cond = p.expression()
	}
	p.expect(";")
	if !p.is(")") {
		loop.Next = p.expression()
	}
	p.expect(")")
	loop.Body = p.statement()
	return loop
}

func (p *parser) doLoop() Stmt {
	loop := &Loop{At: p.advance().at, BodyFirst: true}
	loop.Body = p.statement()
	p.expect("while")
	loop.Cond = p.parenthesised()
	p.semicolon()
	return loop
}

func (p *parser) switchStatement() Stmt {
	p.advance()
	s := &Switch{Value: p.parenthesised()}
	p.expect("{")
	for !p.is("}") && p.token.kind != endOfFile && !p.errors.Full() {
		label := Case{At: p.token.at}
		if !p.accept("default") {
			p.expect("case")
			label.Value = p.expression()
		}
		p.expect(":")
		label.Stmts = p.statements(true)
		s.Cases = append(s.Cases, label)
	}
	p.closeBrace()
	return s
}
