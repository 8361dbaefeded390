// This file has the types that the source language gives to loads and stores, for type-based alias analysis.

package ir

import "sync"

// An AccessTag is an index in Module.AccessPaths. Zero is an access that may alias any other. The numbering depends on
// the order in which functions are read, so no output may.
type AccessTag uint32

// An AccessPath leads from the struct that an access is in, through its fields, to the scalar type of the access, and
// on through the types that may alias that to the root of its language.
type AccessPath []AccessStep

// An AccessStep is a type, and the offset of the access in it.
type AccessStep struct{ Type, Offset uint64 }

// AccessPaths is a table that the readers of all functions add to.
type AccessPaths struct {
	mutex sync.Mutex
	paths []AccessPath
	tags  map[uint64]AccessTag
}

// Intern is the tag for a key. The first call for a key gives its path.
func (p *AccessPaths) Intern(key uint64, path AccessPath) AccessTag {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.tags == nil {
		p.tags = map[uint64]AccessTag{}
		p.paths = []AccessPath{nil}
	}
	if p.tags[key] == 0 {
		p.tags[key] = AccessTag(len(p.paths))
		p.paths = append(p.paths, path)
	}
	return p.tags[key]
}

// All is the paths so far, by tag.
func (p *AccessPaths) All() []AccessPath {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.paths
}

// AccessTag is that of a Load or a Store.
func (in *Inst) AccessTag() AccessTag { return AccessTag(in.C) }

// SetAccessTag sets AccessTag.
func (in *Inst) SetAccessTag(tag AccessTag) { in.C = Value(tag) }
