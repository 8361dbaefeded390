package program

// A Fortran file can be compiled only after those that define the modules that it uses. gfortran's -M
// needs the very .mod files whose order is in question, so the statements that matter are read here.

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/sz/internal/support/driverargs"
)

// Fortran is in fixed or free form. A capital in the extension asks for the preprocessor.
var Fortran = &Language{
	Name:   "Fortran",
	Form:   Source,
	OnlyBy: "gfortran",
	Extensions: strings.Fields(
		".f .for .ftn .fpp .f90 .f95 .f03 .f08 .F .FOR .FTN .FPP .F90 .F95 .F03 .F08"),
	forcedBy: []string{"f77", "f77-cpp-input", "f95", "f95-cpp-input"},
}

// A FortranDialect says how gfortran reads a file, and those that it includes.
type FortranDialect struct {
	IsFixed, IsPreprocessed bool
	// Columns is where a line in fixed form ends, or 0 if nowhere.
	Columns int
}

// DialectOf goes by a file's extension, and then by the flags.
func DialectOf(path string, flags []string) FortranDialect {
	extension := filepath.Ext(path)
	lower := strings.ToLower(extension)
	d := FortranDialect{
		IsFixed:        slices.Contains([]string{".f", ".for", ".ftn", ".fpp"}, lower),
		IsPreprocessed: extension != lower || lower == ".fpp",
		Columns:        72,
	}
	for _, option := range driverargs.Split(flags) {
		if language, ok := strings.CutPrefix(strings.Join(option, ""), "-x"); ok && language != "none" {
			d.IsFixed = d.IsFixed || strings.HasPrefix(language, "f77")
			d.IsPreprocessed = strings.HasSuffix(language, "-cpp-input")
		}
	}
	for _, flag := range flags {
		switch length, isLength := strings.CutPrefix(flag, "-ffixed-line-length-"); {
		case isLength:
			d.Columns, _ = strconv.Atoi(length) // "none" gives 0
		case flag == "-ffixed-form" || flag == "-ffree-form":
			d.IsFixed = flag == "-ffixed-form"
		case flag == "-cpp" || flag == "-nocpp":
			d.IsPreprocessed = flag == "-cpp"
		}
	}
	return d
}

// An Outline is what a Fortran text has to do with other files.
type Outline struct {
	// Defines and Uses name modules in lower case, as their files do. A submodule is ancestor@name.
	Defines, Uses []string
	// Includes are the operands of INCLUDE lines.
	Includes []string
}

var (
	includeLine = regexp.MustCompile(`(?i)^\s*(?:[!c*]\$\s)?\s*i *n *c *l *u *d *e\s*(?:'([^']+)'|"([^"]+)")`)
	// moduleProcedure must be ruled out while a statement has its blanks. The others match it without them.
	moduleProcedure    = regexp.MustCompile(`^[\s\d]*module\s+(?:procedure|subroutine|function)\s+\w`)
	moduleStatement    = regexp.MustCompile(`^\d*module([a-z][\w$]*)$`)
	submoduleStatement = regexp.MustCompile(`^\d*submodule\(([\w$]+)(:[\w$]+)?\)([\w$]+)$`)
	useStatement       = regexp.MustCompile(`^\d*use(?:,non_intrinsic)?(?:::)?([a-z][\w$]*)(?:,.*)?$`)
)

// Outline reads a text that needs no more preprocessing. Lines that only OpenMP compiles count too.
func (d FortranDialect) Outline(text []byte) (o Outline) {
	var joined strings.Builder
	var r lineReader
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		line = strings.TrimRight(line, "\r\n")
		if match := includeLine.FindStringSubmatch(line); match != nil {
			o.Includes = append(o.Includes, match[1]+match[2])
		} else if d.IsFixed {
			joined.WriteString(r.fixed(line, d.Columns))
		} else {
			joined.WriteString(r.free(line))
		}
	}
	for statement := range strings.SplitSeq(strings.ToLower(joined.String()), ";") {
		if strings.Contains(statement, "use") || strings.Contains(statement, "module") || d.IsFixed {
			o.add(statement)
		}
	}
	return o
}

func (o *Outline) add(statement string) {
	packed := strings.Join(strings.Fields(statement), "")
	if match := useStatement.FindStringSubmatch(packed); match != nil {
		o.Uses = append(o.Uses, match[1])
	}
	if match := moduleStatement.FindStringSubmatch(packed); match != nil && !moduleProcedure.MatchString(statement) {
		o.Defines = append(o.Defines, match[1])
	}
	if match := submoduleStatement.FindStringSubmatch(packed); match != nil {
		o.Uses = append(o.Uses, match[1]+strings.Replace(match[2], ":", "@", 1))
		o.Defines = append(o.Defines, match[1]+"@"+match[3])
	}
}

// A lineReader returns each line's code, after a semicolon if it starts a statement.
type lineReader struct {
	// quote is the delimiter of a string that is still open.
	quote rune
	// continues is set after a line in free form that ends in an ampersand.
	continues bool
}

func (r *lineReader) free(line string) string {
	line = strings.TrimPrefix(strings.TrimSpace(line), "!$ ")
	if line == "" || line[0] == '!' || line[0] == '#' {
		return ""
	}
	start := " "
	if rest, ok := strings.CutPrefix(line, "&"); ok {
		start, line = "", rest
	}
	if !r.continues {
		start = r.begin()
	}
	code := r.code(line)
	r.continues = strings.HasSuffix(strings.TrimSpace(code), "&") || r.quote != 0 && strings.HasSuffix(line, "&")
	return start + strings.TrimSuffix(strings.TrimRight(code, " \t"), "&")
}

// tabbedLine matches the start of a line in DEC's form, where a digit after the tab continues a statement.
var tabbedLine = regexp.MustCompile(`^[ \d]{0,5}\t([1-9]?)`)

func (r *lineReader) fixed(line string, columns int) string {
	const margin = 6
	if len(line) > 2 && line[1:3] == "$ " {
		line = "  " + line[2:]
	}
	if match := tabbedLine.FindStringSubmatch(line); match != nil {
		line = strings.Repeat(" ", margin-len(match[1])) + match[1] + line[len(match[0]):]
	}
	if columns > 0 {
		line = line[:min(columns, len(line))]
	}
	first := strings.IndexFunc(line, func(char rune) bool { return char != ' ' })
	if len(line) <= margin || first < 0 || strings.ContainsAny(line[:1], "cC*#") || line[first] == '!' && first != 5 {
		return ""
	}
	start := ""
	if mark := line[margin-1]; mark == ' ' || mark == '0' {
		start = r.begin()
	}
	return start + r.code(line[margin:])
}

func (r *lineReader) begin() string {
	r.quote = 0
	return ";"
}

// code drops a line's comment, and what its strings hold.
func (r *lineReader) code(line string) string {
	var code strings.Builder
	for _, char := range line {
		switch {
		case char == r.quote:
			r.quote = 0
		case r.quote != 0:
			continue
		case char == '!':
			return code.String()
		case char == '"' || char == '\'':
			r.quote = char
		}
		code.WriteRune(char)
	}
	return code.String()
}
