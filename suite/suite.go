// Package suite holds the benchmark programs that szspec knows without a manifest of the user's.
// Its tests check the whole path on them: translate, mix and bisect.
package suite

import "embed"

// Files holds the manifest, programs.yaml, and the files that it names.
//
//go:embed programs.yaml drivers expected
var Files embed.FS
