// Package ar reads static libraries in the GNU format, plain and thin.
package ar

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var errArchive = errors.New("it is not an archive in the GNU format, or it is damaged")

const (
	plainMagic = "!<arch>\n"
	thinMagic  = "!<thin>\n"
	headerSize = 60
	// maxNesting stops a thin archive that holds itself.
	maxNesting = 16
)

// A member is an entry of an archive. That of a thin one has no data, and its name is a path.
type member struct {
	name string
	data []byte
	// offset is where its header is. origin, unless it is 0, is that offset in the archive that it names.
	offset, origin int
}

// An Object is a member that holds code.
type Object struct {
	Name string
	Data []byte
}

// Is reports whether a file's contents are an archive's.
func Is(data []byte) bool {
	return bytes.HasPrefix(data, []byte(plainMagic)) || bytes.HasPrefix(data, []byte(thinMagic))
}

// Objects returns an archive's objects. Those of a thin one are files, named from dir.
func Objects(data []byte, dir string) ([]Object, error) {
	members, err := reader{}.load(data, dir, 0)
	var objects []Object
	for _, m := range members {
		// An archive may hold other files too, such as Rust's metadata.
		if bytes.HasPrefix(m.data, []byte(elf.ELFMAG)) || strings.HasSuffix(m.name, ".o") {
			objects = append(objects, Object{Name: filepath.Base(m.name), Data: m.data})
		}
	}
	return objects, err
}

// A reader holds, by path, the members of the archives that thin ones have named.
type reader map[string][]member

// load returns an archive's members with their data.
func (r reader) load(data []byte, dir string, depth int) ([]member, error) {
	members, err := listMembers(data)
	if err != nil || !bytes.HasPrefix(data, []byte(thinMagic)) {
		return members, err
	}
	if depth == maxNesting {
		return nil, errArchive
	}
	var loaded []member
	for _, m := range members {
		path := filepath.Clean(m.name)
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		found, err := r.follow(m, path, depth)
		if err != nil {
			return nil, err
		}
		for _, inner := range found {
			loaded = append(loaded, member{name: inner.name, data: inner.data, offset: m.offset})
		}
	}
	return loaded, nil
}

// follow returns what a member of a thin archive stands for: an object, one member of another archive,
// as GNU ar writes it, or all of them, as llvm-ar does.
func (r reader) follow(m member, path string, depth int) (_ []member, err error) {
	if r[path] == nil {
		m.data, err = os.ReadFile(path)
		if err != nil || !Is(m.data) && m.origin == 0 {
			return []member{m}, err
		}
		r[path], err = r.load(m.data, filepath.Dir(path), depth+1)
	}
	if err != nil || m.origin == 0 {
		return r[path], err
	}
	i := slices.IndexFunc(r[path], func(inner member) bool { return inner.offset == m.origin })
	if i < 0 {
		return nil, fmt.Errorf("%s has changed since it was added to this thin archive: build again", path)
	}
	return r[path][i : i+1], nil
}

func listMembers(data []byte) ([]member, error) {
	isThin := bytes.HasPrefix(data, []byte(thinMagic))
	if !Is(data) {
		return nil, errArchive
	}
	var members []member
	var longNames string
	for rest := data[len(plainMagic):]; len(bytes.TrimSpace(rest)) > 0; {
		if len(rest) < headerSize {
			return nil, errArchive
		}
		m := member{offset: len(data) - len(rest)}
		field := strings.TrimSpace(string(rest[:16]))
		size, err := strconv.Atoi(strings.TrimSpace(string(rest[48:58])))
		isTable := field == "/" || field == "//" || field == "/SYM64/"
		rest = rest[headerSize:]
		if isThin && !isTable {
			size = 0
		}
		if err != nil || size < 0 || size > len(rest) {
			return nil, errArchive
		}
		m.data = rest[:size]
		rest = rest[min(size+size%2, len(rest)):]
		if field == "//" {
			longNames = string(m.data)
		}
		if !isTable {
			m.name, m.origin = memberName(field, longNames)
			members = append(members, m)
		}
	}
	return members, nil
}

var longName = regexp.MustCompile(`^/(\d+)(?::(\d+))?`)

// memberName decodes a header's name: "NAME/", or "/OFFSET" in the table of long names, or "/OFFSET:ORIGIN".
func memberName(field, longNames string) (name string, origin int) {
	if match := longName.FindStringSubmatch(field); match != nil {
		offset, _ := strconv.Atoi(match[1]) // the field is too short to overflow
		origin, _ = strconv.Atoi(match[2])
		if offset < len(longNames) {
			field, _, _ = strings.Cut(longNames[offset:], "\n")
		}
	}
	return strings.TrimSuffix(field, "/"), origin
}

// IsThin reports whether a file is an archive that only names its members.
func IsThin(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = f.Close() }()
	magic, _ := io.ReadAll(io.LimitReader(f, int64(len(thinMagic))))
	return string(magic) == thinMagic
}
