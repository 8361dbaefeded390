// Package regalloc assigns physical registers and stack slots to virtual registers.
//
// It has two allocators and a checker, and the first file of each explains its method:
//
//   - OnePass, in onepass.go, is the fast allocator of -Om1.
//   - Global, in global.go, is the allocator of -O2.
//   - Check, in check.go, proves the result of either right.
//
// The allocators share rewriter.go, which emits copies, spills and reloads, and parallel_move.go,
// which lowers the moves of an edge.
package regalloc
