package bazel

import (
	"encoding/json"
	"io"
	"net/url"
)

// event is the part of Bazel's build event protocol that we read.
type event struct {
	ID struct {
		NamedSet         struct{ ID string }
		TestResult       struct{ Label string }
		TargetConfigured struct{ Label, Aspect string }
	}
	Started         struct{ BuildToolVersion string }
	WorkspaceInfo   struct{ LocalExecRoot string }
	Configured      struct{ TargetKind string }
	Aborted         struct{ Reason string }
	NamedSetOfFiles struct{ Files []eventFile }
	Completed       struct {
		OutputGroup []struct {
			Name     string
			FileSets []struct{ ID string }
		}
	}
	TestResult struct{ TestActionOutput []eventFile }
}

type eventFile struct{ Name, URI string }

// path returns the local path, or "" for a file that is not on this machine.
func (f eventFile) path() string {
	uri, err := url.Parse(f.URI)
	if err != nil || uri.Scheme != "file" {
		return ""
	}
	return uri.Path
}

// readEvents reads all the complete events. A Bazel that has crashed leaves the last one unfinished.
func readEvents(r io.Reader) (events []event) {
	decoder := json.NewDecoder(r)
	for {
		var e event
		if err := decoder.Decode(&e); err != nil {
			return events
		}
		events = append(events, e)
	}
}

// outputs returns the files of a flat output group.
func (i invocation) outputs(group string) (files []eventFile) {
	sets := map[string][]eventFile{} // each comes before its first use
	for _, e := range i.events {
		sets[e.ID.NamedSet.ID] = e.NamedSetOfFiles.Files
		for _, g := range e.Completed.OutputGroup {
			for _, set := range g.FileSets {
				if g.Name == group {
					files = append(files, sets[set.ID]...)
				}
			}
		}
	}
	return files
}
