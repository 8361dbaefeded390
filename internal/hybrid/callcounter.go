package hybrid

// To find which call of a function goes wrong, each call must be able to take either body. That is a
// switchboard in which the function's slot leads to a counter, a routine that the caller provides:
//
//	f:                jmp sz_call_counter
//	sz_call_counter:  ...
//	                  jmp sz_call_good    # renamed to f.good.3
//	                  jmp sz_call_bad     # renamed to f.bad.3

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// The routine that a counter's object defines, and the two that it ends in.
const (
	counterSymbol     = "sz_call_counter"
	counterGoodSymbol = "sz_call_good"
	counterBadSymbol  = "sz_call_bad"
)

// A CallCounter chooses a side for each call of one function.
type CallCounter struct {
	// Object is its code, which must preserve every register.
	Object []byte
	// Item is the function. AlsoBad are items that are bad in all their calls.
	Item    int
	AlsoBad []int
}

// LinkCounting writes an executable in which all calls of a function go through a counter.
func (p *Program) LinkCounting(ctx context.Context, driver Driver, c CallCounter, output string) error {
	if err := errors.Join(p.checkSwitchable(), p.checkCountable(c.Item)); err != nil {
		return err
	}
	counted := p.itemEntities[c.Item]
	targets := map[string]string{counted.bodySymbol(good).Name: counterSymbol}
	for i, item := range p.items {
		isBad := slices.ContainsFunc(c.AlsoBad, func(other int) bool { return p.items[other].Group == item.Group })
		if e := p.itemEntities[i]; isBad && e != counted && e.isFunction() {
			targets[e.bodySymbol(good).Name] = e.bodySymbol(bad).Name
		}
	}
	board, _ := p.buildBoard("")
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
	for i, s := range counter.Symbols {
		switch s.Name {
		case counterGoodSymbol:
			counter.Symbols[i] = counted.bodySymbol(good)
		case counterBadSymbol:
			counter.Symbols[i] = counted.bodySymbol(bad)
		}
	}
	driver.Objects = append(slices.Clone(driver.Objects), Object{Name: "the call counter", Data: counter.Bytes()})
	s := &selection{Program: p, board: board}
	return driver.linkFiles(ctx, s.objects, output)
}

// checkCountable looks for a reason why a correct function would fail if its calls took different sides.
func (p *Program) checkCountable(item int) error {
	function := p.itemEntities[item]
	if p.items[item].WholeFile || !function.isFunction() {
		return errors.New("it cannot be switched by itself")
	}
	pointsIntoBody := func(r ref) bool { return r.route == intoBody }
	for a := range p.atoms {
		e := a.entity
		switch {
		case e == function || e.root() != function.root():
		case e.isFunction():
			return fmt.Errorf("it cannot be switched without %s", e.name)
		case a.kind == variable && e.perSide && !slices.ContainsFunc(a.refs, pointsIntoBody):
			return fmt.Errorf("the two sides cannot share its variable %s", e.name)
		}
	}
	return nil
}
