package changes

import (
	"encoding/hex"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
)

var (
	irNode       = regexp.MustCompile(`(?m)^(!\d+) = (?:distinct )?!DI\w+\((.*)\)$`)
	irField      = regexp.MustCompile(`(\w+): ("[^"]*"|[^,]*)`)
	irGroup      = regexp.MustCompile(`(?m)^attributes (#\d+) = (.*)$`)
	irDefinition = regexp.MustCompile(`(?ms)^define .*?^}$`)
	irEscape     = regexp.MustCompile(`\\[[:xdigit:]]{2}`)

	irDebugRecord = regexp.MustCompile(`^\s*(#dbg_|(tail )?call void @llvm\.dbg\.|;|$)`)
	irLocation    = regexp.MustCompile(`,? !dbg (!\d+)`)
	irComment     = regexp.MustCompile(`\s+; preds = .*|\s+; No predecessors!`)
	irAttachment  = regexp.MustCompile(`(![a-z][\w.]*) !\d+`)
	irResult      = regexp.MustCompile(`^\s*(%\d+) = (?:tail )?(\w+)`)
	irNumbered    = regexp.MustCompile(`[%#!]\d+|^\d+:`)
	// irContinuation matches the further lines of a switch, an invoke or a landingpad.
	irContinuation = regexp.MustCompile(`^(    |  \])`)
)

// debugInfo holds the fields of a module's nodes of debug information, by number.
type debugInfo map[string]map[string]string

// ParseIR lists the functions of a module of LLVM's, as text, for whose names wants is true.
func ParseIR(module string, wants func(symbol string) bool) (listing Listing) {
	info := debugInfo{}
	for _, node := range irNode.FindAllStringSubmatch(module, -1) {
		info[node[1]] = map[string]string{}
		for _, field := range irField.FindAllStringSubmatch(node[2], -1) {
			info[node[1]][field[1]] = field[2]
		}
	}
	for _, definition := range irDefinition.FindAllString(module, -1) {
		_, name, _ := strings.Cut(definition, " @")
		name, _, _ = strings.Cut(name, "(")
		if !wants(strings.TrimPrefix(unquote(name), "\x01")) {
			continue
		}
		meanings := map[string]string{}
		for _, group := range irGroup.FindAllStringSubmatch(module, -1) {
			meanings[group[1]] = group[2]
		}
		listing = append(listing, info.parseFunction(definition, meanings)...)
	}
	return listing
}

// parseFunction adds each numbered value to meanings, which says what a number stands for in a key.
func (info debugInfo) parseFunction(text string, meanings map[string]string) (listing Listing) {
	start := 0 // of the current instruction, in listing
	for line := range strings.SplitSeq(text, "\n") {
		if irDebugRecord.MatchString(line) {
			continue
		}
		if !irContinuation.MatchString(line) {
			start = len(listing)
		}
		location := irLocation.FindStringSubmatch(line)
		line = irComment.ReplaceAllString(irLocation.ReplaceAllString(line, ""), "")
		listing = append(listing, statement{text: irAttachment.ReplaceAllString(line, "$1")})
		if location == nil || strings.HasPrefix(line, "define ") {
			continue
		}
		for i := start; i < len(listing); i++ {
			listing[i].origin = info.origin(location[1])
			listing[i].key = fmt.Sprint(listing[i].origin, info[location[1]]["column"])
		}
	}
	for _, s := range listing {
		if result := irResult.FindStringSubmatch(s.text); result != nil {
			meanings[result[1]] = result[2] + s.key
		}
	}
	meaning := func(number string) string { return meanings[number] }
	for i, s := range listing {
		listing[i].key += irNumbered.ReplaceAllStringFunc(s.text, meaning)
	}
	return listing
}

func (info debugInfo) origin(location string) (origin Origin) {
	for node := info[location]; node != nil; node = info[node["inlinedAt"]] {
		file := info[info[node["scope"]]["file"]]
		path := unquote(file["filename"])
		if !filepath.IsAbs(path) {
			path = filepath.Join(unquote(file["directory"]), path)
		}
		origin = origin.with(path, node["line"])
	}
	return origin
}

func unquote(text string) string {
	return irEscape.ReplaceAllStringFunc(strings.Trim(text, `"`), func(escape string) string {
		char, _ := hex.DecodeString(escape[1:]) // the pattern has checked it
		return string(char)
	})
}

var (
	// mirInstruction captures the text, and the places, which read: a.c:3:9 @[ b.c:20:3 ].
	mirInstruction = regexp.MustCompile(`^(?:\d+B)?\t?(  .*?|bb\.\d+.*?)(?:; (.*:\d+.*))?$`)
	mirPlace       = regexp.MustCompile(`^(.*?):(\d+)(?::\d+)?[ \]]*$`)
	mirIgnored     = regexp.MustCompile(`^\s*(DBG_|successors:|liveins:|; predecessors:|fi#|cp#|\s*$)`)
	mirLocation    = regexp.MustCompile(`,? debug-(location !|instr-number )\d+`)
	// mirNoise matches what most passes update on the side: liveness, blocks' numbers and memory operands.
	mirNoise = regexp.MustCompile(`\b(killed|dead|renamable) |bb\.\d+| :: .*`)
)

// ParseMIR lists the machine instructions in a dump of LLVM's back end.
func ParseMIR(dump string) (listing Listing) {
	for line := range strings.SplitSeq(dump, "\n") {
		match := mirInstruction.FindStringSubmatch(line)
		if match == nil || mirIgnored.MatchString(match[1]) {
			continue
		}
		s := statement{text: mirLocation.ReplaceAllString(match[1], "")}
		for place := range strings.SplitSeq(match[2], " @[ ") {
			if parts := mirPlace.FindStringSubmatch(place); parts != nil {
				s.origin = s.origin.with(parts[1], parts[2])
			}
		}
		s.key = mirNoise.ReplaceAllString(s.text, "") + match[2]
		listing = append(listing, s)
	}
	return listing
}
