package jit

import (
	"sort"

	"example.com/sz/internal/jit/callsite"
	"example.com/sz/internal/jit/code"
	"example.com/sz/internal/jit/spare"
)

// A trail is what is needed to blame a mistake that shows only when the routine is complete.
type trail struct {
	makers []maker
	uses   []use
	// recent has some of the uses, by their definitions, so that most are recorded only once.
	recent [32]crossing
}

// A maker is the call that has made the blocks from first up to that of the next.
type maker struct {
	site  [callsite.Shallow]uintptr
	first code.Block
}

// A use is one of a value from another block.
type use struct {
	site [callsite.Nested]uintptr
	crossing
}

type crossing struct{ definition, user code.Block }

var trails spare.Pool[trail]

func newTrail() *trail {
	t := trails.Get()
	*t = trail{makers: t.makers[:0], uses: t.uses[:0]}
	return t
}

// addMaker returns the site to capture.
func (t *trail) addMaker(first code.Block) callsite.Site {
	t.makers = append(t.makers, maker{})
	m := &t.makers[len(t.makers)-1]
	m.first = first
	return m.site[:]
}

// addUse returns the site to capture, or nil if an earlier use stands for this one.
func (t *trail) addUse(c crossing) callsite.Site {
	recent := &t.recent[int(c.definition)%len(t.recent)]
	if *recent == c {
		return nil
	}
	*recent = c
	t.uses = append(t.uses, use{})
	u := &t.uses[len(t.uses)-1]
	u.crossing = c
	return u.site[:]
}

func (f *Function) checkFlow() error {
	t := f.trail
	if open, found := f.draft.Sort(); found {
		next := sort.Search(len(t.makers), func(i int) bool { return t.makers[i].first > open })
		const message = "a block that starts here, or right after this call, has no terminator, such as Return"
		return errorAt(t.makers[next-1].site[:], f.name, message)
	}
	for i := range t.uses {
		if u := &t.uses[i]; !f.draft.Reaches(u.definition, u.user) {
			return errorAt(u.site[:], f.name, "an operand is not defined on every path to here; use a Variable")
		}
	}
	return nil
}
