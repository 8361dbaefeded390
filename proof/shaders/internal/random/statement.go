package random

import (
	"fmt"
	"strings"
)

const maxDepth = 3

// statements writes n of them, and then hashes what they declared.
func (g *generator) statements(n int) {
	outer := len(g.variables)
	for range n {
		choices := []func(){g.declare, g.declare, g.assign, g.assign, g.update, g.array, g.call, g.shine, g.jump}
		if g.depth < maxDepth {
			choices = append(choices, g.branch, g.branch, g.loop, g.loop, g.switchStatement)
		}
		pick(g, choices)()
	}
	if g.depth == 0 {
		outer = 0
	}
	for _, v := range g.variables[outer:] {
		if g.effects && v.writable && !strings.ContainsAny(v.name, ".[") {
			g.line("observe(%s);", v.name)
		}
	}
}

// block writes statements, and the brace that ends them.
func (g *generator) block(inLoop, canBreak bool) {
	outer, variables := g.scope, len(g.variables)
	g.depth++
	g.inLoop = g.inLoop || inLoop
	g.canBreak = g.canBreak || canBreak
	if inLoop {
		g.skip = ""
	}
	g.statements(1 + g.IntN(3))
	g.line("}")
	g.scope, g.variables = outer, g.variables[:variables]
}

func (g *generator) declare() {
	name, t := g.newName(), pick(g, valueTypes)
	g.line("%s %s = %s;", t, name, g.expr(t, 3))
	g.add(name, t)
}

func (g *generator) assign() {
	target, _ := g.choose("", true)
	name, value := g.newName(), g.expr(target.typ, 3)
	if g.es2 {
		// For p = float2(u.y, p.x), Skia stores the first component before it loads the second.
		g.line("%s %s = %s;", target.typ, name, value)
		value = name
	}
	if !g.chance(4) {
		g.line("%s = %s;", target.name, value)
		return
	}
	other, _ := g.choose(target.typ, true)
	g.line(g.either("(%s ? %s : %s) = %s;", "if (%s) { %s = %[4]s; } else { %[3]s = %[4]s; }"),
		g.expr("bool", 2), target.name, other.name, value)
}

// update writes a compound assignment, or an increment that a short circuit may skip.
func (g *generator) update() {
	target, _ := g.choose("", true)
	switch {
	case target.typ == "bool" || target.typ == "Pair":
		return
	case (target.typ == "int" || target.typ == "float") && g.chance(2):
		name := g.newName()
		increment := fmt.Sprintf(pick(g, []string{"%s++", "++%s", "%s--", "--%s"}), target.name)
		g.line("bool %s = %s %s %s > 0;", name, g.expr("bool", 1), pick(g, []string{"&&", "||"}), increment)
		g.add(name, "bool")
	default:
		g.line("%s %s %s;", target.name, pick(g, []string{"+=", "-=", "*="}), g.expr(target.typ, 2))
	}
	g.line("%s = wrap(%[1]s);", target.name)
}

// array declares one, stores at a computed index, and loads from another.
func (g *generator) array() {
	const search = "for (int i = 0; i < 4; i++) if (i == below4(%[3]s)) "
	array, loaded := g.newName(), g.newName()
	t := pick(g, valueTypes)
	g.line("%s %s[4];", t, array)
	for i := range 4 {
		g.line("%s[%d] = %s;", array, i, g.expr(t, 0))
	}
	g.line(g.either("%s[below4(%[3]s)] = %[2]s;", search+"%[1]s[i] = %[2]s;"), array, g.expr(t, 1), g.expr("int", 1))
	g.line("%s %s;", t, loaded)
	g.line(g.either("%s = %s[below4(%s)];", search+"%[1]s = %[2]s[i];"), loaded, array, g.expr("int", 1))
	g.add(loaded, t)
	g.add(array+"[2]", t)
}

func (g *generator) call() {
	if !g.effects || g.impure == nil {
		return
	}
	f := pick(g, g.impure)
	if target, ok := g.choose(f.first, true); ok {
		name := g.newName()
		g.line("%s %s = %s(%s, %s);", f.result, name, f.name, target.name, g.arguments("{T}", f.second, 2))
		g.add(name, f.result)
	}
}

func (g *generator) shine() {
	if g.effects {
		g.line("glow = mix(glow, %s, 0.5);", g.expr("smooth", 2))
	}
}

func (g *generator) jump() {
	var jumps []string
	if g.canBreak {
		jumps = append(jumps, "break", "break")
	}
	if g.inLoop {
		jumps = append(jumps, g.nextRound(), g.nextRound())
	}
	if g.result != "main" {
		jumps = append(jumps, "return "+g.expr(g.result, 1))
	} else if g.depth > 1 {
		jumps = append(jumps, "return finish()")
	}
	if jumps != nil {
		g.line("if (%s) { %s; }", g.expr("bool", 2), pick(g, jumps))
	}
}

func (g *generator) nextRound() string {
	if g.es2 && g.skip != "" {
		return g.skip + " = true; break"
	}
	return "continue"
}

func (g *generator) branch() {
	g.line("if (%s) {", g.expr("bool", 2))
	g.block(false, false)
	if g.chance(2) {
		g.line("else {")
		g.block(false, false)
	}
}

// loop writes one of at most four rounds. In its forms, $n is the counter.
func (g *generator) loop() {
	const fixed = "for (int $n = 0; $n < 3; $n++) { {"
	const guarded = "int $n = 0; for (int i = 0; i < 5; i++) { "
	form := pick(g, []struct{ es3, es3End, es2 string }{
		{fixed, "}", fixed},
		{
			"for (int $n = 0; $n < below4($int); ++$n) { {", "}",
			"for (int $n = 0; $n < 4; ++$n) { if ($n >= below4($int)) break; {",
		},
		{
			"int $n = 0; while ($n++ < 3 && $bool) { {", "}",
			guarded + "if (!($n++ < 3 && $bool)) break; {",
		},
		{
			"int $n = 0; do { {", "} while (++$n < 3 && $bool);",
			guarded + "if (i > 0 && !(++$n < 3 && $bool)) break; {",
		},
	})
	counter := g.newName()
	operands := strings.NewReplacer("$n", counter, "$int", g.expr("int", 1), "$bool", g.expr("bool", 1))
	g.line("%s", operands.Replace(g.either(form.es3, form.es2)))
	g.variables = append(g.variables, variable{counter, "int", false})
	g.block(true, true)
	g.variables = g.variables[:len(g.variables)-1]
	g.line("%s", operands.Replace(g.either(form.es3End, "}")))
}

// switchStatement writes the twin as ifs in a loop of one round. Skia runs a case even for a pixel that has left the
// loop around the switch, if its neighbours have not.
func (g *generator) switchStatement() {
	outer, name := g.skip, g.newName()
	g.skip = name + "skip"
	const twin = "int %[1]s = below4(%[2]s); bool %[1]sskip = false, %[1]sin = false; for (int i = 0; i < 1; i++) {"
	g.line(g.either("switch (below4(%[2]s)) {", twin), name, g.expr("int", 2))
	for _, value := range g.Perm(4)[:1+g.IntN(3)] {
		g.line(g.either("case %[2]d: { {", "if (%[1]sin || %[1]s == %[2]d) { %[1]sin = true; {"), name, value)
		g.caseBody()
	}
	if g.chance(2) {
		g.line("%s { {", g.either("default:", ""))
		g.caseBody()
	}
	g.line("}")
	g.skip = outer
	if g.es2 && g.inLoop {
		g.line("if (%sskip) { %s; }", name, g.nextRound())
	}
}

func (g *generator) caseBody() {
	g.block(false, true)
	if !g.chance(3) {
		g.line("break;")
	}
	g.line("}")
}
