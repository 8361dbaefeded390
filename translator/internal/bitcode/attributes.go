package bitcode

import (
	"slices"
	"strconv"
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
	// stated is the attributes that it decides, whether on or off.
	stated ir.FuncAttrs
	facts  ir.Facts
	// byVal and elementType are one more than the id of a type, or zero.
	byVal, elementType uint64
	trapFunction       string
	rarities
	// processor and featureList are "target-cpu" and "target-features", and features is what follows from them.
	processor, featureList string
	features               cpu.Features
}

// rarities are the attributes of a function that most have none of.
type rarities struct {
	sections *sectionAttributes
	requests *ir.Requests
	// refusal is the what of a rule that is refused, and warnings are for those that are dropped.
	refusal  string
	warnings []string
}

// sectionAttributes come from "#pragma clang section".
type sectionAttributes struct {
	ir.SectionsByKind
	code string
}

// An attributeList is all the attributes of one function or call.
type attributeList struct {
	// rarities is never nil.
	*rarities
	// trapFunction is one more than an index in Module.TrapFunctions, or zero.
	trapFunction      int
	funcAttrs, stated ir.FuncAttrs
	features          cpu.Features
	result            ir.Attr
	facts             ir.Facts
	// parameters holds only those that have an Attr.
	parameters []*attributeGroup
	// aligns has the align of the first two parameters, for memcpy and memset.
	aligns [2]uint64
	// isPlain is set unless it changesCalls.
	isPlain bool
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
	plain := attributeGroup{}
	f.applyFeatures(&plain)
	empty := attributeList{rarities: &plain.rarities, funcAttrs: plain.funcAttrs, features: plain.features}
	empty.isPlain = !empty.changesCalls()
	const usualListBits = 48
	room := uint64(1)
	for _, body := range listBlocks {
		room += body.BitsLeft() / usualListBits
	}
	f.attributes = append(make([]attributeList, 0, min(room, 1<<12)), empty)
	groups := map[uint64]*attributeGroup{}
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
				if g == nil {
					continue
				}
				list.facts |= g.facts
				if index := g.position - 1; index < uint64(len(list.aligns)) {
					list.aligns[index] = g.align
				}
				switch {
				case g.position == functionPosition:
					list.funcAttrs = g.funcAttrs
					list.stated |= g.stated
					list.rarities = &g.rarities
					list.trapFunction = f.trapFunctionNamed(g.trapFunction)
					list.features = g.features
				case g.position == resultPosition:
					list.result |= g.attr & (ir.AttrZExt | ir.AttrSExt | ir.AttrInReg)
				case g.attr != 0:
					list.parameters = append(list.parameters, g)
				}
			}
			list.isPlain = !list.changesCalls()
			f.attributes = append(f.attributes, list)
		}
	}
}

func (f *File) trapFunctionNamed(name string) int {
	m := f.Module
	index := slices.Index(m.TrapFunctions, name)
	if index >= 0 || name == "" {
		return index + 1
	}
	if len(m.TrapFunctions) == ir.MaxTrapFunctions {
		ir.FailUnsupported("more than %d trap functions", ir.MaxTrapFunctions)
	}
	m.TrapFunctions = append(m.TrapFunctions, name)
	return len(m.TrapFunctions)
}

func (f *File) attributeGroup(position uint64, ops []uint64) *attributeGroup {
	g := &attributeGroup{position: position}
	for len(ops) > 0 {
		need(ops, 2)
		form, key := ops[0], ops[1]
		switch form {
		case formFlag, formNoType:
			f.addEnum(g, key, 0)
			ops = ops[2:]
		case formInteger, formType:
			need(ops, 3)
			f.addEnum(g, key, ops[2])
			ops = ops[3:]
		case formKey, formKeyValue:
			var name, setting []uint64
			name, ops = cutString(ops[1:])
			if form == formKeyValue {
				setting, ops = cutString(ops)
			}
			f.addString(g, name, setting)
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
	switch {
	case g.byVal != 0:
		g.attr |= f.byValAttr(f.typeAt(g.byVal-1), g.align)
	case g.elementType != 0 && f.Module.IsSized(f.typeAt(g.elementType-1)):
		// Only inline asm and intrinsics have elementtype. Neither copies its arguments, so it can share ByVal.
		g.attr |= f.byValAttr(f.typeAt(g.elementType-1), g.align)
	}
	if position == functionPosition {
		f.applyFeatures(g)
	}
	return g
}

// resolvedFeatures is what follows from a processor and a list of features.
type resolvedFeatures struct {
	isSet           bool
	processor, list string
	features        cpu.Features
	rules           []*rule
}

// allFeatures lists those of a function, with what LLVM infers for ARM32. A later one overrides an earlier one.
func (f *File) allFeatures(g *attributeGroup) string {
	list := g.featureList + "," + f.defaults.Features
	if strings.HasPrefix(f.Module.Triple, "arm-") {
		list = "-d32," + list // NEON is the default only from version 7 on
	}
	if g.processor == "cortex-a5" || g.processor == "cortex-a7" {
		list += ",+slowfpvfmx"
	}
	return list
}

// isHarmlessHere reports whether a feature's rule is for its namesake on another machine.
func (f *File) isHarmlessHere(feature string) bool {
	switch feature {
	case "-fp-armv8": // on ARM32, it forbids only the instructions that version 8 has added
		return f.Module.Layout.Word == ir.I32
	case "-fp64": // on MIPS, it is -mfp32, under which our code runs too
		return strings.HasPrefix(f.Module.Triple, "mips")
	}
	return false
}

// applyFeatures remembers its last answer, since most of a module's groups ask the same.
func (f *File) applyFeatures(g *attributeGroup) {
	last := &f.lastFeatures
	if g.processor == "" && g.featureList == "" {
		last = &f.defaultFeatures
	}
	if !last.isSet || last.processor != g.processor || last.list != g.featureList {
		*last = resolvedFeatures{isSet: true, processor: g.processor, list: g.featureList}
		last.features = f.defaults.Resolve(g.processor, g.featureList)
		for feature := range strings.SplitSeq(f.allFeatures(g), ",") {
			if r := ruleFor(targetFeature, feature); r != nil && !f.isHarmlessHere(feature) {
				last.rules = append(last.rules, r)
			}
		}
	}
	g.features = last.features
	for _, r := range last.rules {
		g.apply(r, value{})
	}
	if g.funcAttrs&ir.NoVectorRegisters != 0 {
		g.features = g.features.With("-sse")
	}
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

func (f *File) addEnum(g *attributeGroup, key, number uint64) {
	if key >= uint64(len(enumNames)) || key == 0 {
		f.Module.Warnings.Add(unknownWarning(enumAttribute, strconv.FormatUint(key, 10)))
		return
	}
	g.facts |= attributeFacts(g.position, key, number)
	g.apply(ruleFor(enumAttribute, enumNames[key]), value{number: number})
}

func (f *File) addString(g *attributeGroup, key, setting []uint64) {
	name := text(key)
	r := ruleFor(stringAttribute, name)
	switch {
	case r == nil:
		f.Module.Warnings.Add(unknownWarning(stringAttribute, name))
	case r.verdict == harmless:
	case r.read == nil && text(setting) == "false":
		g.stated |= r.funcAttrs
	default:
		g.apply(r, value{text: text(setting)})
	}
}

func (g *attributeGroup) apply(r *rule, v value) {
	g.attr |= r.attr
	g.funcAttrs = g.funcAttrs&^r.clears | r.funcAttrs
	g.stated |= r.funcAttrs
	switch {
	case r.read != nil:
		r.read(g, v)
	case r.verdict == dropped:
		g.drop(r.what)
	case r.verdict == refused:
		g.refusal = r.what
	}
}

func (g *attributeGroup) drop(what string) { g.warnings = append(g.warnings, droppedWarning(what)) }

func (g *attributeGroup) named() *sectionAttributes {
	if g.sections == nil {
		g.sections = new(sectionAttributes)
	}
	return g.sections
}

func (g *attributeGroup) request() *ir.Requests {
	if g.requests == nil {
		g.requests = new(ir.Requests)
	}
	return g.requests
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
