package cli

import (
	"strings"
	"testing"
	"time"

	"example.com/sz/internal/support/progress"
)

func TestLinesShowNotesAndRunsOnly(t *testing.T) {
	var out strings.Builder
	events := lines("sz", &out)
	task := events.Begin("searching", 2)
	events.Notef("a note")
	events.Send(progress.Run{
		Number: 1, What: "the bad build", Verdict: "fails", Reason: "timed out", Duration: time.Second, Resumed: true,
	})
	task.Add(1)
	task.End()
	const want = "sz: a note\nsz: run 1: the bad build: fails in 1s (timed out) [from the journal]\n"
	if out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

// A screen is a barDisplay on a terminal of 100 columns, with a clock that the test moves.
type screen struct {
	strings.Builder
	display *barDisplay
	events  progress.Sink
	clock   time.Time
}

func newScreen() *screen {
	s := &screen{}
	s.display = &barDisplay{
		out:   s,
		lines: lines("sz", s),
		width: func() int { return 100 },
		now:   func() time.Time { return s.clock },
	}
	s.events = s.display.show
	return s
}

func (s *screen) wait(seconds time.Duration) {
	s.clock = s.clock.Add(seconds * time.Second)
	s.display.refresh()
}

// visible returns what is left of each line.
func (s *screen) visible() []string {
	rows := strings.Split(s.String(), "\n")
	for i, row := range rows {
		writes := strings.Split(row, eraseLine)
		rows[i] = writes[len(writes)-1]
	}
	return rows
}

func (s *screen) expectBar(t *testing.T, parts ...string) {
	t.Helper()
	rows := s.visible()
	for _, part := range parts {
		if bar := rows[len(rows)-1]; !strings.Contains(bar, part) {
			t.Errorf("the bar is %q, without %q", bar, part)
		}
	}
}

func TestTheBarCountsDownAtThePaceSoFar(t *testing.T) {
	s := newScreen()
	task := s.events.Begin("compiling", 4)
	s.wait(10)
	s.expectBar(t, "compiling", " 0%", "10s so far")
	task.Add(1)
	s.expectBar(t, "25%", "about 30s left")
	s.wait(5)
	s.expectBar(t, "about 25s left")
	s.wait(60)
	s.expectBar(t, "about 1s left")
}

func TestReplayedRunsDoNotSetThePace(t *testing.T) {
	s := newScreen()
	task := s.events.Begin("searching", 10)
	for n := range 6 {
		resumed := n < 5
		if !resumed {
			s.wait(20)
		}
		s.events.Send(progress.Run{Number: n + 1, What: "3 of 9 bad", Verdict: "fails", Resumed: resumed})
		task.Add(1)
	}
	s.expectBar(t, "60%", "about 1m20s left", "run 6: 3 of 9 bad: fails")
}

func TestNotesStayAndBarsGo(t *testing.T) {
	s := newScreen()
	search := s.events.Begin("searching", 10)
	compile := s.events.Begin("compiling", 10)
	s.events.Notef("a note")
	s.expectBar(t, "compiling")
	compile.End()
	s.events.Send(progress.Run{What: strings.Repeat("long ", 50)})
	s.expectBar(t, "searching")
	if width := len([]rune(s.visible()[1])); width != 99 {
		t.Errorf("the bar takes %d columns", width)
	}
	search.End()
	if got := strings.Join(s.visible(), "\n"); got != "sz: a note\n" {
		t.Errorf("the screen shows %q", got)
	}
}
