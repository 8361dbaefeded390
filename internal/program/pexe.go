package program

import (
	"example.com/sz/internal/program/irt"
	"example.com/sz/internal/support/platform"
	"example.com/sz/translator"
)

// pexe is PNaCl's format.
var pexe = &Language{
	Form:       IR,
	Extensions: []string{".pexe"},
	Foreign: &ForeignIR{
		Name: "pexe", Magic: "PEXE", ToText: translator.PexeTextFor, Runtime: irt.Source, RuntimeFlag: irt.Flag,
		OtherTargets: []*platform.Target{platform.ARM32, platform.MIPS32},
	},
}
