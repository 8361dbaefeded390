package build

import (
	"bytes"
	"regexp"
)

// On x86-32, gcc passes arguments in registers to each function whose callers it sees all of, and
// no flag turns that off. keepStatics makes it expect other callers of a static function, unless
// that is inline or a template. It names the rest in the dump that dumpSymbols asks for.
const (
	keepStatics = "-fkeep-static-functions"
	dumpSymbols = "-fdump-ipa-cgraph="
)

var (
	dumpedSymbol = regexp.MustCompile(`^\*?(\S+)/\d+ \(`)
	dumpedLocal  = regexp.MustCompile(`^  Function flags:.* local\s`)
)

// localFunctions returns, on one line, the functions that a dump of gcc's call graph calls local.
func localFunctions(dump []byte) (line []byte) {
	_, table, _ := bytes.Cut(dump, []byte("\nFinal Symbol table:"))
	var symbol []byte
	for entry := range bytes.Lines(table) {
		if match := dumpedSymbol.FindSubmatch(entry); match != nil {
			symbol = match[1]
		} else if dumpedLocal.Match(entry) {
			line = append(append(line, symbol...), ' ')
		}
	}
	return append(line, '\n')
}
