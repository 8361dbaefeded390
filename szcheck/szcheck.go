// Package szcheck finds machine code that breaks its machine's rules, without running it.
//
// It has the rules for Hexagon's packets, which docs/reference/szcheck.md lists, and those of Native Client's sandbox
// on x86-32, which docs/reference/sandbox.md does.
package szcheck

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io"

	"example.com/sz/internal/support/ar"
	"example.com/sz/szcheck/internal/finding"
	"example.com/sz/szcheck/internal/hexagon"
	"example.com/sz/szcheck/internal/nacl"
)

// Options adjust the rules. The zero value is the default.
type Options struct {
	// CPU is a processor, such as "hexagonv67". By default it is the one that the file names.
	CPU string
	// RelaxNewValues lets a new value have a producer whose predicate is not known to match its consumer's.
	RelaxNewValues bool
}

// A Severity says what a Finding means for the code.
type Severity string

// The severities.
const (
	Error     Severity = finding.Error     // it breaks a rule
	Warning   Severity = finding.Warning   // it is legal, but unlikely to be meant
	Unchecked Severity = finding.Unchecked // it is unknown, and may be either
)

// A Finding is about one place in a file.
type Finding struct {
	Severity Severity `json:"severity"`
	// Rule is a short name, such as "double-write".
	Rule string `json:"rule"`
	// Line counts from 1 in text, and is 0 in an ELF file.
	Line int `json:"line,omitempty"`
	// SourceFile and SourceLine are where the C preprocessor took Line from, if the text has its line markers.
	SourceFile string `json:"source_file,omitempty"`
	SourceLine int    `json:"source_line,omitempty"`
	// Function is the function or label that the code follows. In an ELF file it is the section if there is none.
	Function string `json:"function,omitempty"`
	// Offset is the number of bytes from Function, in an ELF file.
	Offset uint64 `json:"offset"`
	// Register is the one that the rule is about, if any.
	Register string `json:"register,omitempty"`
	// Message is for people, and its words may change.
	Message      string   `json:"message"`
	Instructions []string `json:"instructions,omitempty"`
}

// A Result is the verdict on a file.
type Result struct {
	// CPU is the processor whose rules were applied.
	CPU string `json:"cpu"`
	// Instructions is how many were read and known.
	Instructions int `json:"instructions"`
	// Findings are in the order of the file.
	Findings []Finding `json:"findings"`
}

// elfRules has the set of rules for each machine.
var elfRules = map[elf.Machine]func(*elf.File, []byte, finding.Options) (finding.Result, error){
	elf.EM_QDSP6: hexagon.CheckELF,
	elf.EM_386:   nacl.CheckELF,
}

// Check checks the contents of an ELF file, or else of Hexagon's assembly text. An error means that the file is
// damaged, or that there are no rules for it. Check may be called from several goroutines at once.
func Check(contents []byte, options Options) (*Result, error) {
	found, err := apply(contents, finding.Options(options))
	if err != nil {
		return nil, err
	}
	result := &Result{CPU: found.CPU, Instructions: found.Instructions, Findings: make([]Finding, len(found.Findings))}
	for i, f := range found.Findings {
		result.Findings[i] = Finding{
			Severity: Severity(f.Severity), Rule: f.Rule, Line: f.Line, Function: f.Function, Offset: f.Offset,
			Register: f.Register, Message: f.Message, Instructions: f.Instructions,
			SourceFile: f.Source.File, SourceLine: f.Source.Line,
		}
	}
	return result, nil
}

func apply(contents []byte, options finding.Options) (finding.Result, error) {
	switch {
	case bytes.HasPrefix(contents, []byte(elf.ELFMAG)):
		return applyToELF(contents, options)
	case ar.Is(contents):
		return finding.Result{}, errors.New("it is an archive; check its members")
	case bytes.HasPrefix(contents, []byte("#!/")):
		return finding.Result{}, errors.New("it is a script; in a search, {} is the executable only without -runner")
	case bytes.IndexByte(contents, 0) >= 0, len(contents) > 0 && contents[0] == elf.ELFMAG[0]:
		return finding.Result{}, errors.New("it is neither ELF nor assembly text")
	}
	return hexagon.CheckText(string(contents), options)
}

func applyToELF(contents []byte, options finding.Options) (finding.Result, error) {
	file, err := elf.NewFile(bytes.NewReader(contents))
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return finding.Result{}, errors.New("damaged ELF file: it is cut short")
	}
	if err != nil {
		return finding.Result{}, fmt.Errorf("damaged ELF file: %w", err)
	}
	rules := elfRules[file.Machine]
	if rules == nil {
		return finding.Result{}, fmt.Errorf("there are no rules for its machine, %v", file.Machine)
	}
	return rules(file, contents, options)
}
