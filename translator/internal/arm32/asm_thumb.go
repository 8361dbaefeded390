package arm32

import (
	"math/bits"
	"strings"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// The asm of a function that asks for Thumb may have Thumb's own instructions, count on their sizes, or set the low bit
// of an address. So the processor is switched to Thumb for the statement, with no register or flag changed.

const (
	// In ARM code pc reads as 8 bytes on, and an odd result enters Thumb.
	enterThumb = "sub pc, pc, #3\n.thumb\n"
	// In Thumb code it reads as 4 bytes on. The last nop gets the mapping symbol for the code that follows.
	leaveThumb = "\n.thumb\n.p2align 2\nbx pc\nnop\n.arm\nnop"

	lowRegs mir.RegSet = 0xff << r0
)

// exchangingReturns replaces each mov pc, lr. That would stay in Thumb, and a naked function's caller may be ours.
func exchangingReturns(text string) string {
	var out strings.Builder
	for i := 0; i < len(text); {
		rest, isReturn := cutTokens(text[i:], "mov", "pc", ",", "lr")
		if isReturn && (i == 0 || !isNameByte(text[i-1])) && (rest == "" || !isNameByte(rest[0])) {
			out.WriteString("bx lr")
			i = len(text) - len(rest)
		} else {
			out.WriteByte(text[i])
			i++
		}
	}
	return out.String()
}

// cutTokens removes tokens from the start of text, in any case and with any blanks between them.
func cutTokens(text string, tokens ...string) (rest string, found bool) {
	for i, token := range tokens {
		if i > 0 {
			text = strings.TrimLeft(text, " \t")
		}
		if len(text) < len(token) || !strings.EqualFold(text[:len(token)], token) {
			return "", false
		}
		text = text[len(token):]
	}
	return text, true
}

func isNameByte(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

func (s *selector) asksForThumb() bool { return s.Has(ir.ThumbMode) }

// InOwnMode implements risc.ModeSwitcher.
func (s *selector) InOwnMode(text string) string {
	if !s.asksForThumb() {
		return text
	}
	return enterThumb + exchangingReturns(text) + leaveThumb
}

// GeneralFor implements risc.ModeSwitcher.
func (s *selector) GeneralFor(codes string) mir.RegSet {
	if s.asksForThumb() && codes == "l" {
		return lowRegs
	}
	return plainGeneral | lr.Bit()
}

// isThumbImmediate accepts a shifted byte, and one that is repeated in each half of the word or in each quarter.
func isThumbImmediate(n int32) bool {
	word := uint32(n)
	low, second := word&0xff, word&0xff00
	isRepeated := word == low*0x10001 || word == second*0x10001 || word == low*0x1010101
	return isRepeated || word>>bits.TrailingZeros32(word) <= 0xff
}
