package ir

// RMW is the operation of an AtomicRMW, numbered as in bitcode.
type RMW uint8

// The operations.
const (
	RMWExchange RMW = iota
	RMWAdd
	RMWSub
	RMWAnd
	RMWNand
	RMWOr
	RMWXor
	RMWMax
	RMWMin
	RMWUMax
	RMWUMin
	RMWFAdd
	RMWFSub
	RMWFMax
	RMWFMin
	RMWIncrementWrap
	RMWDecrementWrap
	RMWSubIfEnough
	RMWSubSat
	RMWFMaximum
	RMWFMinimum
	NumRMW
)
