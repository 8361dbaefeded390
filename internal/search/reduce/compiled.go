package reduce

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"example.com/sz/internal/build/cache"
	"example.com/sz/internal/hybrid"
)

// LinkFlagsName is the file in which a recipe for link-time optimisation lists the link's flags, one to a line.
const LinkFlagsName = "link-flags"

// compiled is what a recipe makes of a candidate. That is one object, which is grafted on to the host. But IR for
// link-time optimisation cannot be grafted, so there it is a directory, with 1.o, 2.o and so on for whole files.
type compiled struct {
	objects   [][]byte
	isWhole   bool
	linkFlags []string
}

func readCompiled(path string) (c compiled, _ error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		object, err := os.ReadFile(path)
		return compiled{objects: [][]byte{object}}, err
	}
	flags, err := os.ReadFile(filepath.Join(path, LinkFlagsName))
	c.isWhole = true
	c.linkFlags = strings.FieldsFunc(string(flags), func(r rune) bool { return r == '\n' })
	for err == nil {
		var object []byte
		object, err = os.ReadFile(filepath.Join(path, fmt.Sprint(len(c.objects)+1, ".o")))
		if errors.Is(err, os.ErrNotExist) {
			return c, nil
		}
		c.objects = append(c.objects, object)
	}
	return c, err
}

// key is the same only for those that give the same program.
func (c compiled) key() string {
	parts := []string{cache.Key(c.linkFlags...)}
	for _, object := range c.objects {
		parts = append(parts, cache.Sum(object))
	}
	return cache.Key(parts...)
}

// complete returns the objects that take the place of the culprit's file.
func (c compiled) complete(kit *Kit) (objects []hybrid.Object, _ error) {
	if !c.isWhole {
		host, candidate, err := hybrid.Graft(kit.Host, c.objects[0])
		objects = append(objects, hybrid.Object{Name: "the candidate", Data: candidate})
		return append(objects, hybrid.Object{Name: "the rest of its file", Data: host}), err
	}
	if len(c.objects) != len(kit.Natives) {
		return nil, fmt.Errorf("the link takes %d objects, and there are %d", len(kit.Natives), len(c.objects))
	}
	for i, object := range c.objects {
		objects = append(objects, hybrid.Object{Name: fmt.Sprint(i+1, ".o"), Data: object, Native: kit.Natives[i]})
	}
	return objects, nil
}
