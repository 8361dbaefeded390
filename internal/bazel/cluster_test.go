package bazel

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/sz/internal/search/runner"
)

// fakeBazel gives each probe the next of its answers: a run, "lost" for no event, or "stale" for
// the log of an earlier attempt. The tests of endtoend use the real one.
const fakeBazel = `
for arg; do
  case $arg in
    --build_event_json_file=*) events=${arg#*=} ;;
    //*)
      name=${arg#*:}
      answer=$(head -n1 "$name") && sed -i 1d "$name"
      token=$(sed 's/.*"Token":"\([^"]*\)".*/\1/' "szbisect_probes/$name.json")
      case $answer in lost | '') continue ;; stale) token=sz-old answer='{"status": 1}' ;; esac
      printf 'noise\n%s %s\n' "$token" "$answer" >"$name.log"
      printf '{"id": {"testResult": {"label": "%s"}}, "testResult": {"testActionOutput": [{"name": "test.log", "uri": "file://%s"}]}}\n' \
        "$arg" "$PWD/$name.log" >>"$events" ;;
  esac
done
exit $STATUS`

func TestOnlyReportsCount(t *testing.T) {
	firstPause = 0
	const passes, fails, killed = `{}`, `{"status": 1}`, `{"status": 137}`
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
			target := &Target{Manifest: &Manifest{Test: &Test{}}, client: &client{command: []string{"sh", "-c", fakeBazel}, dir: dir, env: env}}
			cluster, err := target.NewCluster(dir)
			for i, answers := range c.answers {
				err = errors.Join(err, os.WriteFile(filepath.Join(dir, fmt.Sprint("probe_", i)), []byte(strings.Join(answers, "\n")), 0o666))
			}
			if err != nil {
				t.Fatal(err)
			}
			got := map[int]int{}
			err = cluster.Run(t.Context(), make([]Probe, len(c.answers)), func(i int, run *runner.Run) error {
				got[i] = run.Status
				return nil
			})
			if !maps.Equal(got, maps.Collect(slices.All(c.want))) || (err == nil) != (c.err == "") || !strings.Contains(fmt.Sprint(err), c.err) {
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

func TestReproductionHoldsNoKey(t *testing.T) {
	flags := strings.Fields("--remote_header=key=1 -c opt --bes_header key=2 --@sz//:exclude=f --@sz//:bad=llc")
	target := &Target{Manifest: &Manifest{Label: "//a:b"}, client: &client{flags: flags}, args: []string{"x y"}, runner: "qemu-i386"}
	const want = "bazel test //a:b -c opt --@sz//:bad=llc --@sz//:include_data=g '--test_arg=x y' --run_under=qemu-i386"
	if got := target.Reproduction([]string{"-include-data", "g"}); got != want {
		t.Errorf("got %s", got)
	}
}
