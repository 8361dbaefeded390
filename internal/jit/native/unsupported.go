//go:build !linux || !(amd64 || arm64)

package native

// The compiler's error about this name says why the package does not build.
var _ = packageJITNeedsLinuxOnAMD64OrARM64
