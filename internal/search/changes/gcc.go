package changes

import (
	"regexp"
	"strings"
)

var (
	// gccFunction opens a function's part of a dump, and captures its symbol.
	gccFunction = regexp.MustCompile(`(?m)^;; Function .* \(\*?([^ ,()]+)(?:, funcdef_no=.*)?\).*$`)

	gimpleBody = regexp.MustCompile(`(?ms)^{\n.*?^}$`)
	// gimplePlace matches a statement's own, which is the first on its line, and those of its operands.
	gimplePlace   = regexp.MustCompile(`\[([^\[\]]+?):(\d+):\d+(?: discrim \d+)?\] ?`)
	gimpleIgnored = regexp.MustCompile(`^\s*(# (DEBUG|RANGE|PT|USE|CLB|ALIGN)\b|;;|$)`)
	gimpleProfile = regexp.MustCompile(` \[((local )?count: [^\]]*|[\d.]+%|INV)\]`)
	gimpleResult  = regexp.MustCompile(`^\s*(?:# )?([\w.$]*_\d+) = `)
	// gimpleNumbered matches SSA names, blocks, and the temporaries and labels that gcc numbers.
	gimpleNumbered = regexp.MustCompile(`[\w.$]*_\d+\b|<bb \d+>|\(\d+\)|\b[DL]\.?\d+`)
	gimpleVersion  = regexp.MustCompile(`[._\d]+$`)

	// rtlStart matches the first instruction of a function, which has none before it.
	rtlStart       = regexp.MustCompile(`(?m)^\(note \d+ 0 `)
	rtlInstruction = regexp.MustCompile(`(?m)^\((?:jump_|call_)?insn\S* \d+ \d+ \d+ (?:\d+ )?(.*(?:\n +.*)*)`)
	// rtlEnd matches what follows the pattern: its place, the number and name of the pattern, and the notes.
	rtlEnd = regexp.MustCompile(`(?s) (?:"([^"]*)":(\d+)(?::\d+)?(?: discrim \d+)? )?-?\d+(?: \{[^}]*\})?\n {5}\(.*`)
	// rtlNoise matches what any change upsets all over a function: which registers, labels and slots it has.
	rtlNoise = regexp.MustCompile(`(\(reg\S*|label_ref\S*) \d+( \w+)?|\[[^\[\]\n]*\]|0x[0-9a-f]{8,}|\s+`)
)

// ParseGCC lists the functions in a dump of GIMPLE or RTL for whose symbols wants is true. GIMPLE has places
// only if it was dumped with -lineno.
func ParseGCC(dump string, wants func(symbol string) bool) (listing Listing) {
	parts := gccFunction.Split(dump, -1)
	for i, header := range gccFunction.FindAllStringSubmatch(dump, -1) {
		if !wants(header[1]) {
			continue
		}
		// A pass may print its reasoning first, with bodies in it. The last is the result.
		part := parts[i+1]
		if starts := rtlStart.FindAllStringIndex(part, -1); starts != nil {
			listing = append(listing, parseRTL(part[starts[len(starts)-1][0]:]).in(header[1])...)
		} else if bodies := gimpleBody.FindAllString(part, -1); bodies != nil {
			listing = append(listing, parseGIMPLE(bodies[len(bodies)-1]).in(header[1])...)
		}
	}
	return listing
}

func parseGIMPLE(body string) (listing Listing) {
	if start := strings.Index(body, "\n  <bb "); start >= 0 {
		body = body[start:] // the declarations come before
	}
	definitions := map[string]string{}
	for line := range strings.SplitSeq(body, "\n") {
		s := statement{text: gimpleProfile.ReplaceAllString(gimplePlace.ReplaceAllString(line, ""), "")}
		if gimpleIgnored.MatchString(s.text) {
			continue
		}
		// The places in a PHI are those of its arguments.
		if place := gimplePlace.FindStringSubmatch(line); place != nil && !strings.Contains(line, " = PHI <") {
			s.origin = s.origin.with(place[1], place[2])
			s.key = place[0]
		}
		if result := gimpleResult.FindStringSubmatch(s.text); result != nil {
			definitions[result[1]] = s.key
		}
		listing = append(listing, s)
	}
	meaning := func(name string) string {
		if strings.HasSuffix(name, ">") || strings.HasSuffix(name, ")") {
			return ""
		}
		return gimpleVersion.ReplaceAllString(name, "") + definitions[name]
	}
	for i, s := range listing {
		listing[i].key += gimpleNumbered.ReplaceAllStringFunc(s.text, meaning)
	}
	return listing
}

func parseRTL(body string) (listing Listing) {
	for _, instruction := range rtlInstruction.FindAllStringSubmatch(body, -1) {
		pattern := rtlEnd.ReplaceAllString(instruction[1], "")
		s := statement{text: pattern, key: rtlNoise.ReplaceAllString(pattern, "$1")}
		if end := rtlEnd.FindStringSubmatch(instruction[1]); end != nil {
			s.origin = s.origin.with(end[1], end[2])
			s.key += end[2]
		}
		listing = append(listing, s)
	}
	return listing
}
