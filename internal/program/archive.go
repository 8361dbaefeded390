package program

import (
	"bytes"
	"debug/elf"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// A namedObject is an object file, loose or a member of an archive.
type namedObject struct {
	name     string
	data     []byte
	isMember bool
}

var errArchive = errors.New("it is not an archive in the GNU format, or it is damaged")

// readArchive returns an archive's objects. Those of a thin one are files, named from dir.
func readArchive(data []byte, dir string) ([]namedObject, error) {
	const headerSize = 60
	rest, isThin := bytes.CutPrefix(data, []byte("!<thin>\n"))
	rest, isPlain := bytes.CutPrefix(rest, []byte("!<arch>\n"))
	if !isThin && !isPlain {
		return nil, errArchive
	}
	var objects []namedObject
	var longNames string
	for len(rest) >= headerSize {
		name := strings.TrimSpace(string(rest[:16]))
		size, err := strconv.Atoi(strings.TrimSpace(string(rest[48:58])))
		isTable := name == "/" || name == "//" || name == "/SYM64/"
		rest = rest[headerSize:]
		if isThin && !isTable {
			size = 0
		}
		if err != nil || size < 0 || size > len(rest) {
			return nil, errArchive
		}
		content := rest[:size]
		rest = rest[min(size+size%2, len(rest)):]
		if name == "//" {
			longNames = string(content)
		}
		if isTable {
			continue
		}
		name = memberName(name, longNames)
		if isThin {
			content, err = os.ReadFile(Within(dir, name))
			if err != nil {
				return nil, err
			}
		}
		// An archive may hold other files too, such as Rust's metadata.
		if bytes.HasPrefix(content, []byte(elf.ELFMAG)) || strings.HasSuffix(name, ".o") {
			objects = append(objects, namedObject{name: filepath.Base(name), data: content, isMember: true})
		}
	}
	return objects, nil
}

// memberName decodes a header's name, which is "NAME/" or else "/OFFSET" in the table of long names.
func memberName(field, longNames string) string {
	offset, err := strconv.Atoi(strings.TrimPrefix(field, "/"))
	if err == nil && offset >= 0 && offset < len(longNames) {
		field, _, _ = strings.Cut(longNames[offset:], "\n")
	}
	return strings.TrimSuffix(field, "/")
}
