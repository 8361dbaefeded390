package reduce

// This file keeps the smallest candidate so far, for judges that run at once.

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
)

// keepIfSmaller replaces a file, or makes it.
func keepIfSmaller(path string, candidate []byte) error {
	unlock, err := lock(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer unlock()
	best, err := os.ReadFile(path)
	order := cmp.Compare(countCharacters(candidate), countCharacters(best))
	if filepath.Ext(path) == ".ll" { // naming the values makes IR longer, but no larger
		order = cmp.Or(cmp.Compare(countLines(candidate), countLines(best)), order)
	}
	if err == nil && order >= 0 {
		return nil
	}
	if err == nil && isPreprocessedC(path) {
		candidate = reflow(candidate)
	}
	if err == nil && filepath.Ext(path) == ".rs" {
		candidate = reflowRust(candidate)
	}
	return renameio.WriteFile(path, candidate, 0o666)
}

func isPreprocessedC(name string) bool {
	return filepath.Ext(name) == ".i" || filepath.Ext(name) == ".ii"
}

// countLines leaves out the blank ones.
func countLines(text []byte) (count int) {
	for line := range bytes.Lines(text) {
		if len(bytes.TrimSpace(line)) > 0 {
			count++
		}
	}
	return count
}

// countCharacters leaves out white space.
func countCharacters(text []byte) int { return len(bytes.Join(bytes.Fields(text), nil)) }

// reflow gives each statement a line, since C-Vise joins them as it works. It changes only white space.
func reflow(text []byte) []byte {
	if bytes.Contains(text, []byte(`R"`)) { // a raw string may hold anything
		return text
	}
	s := parseSource(text)
	var breaks []edit
	depth := 0
	for i := 0; i+1 < len(s); i++ {
		if s.at(i) == "(" {
			i = s.after(i) - 1
		}
		if s.at(i) == "{" {
			depth++
		}
		if s.at(i+1) == "}" {
			depth--
		}
		endsLine := s.at(i) == ";" || s.at(i) == "{" || s.at(i) == "}" && s.at(i+1) != ";" || s.at(i+1) == "}"
		if endsLine && i+1 < len(s) && !bytes.Contains(text[s[i].to:s[i+1].from], []byte("#")) {
			breaks = append(breaks, edit{s[i].to, s[i+1].from, "\n" + strings.Repeat("  ", max(depth, 0))})
		}
	}
	return bytes.TrimLeft(apply(text, breaks, nil), " \n")
}
