// Szcc is a C compiler with clang's front end and our optimiser and back end. docs/reference/szcc.md is its manual.
package main

import (
	"os"

	"example.com/sz/internal/cli/szcc"
)

func main() { os.Exit(szcc.Driver{Name: "szcc"}.Run(os.Args[1:])) }
