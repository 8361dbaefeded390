// Package suite holds the benchmark programs that szspec knows without a manifest of the user's.
// Its tests check the whole path on them: translate, mix and bisect.
package suite

import (
	"embed"

	"example.com/sz/internal/bench/manifest"
)

//go:embed programs.yaml drivers expected
var files embed.FS

// An exported variable would be a promise, and only this directory can embed the files.
func init() { manifest.BuiltinFiles = files }
