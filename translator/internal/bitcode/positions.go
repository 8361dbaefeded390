package bitcode

import (
	"debug/dwarf"
	"strings"

	"example.com/sz/translator/internal/ir"
)

// This file reads source positions.
//
// A record after an instruction gives its line, its scope, and for inlined code the location of the call. A scope
// is a chain of lexical blocks that ends in a subprogram. A location has those three things again:
//
//	load    line 1, in m,         inlined at L1
//	L1:     line 2, in block, in g, inlined at L2     frame 2 is m, called in frame 1
//	L2:     line 3, in f                              frame 1 is g, called in frame 0

// Operands of a metadataUnit and of a metadataSubprogram.
const (
	unitLanguage = 1
	unitFile     = 2
	unitProducer = 3
	unitEmission = 8 // zero if the positions are only for remarks
	unitEnums    = 9
	unitTypes    = 10
	unitGlobals  = 12
	unitImports  = 13

	subprogramScope        = 1
	subprogramName         = 2
	subprogramLinkageName  = 3
	subprogramFile         = 4
	subprogramLine         = 5
	subprogramType         = 6
	subprogramBodyLine     = 7
	subprogramKind         = 9
	subprogramVirtualIndex = 10
	subprogramFlags        = 11
	subprogramUnit         = 12
	subprogramTemplates    = 13
	subprogramDeclaration  = 14
	subprogramRetained     = 15
)

// Bits of subprogramKind.
const (
	kindVirtual    = 3
	kindLocal      = 1 << 2
	kindDefinition = 1 << 3
	kindMain       = 1 << 8
)

const (
	// debugKind is the kind of a !dbg attachment.
	debugKind = 0
	// emitsAll is the unitEmission of -g.
	emitsAll = 1
	// maxScopeDepth bounds each chain of scopes or of inlined calls, which damaged input may close into a cycle.
	maxScopeDepth = 1000
)

// A context is where a line is: in a scope, as inlined at a location if any.
type context struct{ scope, inlinedAt ref }

// A location is a position as the input has it.
type location struct {
	line, column uint32
	context
}

// positionReader is a Decoder's state for the current function.
type positionReader struct {
	// locations is indexed by one less than a position.
	locations []location
	// firstValue is the first that the latest instruction made, and firstIndex where in Code it starts.
	firstValue ir.Value
	firstIndex uint32
	// resolved has the file and the frame of each context.
	resolved map[context]ir.Place
	// objects is File.objects for the function's own nodes.
	objects map[ref]any
	variableReader
}

// notePosition sees each record of a function with debug information, before it is decoded.
func (d *Decoder) notePosition(code uint64, ops []uint64) {
	p := &d.positions
	switch code {
	case instDebugLoc: // [line, column, scope, inlined at]
		need(ops, 4)
		p.locations = append(p.locations, location{uint32(ops[0]), uint32(ops[1]), context{ref(ops[2]), ref(ops[3])}})
		fallthrough
	case instDebugLocAgain:
		d.f.SetPositions(p.firstValue, ir.Position(len(p.locations)))
		if p.lacksPosition {
			p.records[len(p.records)-1].position = ir.Position(len(p.locations))
		}
	case instDebugValue, instDebugDeclare, instDebugAssign, instDebugSimple:
		d.noteDebugRecord(code, ops)
	default:
		if code < instBlockAddrUsers {
			p.firstValue, p.firstIndex = ir.Value(len(d.f.Insts)), uint32(len(d.f.Code))
			p.lacksPosition = false
		}
	}
}

// readDebugCall reports whether the callee that comes next is one such as llvm.dbg.value, and if so notes the call.
// Even a value for its address would renumber the others, and so could change the code.
func (d *Decoder) readDebugCall() bool {
	id := uint64(uint32(len(d.values)) - uint32(optional(d.rest(), 0)))
	if id >= uint64(len(d.globals)) {
		return false
	}
	g := &d.Module.Globals[id]
	isDebug := g.Intrinsic == ir.Ignored && g.Type == ir.Void && strings.HasPrefix(g.Name, "llvm.dbg.")
	if isDebug {
		d.noteDebugCall(g.Name, d.rest())
	}
	return isDebug
}

// resolvePositions fills in the frames and places of the function just decoded, if it has a subprogram.
func (d *Decoder) resolvePositions() {
	p := &d.positions
	if p.resolved == nil {
		p.resolved = map[context]ir.Place{}
		p.objects = map[ref]any{}
	}
	clear(p.resolved)
	clear(p.objects)
	own := d.subprogram(d.ownSubprogram())
	source := &d.f.Source
	if own == nil || own.Unit == nil {
		source.Reset()
		return
	}
	source.Frames = append(source.Frames, ir.Frame{Subprogram: own})
	source.Places = append(source.Places, ir.Place{File: own.File, Line: own.BodyLine})
	for _, l := range p.locations {
		source.Places = append(source.Places, d.place(l, maxScopeDepth))
	}
	if own.Unit.HasVariables {
		d.readVariables()
	}
}

// ownSubprogram finds the function's !dbg. Its attachments come first, as [(kind, id)...].
func (d *Decoder) ownSubprogram() ref {
	if d.attachments.BitsLeft() == 0 {
		return 0
	}
	r := &d.reader
	r.Enter(d.attachments, blockAttachments, &d.info)
	if !r.NextRecord() || len(r.Operands)%2 != 0 {
		return 0
	}
	for pairs := r.Operands; len(pairs) > 0; pairs = pairs[2:] {
		if pairs[0] == debugKind {
			return ref(pairs[1] + 1)
		}
	}
	return 0
}

func (d *Decoder) place(l location, depth int) ir.Place {
	place := d.resolve(l.context, depth)
	place.Line, place.Column = l.line, l.column
	return place
}

// resolve finds the file and the frame of a context, and adds the frame if it is new.
func (d *Decoder) resolve(c context, depth int) ir.Place {
	place, known := d.positions.resolved[c]
	if known {
		return place
	}
	source := &d.f.Source
	place.File = source.Frames[0].File
	switch scope := d.node(c.scope); {
	case depth == 0:
	case scope.code == metadataBlock || scope.code == metadataBlockFile:
		place.Frame = d.resolve(context{scope.ref(1), c.inlinedAt}, depth-1).Frame
		place.File = d.file(scope.ref(2))
		if block := d.scope(c.scope); block.Is(dwarf.TagLexDwarfBlock) && source.Frames[0].Unit.HasVariables {
			place.Block = block
		}
	case scope.code == metadataSubprogram:
		subprogram := d.subprogram(c.scope)
		place.File = subprogram.File
		if at := d.node(c.inlinedAt); at.code == metadataLocation {
			call := d.place(location{at.operand(1), at.operand(2), context{at.ref(3) + 1, at.ref(4)}}, depth-1)
			place.Frame = ir.FrameID(len(source.Frames))
			source.Frames = append(source.Frames, ir.Frame{Subprogram: subprogram, Call: call})
		}
	}
	d.positions.resolved[c] = place
	return place
}

// interned is the one object for a node, which build makes unless a decoder already has.
func interned[T any](d *Decoder, r ref, build func() *T) *T {
	var object any
	var known bool
	if int(r) > len(d.metadata().entries) {
		object, known = d.positions.objects[r]
		if !known {
			object = build()
			d.positions.objects[r] = object
		}
	} else {
		object, known = d.objects.Load(r)
		if !known {
			object, _ = d.objects.LoadOrStore(r, build())
		}
	}
	typed, _ := object.(*T) // a node's code decides its type
	return typed
}

// name is a string as DWARF can hold it.
func (d *Decoder) name(r ref) string {
	name, _, _ := strings.Cut(d.metadataString(r), "\x00")
	return name
}

var unknownFile ir.SourceFile

func (d *Decoder) file(r ref) *ir.SourceFile {
	n := d.node(r)
	if n.code != metadataFile {
		return &unknownFile
	}
	return interned(d, r, func() *ir.SourceFile {
		return &ir.SourceFile{Name: d.name(n.ref(1)), Directory: d.name(n.ref(2))}
	})
}

// unit is nil unless r is one that asks for debug information.
func (d *Decoder) unit(r ref) *ir.Unit {
	n := d.node(r)
	if n.code != metadataUnit || n.operand(unitEmission) == 0 {
		return nil
	}
	return interned(d, r, func() *ir.Unit {
		return &ir.Unit{
			File:     d.file(n.ref(unitFile)),
			Producer: d.name(n.ref(unitProducer)),
			Language: uint16(n.operand(unitLanguage)),

			HasVariables: n.operand(unitEmission) == emitsAll,
		}
	})
}

func (d *Decoder) subprogram(r ref) *ir.Subprogram {
	n := d.node(r)
	if n.code != metadataSubprogram {
		return nil
	}
	return interned(d, r, func() *ir.Subprogram {
		return &ir.Subprogram{
			Entity:   d.entity(r),
			Unit:     d.unit(n.ref(subprogramUnit)),
			BodyLine: n.operand(subprogramBodyLine),
		}
	})
}
