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

// Test is how a test runs.
type Test struct {
	// Label is canonical, so it means the same in every repository.
	Label   string
	Args    []string
	Env     map[string]string
	Inherit []string
	// Workspace is the directory of the runfiles in which it starts. Binary and LibraryDirs are relative to it.
	Workspace, Binary string
	LibraryDirs       []string
	// Data lists the runfiles, from the execution root.
	Data []string
	// Runfiles gives those paths by their places in the tree.
	Runfiles map[string]string `json:",omitempty"`
	// Shards is the number of processes that share a run, if it is above 1.
	Shards int

	// These decide where and when it runs.
	Size, Timeout      string
	Tags               []string
	ExecProperties     map[string]string
	ExecCompatibleWith []string
}

// Limit is the time that Bazel gives the test by default, over all its shards.
func (t *Test) Limit() time.Duration { return t.shardLimit() * time.Duration(max(t.Shards, 1)) }

func (t *Test) shardLimit() time.Duration {
	return time.Minute * map[string]time.Duration{"short": 1, "moderate": 5, "long": 15, "eternal": 60}[t.Timeout]
}

// prematureExitFile is created by a test framework at its start, and removed at its proper end.
const prematureExitFile = `$TMPDIR/.exited-prematurely`

// command returns a shell command that runs {} as Bazel would run the test, with more arguments.
// Given a tree of runfiles, it sets up the test's directory and environment there. Given none, it
// expects that Bazel has.
func (t *Test) command(label, runfiles string, args []string) string {
	command := t.shardCommand(label, runfiles, args)
	if t.Shards <= 1 {
		return command
	}
	const eachShard = `for shard in $(seq 0 %d); do (TMPDIR=$TMPDIR/$shard && mkdir "$TMPDIR" && %s) || exit; done`
	return fmt.Sprintf(eachShard, t.Shards-1, command)
}

// shardCommand runs the shard that is in the shell's variable of that name, or else the whole test.
func (t *Test) shardCommand(label, runfiles string, args []string) string {
	var words []string
	if runfiles == "" {
		words = slices.Concat([]string{"env"}, t.perRunEnv(label))
	} else {
		start := []string{"cd", runner.Quote(filepath.Join(runfiles, t.Workspace)), "&&", "env", "-i"}
		words = slices.Concat(start, t.standardEnv(runfiles), t.perRunEnv(label), t.declaredEnv())
	}
	words = append(words, "/bin/sh", "-c", runner.Quote(t.launchScript()), "{}")
	words = append(words, runner.Quote(slices.Concat(t.Args, args)...))
	return strings.Join(words, " ") + ` && test ! -e "` + prematureExitFile + `"`
}

// standardEnv returns, as shell words, the variables that Bazel gives every test, and the sanitizers' options.
func (t *Test) standardEnv(runfiles string) []string {
	return []string{
		"TZ=UTC",
		runner.Quote("TEST_SRCDIR=" + runfiles),
		runner.Quote("RUNFILES_DIR=" + runfiles),
		runner.Quote("TEST_WORKSPACE=" + t.Workspace),
		runner.Quote("TEST_SIZE=" + t.Size),
		runner.Quote(fmt.Sprint("TEST_TIMEOUT=", t.shardLimit().Seconds())),
		runner.Quote("BAZEL_TEST=1"),
		`"PATH=$PATH"`,
		`"USER=$USER"`,
		inherit("ASAN_OPTIONS"),
		inherit("UBSAN_OPTIONS"),
	}
}

// perRunEnv returns, as shell words, the variables that name the test and the run's own scratch files.
func (t *Test) perRunEnv(label string) (words []string) {
	for _, name := range []string{"TMPDIR", "TEST_TMPDIR", "HOME", "TEST_UNDECLARED_OUTPUTS_DIR"} {
		if _, declared := t.Env[name]; !declared && !slices.Contains(t.Inherit, name) {
			words = append(words, `"`+name+`=$TMPDIR"`)
		}
	}
	if t.Shards > 1 {
		for _, prefix := range []string{"TEST_", "GTEST_"} {
			words = append(words,
				fmt.Sprint(prefix, "TOTAL_SHARDS=", t.Shards),
				prefix+"SHARD_INDEX=$shard",
				`"`+prefix+`SHARD_STATUS_FILE=$TMPDIR/.shard-status"`,
			)
		}
	}
	return append(words,
		`"XML_OUTPUT_FILE=$TMPDIR/.test.xml"`,
		`"TEST_PREMATURE_EXIT_FILE=`+prematureExitFile+`"`,
		runner.Quote("TEST_TARGET="+label),
		runner.Quote("TEST_BINARY="+t.Binary),
	)
}

// declaredEnv returns, as shell words, the variables of the test's env and env_inherit attributes.
func (t *Test) declaredEnv() (words []string) {
	for _, name := range slices.Sorted(maps.Keys(t.Env)) {
		words = append(words, runner.Quote(name+"="+t.Env[name]))
	}
	for _, name := range t.Inherit {
		if shellName.MatchString(name) {
			words = append(words, inherit(name))
		}
	}
	return words
}

// inherit returns a shell word that passes a variable on to env, if it is set.
func inherit(name string) string { return fmt.Sprintf(`${%s+"%[1]s=$%[1]s"}`, name) }

// launchScript runs its arguments with the test's libraries on LD_LIBRARY_PATH. A hybrid is not where
// the test's executable is, so its relative run path does not find them.
func (t *Test) launchScript() string {
	const prepend = `export LD_LIBRARY_PATH="$PWD"/%s"${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"; `
	script := ""
	for _, dir := range slices.Backward(t.LibraryDirs) {
		script += fmt.Sprintf(prepend, shell.Join(dir))
	}
	return script + `exec "$0" "$@"`
}

var shellName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
