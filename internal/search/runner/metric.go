package runner

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"syscall"
	"time"

	"example.com/sz/bisect"
)

// A Metric is the number that a run gives, besides its verdict.
type Metric uint8

// The metrics.
const (
	NoMetric Metric = iota
	// LastLine is the last line of standard output that is not blank.
	LastLine
	// ProcessorTime is [Run.ProcessorTime], in seconds.
	ProcessorTime
)

// precision, in bits, keeps the difference between two numbers of quadruple precision.
const precision = 256

// Value returns a run's number, which is finite.
func (m Metric) Value(run *Run) (*big.Float, error) {
	if m == ProcessorTime {
		return big.NewFloat(run.ProcessorTime.Seconds()), nil
	}
	return parseNumber(lastLine(run.Stdout))
}

// Landmarks are two runs with different numbers. Another run passes if its number is near the good one's,
// and fails if it is near the bad one's. Of any other number the test cannot tell.
type Landmarks struct {
	Good, Bad *Run
	// Tolerance is how near that is, as a share of their difference.
	Tolerance float64
}

// judgeNumber gives the verdict on a run that has ended as it should. With no landmarks, any number passes.
func (t Test) judgeNumber(run *Run) (bisect.Verdict, string) {
	if t.Metric == ProcessorTime {
		return bisect.Pass, fmt.Sprint(run.ProcessorTime.Round(10*time.Microsecond), " of processor time")
	}
	line := lastLine(run.Stdout)
	value, err := parseNumber(line)
	if err != nil {
		return bisect.Fail, err.Error()
	}
	if t.Landmarks == nil {
		return bisect.Pass, line
	}
	good, _ := t.Metric.Value(t.Landmarks.Good) // both have passed
	bad, _ := t.Metric.Value(t.Landmarks.Bad)
	share, _ := value.Quo(value.Sub(value, good), bad.Sub(bad, good)).Float64()
	switch {
	case math.Abs(share) < t.Landmarks.Tolerance:
		return bisect.Pass, line
	case math.Abs(share-1) <= t.Landmarks.Tolerance:
		return bisect.Fail, line
	}
	return bisect.Skip, line
}

func lastLine(output []byte) string {
	const byteOrderMark = "\uFEFF"
	text := bytes.TrimSpace(bytes.TrimPrefix(output, []byte(byteOrderMark)))
	return strings.TrimSpace(string(text[bytes.LastIndexAny(text, "\r\n")+1:]))
}

// fortranExponents turns 1.5D+03 into what C prints.
var fortranExponents = strings.NewReplacer("D+", "E+", "D-", "E-")

func parseNumber(line string) (*big.Float, error) {
	if line == "" {
		return nil, errors.New("it prints no number")
	}
	text := fortranExponents.Replace(line)
	// ParseFloat bounds the exponent. It takes no sign on NaN, which C prints.
	rounded, err := strconv.ParseFloat(text, 64)
	isNaN := math.IsNaN(rounded) || strings.EqualFold(text, "-nan")
	if isNaN || math.IsInf(rounded, 0) {
		return nil, fmt.Errorf("its last line, %.40s, is not finite", line)
	}
	if err != nil {
		return nil, fmt.Errorf("its last line, %.40q, is not a number", line)
	}
	if rounded == 0 {
		return new(big.Float).SetPrec(precision), nil
	}
	value, _, err := big.ParseFloat(text, 0, precision, big.ToNearestEven)
	return value, err
}

// childrenTime is the processor time of all the descendants that have been reaped. In the keeper that
// is all of a run's processes, since it adopts those that their parents leave behind.
func childrenTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage) // it fails only for a wrong argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
