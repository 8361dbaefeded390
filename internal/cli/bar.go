package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"

	"example.com/sz/internal/support/progress"
)

// A barDisplay keeps a bar for the innermost task on a terminal's last line. Notes scroll above it.
type barDisplay struct {
	out   io.Writer
	lines progress.Sink
	width func() int
	now   func() time.Time

	mu sync.Mutex
	// tasks are those under way, the innermost last.
	tasks []*task
}

// A task is the state behind one bar.
type task struct {
	progress.Advance
	// started is when the work began that the estimate rests on, and base how much was done by then.
	started time.Time
	base    int
	// advanced is when Done last grew.
	advanced time.Time
	// lastRun describes the latest run of the test. replaying is set if that came from the journal.
	lastRun   string
	replaying bool
}

const eraseLine = "\r\x1b[K"

func (d *barDisplay) show(event progress.Event) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.tasks) > 0 {
		fmt.Fprint(d.out, eraseLine)
	}
	switch event := event.(type) {
	case progress.Note:
		d.lines.Send(event)
	case progress.Run:
		if len(d.tasks) > 0 {
			current := d.tasks[len(d.tasks)-1]
			current.lastRun = fmt.Sprintf("run %d: %s: %s", event.Number, event.What, event.Verdict)
			current.replaying = event.Resumed
		}
	case progress.Advance:
		d.task(event.Task).advance(event, d.now())
	case progress.End:
		d.tasks = slices.DeleteFunc(d.tasks, func(t *task) bool { return t.Task == event.Task })
	}
	d.draw()
}

// refresh counts the time down while no event comes.
func (d *barDisplay) refresh() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.draw()
}

func (d *barDisplay) task(name string) *task {
	if i := slices.IndexFunc(d.tasks, func(t *task) bool { return t.Task == name }); i >= 0 {
		return d.tasks[i]
	}
	t := &task{started: d.now(), advanced: d.now()}
	d.tasks = append(d.tasks, t)
	return t
}

func (t *task) advance(to progress.Advance, now time.Time) {
	if to.Done > t.Done {
		t.advanced = now
	}
	t.Advance = to
	if t.replaying { // a replayed run takes no time, and says nothing of the next ones
		t.started = now
		t.base = to.Done
	}
}

// timeLeft assumes that the rest goes at the pace so far. It never promises less than a second.
func (t *task) timeLeft(now time.Time) string {
	if t.Done == t.base {
		return fmt.Sprint(now.Sub(t.started).Round(time.Second), " so far")
	}
	pace := float64(t.advanced.Sub(t.started)) / float64(t.Done-t.base)
	left := time.Duration(pace*float64(t.Total-t.Done)) - now.Sub(t.advanced)
	return fmt.Sprint("about ", max(left.Round(time.Second), time.Second), " left")
}

// draw cuts the line to the terminal's width, since one that wraps cannot be erased.
func (d *barDisplay) draw() {
	if len(d.tasks) == 0 {
		return
	}
	const barWidth, defaultColumns = 20, 80
	t := d.tasks[len(d.tasks)-1]
	bar := progressbar.NewOptions(max(t.Total, 1),
		progressbar.OptionSetWriter(io.Discard),
		progressbar.OptionSetWidth(barWidth),
		progressbar.OptionSetPredictTime(false),
		progressbar.OptionSetElapsedTime(false),
		progressbar.OptionSetRenderBlankState(true))
	_ = bar.Set(t.Done) // it fails only past the total
	text := fmt.Sprintf("%s %s %s", t.Task, strings.TrimSpace(bar.String()), t.timeLeft(d.now()))
	if t.lastRun != "" {
		text += "; " + t.lastRun
	}
	line := []rune(text)
	columns := cmp.Or(d.width(), defaultColumns)
	fmt.Fprint(d.out, eraseLine, string(line[:min(len(line), columns-1)]))
}
