package random

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// valueTypes has the types of variables, the commoner ones more than once.
var valueTypes = []string{
	"float", "float", "float", "float2", "float2", "float3", "float4", "int", "int", "bool", "float2x2", "float3x3",
	"Pair",
}

// In a form, {TYPE} stands for an expression of that type, {T} for one of the form's own, {V} for one of the same
// random vector type throughout, and {smooth} for an inexact float within [-1, 1].
var (
	anyForms   = []string{"({bool} ? {T} : {T})"}
	floatForms = []string{
		"wrap({T} + {T})", "wrap({T} - {float})", "wrap({T} * {T})", "wrap({float} * {T})", "wrap({T} / 4)", "(-{T})",
		"abs({T})", "sign({T})", "floor({T})", "ceil({T})", "fract({T})", "mod({T}, 2)", "min({T}, {T})",
		"max({T}, {float})", "clamp({T}, -2, 3.5)", "saturate({T})", "step({T}, {T})", "step({float}, {T})",
		"wrap(mix({T}, {T}, {float}))", "faceforward({T}, {T}, {T})", "wrap(reflect({T}, {T}))",
	}
	matrixForms = []string{
		"wrap({T} * {T})", "wrap({T} + {T})", "wrap({T} - {float})", "wrap({float} * {T})", "(-{T})",
		"wrap(matrixCompMult({T}, {T}))",
	}
	forms = map[string][]string{
		"float": slices.Concat(anyForms, floatForms, []string{
			"wrap(float({int}))", "float({bool})", "wrap(dot({V}, {V}))", "{float2}.y", "{float3}.b", "{float4}[3]",
			"{float2x2}[1][0]", "{Pair}.v.x", "towardsZero({float})", "toEven({float})", "wrap(fraction({float}))",
			"wrap(area({float2x2}))",
		}),
		"float2": slices.Concat(anyForms, floatForms, []string{
			"float2({float}, {float})", "float2({float})", "{float4}.wy", "{float}.x1", "{Pair}.v", "{float2x2}[0]",
			"wrap({float2x2} * {T})", "wrap({T} * {float2x2})", "float2(int2({T}))", "float2(lessThanEqual({T}, {T}))",
		}),
		"float3": slices.Concat(anyForms, floatForms, []string{
			"float3({float2}, {float})", "{float2}.yxy", "{float4}.a0r", "wrap(cross({T}, {T}))", "{float3x3}[2]",
			"wrap({float3x3} * {T})", "wrap({T} * {float3x3})", "float3(not(equal({T}, {T})))",
		}),
		"float4": slices.Concat(anyForms, floatForms, []string{
			"float4({float}, {float2}, {bool})", "float4({float3}, {float})", "{float4}.zxwy", "float4({float2x2})",
			"float4(half4({T}))",
		}),
		"float2x2": slices.Concat(anyForms, matrixForms, []string{
			"float2x2({float})", "float2x2({float2}, {float2})", "float2x2({float3x3})", "flipped({T})",
		}),
		"float3x3": slices.Concat(anyForms, matrixForms, []string{
			"float3x3({float2x2})", "float3x3({float3}, {float3}, {float3})",
		}),
		"int": slices.Concat(anyForms, []string{
			"wrap({T} + {T})", "wrap({T} - {T})", "wrap({T} * {T})", "(-{T})", "({T} / (2 * {T} + 1))", "int({float})",
			"int({bool})", "{Pair}.n", "wrap(bitNot({T}))", "topBits({T})", "wrap((int2({float2}) * {T} - 1).y)",
		}),
		"bool": slices.Concat(anyForms, []string{
			"({float} < {float})", "({float} >= {float})", "({float} > {float})", "({int} <= {int})", "({int} > {int})",
			"({int} != {int})", "({V} == {V})", "({Pair} != {Pair})", "({T} && {T})", "({T} || {T})", "({T} ^^ {T})",
			"(!{T})", "bool({int})", "any(lessThan({V}, {V}))", "all(greaterThanEqual({V}, {V}))",
			"all(notEqual({V}, {V}))",
		}),
		"Pair": slices.Concat(anyForms, []string{"Pair({float2}, {int})"}),
		"smooth": {
			"sin({float})", "cos(3 * {float})", "sin(2 * {smooth})", "(tan({smooth}) / 1.6)", "asin(0.8 * {smooth})",
			"(acos(0.8 * {smooth}) - 1.57)", "(atan({float}) / 1.5)", "(atan({float} + 0.0625, {float}) / 3.2)",
			"(exp({smooth}) - 1.72)", "(exp2({smooth}) - 1)", "log(1.5 + {smooth})", "(log2(8.5 + {float}) / 4.1)",
			"(pow(1.5 + {smooth}, {smooth}) - 1.5)", "(sqrt(abs({float})) / 3)", "inversesqrt(2 + {smooth})",
			"(length({V}) / 8 - 1)", "(distance({V}, {V}) / 16 - 1)", "normalize({V} + 0.0625).y",
			"smoothstep(-9, {float}, {float})", "({smooth} / (2 + {smooth}))", "({smooth} * {smooth})",
			"radians(7 * {float})", "(degrees({smooth}) / 58)", "({bool} ? {smooth} : {smooth})",
			"refract(normalize({float3} + 0.0625), float3(0, 0.6, 0.8), 0.75).z",
			"(8 * inverse({float2x2} + float2x2(24))[1].y)", "(8 * inverse({float3x3} + float3x3(32))[2].x)",
			"image.eval({float2} + 0.0625).g", "unpremul(float4({smooth}, 0, 0, 2 + {smooth})).r",
			"toLinearSrgb(half3(0.5 + 0.5 * {smooth})).r", "fromLinearSrgb(half3(0.6 + 0.4 * {smooth})).g",
			"(hyperbolic({smooth}) / 1.2)", "(areaHyperbolic({smooth}) - 1.6)",
		},
	}
)

// calls returns the forms that call a function with several parameters.
func calls() map[string][]string {
	return map[string][]string{
		"float":    {"component({float4}, below4({int}))"},
		"float2":   {"choose({T}, {T}, greaterThan({T}, {T}))", "wrap(oblong({float3}, {float3}, {float3}))"},
		"float2x2": {"wrap(outer({float2}, {float2}))"},
		"int": {
			"wrap(bitAnd({T}, {T}))", "wrap(bitOr({T}, {T}))", "wrap(bitXor({T}, {T}))", "nearer({T}, {T})",
			"wrap(shiftLeft({T}, below4({T})))", "shiftRight({T}, below4({T}))", "remainder({T}, 2 * {T} + 1)",
		},
	}
}

// arguments fills a form that is a call. It nests no other, since Skia gets f(a, f(b, c)) wrong unless it inlines f:
// it has one place for each parameter, so b replaces a.
func (g *generator) arguments(form, t string, depth int) string {
	g.inCall = true
	defer func() { g.inCall = false }()
	return g.fill(form, t, depth)
}

// expr returns an expression without effects.
func (g *generator) expr(t string, depth int) string {
	switch {
	case depth <= 0 && t == "smooth":
		return "(" + g.leaf("float") + " / 8)"
	case depth <= 0 || t != "smooth" && g.chance(4):
		return g.leaf(t)
	}
	if callable := g.pure[t]; callable != nil && !g.inCall && g.chance(5) {
		return g.arguments(pick(g, callable), t, depth-1)
	}
	return g.fill(pick(g, forms[t]), t, depth-1)
}

// fill replaces each hole in a form of the type t.
func (g *generator) fill(form, t string, depth int) string {
	aliases := map[string]string{"T": t, "V": pick(g, []string{"float2", "float3", "float4"})}
	parts := strings.Split(form, "{")
	for i, part := range parts[1:] {
		hole, rest, _ := strings.Cut(part, "}")
		if alias, ok := aliases[hole]; ok {
			hole = alias
		}
		parts[i+1] = g.expr(hole, depth) + rest
	}
	return strings.Join(parts, "")
}

func (g *generator) leaf(t string) string {
	if v, ok := g.choose(t, false); ok && !g.chance(6) {
		return v.name
	}
	switch t {
	case "float":
		return fmt.Sprintf("(%.3f)", float64(g.IntN(129)-64)/8)
	case "int":
		return fmt.Sprintf("int(%d)", g.IntN(31)-15)
	case "bool":
		return "(" + g.leaf("float") + " < " + g.leaf("float") + ")"
	case "Pair":
		return g.fill("Pair({float2}, {int})", t, 0)
	}
	n, _ := strconv.Atoi(t[len(t)-1:])
	part := "{float}"
	if strings.Contains(t, "x") {
		part = fmt.Sprintf("{float%d}", n)
	}
	return g.fill(t+"("+strings.Repeat(part+", ", n-1)+part+")", t, 0)
}
