package bazel

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"example.com/sz/internal/search/runner"
	"example.com/sz/internal/support/shell"
)

// Test is how an sz_test runs.
type Test struct {
	// Label is canonical, so it means the same in every repository.
	Label   string
	Args    []string
	Env     map[string]string
	Inherit []string
	// Workspace is the directory of the runfiles in which it starts. Binary and LibraryDirs are from there.
	Workspace, Binary string
	LibraryDirs       []string
	// Data lists the runfiles, from the execution root.
	Data []string

	// These decide where and when it runs.
	Size, Timeout      string
	Tags               []string
	ExecProperties     map[string]string
	ExecCompatibleWith []string
}

// Limit is the time that Bazel gives the test by default.
func (t *Test) Limit() time.Duration {
	return time.Minute * map[string]time.Duration{"short": 1, "moderate": 5, "long": 15, "eternal": 60}[t.Timeout]
}

// command returns a shell command that runs {} as Bazel would run the test, with more arguments.
// Given a tree of runfiles, it sets the scene there. Given none, it expects that Bazel has.
func (t *Test) command(label, runfiles string, args []string) string {
	var script strings.Builder
	if runfiles == "" {
		script.WriteString("env")
	} else {
		fmt.Fprintf(&script, "cd %s && env -i TZ=UTC ", runner.Quote(filepath.Join(runfiles, t.Workspace)))
		script.WriteString(runner.Quote("TEST_SRCDIR="+runfiles, "RUNFILES_DIR="+runfiles, "TEST_WORKSPACE="+t.Workspace,
			"TEST_SIZE="+t.Size, fmt.Sprint("TEST_TIMEOUT=", t.Limit().Seconds()), "BAZEL_TEST=1"))
		script.WriteString(` "PATH=$PATH" "USER=$USER" ${ASAN_OPTIONS+"ASAN_OPTIONS=$ASAN_OPTIONS"} ${UBSAN_OPTIONS+"UBSAN_OPTIONS=$UBSAN_OPTIONS"}`)
	}
	for _, name := range []string{"TMPDIR", "TEST_TMPDIR", "HOME", "TEST_UNDECLARED_OUTPUTS_DIR"} {
		if _, own := t.Env[name]; !own && !slices.Contains(t.Inherit, name) {
			fmt.Fprintf(&script, ` "%s=$TMPDIR"`, name)
		}
	}
	const premature = `$TMPDIR/.exited-prematurely`
	fmt.Fprintf(&script, ` "XML_OUTPUT_FILE=$TMPDIR/.test.xml" "TEST_PREMATURE_EXIT_FILE=%s" %s`, premature, runner.Quote("TEST_TARGET="+label, "TEST_BINARY="+t.Binary))
	for _, name := range slices.Sorted(maps.Keys(t.Env)) {
		if runfiles != "" {
			script.WriteString(" " + runner.Quote(name+"="+t.Env[name]))
		}
	}
	for _, name := range t.Inherit {
		if shellName.MatchString(name) && runfiles != "" {
			fmt.Fprintf(&script, ` ${%s+"%[1]s=$%[1]s"}`, name)
		}
	}
	// A hybrid is not where the test's executable is, so its own search path for libraries leads nowhere.
	libraries := ""
	for _, dir := range slices.Backward(t.LibraryDirs) {
		libraries += fmt.Sprintf(`export LD_LIBRARY_PATH="$PWD"/%s"${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"; `, shell.Join(dir))
	}
	fmt.Fprintf(&script, ` /bin/sh -c %s {} %s && test ! -e "%s"`, runner.Quote(libraries+`exec "$0" "$@"`), runner.Quote(slices.Concat(t.Args, args)...), premature)
	return script.String()
}

var shellName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
