package cpu

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

func TestEveryFeatureOfLLCIsKnown(t *testing.T) {
	for _, llc := range []string{"llc-14", "llc-19", "llc-22"} {
		help, err := exec.CommandContext(t.Context(), llc, "-mtriple=x86_64", "-mattr=help").CombinedOutput()
		_, list, _ := strings.Cut(string(help), "Available features")
		list, _, _ = strings.Cut(list, "Use +feature")
		rows := regexp.MustCompile(`(?m)^  (\S+) +- `).FindAllStringSubmatch(list, -1)
		if err != nil || len(rows) == 0 {
			t.Fatalf("%s: %v\n%s", llc, err, help)
		}
		for _, row := range rows {
			if !IsFeature(row[1]) {
				t.Errorf("%s has %s", llc, row[1])
			}
		}
	}
}
