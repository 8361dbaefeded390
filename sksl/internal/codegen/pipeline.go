package codegen

import (
	"fmt"
	"slices"

	"example.com/sz/sksl/internal/raster"
	"example.com/sz/sksl/internal/spmd"
	"example.com/sz/sksl/internal/tree"
)

// A Function is a stage of the form void f(int x, int y, inout half4 color).
type Function struct {
	Effect *Effect
	Func   *tree.Function
}

// Fixed is a stage that has no parameters.
type Fixed uint8

// The fixed stages.
const (
	Load Fixed = iota
	Store
	Premultiply
	Unpremultiply
	Clamp
	ClampToAlpha
	SwapRedBlue
)

// FixedNames has the name by which a program appends each.
var FixedNames = [...]string{"load", "store", "premul", "unpremul", "clamp_01", "clamp_a", "swap_rb"}

// ForPipeline returns the code for a pipeline, with an entry for each segment. Between two segments the colours are in
// the Frame.
//
// Code that prints has one lane, so that the lines come pixel by pixel.
func ForPipeline(segments [][]Node, format raster.Format, lanes int) (u *Unit, err error) {
	defer catchLimit(&err)
	var roots []callee
	name := "pipeline"
	for _, node := range slices.Concat(segments...) {
		if root, ok := rootOf(node); ok {
			roots = append(roots, root)
			name = root.effect.Program.File.Name
		}
	}
	u = newUnit(name, roots)
	if !u.plan.prints {
		u.Lanes = lanes
	}
	for i, segment := range segments {
		entry := u.function(fmt.Sprintf("draw-%d", i), func(g *generator) {
			g.EachRun(format, u.Lanes, func(run raster.Run) { g.segment(segment, run, i == 0, i == len(segments)-1) })
		})
		u.Entries = append(u.Entries, entry)
	}
	return u, nil
}

func rootOf(stage Node) (callee, bool) {
	switch stage := stage.(type) {
	case *Effect:
		return callee{stage, stage.Program.Main, true}, true
	case Function:
		return callee{stage.Effect, stage.Func, true}, true
	}
	return callee{}, false
}

func (g *generator) segment(stages []Node, run raster.Run, isFirst, isLast bool) {
	middle := func(i spmd.Value) spmd.Value { return g.Add(g.Unary(spmd.IntToFloat, i), g.Float(0.5)) }
	center := values{middle(run.X), middle(run.Y)}
	g.center = center
	if g.unit.plan.outlines {
		g.store(g.scratchAt(centerSlot), center)
	}
	color := g.Transparent()
	if !isFirst {
		color = run.Resume()
	}
	for _, stage := range stages {
		color = g.stage(stage, run, center, color)
	}
	if !isLast {
		run.Suspend(color)
	}
}

func (g *generator) stage(stage Node, run raster.Run, center values, color raster.Color) raster.Color {
	switch stage := stage.(type) {
	case Fixed:
		return g.fixed(stage, run, color)
	case Function:
		args := []place{values{run.X}, values{run.Y}, values(color)}
		g.invoke(callee{stage.Effect, stage.Func, true}, args)
		return g.load(args[2], stage.Func.Params[2].Type)
	case raster.BlendMode:
		return g.apply(stage, color, run.Load())
	case *Effect:
		switch stage.Program.Kind {
		case tree.ColorFilter:
			return g.apply(stage, color)
		case tree.Blender:
			return g.apply(stage, color, run.Load())
		}
	}
	return g.apply(stage, center, color)
}

func (g *generator) fixed(stage Fixed, run raster.Run, color raster.Color) raster.Color {
	switch stage {
	case Load:
		return run.Load()
	case Premultiply:
		return g.Premultiply(color)
	case Unpremultiply:
		return g.Unpremultiply(color)
	case Clamp:
		return g.Clamp(color)
	case ClampToAlpha:
		return g.ClampToAlpha(color)
	case SwapRedBlue:
		return raster.Color{color[2], color[1], color[0], color[3]}
	}
	run.Store(color)
	return color
}
