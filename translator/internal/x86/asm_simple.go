package x86

import (
	"sync"

	"example.com/sz/translator/internal/inlineasm"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/target"
)

// bareInstructions are common instructions without operands that the encodings table lacks.
var bareInstructions = map[string]string{
	"nop": "\x90", "cpuid": "\x0f\xa2", "syscall": "\x0f\x05", "cld": "\xfc", "hlt": "\xf4",
}

// simpleOps maps a mnemonic to an operation that has no operands, or two SSE registers.
var simpleOps = sync.OnceValue(func() map[string]mir.Op {
	byName := map[string]mir.Op{}
	for op := opUd2; op < firstPseudo; op++ {
		e := &encodings[op]
		if e.forms&legacy == 0 {
			continue
		}
		hasNoOperands := e.layout == bare && op <= opXgetbv
		hasTwoSSEOperands := e.layout == toReg && e.reg.isVector() && e.rm.isVector() && e.immediate == noImmediate
		if hasNoOperands || hasTwoSSEOperands && op >= opAddss {
			byName[e.name] = op
		}
	}
	return byName
})

// Assemble implements target.Backend.
func (b *backend) Assemble(text string) (target.Snippet, bool) {
	a := assembler{arch: b.arch}
	return inlineasm.AssembleSimple(text, syntax.Comment, func(out []byte, words []string) ([]byte, bool) {
		a.Bytes = out
		ok := a.putSimple(words)
		return a.Bytes, ok
	})
}

// putSimple assembles the words of one statement, and reports whether it could.
func (a *assembler) putSimple(words []string) bool {
	if code, ok := bareInstructions[words[0]]; ok && len(words) == 1 {
		a.Bytes = append(a.Bytes, code...)
		return true
	}
	in := mir.Inst{Op: simpleOps()[words[0]]}
	switch layout := encodings[in.Op].layout; {
	case in.Op == mir.Nop:
		return false
	case layout == toReg && len(words) == 4 && words[2] == ",":
		in.Use[1], in.Def = a.vectorNamed(words[1]), a.vectorNamed(words[3])
		if in.Use[1] == 0 || in.Def == 0 {
			return false
		}
	case layout != bare || len(words) != 1:
		return false
	}
	a.put(&in)
	return true
}

func (a *arch) vectorNamed(word string) mir.Reg {
	for r := range a.vectors.All {
		if word == "%"+regName(r, 16) {
			return r
		}
	}
	return 0
}
