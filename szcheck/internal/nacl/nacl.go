// Package nacl validates i386 ELF files by the rules of Native Client's sandbox. Package nacl386 has the rules for
// single instructions. This one walks the code, and then checks where the jumps and addresses lead (targets.go).
package nacl

import (
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"slices"
	"sort"

	"example.com/sz/internal/support/nacl386"
	"example.com/sz/szcheck/internal/elfcode"
	"example.com/sz/szcheck/internal/finding"
)

const bundleSize = nacl386.BundleSize

// A run is spans that follow each other in a section, and so are decoded as one stream.
type run struct {
	index   int
	spans   []elfcode.Span
	section int
	address uint64
	code    []byte
	// roles has one for each byte.
	roles []role
}

// A role says whether a jump may go to a byte.
type role uint8

const (
	inside role = iota // of an instruction, or of data
	start
	afterMask
	undecoded
)

// A position is a byte of a run.
type position struct {
	*run
	at int
}

func (p position) span() *elfcode.Span {
	address := p.address + uint64(p.at)
	return &p.spans[sort.Search(len(p.spans), func(i int) bool { return p.spans[i].Address > address })-1]
}

func (p position) place() finding.Place {
	span := p.span()
	return span.Place(int(p.address + uint64(p.at) - span.Address))
}

type placedFinding struct {
	position
	finding.Finding
}

type validator struct {
	file    *elf.File
	symbols []elf.Symbol
	// runs are ordered as find expects.
	runs []*run
	// relocs has those of an object, by section and then by offset.
	relocs       map[int][]reloc
	jumps        []position
	findings     []placedFinding
	instructions int
}

// CheckELF validates all the code of a file.
func CheckELF(file *elf.File, _ []byte, _ finding.Options) (finding.Result, error) {
	if file.Class != elf.ELFCLASS32 || file.Data != elf.ELFDATA2LSB {
		return finding.Result{}, errors.New("damaged ELF file: one for i386 has 32 bits, and is little-endian")
	}
	v := &validator{file: file}
	if err := v.read(); err != nil {
		return finding.Result{}, err
	}
	for _, r := range v.runs {
		v.walk(r)
	}
	for _, jump := range v.jumps {
		v.checkTarget(jump)
	}
	v.checkAlignments()
	slices.SortStableFunc(v.findings, func(a, b placedFinding) int { return cmp.Or(a.index-b.index, a.at-b.at) })
	result := finding.Result{CPU: "i386", Instructions: v.instructions}
	for _, f := range v.findings {
		result.Findings = append(result.Findings, f.Finding)
	}
	return result, nil
}

func (v *validator) report(p position, severity string, broken nacl386.Violation, instructions ...string) {
	v.findings = append(v.findings, placedFinding{p, finding.Finding{
		Place: p.place(), Severity: severity, Rule: broken.Rule, Register: broken.Register, Message: broken.Message,
		Instructions: instructions,
	}})
}

func violation(rule, format string, args ...any) nacl386.Violation {
	return nacl386.Violation{Rule: rule, Message: fmt.Sprintf(format, args...)}
}

// bytesText spells the first few bytes of code.
func bytesText(code []byte) string {
	const most = 8
	text := ".byte "
	for i, b := range code[:min(len(code), most)] {
		if i > 0 {
			text += ","
		}
		text += fmt.Sprintf("%#02x", b)
	}
	return text
}

func (v *validator) walk(r *run) {
	if r.spans[0].Data {
		broken := violation("data", "there are %d bytes of data among the code", len(r.code))
		v.report(position{r, 0}, finding.Error, broken, bytesText(r.code))
		return
	}
	for at := 0; at < len(r.code); {
		p := position{r, at}
		switch u := nacl386.DecodeUnit(r.code[at:]); u.Status {
		case nacl386.Known:
			at += v.checkUnit(p, &u)
		case nacl386.Truncated:
			broken := violation("truncated", "the code ends within an instruction")
			v.report(p, finding.Error, broken, bytesText(r.code[at:]))
			return
		default:
			at += v.skipUnknown(p)
		}
	}
}

// skipUnknown returns the distance to where an instruction is next sure to start: a bundle or a symbol.
func (v *validator) skipUnknown(p position) int {
	address, span := p.address+uint64(p.at), p.span()
	length := int(min(bundleSize-address%bundleSize, span.Address+uint64(len(span.Code))-address))
	for i := range length {
		p.roles[p.at+i] = undecoded
	}
	p.roles[p.at] = start
	broken := violation("unknown", "the instruction is unknown, so %d bytes are left out", length)
	v.report(p, finding.Unchecked, broken, bytesText(p.code[p.at:][:length]))
	return length
}

// checkUnit returns how many bytes it has dealt with.
func (v *validator) checkUnit(p position, u *nacl386.Unit) int {
	size := u.Size()
	v.instructions++
	if u.MaskLength > 0 {
		v.instructions++
		p.roles[p.at+u.MaskLength] = afterMask
	}
	p.roles[p.at] = start
	report := func(severity string, broken nacl386.Violation) { v.report(p, severity, broken, v.texts(p, u)...) }

	switch broken := u.Violation(); {
	case broken.Rule == "" && u.IsDirect():
		v.jumps = append(v.jumps, p)
	case broken.Rule == "" && u.IsRewritten():
		const format = "%s bypasses the cache; Native Client's loader rewrites or refuses it"
		report(finding.Warning, violation("non-temporal", format, u.Name()))
	case broken.Rule == "":
	case size == 1 && p.span().Gap:
		count := repeats(p)
		if count > 1 {
			broken.Message += fmt.Sprintf(", and fills %d bytes", count)
		}
		report(finding.Error, broken)
		return count
	default:
		report(finding.Error, broken)
	}

	switch left := int(bundleSize - (p.address+uint64(p.at))%bundleSize); {
	case size > left && u.MaskLength > 0:
		report(finding.Error, violation("bundle", "a masked %s and its mask are not in one bundle", u.Name()))
	case size > left:
		report(finding.Error, violation("bundle", "%s crosses into the next bundle", u.Name()))
	case size == left-1 && u.IsCall():
		report(finding.Error, violation("call", "a call must end its bundle, and leaves 1 byte of it"))
	case size < left && u.IsCall():
		report(finding.Error, violation("call", "a call must end its bundle, and leaves %d bytes of it", left-size))
	}
	for _, r := range v.relocsAt(p, size) {
		if !u.MayRelocate(int(r.offset-p.address)-p.at-u.MaskLength, r.size()) {
			report(finding.Error, violation("relocation", "%v changes bytes that the rules depend on", r.kind))
		}
	}
	return size
}

// repeats counts the bytes of a gap that are like the first. A linker's padding is then reported once.
func repeats(p position) (count int) {
	span := p.span()
	rest := span.Code[p.address+uint64(p.at)-span.Address:]
	for count < len(rest) && rest[count] == rest[0] {
		p.roles[p.at+count] = start
		count++
	}
	return count
}

func (v *validator) texts(p position, u *nacl386.Unit) []string {
	if !u.IsDirect() {
		return u.Texts("")
	}
	return u.Texts(v.targetText(v.targetOf(p, u)))
}
