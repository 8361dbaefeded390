package calls

// The two hybrids of the report have no counter, so there gdb counts, at a breakpoint. That is slow, and sees only a
// process that gdb has started. But the script needs nothing else, and the run can be repeated or recorded.

import (
	"bytes"
	"cmp"
	"debug/elf"
	_ "embed"
	"os"
	"path/filepath"
	"strings"
	"text/template"

	"example.com/sz/internal/search/rerun"
	"example.com/sz/internal/support/shell"
)

//go:embed hybrids.gdb.tmpl
var hybridsText string

var hybridsScript = template.Must(template.New("").Parse(hybridsText))

// WriteHybridsScript writes one that stops two executables at a call of a function, if there can be one.
// Their paths are absolute.
func (d Dir) WriteHybridsScript(test rerun.Test, good, bad, symbol string, call uint64) error {
	arguments := shell.Join(test.Args...) + " <" + shell.Join(cmp.Or(test.Stdin, os.DevNull))
	goodOffset, hasGood := offsetFromStart(good, symbol)
	badOffset, hasBad := offsetFromStart(bad, symbol)
	isDirect := test.Command == "" && test.Install == "" && len(test.Runner) == 0
	if !isDirect || !hasGood || !hasBad || strings.Contains(arguments+good+test.Dir, "\n") {
		return nil
	}
	var text bytes.Buffer
	err := hybridsScript.Execute(&text, map[string]any{
		"Symbol":     symbol,
		"Call":       call,
		"Dir":        test.Dir,
		"Arguments":  arguments,
		"Good":       shell.Join(good),
		"Bad":        shell.Join(bad),
		"GoodOffset": goodOffset,
		"BadOffset":  badOffset,
	})
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(string(d), "hybrids.gdb"), text.Bytes(), 0o666)
}

// offsetFromStart returns a function's distance from _start. Its name would not do for gdb, since a hybrid also
// holds the body that has lost. The one that has won is global, or has a promoted name.
func offsetFromStart(executable, symbol string) (offset int64, ok bool) {
	file, err := elf.Open(executable)
	if err != nil {
		return 0, false
	}
	defer func() { _ = file.Close() }()
	symbols, _ := file.Symbols() // a stripped one has none
	winners := map[uint64]bool{}
	var start uint64
	for _, s := range symbols {
		isGlobal := elf.ST_BIND(s.Info) != elf.STB_LOCAL || elf.ST_VISIBILITY(s.Other) == elf.STV_HIDDEN
		if s.Name == "_start" {
			start = s.Value
		}
		if s.Name == symbol && isGlobal || strings.HasPrefix(s.Name, symbol+".sz.") {
			winners[s.Value] = true
			offset = int64(s.Value)
		}
	}
	return offset - int64(start), start != 0 && len(winners) == 1
}
