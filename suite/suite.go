// Package suite holds the benchmark programs that szspec knows without a manifest of the user's.
// Its tests check the whole path on them: translate, mix and bisect.
package suite

import (
	"embed"

	"example.com/sz/internal/bench/manifest"
)

//go:embed programs.yaml drivers expected
var files embed.FS

// Only this directory can embed the files, and exporting them would add to the public API. So they
// are handed to the internal package that reads them.
func init() { manifest.BuiltinFiles = files }
