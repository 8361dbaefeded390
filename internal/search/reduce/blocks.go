package reduce

// This file edits the blocks of a module of LLVM's, as text in which every block and value has a name.

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const irName = `("[^"]*"|[-\w$.]+)`

var (
	irDefinition = regexp.MustCompile(`(?ms)^define .*?^}\n`)
	irFunction   = regexp.MustCompile(`@` + irName + `\(`)
	irLabel      = regexp.MustCompile(`^` + irName + `:`)
	irTarget     = regexp.MustCompile(`\blabel %` + irName)
	irAddress    = regexp.MustCompile(`blockaddress\(@` + irName + `, %` + irName + `\)`)
	irBranch     = regexp.MustCompile(`^  br i1 .*, label %` + irName + `, label %` + irName)
	irCase       = regexp.MustCompile(`^    i\d+ \S+, label %` + irName)
	irWeights    = regexp.MustCompile(`, !prof !\d+`)
	irPhi        = regexp.MustCompile(`^(  %` + irName + ` = phi .*? )(\[ .* \])(.*\n)`)
	irIncoming   = regexp.MustCompile(`\[ .*?, %` + irName + ` \]`)
	// irPad matches the lines of a landingpad, which must stay first in its block.
	irPad = regexp.MustCompile(`^  %` + irName + ` = landingpad |^ {10}(cleanup|catch |filter )`)
)

// A module is its functions, and the text between them.
type module struct {
	between   []string
	functions []function
	// blocks counts those of all functions, which are numbered in order.
	blocks int
	// addressTaken holds the blocks that constants name.
	addressTaken map[blockName]bool
}

type blockName struct{ function, label string }

type function struct {
	name, header string
	blocks       []block
}

type block struct {
	number int
	label  string
	lines  []string
}

func parseModule(text []byte) *module {
	m := &module{between: irDefinition.Split(string(text), -1), addressTaken: map[blockName]bool{}}
	for _, address := range irAddress.FindAllStringSubmatch(string(text), -1) {
		m.addressTaken[blockName{address[1], address[2]}] = true
	}
	for _, definition := range irDefinition.FindAllString(string(text), -1) {
		lines := slices.Collect(strings.Lines(definition))
		f := function{name: irFunction.FindStringSubmatch(lines[0])[1], header: lines[0]}
		for _, line := range lines[1 : len(lines)-1] {
			if label := irLabel.FindStringSubmatch(line); label != nil {
				f.blocks = append(f.blocks, block{number: m.blocks, label: label[1]})
				m.blocks++
			} else if line != "\n" && len(f.blocks) > 0 {
				last := &f.blocks[len(f.blocks)-1]
				last.lines = append(last.lines, line)
			}
		}
		m.functions = append(m.functions, f)
	}
	return m
}

func (m *module) functionNames() (names []string) {
	for _, f := range m.functions {
		names = append(names, strings.ReplaceAll(strings.Trim(f.name, `"`), `\01`, "\x01"))
	}
	return names
}

// render writes the module with the blocks that edit returns for each function.
func (m *module) render(edit func(function) []block) []byte {
	var out bytes.Buffer
	for i, f := range m.functions {
		out.WriteString(m.between[i] + f.header)
		for _, b := range edit(f) {
			out.WriteString(b.label + ":\n" + strings.Join(b.lines, ""))
		}
		out.WriteString("}\n")
	}
	out.WriteString(m.between[len(m.functions)])
	return out.Bytes()
}

// instrumented has each block call sz_cover with its number.
func (m *module) instrumented() []byte {
	mayFollowCall := func(line string) bool { return !irPhi.MatchString(line) && !irPad.MatchString(line) }
	text := m.render(func(f function) (blocks []block) {
		for _, b := range f.blocks {
			at := slices.IndexFunc(b.lines, mayFollowCall)
			b.lines = slices.Insert(slices.Clone(b.lines), at, fmt.Sprintf("  call void @sz_cover(i32 %d)\n", b.number))
			blocks = append(blocks, b)
		}
		return blocks
	})
	// The calls hide fewer faults if they seem to touch none of the program's memory.
	return append(text, "declare hidden void @sz_cover(i32) inaccessiblememonly nounwind willreturn\n"...)
}

// without returns the module in which some blocks are unreachable. Those that are removed lose the branches to
// them too, where there is another way to go.
func (m *module) without(removed, emptied []bool) []byte {
	return m.render(func(f function) []block {
		isRemoved := map[string]bool{}
		for _, b := range f.blocks {
			isRemoved[b.label] = removed[b.number]
		}
		blocks := slices.Clone(f.blocks)
		for i, b := range blocks {
			if removed[b.number] || emptied[b.number] {
				blocks[i] = b.emptied()
			} else {
				blocks[i] = b.avoiding(isRemoved)
			}
		}
		return m.prune(f.name, blocks)
	})
}

func (b block) emptied() block {
	b.lines = slices.DeleteFunc(slices.Clone(b.lines), func(line string) bool { return !irPad.MatchString(line) })
	b.lines = append(b.lines, "  unreachable\n")
	return b
}

func (b block) avoiding(isRemoved map[string]bool) block {
	var lines []string
	for _, line := range b.lines {
		branch, switchCase := irBranch.FindStringSubmatch(line), irCase.FindStringSubmatch(line)
		switch {
		case switchCase != nil && isRemoved[switchCase[1]]:
		case branch != nil && isRemoved[branch[1]]:
			lines = append(lines, "  br label %"+branch[2]+"\n")
		case branch != nil && isRemoved[branch[2]]:
			lines = append(lines, "  br label %"+branch[1]+"\n")
		default:
			lines = append(lines, irWeights.ReplaceAllString(line, "")) // a switch has a weight for each case
		}
	}
	b.lines = lines
	return b
}

func (b block) successors() (labels []string) {
	for _, target := range irTarget.FindAllStringSubmatch(strings.Join(b.lines, ""), -1) {
		labels = append(labels, target[1])
	}
	return labels
}

// predecessorsIn has an entry for each block that can be reached. A block's first predecessor is the nearest to
// the function's entry.
func predecessorsIn(blocks []block) map[string][]string {
	byLabel := map[string]block{}
	for _, b := range blocks {
		byLabel[b.label] = b
	}
	predecessors := map[string][]string{blocks[0].label: nil}
	for work := []string{blocks[0].label}; len(work) > 0; {
		from := work[0]
		work = work[1:]
		for _, to := range byLabel[from].successors() {
			if _, isSeen := predecessors[to]; !isSeen {
				work = append(work, to)
			}
			predecessors[to] = append(predecessors[to], from)
		}
	}
	return predecessors
}

// prune drops the blocks that cannot be reached, and the phis' entries for edges that are gone.
func (m *module) prune(function string, blocks []block) (kept []block) {
	predecessors := predecessorsIn(blocks)
	for _, b := range blocks {
		if from, isReached := predecessors[b.label]; isReached {
			kept = append(kept, b.enteredFrom(from))
		} else if m.addressTaken[blockName{function, b.label}] {
			kept = append(kept, b.emptied())
		}
	}
	return kept
}

func (b block) enteredFrom(predecessors []string) block {
	b.lines = slices.Clone(b.lines)
	for i, line := range b.lines {
		phi := irPhi.FindStringSubmatch(line)
		if phi == nil {
			break
		}
		var entries []string
		for _, entry := range irIncoming.FindAllStringSubmatch(phi[3], -1) {
			if slices.Contains(predecessors, entry[1]) {
				entries = append(entries, entry[0])
			}
		}
		b.lines[i] = phi[1] + strings.Join(entries, ", ") + phi[4]
	}
	return b
}
