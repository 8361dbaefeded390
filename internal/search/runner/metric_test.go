package runner

import (
	"math/big"
	"strings"
	"testing"
	"time"

	"example.com/sz/bisect"
)

func TestTheLastLineIsTheNumber(t *testing.T) {
	for output, want := range map[string]float64{
		"1.5":                    1.5,
		"steps: 3\n  -2e-3 \n\n": -2e-3,
		"\uFEFF7\r\n":            7,
		"50%\r100%\r010\n":       10,
		"0x1.8p+1\n":             3,
		"  0.25D+01\n":           2.5,
		"1e-999999999":           0,
	} {
		value, err := LastLine.Value(&Run{Stdout: []byte(output)})
		if err != nil {
			t.Fatalf("%q: %v", output, err)
		}
		if got, _ := value.Float64(); got != want {
			t.Errorf("%q is %v, want %v", output, got, want)
		}
	}
}

func TestDigitsBeyondADoubleCount(t *testing.T) {
	from, _ := parseNumber("1.000000000000000000000000000001")
	to, _ := parseNumber("1.000000000000000000000000000004")
	if got, _ := new(big.Float).Sub(to, from).Float64(); got != 3e-30 {
		t.Errorf("the difference is %v", got)
	}
}

func TestARunWithNoNumberFails(t *testing.T) {
	for output, want := range map[string]string{
		"\n":        "prints no number",
		"1\ndone\n": `"done", is not a number`,
		"3 ms":      "not a number",
		"-nan":      "not finite",
		"NaN":       "not finite",
		"-Infinity": "not finite",
		"1e999":     "not finite",
	} {
		r := &Run{Stdout: []byte(output)}
		verdict, reason := Test{Command: "metric", Metric: LastLine}.Judge(r, r)
		if verdict != bisect.Fail || !strings.Contains(reason, want) {
			t.Errorf("%q %v (%s)", output, verdict, reason)
		}
	}
}

// The kernel ends the orphan after a second of processor time, however long that takes to get.
func TestProcessorTimeIncludesOrphans(t *testing.T) {
	const script = `( (ulimit -t 1; while :; do :; done) & ) | cat`
	if r := run(t, Test{Command: script}, "", Options{}); r.ProcessorTime < time.Second/2 {
		t.Errorf("the run took %v of processor time", r.ProcessorTime)
	}
}
