// Szc++ is szcc for C++, as clang++ is clang. docs/reference/szcc.md is its manual.
package main

import (
	"os"

	"example.com/sz/internal/cli/szcc"
)

func main() { os.Exit(szcc.Driver{Name: "szc++", IsCXX: true}.Run(os.Args[1:])) }
