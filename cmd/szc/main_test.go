package main

import (
	"os/exec"
	"strings"
	"testing"

	"example.com/sz/internal/testutil/cmdtest"
)

func TestScripts(t *testing.T) { cmdtest.RunScripts(t) }

func TestImportsNothingThatStartsSlowly(t *testing.T) {
	imports, err := exec.Command("go", "list", "-deps", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, slow := range []string{"grpc", "viper", "regexp"} {
		if strings.Contains(string(imports), slow) {
			t.Errorf("szc imports %s", slow)
		}
	}
}
