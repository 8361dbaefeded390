package bazel

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"example.com/sz/internal/program"
)

func TestFilesAreLinkedAsTheyWouldBeLoaded(t *testing.T) {
	dir := t.TempDir()
	file := func(name, library, source string) program.PlannedFile {
		object := filepath.Join(dir, name)
		cmd := exec.Command("cc", "-c", "-xc", "-", "-o", object)
		cmd.Stdin = strings.NewReader(source)
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return program.PlannedFile{Name: name, Library: library, Bad: program.Products{Plain: object}}
	}
	test := file("test", "", "int main, twin;")
	a1 := file("a1", "a", "int a1;")
	a2 := file("a2", "a", "__attribute__((weak)) int main;")
	b := file("b", "b", "int b;")
	main := file("main", "m", "int main;")
	hidden := file("hidden", "h", `__attribute__((visibility("hidden"))) int twin;`)
	member := hidden
	member.Optional = true
	for _, c := range []struct {
		files []program.PlannedFile
		want  string
	}{
		{[]program.PlannedFile{test, a1, a2, b}, "[b a1 a2 test] [] <nil>"},
		{[]program.PlannedFile{test, main, b}, "[b test main] [" + firstDefinitionWins + "] <nil>"},
		{[]program.PlannedFile{test, member}, "[hidden test] [] <nil>"},
		{[]program.PlannedFile{test, hidden}, "[] [] test and hidden each have a twin"},
	} {
		ordered, flags, err := orderAsLoaded(c.files)
		var names []string
		for _, f := range ordered {
			names = append(names, f.Name)
		}
		if got := fmt.Sprint(names, flags, err); !strings.HasPrefix(got, c.want) {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}
