// Szcheck finds machine code that breaks its machine's rules. docs/reference/szcheck.md is its manual.
package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"example.com/sz/internal/support/ar"
	"example.com/sz/internal/support/outfile"
	"example.com/sz/szcheck"
)

const usage = `Usage: szcheck [FLAGS] FILE...

Checks Hexagon's packets in assembly text, objects, archives and executables, and holds i386 ELF files to the rules of
Native Client's sandbox. It runs nothing. "-" is standard input.
It exits with 1 if code breaks a rule, and with 2 if a file cannot be checked.

`

// The exit statuses. The highest of the files' is the command's.
const (
	statusLegal = iota
	statusViolation
	statusError
)

const reportVersion = 1

type report struct {
	Version int          `json:"version"`
	Files   []fileReport `json:"files"`
}

// A fileReport has a result or an error.
type fileReport struct {
	File string `json:"file"`
	*szcheck.Result
	Error string `json:"error,omitempty"`
}

type options struct {
	szcheck.Options
	json   string
	strict bool
	files  []string
}

func main() {
	status, err := run(os.Args[1:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "szcheck:", err)
		status = statusError
	}
	os.Exit(status)
}

func (o *options) flagSet() *flag.FlagSet {
	set := flag.NewFlagSet("szcheck", flag.ContinueOnError)
	set.SetOutput(io.Discard)
	set.StringVar(&o.CPU, "mcpu", "", "the processor's `name`, hexagonv60 to hexagonv68; by default the file's own")
	set.StringVar(&o.json, "json", "", "write the report to `file`, or with - to standard output")
	set.BoolVar(&o.RelaxNewValues, "relax-nv-checks", false,
		"allow a new value whose producer's predicate is not known to match")
	set.BoolVar(&o.strict, "strict", false, "exit with 1 also for a warning or an unchecked instruction")
	return set
}

// parse takes flags before and after the files.
func (o *options) parse(set *flag.FlagSet, args []string) error {
	for len(args) > 0 {
		if err := set.Parse(args); err != nil {
			return err
		}
		rest := set.Args()
		if taken := len(args) - len(rest); len(rest) == 0 || taken > 0 && args[taken-1] == "--" {
			o.files = append(o.files, rest...)
			break
		}
		o.files = append(o.files, rest[0])
		args = rest[1:]
	}
	if len(o.files) == 0 {
		return errors.New("no file to check")
	}
	return nil
}

func run(args []string) (int, error) {
	var o options
	set := o.flagSet()
	if err := o.parse(set, args); errors.Is(err, flag.ErrHelp) {
		fmt.Print(usage)
		set.SetOutput(os.Stdout)
		set.PrintDefaults()
		return statusLegal, nil
	} else if err != nil {
		return statusError, fmt.Errorf("%w; see szcheck -help", err)
	}
	out := bufio.NewWriter(os.Stdout)
	if o.json == "-" {
		out.Reset(os.Stderr)
	} else if o.json != "" {
		if err := outfile.Check(o.json, o.files); err != nil {
			return statusError, err
		}
	}
	status := statusLegal
	all := report{Version: reportVersion}
	for _, name := range o.files {
		for _, file := range check(name, o.Options) {
			all.Files = append(all.Files, file)
			status = max(status, file.show(out, o.strict))
			if err := out.Flush(); err != nil {
				return statusError, err
			}
		}
	}
	return status, all.write(o.json)
}

func (r *report) write(path string) error {
	switch path {
	case "":
		return nil
	case "-":
		encoder := json.NewEncoder(os.Stdout)
		encoder.SetIndent("", "  ")
		return encoder.Encode(r)
	}
	return outfile.WriteJSON(path, r)
}

func read(name string) ([]byte, error) {
	if name == "-" {
		return io.ReadAll(os.Stdin)
	}
	return os.ReadFile(name)
}

// check returns the report of a file, or one for each object of an archive.
func check(name string, options szcheck.Options) (files []fileReport) {
	contents, err := read(name)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return []fileReport{{File: name, Error: err.Error()}}
	}
	if !ar.Is(contents) {
		return []fileReport{checkContents(name, contents, options)}
	}
	objects, err := ar.Objects(contents, filepath.Dir(name))
	if err == nil && len(objects) == 0 {
		err = errors.New("the archive has no objects")
	}
	if err != nil {
		return []fileReport{{File: name, Error: err.Error()}}
	}
	for _, o := range objects {
		files = append(files, checkContents(name+"("+o.Name+")", o.Data, options))
	}
	return files
}

func checkContents(name string, contents []byte, options szcheck.Options) fileReport {
	result, err := szcheck.Check(contents, options)
	if err != nil {
		return fileReport{File: name, Error: err.Error()}
	}
	return fileReport{File: name, Result: result}
}

// show prints a file's findings, one to a line, and returns its status.
func (r *fileReport) show(out io.Writer, strict bool) int {
	if r.Result == nil {
		fmt.Fprintf(os.Stderr, "szcheck: %s: %s\n", r.File, r.Error)
		return statusError
	}
	status := statusLegal
	for _, f := range r.Findings {
		if f.Severity == szcheck.Error || strict {
			status = statusViolation
		}
		place, function := fmt.Sprintf("%s:%s+%#x", r.File, f.Function, f.Offset), ""
		if f.Line > 0 {
			place = fmt.Sprintf("%s:%d", r.File, f.Line)
			if f.Function != "" {
				function = " in " + f.Function
			}
		}
		if f.SourceFile != "" {
			place = fmt.Sprintf("%s:%d", f.SourceFile, f.SourceLine)
		}
		label := string(f.Severity)
		if f.Severity == szcheck.Unchecked {
			label = "warning: unchecked"
		}
		fmt.Fprintf(out, "%s: %s: %s [%s]%s: { %s }\n",
			place, label, f.Message, f.Rule, function, strings.Join(f.Instructions, "; "))
	}
	return status
}
