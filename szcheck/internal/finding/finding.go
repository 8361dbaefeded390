// Package finding holds what every set of rules takes and gives.
package finding

// Options mirror szcheck.Options.
type Options struct {
	CPU            string
	RelaxNewValues bool
}

// The severities.
const (
	Error     = "error"
	Warning   = "warning"
	Unchecked = "unchecked"
)

// A Place is a line of text, or an offset in a function of an ELF file.
type Place struct {
	Line     int
	Function string
	Offset   uint64
}

// A Source is where the C preprocessor took a line from.
type Source struct {
	File string
	Line int
}

// A Finding is a broken rule, or code that could not be checked.
type Finding struct {
	Place
	Source       Source
	Severity     string
	Rule         string
	Register     string
	Message      string
	Instructions []string
}

// A Result is all that was found in one file.
type Result struct {
	CPU          string
	Instructions int
	Findings     []Finding
}
