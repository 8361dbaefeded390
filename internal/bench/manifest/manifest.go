// Package manifest reads descriptions of benchmark programs, and makes each program's module and test.
package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"example.com/sz/internal/support/platform"
)

const formatVersion = "1"

// Program is an entry of a manifest. docs/reference/szspec.md gives the meaning of each key.
type Program struct {
	Name   string
	Debian *Debian

	Sources, Omit, Headers list
	CFlags, LDFlags        string
	TargetCFlags           map[string]string `yaml:"target-cflags"`

	Data                        list
	Args, Stdin, Expected, Test string

	// dir is the manifest's directory.
	dir   string
	store Store
}

// Debian names the package that holds a program's source.
type Debian struct{ Source, Binary, Prepare string }

// list may be written as a single value.
type list []string

func (l *list) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*l = list{node.Value}
		return nil
	}
	return node.Decode((*[]string)(l))
}

// Load reads the manifest at path.
func Load(path string, store Store) ([]*Program, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	programs, err := parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	dir, err := filepath.Abs(filepath.Dir(path))
	for _, p := range programs {
		p.dir = dir
		p.store = store
	}
	return programs, err
}

// BuiltinFiles holds programs.yaml and the files that it names. Importing package suite sets it.
var BuiltinFiles fs.FS

// Builtin reads the manifest that is compiled into a command. Compilers need its files on disk.
func Builtin(store Store) ([]*Program, error) {
	err := fs.WalkDir(BuiltinFiles, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(BuiltinFiles, name)
		if err == nil {
			_, err = store.write(filepath.Join("builtin", name), data)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return Load(filepath.Join(store.dir, "builtin", "programs.yaml"), store)
}

// checkVersion runs before the strict parse, since a later format may have keys that this one lacks.
// It leaves malformed YAML for that parse to report.
func checkVersion(text []byte) error {
	var header struct{ Version string }
	err := yaml.Unmarshal(text, &header)
	if err == nil && header.Version != "" && header.Version != formatVersion {
		return fmt.Errorf("its format is version %s, and this release reads version %s", header.Version, formatVersion)
	}
	return nil
}

func parse(text []byte) ([]*Program, error) {
	if err := checkVersion(text); err != nil {
		return nil, err
	}
	type manifest struct {
		Version  string
		Programs []*Program
	}
	var m manifest
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&m); err != nil && !errors.Is(err, io.EOF) {
		return nil, reword(err)
	}
	var more any
	if err := decoder.Decode(&more); more != nil || err != nil && !errors.Is(err, io.EOF) {
		return nil, errors.New("it goes on after a line of ---: put all its programs in one list")
	}
	if len(m.Programs) == 0 {
		return nil, errors.New("it lists no programs")
	}
	for i, p := range m.Programs {
		if p == nil || !plainName.MatchString(p.Name) {
			return nil, fmt.Errorf("program %d needs a name of letters, digits and . _ + -", i+1)
		}
		if err := p.validate(); err != nil {
			return nil, fmt.Errorf("%s: %w", p.Name, err)
		}
	}
	return m.Programs, nil
}

var (
	plainName   = regexp.MustCompile(`^[\pL\pN_][\pL\pN_.+-]*$`)
	packageName = regexp.MustCompile(`^[a-z0-9][a-z0-9.+-]+$`)
)

func (p *Program) validate() error {
	for name := range p.TargetCFlags {
		if _, err := platform.Named(name); err != nil {
			return fmt.Errorf("target-cflags has %s, and the targets are %s", name, platform.Names)
		}
	}
	for _, name := range p.Omit {
		if strings.ContainsAny(name, "/*?") {
			return fmt.Errorf("omit has %s, and takes only file names, without directories or patterns", name)
		}
	}
	switch {
	case len(p.Sources) == 0:
		return errors.New("it has no sources")
	case p.Test != "" && p.Args+p.Stdin+p.Expected != "":
		return errors.New("test excludes args, stdin and expected: put them in its command")
	case p.Test != "" && !strings.Contains(p.Test, "{}"):
		return errors.New("test must run the program, which it calls {}")
	case p.Debian != nil && !p.Debian.namesOnePackage():
		return errors.New("debian needs the name of one package, under source or binary")
	}
	return nil
}

func (d *Debian) namesOnePackage() bool {
	exactlyOne := (d.Source == "") != (d.Binary == "")
	source, release, hasRelease := strings.Cut(d.Source, "/")
	return exactlyOne && packageName.MatchString(source+d.Binary) && (!hasRelease || packageName.MatchString(release))
}

// Select returns the named programs, or all if there are no names.
func Select(programs []*Program, names []string) ([]*Program, error) {
	var known []string
	for _, p := range programs {
		if slices.Contains(known, p.Name) {
			return nil, fmt.Errorf("two programs are named %s", p.Name)
		}
		known = append(known, p.Name)
	}
	if len(names) == 0 {
		return programs, nil
	}
	var selected []*Program
	for _, name := range names {
		i := slices.Index(known, name)
		if i < 0 {
			return nil, fmt.Errorf("there is no program named %s; there are %s", name, strings.Join(known, ", "))
		}
		if !slices.Contains(selected, programs[i]) {
			selected = append(selected, programs[i])
		}
	}
	return selected, nil
}
