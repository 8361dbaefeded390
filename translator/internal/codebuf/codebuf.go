// Package codebuf holds a function's code while a target encodes it: labels and the references to them,
// relocations, the rows for the unwinder, call sites, inline asm, and the lines of a listing.
//
// A target's emitter embeds a Buffer. It calls Reset, appends its instructions to Bytes, and calls Finish.
package codebuf

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/object"
	"example.com/sz/translator/internal/target"
	"example.com/sz/translator/internal/unwind"
)

// An Encoder writes the bytes whose length is known only after relaxation.
type Encoder interface {
	// EncodeReference fills out, which has the length of one of the reference's two forms. distance is from its
	// start to the label.
	EncodeReference(out []byte, code uint32, distance int32)
	// Pad fills a gap: with nops if control may fall through it, and otherwise with what traps.
	Pad(gap []byte, isReached bool)
}

// A Buffer is the code of one function. It keeps its memory between functions.
type Buffer struct {
	target.Code
	// Lists is set if a listing is wanted.
	Lists bool
	// Pool is the label of the function's constants.
	Pool mir.LabelID

	encoder Encoder
	// function tells this function's labels from those of others, in a listing.
	function ir.GlobalID
	fixups   []fixup
	relaxer
	unwinder
}

// A fixup is a 32-bit field to which the distance from one label to another must be added.
type fixup struct {
	at       uint32
	to, from mir.LabelID
}

// FromField stands for the field itself, in place of the label that a distance is from.
const FromField = ^mir.LabelID(0)

// Init ties b to its encoder, and reserves memory for functions of up to so many IR values. Without relaxation,
// padding is written at once, and there can be no Reference.
func (b *Buffer) Init(encoder Encoder, frames unwind.Convention, values int, relaxes bool) {
	const bytesPerValue = 8
	b.encoder = encoder
	b.convention = frames
	b.Relaxes = relaxes
	b.Bytes = make([]byte, 0, bytesPerValue*values)
	b.fixups = make([]fixup, 0, values/2)
}

// Reset empties b for a function that starts with so many labels, and has so many snippets of inline asm.
func (b *Buffer) Reset(function ir.GlobalID, labels uint32, snippets int, lists bool) {
	b.Code = target.Code{
		Bytes:          b.Bytes[:0],
		Relocs:         b.Relocs[:0],
		Marks:          b.Marks[:0],
		Labels:         slices.Grow(b.Labels[:0], int(labels))[:labels],
		SnippetOffsets: arena.Remake(b.SnippetOffsets, snippets),
		Align:          16,
	}
	b.function = function
	b.Lists = lists
	b.fixups = b.fixups[:0]
	b.fragments = b.fragments[:0]
	b.fragmentsBefore = arena.Remake(b.fragmentsBefore, int(labels))
	b.longLines = b.longLines[:0]
	b.rows = b.rows[:0]
	b.callCount, b.siteEnd = 0, 0
	for i := range b.Labels {
		b.Labels[i] = target.NoOffset
	}
	b.Pool = b.NewLabel()
}

// Here is the offset of the next byte, before relaxation.
func (b *Buffer) Here() uint32 { return uint32(len(b.Bytes)) }

// PutBytes appends raw bytes, which a listing also prints as bytes.
func (b *Buffer) PutBytes(bytes ...byte) { b.Bytes = append(b.Bytes, bytes...) }

// NewLabel makes a label.
func (b *Buffer) NewLabel() mir.LabelID {
	b.Labels = append(b.Labels, target.NoOffset)
	b.fragmentsBefore = append(b.fragmentsBefore, 0)
	return mir.LabelID(len(b.Labels) - 1)
}

// Bind puts a label here.
func (b *Buffer) Bind(label mir.LabelID) {
	b.BindUnlisted(label)
	if b.Lists {
		b.listLabel(label)
	}
}

// BindUnlisted is Bind without a line in the listing. It is small enough to inline.
func (b *Buffer) BindUnlisted(label mir.LabelID) {
	b.Labels[label] = b.Here()
	b.fragmentsBefore[label] = uint32(len(b.fragments))
}

func (b *Buffer) listLabel(label mir.LabelID) { b.List(b.Here(), b.LabelName(label)+":") }

// LabelName is what a listing calls a label.
func (b *Buffer) LabelName(label mir.LabelID) string {
	return fmt.Sprintf(".LBB%d_%d", b.function, label)
}

// List adds the listing's line for the bytes from start on.
func (b *Buffer) List(start uint32, text string) {
	b.Listing = append(b.Listing, object.Line{Offset: start, Length: b.Here() - start, Text: text})
}

// MarkPosition notes where in the source the code that follows comes from, unless that is not known. An emitter
// calls it for each instruction.
func (b *Buffer) MarkPosition(in *mir.Inst) {
	if in.Position != 0 && (len(b.Marks) == 0 || b.Marks[len(b.Marks)-1].Position != in.Position) {
		b.Marks = append(b.Marks, ir.Mark{Offset: b.Here(), Position: in.Position})
	}
}

// Relocate adds a relocation for a global.
func (b *Buffer) Relocate(at, kind uint32, global ir.GlobalID, addend int64) {
	b.Relocs = append(b.Relocs, object.Reloc{
		Offset: uint64(at),
		Type:   kind,
		Symbol: object.SymbolID(global),
		Addend: addend,
	})
}

// RelocateBlock adds a relocation for a block of another function.
func (b *Buffer) RelocateBlock(at, kind uint32, function ir.GlobalID, block ir.Block, addend int64) {
	r := object.Reloc{Offset: uint64(at), Type: kind, Symbol: object.SymbolID(function), Addend: addend}
	b.BlockRelocs = append(b.BlockRelocs, target.BlockReloc{Reloc: r, Block: block})
}

// AddDistance has Finish add the distance between two labels to the 32-bit field at an offset.
func (b *Buffer) AddDistance(at uint32, to, from mir.LabelID) {
	b.fixups = append(b.fixups, fixup{at, to, from})
}

// PutSnippet appends the bytes of an inline asm statement, which may unwind.
func (b *Buffer) PutSnippet(index int, text string, assembled target.Snippet) {
	b.AlignCode(uint32(assembled.Align))
	b.StartCall()
	b.SnippetOffsets[index] = b.Here()
	if b.Lists {
		for line := range strings.FieldsFuncSeq(text, EndsLine) {
			b.List(b.Here(), "\t# asm: "+line)
		}
	}
	b.PutBytes(assembled.Bytes...)
}

// EndsLine reports whether a character ends a line of assembly text.
func EndsLine(c rune) bool { return c == '\n' || c == '\r' }

// FallsInto reports whether code starts with a label, so that a jump to it is needless.
func FallsInto(label mir.LabelID, code []mir.Inst) bool {
	return len(code) > 0 && code[0].Op == mir.Label && code[0].Label() == label
}

// AbsorbJump inverts a branch that skips just a jump, as where an edge needed no moves after all, to take the
// jump's place.
func AbsorbJump(branch *mir.Inst, following []mir.Inst) {
	if len(following) < 2 || following[0].Op != mir.Jump {
		return
	}
	if following[1].Op == mir.LocalLabel && following[1].Label() == branch.Label() {
		branch.SetCond(branch.Cond().Inverse())
		branch.SetLabel(following[0].Label())
		following[0].Op = mir.Nop
	}
}

// Finish appends the constants and jump tables, relaxes the code, and fills in all that refers to its offsets.
// The result is valid until the next Reset.
func (b *Buffer) Finish(code *mir.Func, selected *target.Selection) *target.Code {
	end := b.Here()
	b.putConstants(code)
	b.relax()
	b.Size = b.relaxed(end)
	b.resolveFixups()
	b.Frame = b.encodeRows()
	b.finishCallSites(&selected.Handlers)
	b.AddressLabels = selected.BlockLabels
	for i, offset := range b.SnippetOffsets {
		b.SnippetOffsets[i] = b.relaxed(offset)
	}
	for i, mark := range b.Marks {
		b.Marks[i].Offset = b.relaxed(mark.Offset)
	}
	return &b.Code
}

// putConstants puts the constant pool and the jump tables after the function's code. There they need no
// relocations, and move with the function.
func (b *Buffer) putConstants(code *mir.Func) {
	if len(code.Constants) > 0 {
		align := uint32(16)
		if code.HasWide {
			align = 32
		}
		b.align(align, dataPadding)
		b.Bind(b.Pool)
		b.PutBytes(code.Constants...)
	}
	for _, table := range code.Tables {
		b.align(4, dataPadding)
		b.Bind(table.Label)
		for _, label := range code.TableLabels[table.Start:table.End] {
			b.AddDistance(b.Here(), label, table.Label)
			b.PutBytes(0, 0, 0, 0)
			if b.Lists {
				b.List(b.Here()-4, "\t.long\t"+b.LabelName(label)+"-"+b.LabelName(table.Label))
			}
		}
	}
}

func (b *Buffer) resolveFixups() {
	if b.Relaxes {
		for i := range b.fixups {
			b.fixups[i].at = b.relaxed(b.fixups[i].at)
		}
	}
	code := b.Bytes
	for i := range b.fixups {
		f := &b.fixups[i]
		at, from := int(f.at), f.at
		if f.from != FromField {
			from = b.offsetOf(f.from)
		}
		field := code[at : at+4 : at+4]
		binary.LittleEndian.PutUint32(field, binary.LittleEndian.Uint32(field)+b.offsetOf(f.to)-from)
	}
}

func (b *Buffer) offsetOf(label mir.LabelID) uint32 {
	if b.Labels[label] == target.NoOffset {
		panic(errUnboundLabel)
	}
	return b.Labels[label]
}

var errUnboundLabel = &ir.Error{Kind: ir.Bug, Message: "a label is used but stands nowhere"}
