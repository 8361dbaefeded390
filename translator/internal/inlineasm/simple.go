package inlineasm

import (
	"strconv"
	"strings"

	"example.com/sz/translator/internal/codebuf"
	"example.com/sz/translator/internal/target"
)

// AssembleSimple assembles text that needs no external assembler. Starting llvm-mc takes longer than translating
// most modules, and most inline asm is a comment, an alignment or an instruction or two on registers.
//
// put appends the code for the words of one statement, in which the first comma is a word too, if it knows them.
func AssembleSimple(
	text, comment string, put func(out []byte, words []string) ([]byte, bool),
) (snippet target.Snippet, ok bool) {
	snippet.Align = 1
	for line := range strings.FieldsFuncSeq(text, codebuf.EndsLine) {
		if strings.HasPrefix(strings.TrimSpace(line), "#") { // a comment on any target
			continue
		}
		line, _, _ = strings.Cut(line, comment)
		for statement := range strings.SplitSeq(line, ";") {
			words := strings.Fields(strings.Replace(statement, ",", " , ", 1))
			switch {
			case len(words) == 0:
				continue
			case len(words) == 2 && words[0] == ".p2align" && len(snippet.Bytes) == 0:
				const maxPower = 12
				power, err := strconv.ParseUint(words[1], 0, 8)
				snippet.Align = max(snippet.Align, 1<<power)
				ok = err == nil && power <= maxPower
			default:
				snippet.Bytes, ok = put(snippet.Bytes, words)
			}
			if !ok {
				return snippet, false
			}
		}
	}
	return snippet, true
}
