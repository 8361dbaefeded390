// Package bisect finds which of a program's functions make it fail.
//
// # The problem
//
// A program passes its test when it is built one way, the good side, and fails when it is built
// another way, the bad side. A hybrid takes some suspects from the bad side and all else from the
// good one, and a probe is one run of the test on one hybrid. The goal is a culprit: a set of
// suspects whose hybrid fails, and from which no member can be dropped. Delta debugging calls such
// a set 1-minimal. Probes are slow, so the search must make few, but it may make several at once.
//
// A [Search] knows the suspects only by number. It asks an [Oracle] about sets of them, a round of
// probes at a time.
//
// # The method
//
// The search bisects for the shortest prefix of the suspects that fails. The failure needs the last
// member of that prefix. If that member fails alone, it is the culprit. If not, it is kept bad in
// every later probe while the search bisects the suspects before it, until the kept ones fail by
// themselves.
//
// For example, with eight suspects of which 2 and 5 fail only together:
//
//	prefix       kept  verdict
//	0 1 2 3            passes
//	0 1 2 3 4 5        fails
//	0 1 2 3 4          passes   so 5 is needed
//	             5     passes   but is not enough
//	0 1 2        5     fails
//	0 1          5     passes   so 2 is needed
//	             2 5   fails    and the two are enough
//
// Last, each member is left out in turn, to show that the set is minimal.
//
// A round of W probes divides the range into W+1 parts. So one culprit among N suspects takes
// ⌈log N / log(W+1)⌉ + 1 rounds at most, and a set of k about k times that.
//
// [Search.First] finds one culprit, and [Search.All] finds every one. Both work around hybrids that
// the test cannot judge (see [Skip]), and can allow for a fault that shows only in some runs (see
// [Search.Flaky]).
//
// The probes depend on nothing but the verdicts so far, so an oracle that replays stored verdicts
// resumes a search. [Report] is the form in which a result is stored.
package bisect
