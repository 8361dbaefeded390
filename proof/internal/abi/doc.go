// Package abi generates function signatures, and cases that call them across the two compilers.
//
// A hybrid works only if szc and llc agree on where each argument and result goes. A mistake in that
// does not show when szc compiles both ends of a call, since it makes the same mistake twice.
//
// So each signature becomes a [cross.Case] with two functions, a caller and a callee, and the driver
// runs all four pairings of the compilers. Every value is loaded from the input buffer at one end of
// the call, and stored to the output buffer at the other. For `i64 (i32)`:
//
//	caller: loads the i32, calls the callee, and stores the i64 that it returns
//	callee: stores the i32 that it gets, loads the i64, and returns it
//
// That cannot show what happens to the upper bits of a register that holds a small integer. So in
// some signatures llc's side declares such integers as whole registers. It can then put garbage in the
// bits that are unspecified, and see whether szc extends those that it must.
//
// [All] puts each type in each position, and adds random signatures. [Signature.Simpler] gives the
// steps for shrinking one that fails.
package abi
