package syntax

func (p *parser) topLevel() Stmt {
	t := p.qualifiedType()
	if t.Fields != nil {
		return p.variables(t)
	}
	if ahead := p.lexer; ahead.next().text != "(" {
		return p.variables(t)
	}
	f := &Function{Result: t, Name: p.name("a name")}
	f.Params = p.parameters()
	if !p.accept(";") {
		f.Body = p.block()
	}
	return f
}

func (p *parser) parameters() []Param {
	p.expect("(")
	if ahead := p.lexer; p.is("void") && ahead.next().text == ")" {
		p.advance()
	}
	var params []Param
	for !p.accept(")") {
		if params != nil && !p.accept(",") {
			p.unexpected("',' or ')'")
		}
		param := Param{Type: p.qualifiedType()}
		param.Name.At = param.Type.Name.At
		if !p.is(",") && !p.is(")") && !p.is("[") {
			param.Name = p.name("a name")
		}
		param.Sizes = p.sizes()
		params = append(params, param)
	}
	return params
}

// startsDeclaration tells `T x` and `T[2] x` from expressions.
func (p *parser) startsDeclaration() bool {
	if p.token.kind != identifier {
		return qualifier(p.token.text) != 0 || p.is("struct") || p.is("layout")
	}
	ahead := p.lexer
	brackets := 0
	for {
		t := ahead.next()
		switch {
		case t.text == "[":
			brackets++
		case brackets == 0:
			return t.kind == identifier || t.kind == keyword && isReserved(t.text)
		case t.text == "]":
			brackets--
		case t.text == ";" || t.kind == endOfFile:
			return false
		}
	}
}

func (p *parser) qualifiedType() Type {
	t := Type{At: p.token.at}
	for p.is("layout") || qualifier(p.token.text) != 0 {
		word := p.advance()
		q := qualifier(word.text)
		if q == 0 {
			q = p.layout()
		}
		if t.Qualifiers&q != 0 {
			p.errors.Errorf(word.at, "'%s' is given twice", t.Qualifiers&q)
		}
		t.Qualifiers |= q
	}
	if p.accept("struct") {
		t.Name = p.name("the struct's name")
		t.Fields = p.fields()
		return t
	}
	t.Name = p.name("a type")
	t.Sizes = p.sizes()
	return t
}

func (p *parser) layout() Qualifiers {
	p.expect("(")
	if !p.accept("color") {
		p.fail(p.token.at, "the only layout of a runtime effect is 'color'")
	}
	p.expect(")")
	return LayoutColor
}

func (p *parser) fields() []*Variables {
	p.nest()
	p.expect("{")
	if p.is("}") {
		p.fail(p.token.at, "a struct needs at least one field")
	}
	var fields []*Variables
	for !p.accept("}") {
		fields = append(fields, p.variables(p.qualifiedType()))
	}
	p.unnest()
	return fields
}

func (p *parser) sizes() []Expr {
	var sizes []Expr
	for p.accept("[") {
		if p.is("]") {
			p.fail(p.token.at, "an array needs a size")
		}
		sizes = append(sizes, p.expression())
		p.expect("]")
	}
	return sizes
}

// variables parses the names after a type, and the semicolon.
func (p *parser) variables(t Type) *Variables {
	v := &Variables{Type: t}
	if t.Fields != nil && p.accept(";") {
		return v
	}
	for more := true; more; more = p.accept(",") {
		d := Declarator{Name: p.name("a name")}
		d.Sizes = p.sizes()
		if p.accept("=") {
			d.Init = p.assignment()
		}
		v.Names = append(v.Names, d)
	}
	p.semicolon()
	return v
}
