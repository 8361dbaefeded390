// Package rules holds the text of the Bazel rules, so that szbisect can bring them into a workspace that lacks them.
package rules

import "embed"

// Files are the .bzl files. Their names and contents may change with any release.
//
//go:embed *.bzl
var Files embed.FS
