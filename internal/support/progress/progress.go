// Package progress is the stream of events by which the stages say what they are doing. The stages
// never print: a command gives them a [Sink], and shows the events as lines or as a bar.
package progress

import (
	"fmt"
	"sync"
	"time"
)

// An Event is a [Note], a [Run], an [Advance] or an [End].
type Event interface{ isEvent() }

// A Note is a message that the user should read, such as a compiler's warning or a change of plan.
type Note struct{ Text string }

// A Run says that a run of the test has ended.
type Run struct {
	// Number counts the runs of a search from 1.
	Number int
	// What describes the executable, and Reason why it has that Verdict.
	What, Verdict, Reason string
	Duration              time.Duration
	// Resumed is set if the run was replayed from the journal.
	Resumed bool
}

// An Advance says how far a task has come. Total is an estimate, and may change from one event to the next.
type Advance struct {
	Task        string
	Done, Total int
}

// An End says that a task is over, whether or not it has reached its total.
type End struct{ Task string }

func (Note) isEvent()    {}
func (Run) isEvent()     {}
func (Advance) isEvent() {}
func (End) isEvent()     {}

// A Sink receives events, from several goroutines at once. The nil Sink drops them.
type Sink func(Event)

// Send delivers an event.
func (s Sink) Send(event Event) {
	if s != nil {
		s(event)
	}
}

// Notef delivers a [Note].
func (s Sink) Notef(format string, args ...any) { s.Send(Note{fmt.Sprintf(format, args...)}) }

// Distinct returns a sink that passes each note on only the first time.
func (s Sink) Distinct() Sink {
	var seen sync.Map
	return func(event Event) {
		if note, ok := event.(Note); ok {
			if _, repeated := seen.LoadOrStore(note, true); repeated {
				return
			}
		}
		s.Send(event)
	}
}

// A Task counts the work done towards a total. It is safe for concurrent use.
type Task struct {
	mu    sync.Mutex
	sink  Sink
	state Advance
}

// Begin starts a task. The caller must call [Task.End].
func (s Sink) Begin(name string, total int) *Task {
	task := &Task{sink: s, state: Advance{Task: name, Total: total}}
	s.Send(task.state)
	return task
}

// Add counts work as done.
func (t *Task) Add(work int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.state.Done += work
	t.state.Total = max(t.state.Total, t.state.Done)
	t.sink.Send(t.state)
}

// Expect revises the estimate of the work that is left.
func (t *Task) Expect(left int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.state.Total = t.state.Done + left
	t.sink.Send(t.state)
}

// Left is the estimate of the work that is left.
func (t *Task) Left() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.state.Total - t.state.Done
}

// End ends the task.
func (t *Task) End() { t.sink.Send(End{t.state.Task}) }
