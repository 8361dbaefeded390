package bitcode

import "example.com/sz/translator/internal/ir"

// This file decodes the operands that records of all blocks have.

// text decodes a string that has an operand for each byte.
func text(operands []uint64) string {
	s := make([]byte, len(operands))
	for i, c := range operands {
		s[i] = byte(c)
	}
	return string(s)
}

// need rejects a record that has fewer than n operands.
func need(operands []uint64, n int) {
	if len(operands) < n {
		tooShort()
	}
}

var errTooShort = &ir.Error{Kind: ir.Malformed, Message: "a record has too few operands"}

func tooShort() { panic(errTooShort) }

// optional is an operand that older writers leave out, or else zero.
func optional(operands []uint64, i int) uint64 {
	if i < len(operands) {
		return operands[i]
	}
	return 0
}

// alignment decodes log2(bytes)+1. Zero means unspecified, and stays zero.
func alignment(encoded uint64) uint64 {
	if encoded > 33 {
		ir.FailMalformed("an alignment of 2^%d", encoded-1)
	}
	return 1 << encoded >> 1
}

// signed decodes a number whose sign is in its lowest bit.
func signed(encoded uint64) uint64 {
	if encoded == 1 {
		return 1 << 63
	}
	sign := encoded & 1
	return encoded>>1 ^ -sign + sign
}
