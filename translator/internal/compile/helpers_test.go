package compile

import (
	"bytes"
	"os/exec"
	"strings"
	"testing"

	"example.com/sz/translator/internal/target"
	"example.com/sz/translator/internal/x86"
)

// tool runs a command that must succeed without a message, and returns its output.
func tool(t *testing.T, stdin []byte, command ...string) []byte {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Stdin = bytes.NewReader(stdin)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil || stderr.Len() > 0 {
		t.Fatalf("%s: %v\n%s", command, err, &stderr)
	}
	return out
}

func forLevelsAndTargets(t *testing.T, test func(t *testing.T, machine *target.Target, optimize bool)) {
	forLevels(t, x86.Target64(), test)
	forLevels(t, x86.Target32(), test)
}

func forLevels(t *testing.T, machine *target.Target, test func(t *testing.T, machine *target.Target, optimize bool)) {
	t.Run(machine.Name+"-Om1", func(t *testing.T) { test(t, machine, false) })
	t.Run(machine.Name+"-O2", func(t *testing.T) { test(t, machine, true) })
}
