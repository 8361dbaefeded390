package build

import (
	"context"
	"fmt"
	"os"
	"slices"

	"example.com/sz/internal/hybrid"
)

// A Switchboard is an executable, or a bundle, that can be patched into any hybrid of a pairing.
type Switchboard struct {
	pairing *Pairing
	path    string
	// boards has one for each part, or nil if that is the same in all hybrids.
	boards []*hybrid.Switchboard
}

// LinkSwitchboard writes one, at first with every function good.
func (p *Pairing) LinkSwitchboard(ctx context.Context, output string) (*Switchboard, error) {
	return p.linkSwitchboard(ctx, output, false)
}

func (p *Pairing) linkSwitchboard(ctx context.Context, output string, isTraceable bool) (*Switchboard, error) {
	s := &Switchboard{pairing: p, path: output, boards: make([]*hybrid.Switchboard, len(p.parts))}
	link := func(ctx context.Context, i int, d hybrid.Driver, path string) (err error) {
		if !p.parts[i].needsBoard() {
			return p.parts[i].matched.Link(ctx, d, nil, path)
		}
		marks := ""
		if isTraceable {
			marks = fmt.Sprint(output, ".marks", i)
		}
		s.boards[i], err = p.parts[i].matched.LinkTraceable(ctx, d, path, marks)
		return err
	}
	return s, p.build.linker.linkEach(ctx, p.line, output, link)
}

func (p *part) needsBoard() bool {
	return p.binary == nil || slices.ContainsFunc(p.items, func(item hybrid.Item) bool { return !item.Outside })
}

// Copy writes another, which is patched apart from this one.
func (s *Switchboard) Copy(output string) (*Switchboard, error) {
	if err := s.pairing.build.linker.makeBundle(output); err != nil {
		return nil, err
	}
	other := &Switchboard{pairing: s.pairing, path: output, boards: make([]*hybrid.Switchboard, len(s.boards))}
	for i, p := range s.pairing.parts {
		path := pathOf(p.binary, output)
		var err error
		if s.boards[i] != nil {
			other.boards[i], err = s.boards[i].Copy(path)
		} else {
			_ = os.Remove(path) // that of an earlier stage, if any
			err = os.Link(pathOf(p.binary, s.path), path)
		}
		if err != nil {
			return nil, err
		}
	}
	return other, nil
}

// Select makes those functions and the rest of their groups bad, and all others good.
func (s *Switchboard) Select(bad []int) error { return s.patch(bad, (*hybrid.Switchboard).Select) }

func (s *Switchboard) patch(bad []int, write func(*hybrid.Switchboard, []int) error) error {
	for i, p := range s.pairing.parts {
		if s.boards[i] == nil {
			continue
		}
		functions := slices.DeleteFunc(p.ownItems(bad), func(item int) bool { return p.items[item].Data })
		if err := write(s.boards[i], functions); err != nil {
			return err
		}
	}
	return nil
}

// Patches is [hybrid.Switchboard.Patches], for an ordinary program.
func (s *Switchboard) Patches(groups []int) [][]hybrid.Patch { return s.boards[0].Patches(groups) }
