package edit

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/ir"
)

// A positionMap copies source positions from one function to another, with the frames that they are in.
type positionMap struct {
	from, to *ir.Source
	places   []ir.Position
	// frames has one more than each frame's copy.
	frames []ir.FrameID
	// fallback is the position of every copy if the source has none.
	fallback ir.Position
	// copied lists the operands whose frames have been copied.
	copied []operandRange
	// maxOperands bounds those of the copy. A frame that would exceed it has no variables.
	maxOperands int
}

// An operandRange is a part of the copy's Operands.
type operandRange struct{ first, count uint32 }

func (m *positionMap) start(from, to *ir.Source) {
	m.from, m.to = from, to
	m.places = arena.Remake(m.places, len(from.Places))
	m.frames = arena.Remake(m.frames, len(from.Frames))
	m.fallback = 0
	m.copied = m.copied[:0]
	m.maxOperands = len(from.Operands)
}

// addFrame copies one, whose call has been copied.
func (m *positionMap) addFrame(id ir.FrameID, call ir.Place) {
	frame := m.from.Frames[id]
	frame.Call = call
	switch {
	case frame.Variables == nil:
	case frame.Origin != 0:
		caller := &m.to.Frames[call.Frame]
		frame.Variables, frame.FirstOperand = caller.Variables, caller.FirstOperand
	case len(m.to.Operands)+len(frame.Variables.Bindings) > m.maxOperands:
		frame.Variables = nil
	default:
		operands := m.from.OperandsOf(&frame)
		first := uint32(len(m.to.Operands))
		m.copied = append(m.copied, operandRange{first, uint32(len(operands))})
		m.to.Operands = append(m.to.Operands, operands...)
		frame.FirstOperand = first
	}
	m.to.Frames = append(m.to.Frames, frame)
	m.frames[id] = ir.FrameID(len(m.to.Frames))
}

func (m *positionMap) position(p ir.Position) ir.Position {
	if p == 0 {
		return m.fallback
	}
	if m.places[p] == 0 {
		m.places[p] = ir.Position(len(m.to.Places))
		m.to.Places = append(m.to.Places, m.place(m.from.Places[p]))
	}
	return m.places[p]
}

func (m *positionMap) place(p ir.Place) ir.Place {
	if m.frames[p.Frame] == 0 {
		m.addFrame(p.Frame, m.place(m.from.Frames[p.Frame].Call))
	}
	p.Frame = m.frames[p.Frame] - 1
	return p
}
