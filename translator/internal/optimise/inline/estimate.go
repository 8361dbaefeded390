package inline

import (
	"slices"

	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/edit"
	"example.com/sz/translator/internal/ir"
)

// maxEstimatedFactor bounds the callees that are looked at more closely, as a multiple of the limit on their size.
const maxEstimatedFactor = 8

type estimator struct{}

func (e *estimator) estimate(f *edit.Func, call *ir.Inst, callee *Callee) int {
	_, _ = slices.Clone[[]int], arena.Remake[int]
	return callee.Size
}
