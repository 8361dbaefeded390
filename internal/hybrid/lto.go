package hybrid

// An object for link-time optimisation holds IR, and its machine code exists only while the linker
// runs. To mix that code, we have a real link keep its temporary files, and take it from there.

import (
	"context"
	"debug/elf"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"example.com/sz/internal/hybrid/elfedit"
)

// IsLTO reports whether an object holds IR for link-time optimisation, with or without machine code.
func IsLTO(object []byte) bool {
	if isBitcode(object) {
		return true
	}
	f, err := elfedit.Read(object, formatOf)
	return err == nil && slices.ContainsFunc(f.Sections, holdsLTO)
}

// CaptureLTO links objects, of which some hold IR, and returns the objects of machine code that
// link-time optimisation has made of those.
func (d Driver) CaptureLTO(ctx context.Context, objects []Object) ([]Object, error) {
	job, err := newLinkJob(os.DevNull)
	if err != nil {
		return nil, err
	}
	defer job.cleanUp()
	// gcc's debug information would refer to yet other temporary files.
	keep := []string{"-save-temps", "-g0"}
	if slices.ContainsFunc(objects, func(o Object) bool { return isLLVMIR(o.Data) }) {
		keep = []string{"-Wl,-plugin-opt=save-temps"}
	}
	if err := d.WithFlags(keep...).linkUnedited(ctx, job, objects); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(job.dir)
	if err != nil {
		return nil, err
	}
	var captured []Object
	for _, entry := range entries {
		path := filepath.Join(job.dir, entry.Name())
		data, _ := os.ReadFile(path) // then it is no object
		_, _, err := readObject(data)
		if err == nil && !IsLTO(data) && !slices.Contains(job.objects, path) {
			captured = append(captured, Object{Name: "the code from link-time optimisation", Data: data})
		}
	}
	if len(captured) == 0 {
		return nil, errors.New("the link left no code from link-time optimisation")
	}
	return captured, nil
}

func isLLVMIR(object []byte) bool {
	if isBitcode(object) {
		return true
	}
	f, err := elfedit.Read(object, formatOf)
	return err == nil && slices.ContainsFunc(f.Sections, func(s elfedit.Section) bool { return s.Name == ".llvm.lto" })
}

// promotedSuffix is what ThinLTO and gcc add to the name of a static that another partition needs.
var promotedSuffix = regexp.MustCompile(`\.(llvm|lto_priv)\.\d+$`)

// MatchLinkage gives an object's definitions the names and bindings that they have in a model. A
// compiler that sees the whole program makes globals static, and statics global, and they would not pair.
func MatchLinkage(object, model []byte) ([]byte, error) {
	f, _, err := readObject(object)
	if err != nil {
		return nil, err
	}
	modelFile, _, err := readObject(model)
	if err != nil {
		return nil, err
	}
	wanted := uniqueDefinitions(modelFile)
	for name, s := range uniqueDefinitions(f) {
		w := wanted[name]
		// A variable of another size has been given another meaning.
		if s == nil || w == nil || s.Type != w.Type || s.Type != elf.STT_FUNC && s.Size != w.Size {
			continue
		}
		s.Name = w.Name
		if s.Local() != w.Local() {
			s.Bind = w.Bind
			s.Other = w.Other
		}
	}
	return f.Bytes(), nil
}

// uniqueDefinitions lists functions and variables by their names in the source. One that repeats is nil.
func uniqueDefinitions(f *elfedit.File) map[string]*elfedit.Symbol {
	byName := map[string]*elfedit.Symbol{}
	for i := range f.Symbols {
		s := &f.Symbols[i]
		if !s.InSection() || s.Type == elf.STT_SECTION || s.Type == elf.STT_NOTYPE {
			continue
		}
		name := promotedSuffix.ReplaceAllString(s.Name, "")
		if _, repeats := byName[name]; repeats {
			s = nil
		}
		byName[name] = s
	}
	return byName
}

// DefinedNames lists an object's functions and variables, static ones too.
func DefinedNames(object []byte) ([]string, error) {
	f, _, err := readObject(object)
	if err != nil {
		return nil, err
	}
	return slices.Collect(maps.Keys(uniqueDefinitions(f))), nil
}
