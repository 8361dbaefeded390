// Command stylecheck holds Go files to the rules of docs/internals/style.md that golangci-lint cannot check.
//
//	stylecheck FILE...
//
// It prints each violation as FILE:LINE: MESSAGE, and exits with 1 if there is one.
package main

import (
	"fmt"
	"os"
)

func main() {
	status := 0
	for _, path := range os.Args[1:] {
		violations, err := checkFile(path, nil)
		if err != nil {
			fmt.Fprintln(os.Stderr, "stylecheck:", err)
			os.Exit(2)
		}
		for _, v := range violations {
			fmt.Printf("%s:%d: %s\n", path, v.line, v.message)
			status = 1
		}
	}
	os.Exit(status)
}
