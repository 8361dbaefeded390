package bisect_test

import (
	"testing"

	"example.com/sz/bisect"
)

func TestAllOutputIsComparedButLittleIsKept(t *testing.T) {
	run := func(first string) (bisect.Test, *bisect.Run) {
		test := bisect.Test{Args: []string{"-c", "echo " + first + "; head -c 20000000 /dev/zero"}, Scratch: t.TempDir()}
		run, err := test.Run(t.Context(), "/bin/sh", 0)
		if err != nil {
			t.Fatal(err)
		}
		if len(run.Output) > 8<<10 {
			t.Errorf("kept %d bytes", len(run.Output))
		}
		return test, run
	}
	_, good := run("a")
	for first, want := range map[string]bisect.Verdict{"a": bisect.Pass, "b": bisect.Fail} {
		test, run := run(first)
		if got, _ := test.Judge(run, good); got != want {
			t.Errorf("output %s %v", first, got)
		}
	}
}
