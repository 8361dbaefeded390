package main

import (
	"fmt"
	"math"
	"regexp"
	"strings"
)

// Some tests need ES 3.0, for which CanvasKit draws nothing, and Skia's harness only compiles them. Their reference is
// CanvasKit's picture of a twin in ES 1.0.

// hyperbolicInputs has the uniforms with which those tests should be green. Each compares a function of inputVal, and
// of a constant in its text, with expected.
var hyperbolicInputs = map[string]map[string][]float64{
	"intrinsics/Acosh.sksl": inverseOf(math.Cosh, 0, 0, 1, 2),
	"intrinsics/Asinh.sksl": inverseOf(math.Sinh, 0, 0, 1, -1),
	"intrinsics/Atanh.sksl": inverseOf(math.Tanh, 0, 0.25, 0.5, 1),
	"intrinsics/Cosh.sksl":  inverseOf(math.Acosh, 1, 1, 1, 1),
}

func inverseOf(f func(float64) float64, expected ...float64) map[string][]float64 {
	inputs := make([]float64, len(expected))
	for i, x := range expected {
		inputs[i] = f(x)
	}
	return map[string][]float64{"inputVal": inputs, "expected": expected}
}

var hyperbolic = map[string]string{
	"cosh":  "(exp(x) + exp(-x)) / 2",
	"acosh": "log(x + sqrt(x * x - 1))",
	"asinh": "log(x + sqrt(x * x + 1))",
	"atanh": "log((1 + x) / (1 - x)) / 2",
}

// es2Twin defines the hyperbolic functions, makes all integers ints, and makes matrices square. The last two change
// the meaning of many programs, but a twin that draws another picture can only count against us.
func es2Twin(text string) string {
	replace := func(pattern, with string) { text = regexp.MustCompile(pattern).ReplaceAllString(text, with) }
	replace(`#version 300`, "")
	replace(`\b(?:uint|ushort|short)([234]?)\b`, "int$1")
	replace(`\buvec`, "ivec")
	replace(`\bmat[234]x[234]\b`, "mat4")
	var prelude strings.Builder
	for name, formula := range hyperbolic {
		replace(`\b`+name+`\(`, "twin_"+name+"(")
		for _, t := range []string{"half", "half2", "half3", "half4"} {
			fmt.Fprintf(&prelude, "%s twin_%s(%[1]s x) { return %[3]s; }\n", t, name, formula)
		}
	}
	return prelude.String() + text
}
