package proof

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// ARM32 and MIPS order accesses with fences. A write that releases needs one on every path that leads to it, and a
// read that acquires needs one on every path from it to a return. So does a sequentially consistent store.

// A fencedSyntax matches the lines of a machine's disassembly.
type fencedSyntax struct {
	fence                                      *regexp.Regexp
	load, store, loadExclusive, storeExclusive *regexp.Regexp
	// inFrame matches the accesses that are spills, and endsBlock the branches and returns that are always taken.
	inFrame, returns, endsBlock *regexp.Regexp
	hasDelaySlots               bool
}

var fencedSyntaxes = map[string]fencedSyntax{
	"arm32": {
		fence:          regexp.MustCompile(`^dmb ish$`),
		load:           regexp.MustCompile(`^v?ldr`),
		store:          regexp.MustCompile(`^v?str`),
		loadExclusive:  regexp.MustCompile(`^ldrex`),
		storeExclusive: regexp.MustCompile(`^strex`),
		inFrame:        regexp.MustCompile(`\[(sp|r11|pc)`),
		returns:        regexp.MustCompile(`^bx|^pop.*pc`),
		endsBlock:      regexp.MustCompile(`^bx? |^pop .*pc`),
	},
	"mips32": {
		fence:          regexp.MustCompile(`^sync( <|$)`),
		load:           regexp.MustCompile(`^l(bu?|hu?|w|wc1) `),
		store:          regexp.MustCompile(`^s(b|h|w|wc1) `),
		loadExclusive:  regexp.MustCompile(`^ll `),
		storeExclusive: regexp.MustCompile(`^sc `),
		inFrame:        regexp.MustCompile(`\(\$(sp|fp)\)`),
		returns:        regexp.MustCompile(`^jr `),
		endsBlock:      regexp.MustCompile(`^(b|jr) `),
		hasDelaySlots:  true,
	},
}

var branchTarget = regexp.MustCompile(`^b.*<[^+]*(?:\+0x(\w+))?>`)

// inOrder returns the instructions as they take effect, with each delay slot before its branch.
func (s fencedSyntax) inOrder(lines []string) []string {
	lines = slices.Clone(lines)
	for i := 0; s.hasDelaySlots && i+1 < len(lines); i++ {
		if branchTarget.MatchString(lines[i]) || s.returns.MatchString(lines[i]) {
			lines[i], lines[i+1] = lines[i+1], lines[i]
			i++
		}
	}
	return lines
}

// A matcher picks lines of a disassembly.
type matcher func(line string) bool

func noLine(string) bool { return false }

// reachesUnfenced reports whether a path leads from an instruction to one that is wanted.
// It must pass no fence, and no instruction that is avoided.
func (s fencedSyntax) reachesUnfenced(lines []string, start int, isWanted, isAvoided matcher) bool {
	const instructionBytes = 4
	seen := map[int]bool{}
	var visit func(i int) bool
	visit = func(i int) bool {
		if i >= len(lines) || seen[i] || s.fence.MatchString(lines[i]) || isAvoided(lines[i]) {
			return false
		}
		seen[i] = true
		if match := branchTarget.FindStringSubmatch(lines[i]); match != nil {
			offset, _ := strconv.ParseUint(match[1], 16, 32) // none stands for zero
			if visit(int(offset) / instructionBytes) {
				return true
			}
		}
		return isWanted(lines[i]) || !s.endsBlock.MatchString(lines[i]) && visit(i+1)
	}
	return visit(start)
}

// violation says what the instructions lack for a case's ordering, or is empty.
func (s fencedSyntax) violation(c atomicCase, lines []string) string {
	lines = s.inOrder(lines)
	if c.Operation == "fence" {
		if s.reachesUnfenced(lines, 0, s.returns.MatchString, noLine) {
			return "no fence"
		}
		return ""
	}
	isRead, isWrite := s.loadExclusive.MatchString, s.storeExclusive.MatchString
	success, failure, isSwap := strings.Cut(c.Ordering, " ")
	// last is the accesses that a fence must follow.
	last := isRead
	switch c.Operation {
	case "load":
		last = func(line string) bool { return s.load.MatchString(line) && !s.inFrame.MatchString(line) }
	case "store":
		isWrite = func(line string) bool { return s.store.MatchString(line) && !s.inFrame.MatchString(line) }
		last = isWrite
	}
	if !slices.ContainsFunc(lines, last) {
		return "no atomic access"
	}
	if c.Operation != "load" && releases(success) && s.reachesUnfenced(lines, 0, isWrite, noLine) {
		return "a write follows no fence"
	}
	for i, line := range lines {
		needsFence, isAvoided := last(line) && acquires(success), matcher(noLine)
		// A swap has failed if it returns without a write, and has succeeded if it does not read again.
		switch {
		case isSwap && isRead(line):
			needsFence, isAvoided = acquires(failure), isWrite
		case isSwap && isWrite(line):
			needsFence, isAvoided = acquires(success), isRead
		}
		if needsFence && s.reachesUnfenced(lines, i, s.returns.MatchString, isAvoided) {
			return "no fence follows " + line
		}
	}
	return ""
}
