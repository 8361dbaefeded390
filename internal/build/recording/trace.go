package recording

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"example.com/sz/internal/build/cache"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/program"
	"example.com/sz/internal/support/ar"
)

var (
	// memberLine matches a member of an archive as GNU ld names it, or as the other linkers do.
	memberLine  = regexp.MustCompile(`^(?:\((.+)\)([^()]+)|(.+)\(([^()]+)\))$`)
	libraryName = regexp.MustCompile(`\.(a|rlib|so(\.[\d.]+)?)$`)
)

// A traceReader identifies the objects that a linker lists with -t.
type traceReader struct {
	store store
	dir   string
	// members holds those of each archive that has been named, by its path. It has none for an archive
	// of which the wrapper has compiled nothing, since that stays in the link as it is.
	members map[string][]hybrid.Object
	// thinArchives gives the path of one that holds each object, by hash. GNU ld names those as plain files.
	thinArchives map[string]string
	isTaken      map[linkInput]bool
	listed       listing
}

// A listing is what a linker has printed for -t.
type listing struct {
	// inputs are in the linker's order. unrecorded are the archives of which the wrapper has compiled nothing.
	inputs     []linkInput
	unrecorded []string
	// rest holds the lines that name no input.
	rest string
}

func readTrace(trace, dir string, s store) (listing, error) {
	r := traceReader{
		store:        s,
		dir:          dir,
		members:      map[string][]hybrid.Object{},
		thinArchives: map[string]string{},
		isTaken:      map[linkInput]bool{},
	}
	for line := range strings.Lines(trace) {
		isInput, err := r.read(strings.TrimPrefix(strings.TrimSpace(line), "trace: ")) // mold has that prefix
		if err != nil {
			return listing{}, err
		}
		if !isInput {
			r.listed.rest += line
		}
	}
	return r.listed, nil
}

func (r *traceReader) read(line string) (isInput bool, err error) {
	path := program.Within(r.dir, line)
	if libraryName.MatchString(path) && exists(path) {
		if ar.IsThin(path) {
			for _, member := range r.membersOf(path) {
				r.thinArchives[cache.Sum(member.Data)] = path
			}
		}
		return true, nil
	}
	if data, ok := readRegular(path); ok {
		if archive, ok := r.thinArchives[cache.Sum(data)]; ok {
			return true, r.addMember(archive, hybrid.Object{Name: filepath.Base(path), Data: data})
		}
		r.add(linkInput{Path: path, Hash: r.store.hashOf(path, data)})
		return true, nil
	}
	parts := memberLine.FindStringSubmatch(line)
	if parts == nil {
		return strings.HasSuffix(line, ".o"), nil // the compiler's temporary objects have gone
	}
	archive := program.Within(r.dir, cmp.Or(parts[1], parts[3]))
	for _, member := range r.membersOf(archive) {
		// A trace cannot tell namesakes apart, so they are all taken.
		if member.Name == filepath.Base(cmp.Or(parts[2], parts[4])) {
			if err := r.addMember(archive, member); err != nil {
				return true, err
			}
		}
	}
	return exists(archive), nil
}

func (r *traceReader) membersOf(archive string) []hybrid.Object {
	if members, ok := r.members[archive]; ok {
		return members
	}
	r.members[archive] = nil
	members, _ := program.ArchiveMembers(archive) // the line may not have named an archive
	for _, member := range members {
		hash := r.store.hashOf(member.Name, member.Data)
		if exists(r.store.path("compiled", hash)) || exists(r.store.path("partial", hash)) {
			r.members[archive] = members
			return members
		}
	}
	if len(members) > 0 && filepath.Ext(archive) == ".a" {
		r.listed.unrecorded = append(r.listed.unrecorded, archive)
	}
	return nil
}

// addMember keeps a copy, since our link takes even a member that we cannot compile out of its archive.
func (r *traceReader) addMember(archive string, member hybrid.Object) error {
	_, err := r.store.addObject(member.Data)
	r.add(linkInput{Path: archive, Member: member.Name, Hash: r.store.hashOf(member.Name, member.Data)})
	return err
}

// add passes over repeats, which link-time optimisation causes.
func (r *traceReader) add(in linkInput) {
	if !r.isTaken[in] {
		r.isTaken[in] = true
		r.listed.inputs = append(r.listed.inputs, in)
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
