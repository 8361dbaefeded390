package program

import (
	"fmt"
	"slices"

	"example.com/sz/internal/support/platform"
)

// Claims returns all that the modules say of the target: by their objects, triples and flags.
func (p *Program) Claims() (claims []platform.Claim) {
	for _, m := range p.Modules {
		for _, role := range Roles {
			if machine, ok := platform.MachineOf(m.Premade[role].Plain); ok && m.Is(Object) {
				who := fmt.Sprintf("%s of the %v tree", m.Name, role)
				claims = append(claims, platform.ClaimOfMachine(who, machine))
			}
		}
		if m.Triple != "" {
			claim := platform.ClaimOfTriple(m.Name, m.Triple)
			if m.Language.Foreign != nil {
				claim.Others = m.Language.Foreign.OtherTargets
			}
			claims = append(claims, claim)
		}
		claims = append(claims, platform.ClaimsOfFlags("the command for "+m.Name, m.Flags)...)
	}
	return claims
}

// Retarget gives the modules of a portable format the triple of the target that was agreed on.
func (p *Program) Retarget(target *platform.Target) {
	for _, m := range p.Modules {
		if m.Triple != "" && m.Language.Foreign != nil && slices.Contains(m.Language.Foreign.OtherTargets, target) {
			m.Triple = target.LLVMTriple()
		}
	}
}
