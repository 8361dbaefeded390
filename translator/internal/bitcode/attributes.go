package bitcode

import (
	"slices"
	"strings"

	"example.com/sz/translator/internal/bitstream"
	"example.com/sz/translator/internal/cpu"
	"example.com/sz/translator/internal/ir"
)

// The forms of an attribute in a group's record. The comments list the operands that follow the form.
const (
	formFlag    = iota // key
	formInteger        // key, value
	_
	formKey       // a string that ends in zero
	formKeyValue  // two such strings
	formNoType    // key
	formType      // key, type
	formRange     // key, width, bounds
	formRangeList // key, count, width, the bounds of each range
)

// The attributes that change code generation.
const (
	attrAlign         = 1
	attrByVal         = 3
	attrInReg         = 5
	attrNaked         = 7
	attrNest          = 8
	attrNoBuiltin     = 10
	attrReturnsTwice  = 23
	attrSExt          = 24
	attrStackAlign    = 25
	attrProtect       = 26
	attrProtectAlways = 27
	attrProtectStrong = 28
	attrSRet          = 29
	attrZExt          = 34
	attrInAlloca      = 38
	attrSwiftSelf     = 46
	attrSwiftError    = 47
	attrPreallocated  = 65
	attrSwiftAsync    = 75
	attrElementType   = 77
)

// foreignRules describes ir.ForeignRules.
const foreignRules = "reserved registers (-ffixed-xN, -fcall-saved-xN), a streaming mode of SME, or signed pointers"

// Positions of an attributeGroup. Parameters count from 1.
const (
	resultPosition   = 0
	functionPosition = 0xffffffff
)

// An attributeGroup is the attributes of a function, of its result or of one parameter.
type attributeGroup struct {
	position uint64
	attr     ir.Attr
	// align is that of the memory that a parameter points to, or zero.
	align     uint64
	funcAttrs ir.FuncAttrs
	// stated is the attributes of branch protection that it decides, whether on or off.
	stated   ir.FuncAttrs
	sections *sectionAttributes
	// processor and featureList are "target-cpu" and "target-features", and features is what follows from them.
	processor, featureList string
	features               cpu.Features
}

// sectionAttributes come from "#pragma clang section".
type sectionAttributes struct {
	ir.SectionsByKind
	code string
}

// An attributeList is all the attributes of one function or call.
type attributeList struct {
	// sections is nil unless the attributes name one.
	sections          *sectionAttributes
	funcAttrs, stated ir.FuncAttrs
	features          cpu.Features
	result            ir.Attr
	// parameters holds only those that have an Attr.
	parameters []attributeGroup
	// aligns has the align of the first two parameters, for memcpy and memset.
	aligns [2]uint64
}

// applyTo adds the parameters' attributes to attrs, which has an entry for each. A byval entry is final.
func (l *attributeList) applyTo(attrs []ir.Attr) {
	for _, p := range l.parameters {
		if p.position <= uint64(len(attrs)) {
			attr := &attrs[p.position-1]
			if *attr>>ir.ByValShift == 0 {
				*attr |= p.attr
			}
		}
	}
}

func (f *File) attributesAt(id uint64) *attributeList {
	if id >= uint64(len(f.attributes)) {
		ir.FailMalformed("attribute list %d is not defined", id)
	}
	return &f.attributes[id]
}

// readAttributes reads the groups, [id, position, attributes...], and the lists, [group ids...].
func (f *File) readAttributes(groupBlocks, listBlocks []bitstream.Cursor) {
	// List 0 is the empty one.
	empty := attributeList{features: f.defaults.Resolve("", "")}
	f.attributes = []attributeList{empty}
	groups := map[uint64]attributeGroup{}
	for _, body := range groupBlocks {
		for r := f.reader(body, blockAttributeGroup); r.NextRecord(); {
			need(r.Operands, 2)
			groups[r.Operands[0]] = f.attributeGroup(r.Operands[1], r.Operands[2:])
		}
	}
	for _, body := range listBlocks {
		for r := f.reader(body, blockAttributeLists); r.NextRecord(); {
			list := empty
			for _, id := range r.Operands {
				g := groups[id]
				if index := g.position - 1; index < uint64(len(list.aligns)) {
					list.aligns[index] = g.align
				}
				switch {
				case g.position == functionPosition:
					list.funcAttrs |= g.funcAttrs
					list.stated |= g.stated
					list.sections = g.sections
					list.features = g.features
				case g.position == resultPosition:
					list.result |= g.attr & (ir.AttrZExt | ir.AttrSExt | ir.AttrInReg)
				case g.attr != 0:
					list.parameters = append(list.parameters, g)
				}
			}
			f.attributes = append(f.attributes, list)
		}
	}
}

func (f *File) attributeGroup(position uint64, ops []uint64) attributeGroup {
	g := attributeGroup{position: position}
	var byVal ir.Type
	for len(ops) > 0 {
		need(ops, 2)
		form, key := ops[0], ops[1]
		switch form {
		case formFlag, formNoType:
			g.addFlag(key)
			ops = ops[2:]
		case formInteger, formType:
			need(ops, 3)
			g.addFlag(key)
			switch value := ops[2]; {
			case key == attrAlign:
				g.align = value
			case key == attrStackAlign:
				g.attr = g.attr.WithStackAlign(value)
			case key == attrByVal && form == formType:
				byVal = f.typeAt(value)
			case key == attrElementType && form == formType && f.Module.IsSized(f.typeAt(value)):
				// Only inline asm and intrinsics have elementtype. Neither copies its arguments, so it can share ByVal.
				byVal = f.typeAt(value)
			}
			ops = ops[3:]
		case formKey, formKeyValue:
			var name, value []uint64
			name, ops = cutString(ops[1:])
			if form == formKeyValue {
				value, ops = cutString(ops)
			}
			g.addString(text(name), value)
		case formRange:
			need(ops, 3)
			ops = skipRange(ops[2], ops[3:])
		case formRangeList:
			need(ops, 4)
			count, width := ops[2], ops[3]
			ops = ops[4:]
			for range count {
				ops = skipRange(width, ops)
			}
		default:
			ir.FailMalformed("an attribute of the unknown form %d", form)
		}
	}
	if byVal != ir.Void {
		g.attr |= f.byValAttr(byVal, g.align)
	}
	if position == functionPosition {
		g.features = f.featuresOf(g.processor, g.featureList)
	}
	return g
}

// featuresOf remembers its last answer, since most of a module's groups ask the same.
func (f *File) featuresOf(processor, list string) cpu.Features {
	if processor == "" && list == "" {
		return f.attributes[0].features
	}
	if last := &f.lastFeatures; last.processor != processor || last.list != list {
		*last = resolvedFeatures{processor, list, f.defaults.Resolve(processor, list)}
	}
	return f.lastFeatures.features
}

type resolvedFeatures struct {
	processor, list string
	features        cpu.Features
}

func (f *File) byValAttr(t ir.Type, align uint64) ir.Attr {
	m := f.Module
	isValidAlign := align == 0 || ir.IsPow2(align) && align <= 1<<32
	if !m.IsSized(t) || !isValidAlign {
		return ir.AttrUnsupported
	}
	if align == 0 {
		align = m.AlignOf(t)
	}
	if len(m.ByVals) == ir.MaxByVals {
		ir.FailUnsupported("more than %d kinds of byval argument", ir.MaxByVals)
	}
	m.ByVals = append(m.ByVals, ir.ByVal{Size: m.SizeOf(t), Align: align})
	return ir.Attr(len(m.ByVals)) << ir.ByValShift
}

func (g *attributeGroup) addFlag(key uint64) {
	switch key {
	case attrZExt:
		g.attr |= ir.AttrZExt
	case attrSExt:
		g.attr |= ir.AttrSExt
	case attrInReg:
		g.attr |= ir.AttrInReg
	case attrNest:
		g.attr |= ir.AttrNest
	case attrSRet:
		g.attr |= ir.AttrSRet
	case attrInAlloca, attrPreallocated, attrSwiftSelf, attrSwiftError, attrSwiftAsync:
		g.attr |= ir.AttrUnsupported
	case attrNaked:
		g.funcAttrs |= ir.Naked
	case attrNoBuiltin:
		g.funcAttrs |= ir.CallIsNoBuiltin
	case attrReturnsTwice:
		g.funcAttrs |= ir.CallReturnsTwice
	case attrStackAlign:
		g.funcAttrs |= ir.RealignStack
	case attrProtect, attrProtectAlways, attrProtectStrong:
		g.funcAttrs |= ir.ProtectStack
	}
}

func (g *attributeGroup) addString(name string, value []uint64) {
	switch name {
	case "bss-section":
		g.namedSections().Zeros = text(value)
	case "data-section":
		g.namedSections().Data = text(value)
	case "rodata-section":
		g.namedSections().ReadOnly = text(value)
	case "relro-section":
		g.namedSections().Relocated = text(value)
	case "implicit-section-name":
		g.namedSections().code = text(value)
	case "frame-pointer":
		if text(value) != "none" {
			g.funcAttrs |= ir.KeepFramePointer
		}
		if strings.HasPrefix(text(value), "non-leaf") {
			g.funcAttrs |= ir.LeavesOmitFramePointer
		}
	case "disable-tail-calls":
		if text(value) == "true" {
			g.funcAttrs |= ir.NoTailCalls
		}
	case "stackrealign":
		g.funcAttrs |= ir.RealignStack
	case "no_caller_saved_registers":
		g.funcAttrs |= ir.SaveEverything
	case "instrument-function-entry", "instrument-function-exit", "instrument-function-entry-inlined",
		"instrument-function-exit-inlined", "fentry-call", "split-stack":
		g.funcAttrs |= ir.Instrumented
	case "aarch64_pstate_sm_enabled", "aarch64_pstate_sm_compatible", "aarch64_pstate_sm_body", "aarch64_new_za",
		"aarch64_inout_za", "aarch64_in_za", "aarch64_out_za", "ptrauth-calls", "ptrauth-returns":
		g.funcAttrs |= ir.ForeignRules
	case "use-soft-float":
		if text(value) == "true" {
			g.funcAttrs |= ir.SoftFloat
		}
	case "branch-target-enforcement", "sign-return-address", "sign-return-address-key":
		g.funcAttrs |= protectionAttrs(name, text(value))
		g.stated |= statedByAttribute[name]
	case "target-cpu":
		g.processor = text(value)
	case "target-features":
		g.featureList = text(value)
		for feature := range strings.SplitSeq(g.featureList, ",") {
			g.funcAttrs |= featureAttrs(feature)
		}
	}
}

func (g *attributeGroup) namedSections() *sectionAttributes {
	if g.sections == nil {
		g.sections = new(sectionAttributes)
	}
	return g.sections
}

var statedByAttribute = map[string]ir.FuncAttrs{
	"branch-target-enforcement": ir.BranchTargets,
	"sign-return-address":       ir.SignReturnAddress | ir.SignLeaves,
	"sign-return-address-key":   ir.SignWithBKey,
}

// protectionAttrs decodes the attributes of -mbranch-protection.
func protectionAttrs(name, value string) ir.FuncAttrs {
	switch {
	case name == "branch-target-enforcement" && value != "false":
		return ir.BranchTargets
	case value == "non-leaf":
		return ir.SignReturnAddress
	case value == "all":
		return ir.SignReturnAddress | ir.SignLeaves
	case value == "b_key":
		return ir.SignWithBKey
	}
	return 0
}

// featureAttrs tells how a target feature changes the passing of values, or the instructions that are allowed.
func featureAttrs(feature string) ir.FuncAttrs {
	switch {
	case feature == "-sse2", feature == "-sse", feature == "+soft-float", feature == "-fp-armv8":
		return ir.SoftFloat
	case feature == "+strict-align":
		return ir.StrictAlign
	case strings.HasPrefix(feature, "+reserve-x") && feature != "+reserve-x18",
		strings.HasPrefix(feature, "+call-saved-x"):
		return ir.ForeignRules
	case feature == "+lse":
		return ir.AtomicInstructions
	case feature == "+outline-atomics":
		return ir.OutlineAtomics
	}
	return 0
}

// cutString splits ops after a string that ends in zero.
func cutString(ops []uint64) (s, rest []uint64) {
	end := slices.Index(ops, 0)
	if end < 0 {
		tooShort()
	}
	return ops[:end], ops[end+1:]
}

// skipRange skips the two bounds of a range of integers of a width.
func skipRange(width uint64, ops []uint64) []uint64 {
	n := uint64(2)
	need(ops, 1)
	if width > 64 {
		// The first operand packs the number of words in each bound.
		n = 1 + ops[0]&0xffffffff + ops[0]>>32
	}
	if n > uint64(len(ops)) {
		tooShort()
	}
	return ops[n:]
}
