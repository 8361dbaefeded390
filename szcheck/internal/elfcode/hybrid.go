package elfcode

// A hybrid of szbuild or szbisect holds both sides' bodies, and lists them. Only those that it has chosen are its code.
// The switchboard is left out too, since the routine that traces calls is no part of the program.

import (
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"slices"
	"sort"

	"example.com/sz/internal/support/bodylist"
)

// A hybrid has the bodies of a file, each list by address. For any other file they are empty.
type hybrid struct {
	chosen, others []bodylist.Body
	// hasRuntime says that code which is in no body is not the program's.
	hasRuntime bool
}

func readHybrid(file *elf.File) (h hybrid, err error) {
	if file.Type == elf.ET_REL {
		return h, nil
	}
	var contents [2][]byte
	for i, name := range []string{bodylist.Section, bodylist.SlotSection} {
		if section := file.Section(name); section != nil {
			contents[i], err = section.Data()
		}
		if err != nil {
			return h, fmt.Errorf("damaged section %s: %w", name, err)
		}
	}
	list, slots := contents[0], contents[1]
	if len(list) == 0 && len(slots) > 0 {
		return h, errors.New("it is a hybrid that has lost its section " + bodylist.Section +
			", which says what code it has chosen; link it without removing that")
	}
	h.hasRuntime = len(list) > 0 && file.Section(bodylist.RuntimeSection) != nil
	h.chosen, h.others, err = bodylist.Read(list, slots)
	for _, bodies := range [][]bodylist.Body{h.chosen, h.others} {
		slices.SortStableFunc(bodies, func(a, b bodylist.Body) int { return cmp.Compare(startOf(a), startOf(b)) })
	}
	return h, err
}

func startOf(b bodylist.Body) uint64 { return uint64(b.Base) + uint64(b.Offset) }

// symbols name the bodies as the program does, where the file's own are missing or are the linker's inventions.
func (h hybrid) symbols() (symbols []elf.Symbol) {
	for _, b := range slices.Concat(h.chosen, h.others) {
		info := elf.ST_INFO(elf.STB_GLOBAL, elf.STT_FUNC)
		symbols = append(symbols, elf.Symbol{Name: b.Name, Info: info, Value: startOf(b), Size: uint64(b.Size)})
	}
	return symbols
}

// leavesOut reports whether a span is in a body that was not chosen. A link may have folded that with one that was.
func (h hybrid) leavesOut(span Span) bool {
	return (h.hasRuntime || holds(h.others, span.Address)) && !holds(h.chosen, span.Address)
}

func holds(bodies []bodylist.Body, address uint64) bool {
	after := sort.Search(len(bodies), func(i int) bool { return startOf(bodies[i]) > address })
	return after > 0 && address-startOf(bodies[after-1]) < uint64(bodies[after-1].Size)
}
