package bench

import (
	"bytes"
	"context"
	"errors"
	"math"
	"os/exec"
	"runtime"
	"slices"
	"testing"
	"time"

	"example.com/sz/translator"
)

func TestPeakMemoryIsTheCommandsOwn(t *testing.T) {
	ballast := bytes.Repeat([]byte{1}, 100e6)
	defer runtime.KeepAlive(ballast)
	for _, c := range []struct {
		command   []string
		low, high float64
	}{
		{[]string{"true"}, 1e5, 10e6},
		{[]string{"dd", "if=/dev/zero", "of=/dev/null", "bs=30MB", "count=1"}, 30e6, 40e6},
		{[]string{"sh", "-c", "dd if=/dev/zero of=/dev/null bs=30MB count=1; :"}, 30e6, 40e6},
	} {
		got, err := measure(t.Context(), c.command)
		if err != nil || got.peakBytes < c.low || got.peakBytes > c.high {
			t.Errorf("%s: %.0f bytes, %v; want %.0f to %.0f", c.command, got.peakBytes, err, c.low, c.high)
		}
	}
}

func TestMeasureStops(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := measure(ctx, []string{"sleep", "3600"}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, want a time-out", err)
	}
}

func TestTurnsAlternate(t *testing.T) {
	if got := string(slices.Collect(turns(3, []byte("abc")))); got != "abccbaabc" {
		t.Errorf("got %s", got)
	}
}

func TestRatiosPairRounds(t *testing.T) {
	program := func(name string, peer, side []float64) *Program {
		return &Program{Name: name, Results: []*Result{
			{TranslationSeconds: peer, RunSeconds: peer},
			{TranslationSeconds: side, RunSeconds: side},
		}}
	}
	r := Report{Sides: []string{"peer", "side"}, Programs: []*Program{
		program("a", []float64{1, 10, 100}, []float64{2, 10, 800}),
		program("b", []float64{1, 1, 1}, []float64{8, 4, 2}),
		program("failed", []float64{1, 1, 1}, nil),
		{Name: "no module"},
	}}
	r.compare(1, 0)
	if len(r.Comparisons) != 2 || len(r.Comparisons[0].Ratios) != 2 {
		t.Fatalf("got %+v", r.Comparisons)
	}
	speed, run := r.Comparisons[0], r.Comparisons[1]
	for _, c := range []struct{ got, want Spread }{
		{run.Ratios["a"], Spread{Median: 2, Min: 1, Max: 8}},
		{run.Mean, Spread{Median: 4, Min: 2, Max: 4}},
		{speed.Ratios["a"], Spread{Median: 0.5, Min: 0.125, Max: 1}},
		{speed.Mean, Spread{Median: 0.25, Min: 0.25, Max: 0.5}},
	} {
		got, want := c.got, c.want
		distance := math.Abs(got.Median-want.Median) + math.Abs(got.Min-want.Min) + math.Abs(got.Max-want.Max)
		if distance > 1e-9 {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

// TestShapes checks that each shape is valid IR, translates, and grows in proportion to its count.
func TestShapes(t *testing.T) {
	for _, s := range shapes {
		t.Run(s.name, func(t *testing.T) {
			as := exec.Command("llvm-as-19")
			as.Stdin = bytes.NewReader(s.text(50))
			as.Stderr = t.Output()
			bitcode, err := as.Output()
			if err == nil {
				_, err = translator.Translate(t.Context(), bitcode, translator.Options{Verify: true})
			}
			if err != nil {
				t.Fatal(err)
			}
			lines := func(count int) float64 { return float64(bytes.Count(s.text(count), []byte("\n"))) }
			if growth := lines(5000) / lines(500); growth < 9.9 || growth > 10 {
				t.Errorf("ten times the count gives %.2f times the lines", growth)
			}
		})
	}
}

func TestTheChartHasRoomForALongName(t *testing.T) {
	for name, want := range map[string]string{
		"lua":                            `viewBox="0 0 780 `,
		"a_name_that_has_thirty_letters": `viewBox="-106 0 886 `,
	} {
		program := &Program{Name: name, Results: []*Result{{CodeBytes: 1}, {CodeBytes: 2}}}
		r := Report{Sides: []string{"peer", "side"}, Programs: []*Program{program}}
		r.compare(1, 0)
		if chart, err := r.Chart(); err != nil || !bytes.Contains(chart, []byte(want)) {
			t.Errorf("no %s in %s: %v", want, chart, err)
		}
	}
}
