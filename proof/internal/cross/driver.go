package cross

import (
	_ "embed"
	"encoding/binary"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"example.com/sz/proof/internal/rig"
)

//go:embed driver/driver.c
var driverSource string

// driverObject compiles the driver, with a table for the functions of a full batch.
func driverObject(target rig.Target) (string, error) {
	dir, err := rig.Cached("driver", []any{driverSource, batchSize, target}, func(dir string) error {
		var cases strings.Builder
		for i := range batchSize {
			fmt.Fprintf(&cases, "X(%d)\n", i)
		}
		if err := rig.Write(dir, "cases.h", cases.String()); err != nil {
			return err
		}
		if err := rig.Write(dir, "driver.c", driverSource); err != nil {
			return err
		}
		return rig.Run(dir, target.Clang(19, "-O1", "-fPIC", "-c", "driver.c")...)
	})
	return filepath.Join(dir, "driver.o"), err
}

var undefinedSymbol = regexp.MustCompile(`undefined symbol: (\w+)`)

// execute links the objects with the driver, and gives each case its verdict.
func (b Batch) execute(scratch string, objects []string, runs []*caseRun) error {
	if len(runs) == 0 {
		return nil
	}
	driver, err := driverObject(b.Target)
	if err != nil {
		return err
	}
	// A case that calls a missing function then fails alone, when it runs.
	flags := []string{"-Wl,--warn-unresolved-symbols,--error-limit=0"}
	inputs := slices.Concat(objects, []string{driver})
	warnings, err := b.Target.Link(scratch, "driver", flags, inputs...)
	if missing := undefinedSymbol.FindAllStringSubmatch(warnings, -1); missing != nil && b.Target.IsARM32() {
		// There lld would just skip the call.
		for _, match := range missing {
			inputs = append(inputs, "--defsym="+match[1]+"=abort")
		}
		_, err = b.Target.Link(scratch, "driver", flags, inputs...)
	}
	if err != nil {
		return err
	}

	var requests []byte
	byIndex := map[int]*caseRun{}
	rowsByIndex := map[int][][]byte{}
	for _, r := range runs {
		rows := r.rows(r.Name)
		if len(rows) == 0 {
			r.decide(rig.Failed, "the case has no valid operands")
		}
		byIndex[r.index] = r
		rowsByIndex[r.index] = rows
		requests = r.appendRequest(requests, rows)
	}

	events, _, runErr := rig.Command{Dir: scratch, Args: b.Target.Run("./driver"), Stdin: requests}.Run()
	for line := range strings.Lines(events) {
		e, err := parseEvent(line)
		r := byIndex[e.index]
		if err != nil || r == nil {
			return fmt.Errorf("the driver printed %q", line)
		}
		if r.verdict != "" {
			continue
		}
		if err := r.observe(e, rowsByIndex[e.index][e.row]); err != nil {
			return err
		}
		if e.kind == "died" {
			r.detail += missingSymbols(warnings, e.index)
		}
	}
	return runErr
}

// appendRequest appends a case's input to the driver: a struct request, and then the rows.
func (r *caseRun) appendRequest(requests []byte, rows [][]byte) []byte {
	for _, field := range []int{r.index, r.rowSize(), r.Out.Size, len(rows)} {
		requests = binary.LittleEndian.AppendUint32(requests, uint32(field))
	}
	for _, row := range rows {
		requests = append(requests, row...)
	}
	return requests
}

// event is a line of the driver's output. driver.c gives the format.
type event struct {
	index, pairing, row int
	// kind is done, died or differs, and detail is the rest of the line.
	kind, detail string
}

func parseEvent(line string) (event, error) {
	var e event
	if _, err := fmt.Sscan(line, &e.index, &e.pairing, &e.row, &e.kind); err != nil {
		return e, err
	}
	_, rest, _ := strings.Cut(line, e.kind)
	e.detail = strings.TrimSpace(rest)
	return e, nil
}

// A pairing says which compiler made the function that the driver calls, and which made its peer.
var pairings = []string{
	llcAlone: "llc alone",
	"szc's function, calling llc's",
	"llc's function, calling szc's",
	"szc's function, calling szc's",
}

const llcAlone = 0

// observe takes in an event of this case. The row is the input that the event names.
func (r *caseRun) observe(e event, row []byte) error {
	r.ran = true
	prefix := ""
	if strings.Contains(r.Text, "@FN.peer") {
		prefix = pairings[e.pairing] + ": "
	}
	switch e.kind {
	case "done":
		if r.llcError != "" {
			r.decide(rig.LLCWrong, "szc is exact where llc is not: "+r.llcError)
		} else {
			r.decide(rig.Passed, "")
		}
	case "died":
		verdict := rig.Failed
		if e.pairing == llcAlone {
			verdict = rig.NoVerdict
		}
		r.decide(verdict, prefix+e.detail+"\n"+r.operands(row))
	default:
		var theirs, ours []byte
		if _, err := fmt.Sscanf(e.detail, "%x %x", &theirs, &ours); err != nil {
			return err
		}
		difference := r.difference(row, theirs, ours)
		switch {
		case difference == "": // the bytes differ, but both are right
		case !r.echoes(row, theirs):
			r.decide(rig.LLCWrong, "llc alone loses a value: "+difference)
		case r.matchesModel(row, theirs, ours) && !r.matchesModel(row, theirs, theirs):
			r.llcError = difference // szc may yet be wrong on another row
		default:
			r.decide(rig.Failed, prefix+"wrong "+difference)
		}
	}
	return nil
}

// missingSymbols picks the linker's warnings that concern a case.
func missingSymbols(warnings string, index int) string {
	var missing string
	for warning := range strings.SplitSeq(warnings, "warning: ") {
		if strings.Contains(warning, fmt.Sprintf("t%d)", index)) {
			first, _, _ := strings.Cut(warning, "\n")
			missing += first + "\n"
		}
	}
	return missing
}
