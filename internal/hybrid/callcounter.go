package hybrid

// To find which call of a function goes wrong, each call must be able to take either body. That is a
// switchboard in which the function's slot leads to a counter, a routine that the caller provides:
//
//	f:                 jmp sz_call_counter0
//	sz_call_counter0:  ...
//	                   jmp sz_call_good0    # renamed to f.good.3
//	                   jmp sz_call_bad0     # renamed to f.bad.3
//
// Several functions may share a count, each with a routine of its own. They then call each other directly, so
// that each side keeps its own calling conventions.

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/sz/internal/hybrid/elfedit"
)

// The routines that a counter's object defines, and the two that each ends in. A number follows these names.
const (
	counterSymbol     = "sz_call_counter"
	counterGoodSymbol = "sz_call_good"
	counterBadSymbol  = "sz_call_bad"
)

// A CallCounter chooses a side for each call of some functions.
type CallCounter struct {
	// Object is its code, which must preserve every register. It has a routine for each function, or more.
	Object []byte
	// Items are the functions. AlsoBad are items that are bad in all their calls.
	Items, AlsoBad []int
}

// LinkCounting writes an executable in which the calls of some functions go through a counter.
func (p *Program) LinkCounting(ctx context.Context, driver Driver, c CallCounter, output string) error {
	counted := map[*entity]bool{}
	targets := map[string]string{}
	for n, item := range c.Items {
		if p.items[item].WholeFile {
			return errors.New("its file cannot be taken apart")
		}
		counted[p.itemEntities[item]] = true
		targets[p.itemEntities[item].bodySymbol(good).Name] = fmt.Sprint(counterSymbol, n)
	}
	if err := errors.Join(p.checkSwitchable(), p.checkCountable(counted)); err != nil {
		return err
	}
	for i, item := range p.items {
		isBad := slices.ContainsFunc(c.AlsoBad, func(other int) bool { return p.items[other].Group == item.Group })
		if e := p.itemEntities[i]; isBad && !counted[e] && e.isFunction() {
			targets[e.bodySymbol(good).Name] = e.bodySymbol(bad).Name
		}
	}
	board, jumps := p.buildBoard("")
	slots := &board.Sections[slotSectionIndex]
	for i, jump := range slots.Relocs {
		if target, ok := targets[board.Symbols[jump.Symbol].Name]; ok {
			slots.Relocs[i].Symbol = board.AddSymbol(hiddenReference(target))
		}
	}

	counter, _, err := readObject(c.Object)
	if err != nil {
		return err
	}
	p.nameBodies(counter, c.Items)
	driver.Objects = append(slices.Clone(driver.Objects), Object{Name: "the call counter", Data: counter.Bytes()})
	s := &selection{Program: p, board: board, boardJumps: jumps}
	if len(counted) > 1 {
		s.counted = counted
	}
	return driver.linkFiles(ctx, s.objects, output)
}

// nameBodies points each routine at its function. One that is to spare, and never runs, gets another's.
func (p *Program) nameBodies(counter *elfedit.File, items []int) {
	for i, s := range counter.Symbols {
		for body, prefix := range [...]string{good: counterGoodSymbol, bad: counterBadSymbol} {
			if number, ok := strings.CutPrefix(s.Name, prefix); ok {
				n, _ := strconv.Atoi(number)
				counter.Symbols[i] = p.itemEntities[items[n%len(items)]].bodySymbol(side(body))
			}
		}
	}
}

// staysOnSide reports whether a reference bypasses the counter. Code that only one side has, such as a clone or a
// cold part, belongs to the counted functions of its file.
func (s *selection) staysOnSide(from *atom, r ref) bool {
	isToEntry := r.target != nil && (r.route == viaGlobal || r.route == viaLocal)
	if !isToEntry || !s.counted[r.target.entity] || from.kind != code {
		return false
	}
	return s.counted[from.entity] || !from.entity.isPaired() && from.in == r.target.in
}

// checkCountable looks for a reason why correct functions would fail if their calls took different sides.
func (p *Program) checkCountable(counted map[*entity]bool) error {
	roots := map[*entity]bool{}
	for function := range counted {
		roots[function.root()] = true
	}
	pointsIntoBody := func(r ref) bool { return r.route == intoBody }
	for a := range p.atoms {
		e := a.entity
		switch {
		case counted[e] || !roots[e.root()]:
		case e.isFunction():
			return fmt.Errorf("it cannot be switched without %s", e.name)
		case a.kind == variable && e.perSide && !slices.ContainsFunc(a.refs, pointsIntoBody):
			return fmt.Errorf("the two sides cannot share its variable %s", e.name)
		}
	}
	return nil
}
