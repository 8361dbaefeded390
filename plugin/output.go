package plugin

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"sync"
)

const (
	// maxKeptOutput is how many of the last bytes of a plugin's output are kept, and maxTail how many go into an error.
	maxKeptOutput = 1 << 20
	maxTail       = 8 << 10
	// maxHandshake is far more than a handshake takes, and less than the line at which go-plugin stops reading.
	maxHandshake = 4 << 10
)

// output receives what a plugin prints. It forwards that if it has a writer, or else keeps the last of it.
type output struct {
	mu      sync.Mutex
	forward io.Writer
	kept    []byte
	// taken is how many of the kept bytes take or tail has returned. lost is how many were dropped unread.
	taken, lost int
}

func (o *output) Write(text []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.forward != nil {
		return o.forward.Write(text)
	}
	o.kept = append(o.kept, text...)
	if excess := len(o.kept) - maxKeptOutput; excess > 0 {
		o.kept = o.kept[excess:]
		o.lost += max(0, excess-o.taken)
		o.taken = max(0, o.taken-excess)
	}
	return len(text), nil
}

// take returns the output that has not been passed on yet.
func (o *output) take() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	text := string(o.kept[o.taken:])
	if o.lost > 0 {
		text = fmt.Sprintf("[%d bytes left out]\n%s", o.lost, text)
	}
	o.markTaken()
	return text
}

// tail returns the last of the output, formatted to follow an error message.
func (o *output) tail() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.markTaken()
	return indented(string(o.kept[max(0, len(o.kept)-maxTail):]))
}

func (o *output) markTaken() {
	o.taken = len(o.kept)
	o.lost = 0
}

// A handshakeSplitter receives a plugin's standard output, and gives go-plugin only the first line.
// go-plugin would discard the rest, and stop reading at a line of 64 KiB, which blocks the plugin.
type handshakeSplitter struct {
	handshake, rest io.Writer
	line            []byte
	isPast          bool
}

func (h *handshakeSplitter) Write(text []byte) (int, error) {
	rest := text
	if !h.isPast {
		var start []byte
		start, rest, h.isPast = bytes.Cut(text, []byte("\n"))
		h.line = append(h.line, start...)
		h.isPast = h.isPast || len(h.line) > maxHandshake
		if h.isPast {
			// This fails only once the plugin is being killed.
			_, _ = fmt.Fprintf(h.handshake, "%s\n", h.line[:min(len(h.line), maxHandshake)])
		}
	}
	_, _ = h.rest.Write(rest) // a writer that fails must not block the plugin
	return len(text), nil
}

// flush is called when the plugin has exited. It passes on a first line that had no newline.
func (h *handshakeSplitter) flush() {
	if !h.isPast {
		_, _ = h.rest.Write(h.line)
	}
}

// indented formats a program's output to follow an error message, on indented lines of its own.
func indented(output string) string {
	output = strings.TrimSpace(output)
	if output == "" {
		return ""
	}
	return strings.ReplaceAll("\n"+output, "\n", "\n\t")
}
