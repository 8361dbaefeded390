package program

import (
	"example.com/sz/internal/program/irt"
	"example.com/sz/translator"
)

// pexe is PNaCl's format.
var pexe = &Language{
	Form:       IR,
	Extensions: []string{".pexe"},
	Foreign:    &ForeignIR{Name: "pexe", Magic: "PEXE", ToText: translator.PexeText, Runtime: irt.Source},
}
