package reduce

import (
	"regexp"
	"strings"
)

var (
	// rustToken matches a comment, a string, a character, a word or a sign, and the white space before it.
	rustToken = regexp.MustCompile(`(\s*)(//.*|"(?:[^"\\]|\\(?s:.))*"|'(?:[^'\\]|\\.[^']*)'|\w+|\S)`)
	// rustVerbatim matches the start of a raw string or a block comment, whose end no pattern can find.
	rustVerbatim = regexp.MustCompile(`\b[bc]?r#*"|/\*`)
)

// reflowRust is reflow for Rust, whose lifetimes and array types C's rules would misread.
func reflowRust(text []byte) []byte {
	if rustVerbatim.Match(text) {
		return text
	}
	var out strings.Builder
	var open []string
	previous := ""
	for _, match := range rustToken.FindAllStringSubmatch(string(text), -1) {
		space, token := match[1], match[2]
		isInBlock := len(open) == 0 || open[len(open)-1] == "{"
		if len(open) > 0 && strings.Contains(")]}", token) {
			open = open[:len(open)-1]
		}
		endsStatement := previous == ";" || previous == "}" && token != "else" && !strings.Contains(";,.?", token)
		keepsBreak := strings.Contains(space, "\n") && previous != ";"
		switch {
		case previous == "":
		case keepsBreak || previous == "{" || token == "}" || isInBlock && endsStatement:
			out.WriteString("\n" + strings.Repeat("    ", len(open)))
		case space != "":
			out.WriteString(" ")
		}
		out.WriteString(token)
		if strings.Contains("([{", token) {
			open = append(open, token)
		}
		previous = token
	}
	return []byte(out.String() + "\n")
}
