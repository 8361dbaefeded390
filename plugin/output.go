package plugin

import (
	"io"
	"strings"
	"sync"
)

// maxKeptOutput is how many of the last bytes of a plugin's output go into an error.
const maxKeptOutput = 8 << 10

// output receives what a plugin prints. It forwards that if it has a writer, or else keeps the last of it.
type output struct {
	mu      sync.Mutex
	forward io.Writer
	kept    []byte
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
	}
	return len(text), nil
}

// tail returns the kept output, formatted to follow an error message.
func (o *output) tail() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return indented(string(o.kept))
}

// indented formats a program's output to follow an error message, on indented lines of its own.
func indented(output string) string {
	output = strings.TrimSpace(output)
	if output == "" {
		return ""
	}
	return strings.ReplaceAll("\n"+output, "\n", "\n\t")
}
