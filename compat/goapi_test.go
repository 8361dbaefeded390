package compat_test

import (
	"bytes"
	"encoding/json"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/exp/apidiff"
)

const goAPIFile = "go-api.txtar"

// checkGoAPI has apidiff compare the stub of each released package with that of today's.
func checkGoAPI(t *testing.T, r release, p product) {
	public, imports := loadPackages(t, p.source)
	stubOf := func(path string) []byte {
		pkg, err := imports.Import(path)
		must(t, err)
		return stub(pkg)
	}
	if r.recording {
		var archive txtar.Archive
		for _, path := range public {
			archive.Files = append(archive.Files, txtar.File{Name: path, Data: stubOf(path)})
		}
		must(t, r.write(goAPIFile, txtar.Format(&archive)))
	}
	released := txtar.Parse(read(t, r.path(goAPIFile))).Files
	if len(released) == 0 {
		t.Fatalf("%s has no packages", goAPIFile)
	}
	for _, file := range released {
		if !slices.Contains(public, file.Name) {
			t.Errorf("%s: the package is gone", file.Name)
			continue
		}
		reportBreaks(t, goBreaks(t, file.Name, file.Data, stubOf(file.Name), imports))
	}
}

func goBreaks(t *testing.T, path string, released, today []byte, imports types.Importer) (breaks []string) {
	report := apidiff.Changes(typeCheck(t, path, released, imports), typeCheck(t, path, today, imports))
	for _, change := range report.Changes {
		if !change.Compatible {
			breaks = append(breaks, path+": "+change.Message)
		}
	}
	return breaks
}

func typeCheck(t *testing.T, path string, source []byte, imports types.Importer) *types.Package {
	t.Helper()
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, path, source, 0)
	must(t, err)
	config := types.Config{Importer: imports, IgnoreFuncBodies: true}
	pkg, err := config.Check(path, positions, []*ast.File{file}, nil)
	must(t, err)
	return pkg
}

func isInternal(path string) bool { return slices.Contains(strings.Split(path, "/"), "internal") }

// loadPackages returns the packages of a module that others can import, and an importer that has them.
func loadPackages(t *testing.T, dir string) ([]string, types.Importer) {
	var public []string
	for _, pkg := range goList(t, dir, "./...") {
		if pkg.Name != "main" && len(pkg.GoFiles) > 0 && !isInternal(pkg.ImportPath) {
			public = append(public, pkg.ImportPath)
		}
	}
	exports := map[string]string{}
	for _, pkg := range goList(t, dir, append([]string{"-export", "-deps"}, public...)...) {
		exports[pkg.ImportPath] = pkg.Export
		for _, name := range pkg.GoFiles {
			// go test reuses a result until a file that the test itself looked at changes.
			_, err := os.Stat(pkg.Dir + "/" + name)
			must(t, err)
		}
	}
	open := func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) }
	return public, importer.ForCompiler(token.NewFileSet(), "gc", open)
}

type listedPackage struct {
	ImportPath, Name, Dir, Export string
	GoFiles                       []string
}

func goList(t *testing.T, dir string, args ...string) (packages []listedPackage) {
	var messages bytes.Buffer
	cmd := exec.Command("go", append([]string{"list", "-json=ImportPath,Name,Dir,Export,GoFiles"}, args...)...)
	cmd.Dir = dir
	cmd.Stderr = &messages
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("go list: %v\n%s", err, &messages)
	}
	for decoder := json.NewDecoder(bytes.NewReader(output)); decoder.More(); {
		var pkg listedPackage
		must(t, decoder.Decode(&pkg))
		packages = append(packages, pkg)
	}
	return packages
}
