package driverargs

const (
	// SzccBanner is the line that szcc adds to clang's answer to --version.
	SzccBanner = "Optimiser and code generator: szcc"
	// SzccPrefix makes one of szc's flags into one of szcc's.
	SzccPrefix = "-fsz"
)
