// Package random writes seeded shaders whose pixels do not depend on how a machine rounds.
//
// Two right implementations differ in the last bits of a sine, and one branch on that can change a pixel entirely. So
// all that decides a branch is exact: a multiple of 1/8 within [-8, 8], or an int within [-15, 15], which wrap
// restores after each operation. These values are hashed into red and green, where any slip shows. Inexact functions
// feed only blue, through operations that hardly magnify an error.
//
// CanvasKit draws only GLSL ES 1.0. So each shader is written twice: with while, do, bit operations, computed indices
// and the like, and with what means the same in ES 1.0.
package random

import (
	_ "embed" // for the functions that all shaders start with
	"fmt"
	"math/rand/v2"
	"strings"
)

var (
	//go:embed common.sksl
	commonFunctions string
	//go:embed es2.sksl
	es2Functions string
	//go:embed es3.sksl
	es3Functions string
)

// Uniforms returns values for a shader's uniforms. It also has one child, an image.
func Uniforms() map[string][]float64 {
	return map[string][]float64{"u": {1.5, -3.25, 0.125, 6}, "um": {0.5, -1, 2.25, 3}, "un": {3}}
}

// Shader returns the shader for a seed. Its pixels are the same with and without es2.
func Shader(seed uint64, es2 bool) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), es2: es2, pure: calls()}
	g.text.WriteString(commonFunctions + g.either(es3Functions, es2Functions))
	g.variables = []variable{
		{"u", "float4", false}, {"u.y", "float", false}, {"um", "float2x2", false}, {"un", "int", false},
	}
	for range g.IntN(4) {
		g.function()
	}
	g.line("half4 main(float2 coords) {")
	g.line("float2 p = wrap(coords * float2(1.125, 2.375));")
	g.variables = append(g.variables, variable{"p", "float2", true}, variable{"p.x", "float", true},
		variable{"p.y", "float", true})
	g.scope = scope{result: "main", effects: true}
	g.statements(6 + g.IntN(6))
	g.line("glow = mix(glow, %s, 0.7);", g.expr("smooth", 2))
	g.line("return finish();\n}")
	return g.text.String()
}

type generator struct {
	*rand.Rand
	scope
	es2       bool
	text      strings.Builder
	names     int
	variables []variable
	pure      map[string][]string // forms that call a function, by its result
	impure    []function
	inCall    bool
}

// A scope is what the statements around allow.
type scope struct {
	result   string // a type, or "main"
	effects  bool   // on globals
	depth    int
	inLoop   bool
	canBreak bool
	// skip is set in a switch in a loop. There the twin continues by setting this variable, and a break.
	skip string
}

// A variable may also be part of one.
type variable struct {
	name, typ string
	writable  bool
}

// A function has effects, and its first parameter is inout.
type function struct{ name, first, second, result string }

func pick[T any](g *generator, list []T) T { return list[g.IntN(len(list))] }

func (g *generator) chance(oneIn int) bool { return g.IntN(oneIn) == 0 }

func (g *generator) either(es3, es2 string) string {
	if g.es2 {
		return es2
	}
	return es3
}

func (g *generator) line(format string, args ...any) { fmt.Fprintf(&g.text, format+"\n", args...) }

func (g *generator) newName() string {
	g.names++
	return fmt.Sprint("v", g.names)
}

// choose returns a variable in scope, of the type t unless that is empty.
func (g *generator) choose(t string, writable bool) (variable, bool) {
	var suitable []variable
	for _, v := range g.variables {
		if (v.typ == t || t == "") && (v.writable || !writable) {
			suitable = append(suitable, v)
		}
	}
	if suitable == nil {
		return variable{}, false
	}
	return pick(g, suitable), true
}

// parts has some that can be assigned, by the type of the whole.
var parts = map[string][]variable{
	"float2":   {{name: ".y", typ: "float"}, {name: ".yx", typ: "float2"}},
	"float3":   {{name: "[1]", typ: "float"}, {name: ".zx", typ: "float2"}},
	"float4":   {{name: ".wzx", typ: "float3"}, {name: ".zw.y", typ: "float"}},
	"float2x2": {{name: "[1]", typ: "float2"}},
	"float3x3": {{name: "[2].xz", typ: "float2"}},
	"Pair":     {{name: ".v", typ: "float2"}, {name: ".n", typ: "int"}},
}

func (g *generator) add(name, t string) {
	g.variables = append(g.variables, variable{name, t, true})
	for _, part := range parts[t] {
		g.variables = append(g.variables, variable{name + part.name, part.typ, true})
	}
}

func (g *generator) function() {
	outer := len(g.variables)
	f := function{g.newName(), pick(g, valueTypes), pick(g, valueTypes), pick(g, valueTypes)}
	g.scope = scope{result: f.result, effects: g.chance(2), depth: 1}
	mode := "in"
	if g.effects {
		mode = "inout"
	}
	g.line("%s %s(%s %s a, %s b) {", f.result, f.name, mode, f.first, f.second)
	g.add("a", f.first)
	g.add("b", f.second)
	g.statements(2 + g.IntN(3))
	g.line("return %s;\n}", g.expr(f.result, 2))
	g.variables = g.variables[:outer]
	if g.effects {
		g.impure = append(g.impure, f)
	} else {
		g.pure[f.result] = append(g.pure[f.result], fmt.Sprintf("%s({%s}, {%s})", f.name, f.first, f.second))
	}
}
