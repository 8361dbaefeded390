package bitcode

import (
	"strconv"
	"strings"

	"example.com/sz/translator/internal/frame"
	"example.com/sz/translator/internal/ir"
)

// This file decodes the values of attributes. The table in rules.go says which function reads which.

const (
	foreignArgument = "an inalloca, preallocated or Swift argument"
	xray            = "the instrumentation for XRay"
	// maxNops keeps a few bits of input from asking for any amount of code.
	maxNops = 1 << 16
	// maxStackAlign keeps a mask within an immediate.
	maxStackAlign = 1 << 30
)

// count parses a number that is stored as text. As in llc, any other text counts as none.
func (v value) count() (n uint64, isValid bool) {
	n, err := strconv.ParseUint(v.text, 10, 64)
	return n, err == nil
}

func (v value) stackAlign() uint64 {
	if v.number > maxStackAlign || v.number != 0 && !ir.IsPow2(v.number) {
		ir.FailUnsupported("a stack that is aligned to %d bytes", v.number)
	}
	return v.number
}

func (v value) nops() uint64 {
	n, isValid := v.count()
	if !isValid || n > maxNops {
		ir.FailUnsupported("a patchable entry of %q nops", v.text)
	}
	return n
}

func readAlign(g *attributeGroup, v value) { g.align = v.number }

func readStackAlign(g *attributeGroup, v value) {
	if g.position != functionPosition {
		g.attr = g.attr.WithStackAlign(v.number)
		return
	}
	g.funcAttrs |= ir.RealignStack
	g.request().StackAlign = v.stackAlign()
}

func readByVal(g *attributeGroup, v value) { g.byVal = v.number + 1 }

func readElementType(g *attributeGroup, v value) { g.elementType = v.number + 1 }

func readFramePointer(g *attributeGroup, v value) {
	g.funcAttrs |= FramePointerAttrs(v.text) | ir.StatesFramePointer
}

// FramePointerAttrs decodes a value of the attribute "frame-pointer".
func FramePointerAttrs(kind string) ir.FuncAttrs {
	switch {
	case kind == "none":
		return 0
	case strings.HasPrefix(kind, "non-leaf"):
		return ir.KeepFramePointer | ir.LeavesOmitFramePointer
	}
	return ir.KeepFramePointer
}

func readForbidden(g *attributeGroup, v value) {
	g.request().IsForbidden = true
	g.request().Complaint = v.text
}

func readDiscouraged(g *attributeGroup, v value) {
	if r := g.request(); !r.IsForbidden {
		r.IsDiscouraged = true
		r.Complaint = v.text
	}
}

func readMaxFrame(g *attributeGroup, v value) {
	g.request().MaxFrame, g.request().HasMaxFrame = v.count()
}

// readEntryHook puts the hook of "instrument-function-entry-inlined", whose name sorts later, first.
func readEntryHook(g *attributeGroup, v value) {
	if r := g.request(); v.text != "" {
		r.EntryHooks = append([]string{strings.TrimPrefix(v.text, "\x01")}, r.EntryHooks...)
	}
}

func readExitHook(g *attributeGroup, v value) {
	if r := g.request(); v.text != "" {
		r.ExitHooks = append(r.ExitHooks, strings.TrimPrefix(v.text, "\x01"))
	}
}

func readPatchNops(g *attributeGroup, v value) { g.request().PatchNops = v.nops() }

func readPrefixNops(g *attributeGroup, v value) { g.request().PrefixNops = v.nops() }

func readPatchSection(g *attributeGroup, v value) { g.request().PatchSection = v.text }

func readXRay(g *attributeGroup, v value) {
	if v.text != "xray-never" {
		g.drop(xray)
	}
}

// readZeroed takes a value such as "used-gpr-arg".
func readZeroed(g *attributeGroup, v value) {
	zeroed := ir.ZeroAll
	for word := range strings.SplitSeq(v.text, "-") {
		switch word {
		case "skip":
			return
		case "used":
			zeroed |= ir.OnlyUsed
		case "gpr":
			zeroed |= ir.OnlyGeneral
		case "arg":
			zeroed |= ir.OnlyArguments
		}
	}
	g.request().Zeroed = zeroed
}

func readSigning(g *attributeGroup, v value) {
	g.stated |= ir.SignReturnAddress | ir.SignLeaves
	switch v.text {
	case "non-leaf":
		g.funcAttrs |= ir.SignReturnAddress
	case "all":
		g.funcAttrs |= ir.SignReturnAddress | ir.SignLeaves
	}
}

func readSigningKey(g *attributeGroup, v value) {
	g.stated |= ir.SignWithBKey
	if v.text == "b_key" {
		g.funcAttrs |= ir.SignWithBKey
	}
}

func readProbeSize(g *attributeGroup, v value) {
	if size, isValid := v.count(); isValid && size < frame.PageSize {
		g.drop("probing the stack more often than once in 4096 bytes")
	}
}
