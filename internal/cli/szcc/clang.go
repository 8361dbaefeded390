package szcc

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// The versions whose bitcode the translator reads.
const (
	oldestClang = 14
	newestClang = 22
)

// runningVariable tells a second szcc that the first took it for clang, as when a link on PATH has that name.
const runningVariable = "SZCC_RUNS"

// findClang goes by SZ_LLVM, as the other commands do, but by names alone: it has no time to ask for a version.
func findClang() (string, error) {
	if path := os.Getenv(runningVariable); path != "" {
		return "", fmt.Errorf("%s leads back to szcc; name the real clang's version or directory with SZ_LLVM", path)
	}
	choice := os.Getenv("SZ_LLVM")
	var names []string
	switch {
	case strings.Contains(choice, "/"):
		names = []string{choice + "/clang"}
	case choice != "":
		names = []string{"clang-" + choice}
	default:
		names = []string{"clang"}
		for version := newestClang; version >= oldestClang; version-- {
			names = append(names, fmt.Sprint("clang-", version))
		}
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path, os.Setenv(runningVariable, path)
		}
	}
	if choice != "" {
		return "", fmt.Errorf("SZ_LLVM=%s: found no %s", choice, names[0])
	}
	return "", errors.New("found no clang: install one (on Debian: apt install clang-19), or name it with SZ_LLVM")
}
