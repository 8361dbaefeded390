package program

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"

	"example.com/sz/internal/support/platform"
	"example.com/sz/translator"
)

// A Form is how far a language is from machine code, which decides what can compile it.
type Form uint8

// The forms.
const (
	Source   Form = iota // a compiler takes it, and clang makes IR of it for a backend
	Assembly             // a compiler's driver assembles it, and it is never taken apart
	IR                   // a backend or clang takes it
	Object               // it is compiled already
)

// A Language describes one kind of file.
type Language struct {
	Form       Form
	Extensions []string
	// OnlyBy names the compiler of a language that clang does not know, and Name the language.
	Name, OnlyBy string
	// Preprocessed is the extension of a source that has been through the preprocessor.
	Preprocessed string
	// IsText is set for IR that llvm-as must assemble before a backend gets it.
	IsText bool
	// Foreign is set for IR in a format that LLVM cannot read.
	Foreign *ForeignIR
	// forcedBy are its names after -x.
	forcedBy []string
}

// ForeignIR describes a format of whole programs that only the translator reads as it is.
type ForeignIR struct {
	// Name is for messages. Magic starts each file, whatever its extension.
	Name, Magic string
	// ToText converts a file to LLVM's text for a triple, for all other compilers.
	ToText func(contents []byte, triple string) ([]byte, error)
	// OtherTargets are those that it suits, beside that of its own triple.
	OtherTargets []*platform.Target
	// Runtime is C that each link of such a program needs.
	Runtime func() []byte
	// RuntimeFlag is for its compiler.
	RuntimeFlag string
}

// The languages.
var (
	C   = &Language{Form: Source, Extensions: []string{".c", ".i"}, Preprocessed: ".i", forcedBy: []string{"c"}}
	CXX = &Language{
		Form:         Source,
		Extensions:   []string{".cpp", ".cc", ".cxx", ".c++", ".cp", ".CPP", ".C", ".ii"},
		Preprocessed: ".ii",
		forcedBy:     []string{"c++"},
	}
	// Rust is the root of a crate, and stands for all the crate's files.
	Rust      = &Language{Name: "Rust", Form: Source, OnlyBy: "rustc", Extensions: []string{".rs"}}
	assembler = &Language{
		Form:       Assembly,
		Extensions: []string{".s", ".S", ".sx"},
		forcedBy:   []string{"assembler", "assembler-with-cpp"},
	}
	textIR  = &Language{Form: IR, Extensions: []string{".ll"}, IsText: true}
	bitcode = &Language{Form: IR, Extensions: []string{".bc"}}
	object  = &Language{Form: Object}

	languages = []*Language{C, CXX, Fortran, Rust, assembler, textIR, bitcode, pexe}
)

// languageOf goes by a file's extension, and returns nil for one that no language has.
func languageOf(path string) *Language {
	for _, language := range languages {
		if slices.Contains(language.Extensions, filepath.Ext(path)) {
			return language
		}
	}
	return nil
}

// Is reports whether the module's language has that form.
func (m *Module) Is(form Form) bool { return m.Language.Form == form }

// inspectIR reads a module's triple, and recognises a foreign format under any extension.
// A file that cannot be read says nothing here, and fails when it is compiled.
func (m *Module) inspectIR() {
	if !m.Is(IR) {
		return
	}
	contents, _ := os.ReadFile(m.Location())
	for _, language := range languages {
		if language.Foreign != nil && bytes.HasPrefix(contents, []byte(language.Foreign.Magic)) {
			m.Language = language
		}
	}
	m.Triple = translator.Triple(contents)
}

// ForeignText converts a module of foreign IR to LLVM's text.
func (m *Module) ForeignText() ([]byte, error) {
	contents, err := os.ReadFile(m.Location())
	if err != nil {
		return nil, err
	}
	return m.Language.Foreign.ToText(contents, m.Triple)
}
