// Szbisect names the function that one code generator compiles wrongly and another does not.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"example.com/sz/bisect"
	"example.com/sz/internal/cli"
	"example.com/sz/internal/cli/config"
	"example.com/sz/internal/search"
)

const help = `
Finds the function that makes the bad build of a program fail, by testing
hybrids of it and the good build. Inputs are .c, .cpp, .ll, .bc and .pexe files.
SPEC and PAT are as for szbuild; the selected functions are the suspects.
With -bazel the program is an sz_test, and flags for Bazel follow --.

It exits 0 with a culprit, 1 if the bad build passes, 2 for a wrong call, a
build error or a good build that fails, and 3 if it cannot conclude.`

var exitStatus = map[bisect.Outcome]int{bisect.Found: 0, bisect.NoFailure: 1, bisect.GoodFails: 2, bisect.Inconclusive: 3}

func main() { cli.Program{Name: "szbisect", Command: config.Bisect, Help: help, Run: run}.Main() }

func run(ctx context.Context, s *config.Settings) (int, error) {
	if s.Explain && s.Out == "" {
		s.Out = "szbisect-out"
	}
	if s.Out != "" { // the report may go there
		if err := os.MkdirAll(s.Out, 0o777); err != nil {
			return cli.ExitUsage, fmt.Errorf("-out: %w", err)
		}
	}
	if s.JSON != "" {
		if err := cli.CheckOutput(s.JSON, s.Inputs); err != nil {
			return cli.ExitUsage, err
		}
	}
	report, err := search.Run(ctx, s)
	if err != nil {
		return cli.ExitUsage, err
	}
	printSummary(report, s)
	if s.JSON != "" {
		if err := writeReport(s.JSON, report); err != nil {
			return cli.ExitUsage, err
		}
	}
	switch report.Outcome {
	case bisect.Found:
	case bisect.Inconclusive:
		err = errors.New("inconclusive: " + report.Reason)
	default:
		err = errors.New(report.Reason)
	}
	return exitStatus[report.Outcome], err
}

func writeReport(path string, report *bisect.Report) error {
	data, err := json.MarshalIndent(report, "", "  ")
	if err != nil {
		return err
	}
	return cli.WriteOutput(path, append(data, '\n'))
}
