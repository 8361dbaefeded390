// Package sksl compiles SkSL, the shading language of Skia's runtime effects, to vector code for the processor. It
// needs no GPU, cgo or LLVM, and works where package jit does: on Linux for x86-64 and AArch64.
//
//	effect, err := sksl.Compile("ramp.sksl", `
//		uniform float width;
//		half4 main(float2 p) { return half4(p.x / width, 0, 0, 1); }`)
//	...
//	err = effect.SetUniform("width", 640)
//	...
//	pipeline := sksl.NewPipeline(effect)
//	defer pipeline.Close()
//	err = pipeline.Draw(ctx, image.NewRGBA(image.Rect(0, 0, 640, 480)))
//
// An [Effect] is a program with its uniforms and children. [Effect.Call] runs any of its functions once. A [Pipeline]
// is a list of stages, such as effects, images, blend modes and Go callbacks. It draws on all cores, 4 or 8 pixels at
// a time, and gives the same pixels as a loop over single ones.
//
// # Arithmetic
//
// All numbers have 32 bits, half and short too. Operators, and the built-in functions that GLSL defines by a formula,
// round after each step as IEEE 754 says, and so give the same result on every processor. As in Skia, dividing
// by a constant is multiplying by its reciprocal.
//
// The other built-in functions are approximations. Their error is at most the figure below, times the magnitude of the
// result if that is over 1. For exp2, exp and pow it is relative to the result, whatever its size.
//
//	sin, cos              2e-7   for |x| up to 10,000; for any finite x they stay within [-1, 1]
//	tan                   1e-6   for |x| up to 1.3
//	asin, acos            4e-7
//	atan                  6e-7   with one argument or two
//	exp2                  2e-7
//	exp                   1e-6   for |x| up to 10, and in proportion beyond
//	log2, log             2e-7   for a normal x
//	pow                   2e-6   while the result is between 2^-10 and 2^10, and in proportion beyond
//	sinh, cosh, tanh      1e-6   for |x| up to 10
//	asinh, acosh, atanh   4e-7
//
// On an x86 without FMA, sin and cos have a further error of up to |x| * 6e-8.
//
// # What the language leaves undefined
//
// No program can crash the process, or touch memory that is not its own.
//
//   - An index out of range, also a negative one, selects the last element.
//   - An integer x / 0 is -x, or if it is unsigned x / 0xFFFFFFFF, as in Skia. x % 0 is x, unless that is 0xFFFFFFFF.
//   - A shift uses the low five bits of its count.
//   - A variable without an initial value, and an out parameter, start as zero.
//   - pow raises the magnitude of its first argument, and gives zero for zero.
//   - sqrt and log of a negative number are NaNs, and a NaN is stored in a pixel as zero.
//   - A float that does not fit an int converts to some int, which depends on the processor.
//   - An endless loop ends when the context of the call or the draw does.
//
// A call or a draw is refused if its code would have over 524,288 instructions, or over 1,048,576 slots in arrays.
package sksl
