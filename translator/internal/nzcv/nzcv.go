// Package nzcv has the conditions on the flags N, Z, C and V, which ARM32 and AArch64 number and name alike.
package nzcv

import (
	"slices"
	"strings"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// The conditions, with the numbers that they have in instructions.
const (
	Equal mir.Cond = iota
	NotEqual
	HigherOrSame
	Lower
	Minus
	Plus
	Overflow
	NoOverflow
	Higher
	LowerOrSame
	GreaterOrEqual
	Less
	Greater
	LessOrEqual
	Always
)

// Names has the suffix of each.
var Names = [...]string{"eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le", Always: ""}

// Named is the condition of a flag output of inline asm.
func Named(name string) (c mir.Cond, ok bool) {
	i := slices.Index(Names[:Always], strings.NewReplacer("cs", "hs", "cc", "lo").Replace(name))
	return mir.Cond(i), i >= 0
}

// For has the condition that decides a predicate after a comparison. Unordered floats set C and V.
var For = [...]mir.Cond{
	ir.EQ: Equal, ir.NE: NotEqual,
	ir.ULT: Lower, ir.ULE: LowerOrSame, ir.UGT: Higher, ir.UGE: HigherOrSame,
	ir.SLT: Less, ir.SLE: LessOrEqual, ir.SGT: Greater, ir.SGE: GreaterOrEqual,
	ir.FOEQ: Equal, ir.FUNE: NotEqual, ir.FORD: NoOverflow, ir.FUNO: Overflow,
	ir.FOLT: Minus, ir.FOLE: LowerOrSame, ir.FOGT: Greater, ir.FOGE: GreaterOrEqual,
	ir.FULT: Less, ir.FULE: LessOrEqual, ir.FUGT: Higher, ir.FUGE: Plus,
}

// Decides reports whether For has a predicate. The others are constant, or need Either.
func Decides(p ir.Pred) bool { return p != ir.FFalse && p != ir.FTrue && p != ir.FONE && p != ir.FUEQ }

// Either is two conditions, of which one holds just if FONE or FUEQ does.
func Either(p ir.Pred) (first, second mir.Cond) {
	if p == ir.FUEQ {
		return Equal, Overflow
	}
	return Minus, Greater
}
