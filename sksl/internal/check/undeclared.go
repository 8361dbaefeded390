package check

import (
	"slices"

	"example.com/sz/sksl/internal/syntax"
)

// undeclared reports a name that means nothing here. Most come from shaders that were written for something else.
func (c *checker) undeclared(name *syntax.Name) operand {
	var advice string
	switch name.Text {
	case "dFdx", "dFdy", "fwidth":
		return c.errorf(name.At, "'%s' needs a GPU: pixels here know nothing of their neighbours", name.Text)
	case "sample", "texture", "texture2D", "textureLod", "texelFetch":
		advice = ": sample a 'uniform shader image;' with image.eval(coords), in pixels"
	case "iResolution", "iImageResolution":
		advice = ": add 'uniform float3 " + name.Text + ";'"
	case "iTime":
		advice = ": add 'uniform float iTime;'"
	case "iMouse":
		advice = ": add 'uniform float4 iMouse;'"
	case "iImage1", "iChannel0", "iChannel1", "iChannel2", "iChannel3":
		advice = ": add 'uniform shader " + name.Text + ";'"
	}
	definesIt := func(d syntax.Stmt) bool {
		f, ok := d.(*syntax.Function)
		return ok && f.Name.Text == name.Text
	}
	if !c.errors.Full() && !c.incomplete && slices.ContainsFunc(c.declarations, definesIt) {
		advice = " yet: a function must come before its use"
	}
	return c.missingf(name.At, "'%s' is not declared%s", name.Text, advice)
}
