package translator

import (
	"regexp"

	"example.com/sz/translator/internal/bitcode"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/pexe"
)

var tripleLine = regexp.MustCompile(`(?m)^\x{feff}?[ \t]*target\s+triple\s*=\s*"([^"]*)"`)

// Triple returns the target triple that a module names, in bitcode or in text, whether or not
// Translate has that target. It is empty if the module names none, or cannot be read that far.
func Triple(module []byte) (triple string) {
	if bitcode.IsBitcode(module) {
		_ = ir.Catch(func() { triple = bitcode.Triple(module) })
	} else if pexe.IsPexe(module) {
		triple = pexe.Triple
	} else if match := tripleLine.FindSubmatch(module); match != nil {
		triple = string(match[1])
	}
	return triple
}
