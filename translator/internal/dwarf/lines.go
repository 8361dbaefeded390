package dwarf

import (
	"cmp"
	"path"
	"strings"

	"example.com/sz/translator/internal/ir"
)

// This file writes .debug_line. Its rows are a program for a state machine, in which one byte can advance both the
// address and the line, and make a row.

// The opcodes. Those from firstSpecial on advance by (opcode-firstSpecial)/lineRange bytes, and by lineBase plus
// the remainder in lines.
const (
	opExtended      = 0
	opAdvancePC     = 2
	opAdvanceLine   = 3
	opSetFile       = 4
	opSetColumn     = 5
	opNegateIsStmt  = 6
	opPrologueEnd   = 10
	firstSpecial    = 13
	lineBase        = -5
	lineRange       = 14
	maxSpecialBytes = (255 - firstSpecial - (lineRange - 1)) / lineRange

	extendedEndSequence = 1
	extendedSetAddress  = 2
)

// operandCounts is for the opcodes from 1 up to firstSpecial.
var operandCounts = []byte{0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1}

// A fileTable numbers a unit's files from one.
type fileTable struct {
	files   []ir.SourceFile
	numbers map[ir.SourceFile]uint32
	// known saves hashing the names again.
	known map[*ir.SourceFile]uint32
}

func (t *fileTable) number(file *ir.SourceFile) uint32 {
	n := t.known[file]
	if n != 0 {
		return n
	}
	n = t.numbers[*file]
	if n == 0 {
		t.files = append(t.files, *file)
		n = uint32(len(t.files))
		t.numbers[*file] = n
	}
	t.known[file] = n
	return n
}

func (u *unit) writeLines() {
	// The header lists the files, so all need their numbers first.
	for _, f := range u.functions {
		for i := range f.rows {
			if i == 0 || f.rows[i].File != f.rows[i-1].File {
				u.files.number(f.rows[i].File)
			}
		}
	}
	s := u.lines
	length := s.beginLength()
	s.uint16(version)
	headerLength := s.beginLength()
	const instructionBytes, operationsInOne, isStmt = 1, 1, 1
	s.byte(instructionBytes, operationsInOne, isStmt, lineBase&0xff, lineRange, firstSpecial)
	s.byte(operandCounts...)
	u.writeFiles()
	s.endLength(headerLength)
	for _, f := range u.functions {
		u.writeSequence(f)
	}
	s.endLength(length)
}

// writeFiles lists the directories, and then the files. Directory zero is the unit's.
func (u *unit) writeFiles() {
	s := u.lines
	numbers := map[string]uint32{}
	files := u.files.files
	for i, file := range files {
		if path.IsAbs(file.Name) {
			slash := strings.LastIndexByte(file.Name, '/')
			file = ir.SourceFile{Directory: file.Name[:max(slash, 1)], Name: file.Name[slash+1:]}
			files[i] = file
		}
		if file.Directory != "" && file.Directory != u.File.Directory && numbers[file.Directory] == 0 {
			numbers[file.Directory] = uint32(len(numbers) + 1)
			s.string(file.Directory)
		}
	}
	s.byte(0)
	for _, file := range files {
		// An empty name would end the list.
		s.string(cmp.Or(file.Name, "<unknown>"))
		s.unsigned(numbers[file.Directory])
		const noTime, noSize = 0, 0
		s.byte(noTime, noSize)
	}
	s.byte(0)
}

// writeSequence writes a function's rows. One that starts a line is a statement, where a debugger may stop.
func (u *unit) writeSequence(f *Function) {
	s := u.lines
	s.byte(opExtended, byte(1+s.wordBytes()), extendedSetAddress)
	s.address(f, 0)
	state := row{Place: ir.Place{Line: 1}}
	wasStatement := true
	// lastLine is the latest place that had one.
	var lastLine ir.Place
	for _, r := range f.rows {
		if r.File != state.File {
			s.byte(opSetFile)
			s.unsigned(u.files.number(r.File))
		}
		if r.Column != state.Column {
			s.byte(opSetColumn)
			s.unsigned(r.Column)
		}
		isNewLine := r.Line != lastLine.Line || r.File != lastLine.File || r.Frame != lastLine.Frame
		isStatement := r.Line != 0 && (isNewLine || r.endsPrologue)
		if isStatement != wasStatement {
			s.byte(opNegateIsStmt)
		}
		if r.endsPrologue {
			s.byte(opPrologueEnd)
		}
		s.advance(r.offset-state.offset, int64(r.Line)-int64(state.Line))
		state, wasStatement = r, isStatement
		if r.Line != 0 {
			lastLine = r.Place
		}
	}
	s.byte(opAdvancePC)
	s.unsigned(f.size - state.offset)
	s.byte(opExtended, 1, extendedEndSequence)
}

// advance makes a row, so many bytes and lines after the last.
func (s *section) advance(bytes uint32, lines int64) {
	if lines < lineBase || lines >= lineBase+lineRange {
		s.byte(opAdvanceLine)
		s.signed(lines)
		lines = 0
	}
	if bytes > maxSpecialBytes {
		s.byte(opAdvancePC)
		s.unsigned(bytes)
		bytes = 0
	}
	s.byte(byte(firstSpecial + int64(bytes)*lineRange + lines - lineBase))
}
