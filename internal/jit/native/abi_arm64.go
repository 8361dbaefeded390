package native

const (
	// cInts counts C's registers for integer arguments.
	cInts = 8
	// returnAddressBytes lie between a callee's stack pointer and its stack arguments.
	returnAddressBytes = 0
)
