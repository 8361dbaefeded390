package nacl

import (
	"debug/elf"
	"fmt"
	"maps"
	"slices"

	"example.com/sz/internal/support/nacl386"
	"example.com/sz/szcheck/internal/finding"
)

// A target is where a direct jump or call goes.
type target struct {
	// section is absolute for an address that is in none.
	section int
	address uint64
	// symbol is set if only the linker will know the place. address is then the distance from the symbol.
	symbol string
	// isOdd is set if the relocation does not make a distance.
	isOdd bool
}

const absolute = -1

// targetOf is that of the unit at p.
func (v *validator) targetOf(p position, u *nacl386.Unit) target {
	end := p.address + uint64(p.at+u.Size())
	relocs := v.relocsAt(p, u.Size())
	if len(relocs) == 0 {
		return target{section: p.section, address: uint64(uint32(end) + uint32(u.Distance()))}
	}
	r := relocs[0]
	t := v.relocated(r.symbol, r.addend+int64(end-r.offset))
	isDistance := r.kind == elf.R_386_PC32 || r.kind == elf.R_386_PLT32 || r.kind == elf.R_386_PC8
	t.isOdd = !isDistance || r.offset+uint64(r.size()) != end
	return t
}

func (v *validator) relocated(s elf.Symbol, addend int64) target {
	switch address := uint64(uint32(s.Value) + uint32(addend)); {
	case s.Section == elf.SHN_ABS:
		return target{section: absolute, address: address}
	case s.Section == elf.SHN_UNDEF || s.Section >= elf.SHN_LORESERVE || elf.ST_TYPE(s.Info) == elf.STT_GNU_IFUNC:
		return target{symbol: s.Name, section: absolute, address: uint64(uint32(addend))}
	default:
		return target{section: int(s.Section), address: address}
	}
}

func (v *validator) targetText(t target) string {
	place := finding.Place{Function: t.symbol, Offset: t.address}
	if p, isFound := v.find(t.section, t.address); isFound {
		place = p.place()
	} else if v.isObject() && t.section != absolute && t.section < len(v.file.Sections) {
		place.Function = v.file.Sections[t.section].Name
	}
	switch {
	case place.Function == "":
		return fmt.Sprintf("%#x", place.Offset)
	case place.Offset == 0:
		return place.Function
	}
	return fmt.Sprintf("%s%+#x", place.Function, int32(place.Offset))
}

// isCode reports whether a target is in a section of code, of which only a part may be being checked.
func (v *validator) isCode(t target) bool {
	return !v.isObject() && slices.ContainsFunc(v.file.Sections, func(s *elf.Section) bool {
		return s.Flags&elf.SHF_EXECINSTR != 0 && t.address-s.Addr < s.Size
	})
}

// checkTarget lets a jump go to the start of any bundle, since a sandbox has valid code or halts in all of them.
func (v *validator) checkTarget(jump position) {
	u := nacl386.DecodeUnit(jump.code[jump.at:])
	t := v.targetOf(jump, &u)
	to, isFound := v.find(t.section, t.address)
	severity, problem := finding.Error, ""
	switch {
	case t.isOdd:
		severity, problem = finding.Unchecked, "where a relocation says that gives no distance"
	case t.address%bundleSize == 0:
	case t.symbol != "":
		severity, problem = finding.Unchecked, "into code that another file has"
	case !isFound && v.isCode(t):
	case !isFound:
		problem = "outside the code, and not to the start of a bundle"
	case to.spans[0].Data:
		problem = "into data"
	case to.roles[to.at] == inside:
		problem = "into the middle of an instruction"
	case to.roles[to.at] == afterMask:
		problem = "past the mask of an indirect jump or call"
	case to.roles[to.at] == undecoded:
		severity, problem = finding.Unchecked, "into bytes that were left out"
	}
	if problem == "" {
		return
	}
	rule := "target"
	if severity == finding.Unchecked {
		rule = "unknown"
	}
	v.report(jump, severity, violation(rule, "%s goes %s", u.Name(), problem), u.Texts(v.targetText(t))...)
}

// checkAlignments warns of code that a masked jump would miss. Native Client's validator does not look for it.
func (v *validator) checkAlignments() {
	isWarned := map[position]bool{}
	warn := func(p position, format string, args ...any) {
		if !isWarned[p] && !p.spans[0].Data {
			isWarned[p] = true
			u := nacl386.DecodeUnit(p.code[p.at:])
			texts := []string{bytesText(p.code[p.at:])}
			if u.Status == nacl386.Known {
				texts = v.texts(p, &u)
			}
			v.report(p, finding.Warning, violation("alignment", format, args...), texts...)
		}
	}
	for _, r := range v.runs {
		if v.isObject() && r.address == 0 && v.file.Sections[r.section].Addralign < bundleSize {
			const format = "the section %s is not aligned to a bundle, so a linker may shift its code"
			warn(position{r, 0}, format, v.file.Sections[r.section].Name)
		}
	}
	check := func(t target, what string) {
		if p, isFound := v.find(t.section, t.address); isFound && t.address%bundleSize != 0 {
			warn(p, "%s does not start a bundle, so a masked jump or call would miss it", what)
		}
	}
	for _, s := range v.symbols {
		if elf.ST_TYPE(s.Info) == elf.STT_FUNC && s.Section != elf.SHN_UNDEF {
			check(target{section: int(s.Section), address: s.Value}, "the function")
		}
	}
	for _, section := range slices.Sorted(maps.Keys(v.relocs)) {
		for _, r := range v.relocs[section] {
			if r.kind == elf.R_386_32 || r.kind == elf.R_386_GOTOFF {
				check(v.relocated(r.symbol, r.addend), "code whose address is taken")
			}
		}
	}
}
