package recording

import (
	"example.com/sz/internal/build/cache"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/program"
)

// An archive is one that a link has taken members from.
type archive struct {
	path    string
	members []hybrid.Object
	// isOurs is set if the wrapper has compiled any member. Other archives stay in the link as they are.
	isOurs  bool
	isTaken map[string]bool
}

func readArchive(path string, s store) *archive {
	a := &archive{path: path, isTaken: map[string]bool{}}
	a.members, _ = program.ArchiveMembers(path) // the line may not have named an archive
	for _, member := range a.members {
		if keys, _ := s.list("compiled", cache.Sum(member.Data)); len(keys) > 0 {
			a.isOurs = true
			break
		}
	}
	return a
}

// take keeps copies of the members of that name. A trace cannot tell namesakes apart, so it takes them all.
func (a *archive) take(name string, s store) (inputs []linkInput, err error) {
	if !a.isOurs || a.isTaken[name] {
		return nil, nil
	}
	a.isTaken[name] = true
	for _, member := range a.members {
		if member.Name != name {
			continue
		}
		hash, err := s.addObject(member.Data)
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, linkInput{Path: a.path, Member: name, Hash: hash})
	}
	return inputs, nil
}
