// Package mir is machine code before and after register allocation, for any target.
//
// A function is one flat list of instructions, in the order of the final code. Each virtual
// register has one definition, earlier in the list than its uses. Phis are the exception: the
// parallel moves of Edge instructions define them. An instruction that needs fixed registers has a
// Constraint, and copies just before and after it bring values into and out of those registers.
//
// An extended basic block (EBB) is the code from one Label to the next. Control enters it only at
// the top, but may leave it anywhere.
package mir
