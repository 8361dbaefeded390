package cross

import (
	_ "embed"
	"encoding/binary"
	"fmt"
	"path/filepath"
	"strings"

	"example.com/sz/proof/internal/rig"
)

//go:embed driver/driver.c
var driverSource string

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

// execute links the objects with the driver, and gives each trial its verdict.
func (b Batch) execute(scratch string, objects []string, trials []*trial) error {
	if len(trials) == 0 {
		return nil
	}
	driver, err := driverObject(b.Target)
	if err != nil {
		return err
	}
	// A case that calls a missing function then fails alone, when it runs.
	warnings, err := b.Target.Link(scratch, "driver", []string{"-Wl,--warn-unresolved-symbols,--error-limit=0"}, append(objects, driver)...)
	if err != nil {
		return err
	}
	var requests []byte
	byIndex, rows := map[int]*trial{}, map[int][][]byte{}
	for _, t := range trials {
		byIndex[t.index], rows[t.index] = t, t.rows(t.Name)
		if len(rows[t.index]) == 0 {
			t.decide(rig.Failed, "the case has no valid operands")
		}
		for _, n := range []int{t.index, roundUp16(t.In.Size), t.Out.Size, len(rows[t.index])} {
			requests = binary.LittleEndian.AppendUint32(requests, uint32(n))
		}
		for _, row := range rows[t.index] {
			requests = append(requests, row...)
		}
	}
	events, _, err := rig.Command{Dir: scratch, Args: []string{"./driver"}, Stdin: requests}.Run()
	for line := range strings.Lines(events) {
		var index, pairing, row int
		var event string
		if _, err := fmt.Sscan(line, &index, &pairing, &row, &event); err != nil || byIndex[index] == nil {
			return fmt.Errorf("the driver printed %q", line)
		}
		t := byIndex[index]
		if t.verdict != "" {
			continue
		}
		_, rest, _ := strings.Cut(line, event)
		if err := t.observe(event, strings.TrimSpace(rest), pairing, rows[index][row]); err != nil {
			return err
		}
		if event == "died" {
			t.detail += missingSymbols(warnings, index)
		}
	}
	return err
}

var pairings = []string{"llc alone", "szc's function, calling llc's", "llc's function, calling szc's", "szc's function, calling szc's"}

func (t *trial) observe(event, rest string, pairing int, row []byte) error {
	t.ran = true
	context := ""
	if strings.Contains(t.Text, "@FN.peer") {
		context = pairings[pairing] + ": "
	}
	switch event {
	case "done":
		if t.overruled != "" {
			t.decide(rig.LLCWrong, "szc is exact where llc is not: "+t.overruled)
		}
		t.decide(rig.Passed, "")
	case "died":
		verdict := rig.Failed
		if pairing == 0 {
			verdict = rig.NoVerdict
		}
		t.decide(verdict, context+rest+"\n"+t.operands(row))
	default:
		var theirs, ours []byte
		if _, err := fmt.Sscanf(rest, "%x %x", &theirs, &ours); err != nil {
			return err
		}
		difference := t.difference(row, theirs, ours)
		switch {
		case difference == "":
		case !t.echoes(row, theirs):
			t.decide(rig.LLCWrong, "llc alone loses a value: "+difference)
		case t.matchesModel(row, theirs, ours) && !t.matchesModel(row, theirs, theirs):
			t.overruled = difference
		default:
			t.decide(rig.Failed, context+"wrong "+difference)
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
