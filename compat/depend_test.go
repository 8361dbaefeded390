package compat_test

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestDependingOnAClone runs the commands of docs/guide/go.md as they are written there.
func TestDependingOnAClone(t *testing.T) {
	t.Parallel()
	root := absolute(t, "..")
	guide := string(read(t, "../docs/guide/go.md"))
	testscript.Run(t, testscript.Params{
		Files:               []string{"testdata/depend.txtar"},
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("ROOT", root)
			// Scripts have no home, so go must be told of its caches and its proxy.
			for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOPROXY", "GOFLAGS"} {
				value, err := exec.Command("go", "env", name).Output()
				if err != nil {
					return err
				}
				env.Setenv(name, strings.TrimSpace(string(value)))
			}
			return nil
		},
		Cmds: scriptCommands{"recipe": withArguments(1, func(ts *testscript.TestScript, args []string) {
			block := regexp.MustCompile("(?s)\n## " + args[0] + "\n.*?```sh\n(.*?)```").FindStringSubmatch(guide)
			if block == nil {
				ts.Fatalf("the guide has no commands under %q", args[0])
			}
			ts.Check(ts.Exec("sh", "-ec", block[1]))
		})},
	})
}
