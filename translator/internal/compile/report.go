package compile

import (
	"fmt"
	"time"

	"example.com/sz/translator/internal/mir"
)

// A clock times the phases of a translation.
type clock struct {
	began, last time.Time
	laps        []lap
}

type lap struct {
	name string
	took time.Duration
}

func (c *clock) start() {
	c.began = time.Now()
	c.last = c.began
}

// lap ends a phase, and starts the next.
func (c *clock) lap(name string) {
	now := time.Now()
	c.laps = append(c.laps, lap{name, now.Sub(c.last)})
	c.last = now
}

var statNames = [...]string{
	"functions", "blocks", "IR instructions", "machine instructions",
	"spills", "fills", "frame bytes", "code bytes",
}

// stats has a count for each of statNames.
type stats [len(statNames)]int

// countSpills must come before encoding, which turns spills and reloads into stores and loads.
func (w *worker) countSpills() (spills, reloads int) {
	if !w.options.Stats {
		return 0, 0
	}
	for i := range w.mir.Insts {
		switch w.mir.Insts[i].Op {
		case mir.Spill:
			spills++
		case mir.Reload:
			reloads++
		}
	}
	return spills, reloads
}

// count adds the function that a worker has just encoded.
func (s *stats) count(w *worker, spills, reloads int) {
	code := w.code
	added := stats{
		1, len(w.ir.Order), len(w.ir.Code), code.Instructions,
		spills, reloads, code.FrameBytes, int(code.Size),
	}
	for i, n := range added {
		s[i] += n
	}
}

// report logs what -timing and -szstats ask for.
func (j *job) report() {
	var text []byte
	if j.options.Timing {
		text = j.appendTimes(text)
	}
	if j.options.Stats {
		text = j.appendStats(text)
	}
	j.log(text)
}

func (j *job) appendTimes(text []byte) []byte {
	line := func(name string, took time.Duration) {
		text = fmt.Appendf(text, "%-22s %9.3f ms\n", name, took.Seconds()*1000)
	}
	text = append(text, "Time of each pass, summed over the workers:\n"...)
	j.optimiserTimes(line)
	for i, p := range j.recipe {
		var sum time.Duration
		for _, w := range j.workers {
			sum += w.times[i]
		}
		line("  "+p.name, sum)
	}
	text = append(text, "Time of each phase:\n"...)
	for _, lap := range j.clock.laps {
		line("  "+lap.name, lap.took)
	}
	line("total", j.clock.last.Sub(j.clock.began))
	return text
}

func (j *job) appendStats(text []byte) []byte {
	for i, name := range statNames {
		sum := 0
		for _, w := range j.workers {
			sum += w.stats[i]
		}
		text = fmt.Appendf(text, "%-22s %9d\n", name, sum)
	}
	return text
}
