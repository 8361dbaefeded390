package bazel

import (
	"bytes"
	"io"
	"regexp"
)

// ourOwnDoing matches what Bazel says only because of our flags, and would mislead the user.
var ourOwnDoing = regexp.MustCompile(
	`No test targets were found|test targets were excluded by filters|Continuing because --nocheck_visibility`)

// outputFilter passes on the whole lines of Bazel's output, but for those.
type outputFilter struct {
	to      io.Writer
	pending []byte
}

func (f *outputFilter) Write(data []byte) (int, error) {
	f.pending = append(f.pending, data...)
	whole := bytes.LastIndexByte(f.pending, '\n') + 1
	for line := range bytes.Lines(f.pending[:whole]) {
		if ourOwnDoing.Match(line) {
			continue
		}
		if _, err := f.to.Write(line); err != nil {
			return 0, err
		}
	}
	f.pending = f.pending[whole:]
	return len(data), nil
}
