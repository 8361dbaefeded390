// Package tree is a checked SkSL program: every name is resolved, every expression has a type, every conversion that
// changes a slot is a node, and constant expressions are folded.
//
// Where a node needs two types to agree, they agree in shape and in what their slots hold. They may still differ in
// precision, as float3 and half3 do, since that needs no code. Nodes other than constants are never shared.
package tree

import (
	"example.com/sz/sksl/internal/source"
	"example.com/sz/sksl/internal/types"
)

// Kind is the sort of runtime effect that a program is, which follows from the parameters of its main.
type Kind uint8

// The kinds of program. main returns a half4 or a float4.
const (
	Library     Kind = iota // no main
	Shader                  // main(float2 coords), main(), or main(float2 coords, half4 color)
	ColorFilter             // main(half4 color)
	Blender                 // main(half4 src, half4 dst)
)

// A Program is one file. Its lists are in the order of declaration.
type Program struct {
	File      *source.File
	Kind      Kind
	Main      *Function   // nil in a Library
	Functions []*Function // all that have a body. None is recursive, and none calls one without a body
	Uniforms  []*Variable
	Children  []*Variable
	// Globals are initialised in order for each pixel, or each call from Go. A const global is not among them, since
	// each use of it is a Constant.
	Globals      []*Declare
	UniformSlots int
	NumVariables int // above every Variable's ID
}

// A Function is one overload of a name.
type Function struct {
	Name   string
	Pos    source.Pos
	Params []*Variable
	Result *types.Type
	Body   *Block // If there is a result, every path ends in a Return or never ends
	// Size counts the nodes in the body, as if every call in it were inlined. It saturates at MaxInt32.
	Size int
}

// IsStage reports whether f has the form void f(int x, int y, inout half4 color).
func (f *Function) IsStage() bool {
	if f.Result != types.Void || len(f.Params) != 3 {
		return false
	}
	for _, p := range f.Params[:2] {
		if p.Type != types.Int || p.Mode != In {
			return false
		}
	}
	color := f.Params[2]
	return color.Mode == InOut && (color.Type == types.Half.Vector(4) || color.Type == types.Float.Vector(4))
}

// Storage is where a variable lives.
type Storage uint8

// The kinds of storage.
const (
	Local Storage = iota
	Parameter
	Global
	Uniform
	Child     // a uniform shader, colorFilter or blender
	FragCoord // sk_FragCoord, a float4 that is read only: the pixel's centre, 0 and 1
)

// Mode says which way a parameter is copied.
type Mode uint8

// The modes. Arguments are copied in from left to right, and out in the same order after the call.
const (
	In Mode = 1 << iota
	Out
	InOut = In | Out
)

// A Variable is a local, a parameter, a global, a uniform or a child.
type Variable struct {
	Name    string
	Pos     source.Pos
	Type    *types.Type
	Storage Storage
	Mode    Mode // of a parameter
	ID      int  // unique in the program, from 0
	// Index is a uniform's offset in slots, or a child's place in Program.Children.
	Index int
	Color bool // a uniform with layout(color)
	Const bool
	// Assigned is whether anything but its declaration writes it, or part of it.
	Assigned bool
	// Indexed is whether it, or part of it, is the operand of an Index that is not constant.
	Indexed bool
}
