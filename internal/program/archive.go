package program

import (
	"os"
	"path/filepath"

	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/support/ar"
)

// A namedObject is an object file, loose or a member of an archive.
type namedObject struct {
	name     string
	data     []byte
	isMember bool
}

// readArchive returns an archive's objects. Those of a thin one are files, named from dir.
func readArchive(data []byte, dir string) (objects []namedObject, _ error) {
	members, err := ar.Objects(data, dir)
	for _, m := range members {
		objects = append(objects, namedObject{name: m.Name, data: m.Data, isMember: true})
	}
	return objects, err
}

// ArchiveMembers returns the objects in an archive, in order.
func ArchiveMembers(path string) ([]hybrid.Object, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	members, err := readArchive(data, filepath.Dir(path))
	objects := make([]hybrid.Object, len(members))
	for i, member := range members {
		objects[i] = hybrid.Object{Name: member.name, Data: member.data}
	}
	return objects, err
}
