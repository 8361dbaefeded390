package bazel

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/sz/internal/search/runner"
)

// testdataPath returns an absolute path, for a command that runs in another directory.
func testdataPath(t *testing.T, name string) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func TestOnlyReportsCount(t *testing.T) {
	firstPause = 0
	fakeBazel := testdataPath(t, "fake_bazel.sh")
	const (
		passes = `{}`
		fails  = `{"status": 1}`
		killed = `{"status": 137}`
	)
	for _, c := range []struct {
		name    string
		status  int
		answers [][]string
		want    []int
		err     string
	}{
		{"lost", 34, [][]string{{fails}, {"lost", "stale", passes}}, []int{1, 0}, ""},
		{"killed once or always", 0, [][]string{{killed, passes}, {killed, killed}}, []int{0, 137}, ""},
		{"never back", 34, [][]string{{passes}, {}}, []int{0}, "giving up"},
		{"a wrong flag", 2, [][]string{{"lost", passes}}, nil, "cannot run"},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := t.TempDir()
			env := append(os.Environ(), fmt.Sprint("STATUS=", c.status))
			target := &Target{
				Manifest: &Manifest{Test: &Test{}},
				client:   &client{command: []string{"sh", fakeBazel}, dir: dir, env: env},
			}
			cluster, err := target.NewCluster(dir)
			if err != nil {
				t.Fatal(err)
			}
			for i, answers := range c.answers {
				text := strings.Join(answers, "\n")
				if err := os.WriteFile(filepath.Join(dir, probeName(i)), []byte(text), 0o666); err != nil {
					t.Fatal(err)
				}
			}
			got := map[int]int{}
			err = cluster.Run(t.Context(), make([]Probe, len(c.answers)), func(i int, run *runner.Run) error {
				got[i] = run.Status
				return nil
			})
			rightRuns := maps.Equal(got, maps.Collect(slices.All(c.want)))
			rightError := (err == nil) == (c.err == "") && strings.Contains(fmt.Sprint(err), c.err)
			if !rightRuns || !rightError {
				t.Errorf("got %v, %v; want %v, %q", got, err, c.want, c.err)
			}
		})
	}
}

func TestASelectionIsSmall(t *testing.T) {
	set := []int{99_999}
	for n := range 50_000 {
		set = append(set, n)
	}
	if got, _ := json.Marshal(spansOf(set)); string(got) != "[[0,50000],[99999,100000]]" {
		t.Errorf("got %.100s", got)
	}
}

func TestReproductionGivesACopyWhatItLacks(t *testing.T) {
	test := &Test{Label: "@@//a:bisect.hybrid", Args: []string{"own"}, Shards: 3}
	target := &Target{Manifest: &Manifest{Label: "//a:b", IsCopy: true, Test: test}, args: []string{"more"}}
	const want = "bazel test //a:bisect.hybrid --test_sharding_strategy=forced=3 --@sz//:include=f " +
		"--test_arg=own --test_arg=more"
	if got := target.Reproduction([]string{"-include", "f"}); got != want {
		t.Errorf("got %s", got)
	}
}

func TestReproductionHoldsNoKey(t *testing.T) {
	flags := strings.Fields("--remote_header=key=1 -c opt --bes_header key=2 --@sz//:exclude=f --@sz//:bad=llc")
	target := &Target{
		Manifest: &Manifest{Label: "//a:b"},
		client:   &client{flags: flags},
		args:     []string{"x y"},
		runner:   "qemu-i386",
	}
	const want = "bazel test //a:b -c opt --@sz//:bad=llc --@sz//:include_data=g '--test_arg=x y' --run_under=qemu-i386"
	if got := target.Reproduction([]string{"-include-data", "g"}); got != want {
		t.Errorf("got %s", got)
	}
}
