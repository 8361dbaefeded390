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
	if bitcode.IsBitcode(module) {
		_ = ir.Catch(func() { triple = bitcode.Triple(module) })
	} else if pexe.IsPexe(module) {
		triple = pexe.Triple
	} else {
		triple = tripleInText(module)
	}
	return triple
}

// tripleInText reads the line: target triple = "TRIPLE".
func tripleInText(text []byte) string {
	for line := range bytes.Lines(bytes.TrimPrefix(text, []byte("\ufeff"))) {
		key, value, _ := bytes.Cut(line, []byte("="))
		if rest, ok := bytes.CutPrefix(bytes.TrimSpace(key), []byte("target")); ok && string(bytes.TrimSpace(rest)) == "triple" {
			_, value, _ = bytes.Cut(value, []byte(`"`))
			value, _, _ = bytes.Cut(value, []byte(`"`))
			return string(value)
		}
	}
	return ""
}
