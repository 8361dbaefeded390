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
}

// start maps the source's own frame to root.
func (m *positionMap) start(from, to *ir.Source, root ir.FrameID) {
	m.from, m.to = from, to
	m.places = arena.Remake(m.places, len(from.Places))
	m.frames = arena.Remake(m.frames, len(from.Frames))
	m.fallback = 0
	if len(m.frames) > 0 {
		m.frames[0] = root + 1
	}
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
		frame := m.from.Frames[p.Frame]
		frame.Call = m.place(frame.Call)
		m.to.Frames = append(m.to.Frames, frame)
		m.frames[p.Frame] = ir.FrameID(len(m.to.Frames))
	}
	p.Frame = m.frames[p.Frame] - 1
	return p
}
