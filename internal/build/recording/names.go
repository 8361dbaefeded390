package recording

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"example.com/sz/internal/program"
)

// variableName is what a variable such as CC holds. It is a bare name, since makefiles cannot take a path with spaces.
// If it is the compiler's own, a build that stores it finds that one when we are gone.
func (c Compilers) variableName(command, usual, taken []string) string {
	name := filepath.Base(command[len(command)-1])
	switch {
	case program.DriverName.MatchString(name) && !slices.Contains(taken, name) && !c.isLeft(name):
		return name
	case c.LeavesHosts:
		return c.Triple + "-" + usual[0]
	}
	return usual[0]
}

// scriptNames are all those by which the build may call a compiler.
func (c Compilers) scriptNames(driver program.Driver, own string, usual []string) []string {
	names := slices.Concat(usual, c.longNames(usual), []string{own})
	if other := c.OtherNames[driver]; program.DriverName.MatchString(other) {
		names = append(names, other)
	}
	if c.Triple != "" { // a makefile puts its prefix before gcc, even where only gcc-12 is installed
		for _, short := range usual {
			names = append(names, c.Triple+"-"+short)
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), c.isLeft)
}

// isLeft reports whether a name stays that of the host's compiler. A clang may be meant for any machine.
func (c Compilers) isLeft(name string) bool {
	match := longName.FindStringSubmatch(name)
	return c.LeavesHosts && match != nil && !strings.HasPrefix(match[1], "clang") && !strings.HasPrefix(match[1], "sz")
}

// longName matches a compiler's name with this machine's triplet or a version. The group is the short name.
var longName = regexp.MustCompile(`^(?:` + machines[runtime.GOARCH] + `(?:-\w+)?-linux-gnu-)?([a-z+]+)(?:-[\d.]+)?$`)

var machines = map[string]string{"amd64": "x86_64", "arm64": "aarch64"}

// longNames returns the other names that those have on PATH, such as gcc-12 and x86_64-linux-gnu-gcc, and those of the
// target's cross compilers.
func (c Compilers) longNames(short []string) (names []string) {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		entries, _ := os.ReadDir(dir) // PATH may name what is not there
		for _, entry := range entries {
			match := longName.FindStringSubmatch(strings.TrimPrefix(entry.Name(), c.Triple+"-"))
			if match != nil && slices.Contains(short, match[1]) {
				names = append(names, entry.Name())
			}
		}
	}
	return names
}
