package translator

import (
	"bytes"

	"example.com/sz/translator/internal/bitcode"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/pexe"
)

// Triple returns the target triple that a module names, in bitcode or in text, whether or not
// Translate has that target. It is empty if the module names none, or cannot be read that far.
func Triple(module []byte) (triple string) {
	switch {
	case bitcode.IsBitcode(module):
		_ = ir.Catch(func() { triple = bitcode.Triple(module) }) // a damaged module has none
	case pexe.IsPexe(module):
		triple = pexe.Triple
	default:
		triple = tripleInText(module)
	}
	return triple
}

// tripleInText reads the line: target triple = "TRIPLE".
func tripleInText(text []byte) string {
	for line := range bytes.Lines(bytes.TrimPrefix(text, []byte(byteOrderMark))) {
		key, value, _ := bytes.Cut(line, []byte("="))
		rest, isTarget := bytes.CutPrefix(bytes.TrimSpace(key), []byte("target"))
		if isTarget && string(bytes.TrimSpace(rest)) == "triple" {
			_, value, _ = bytes.Cut(value, []byte(`"`))
			value, _, _ = bytes.Cut(value, []byte(`"`))
			return string(value)
		}
	}
	return ""
}
