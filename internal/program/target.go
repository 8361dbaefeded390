package program

import (
	"fmt"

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
			claims = append(claims, platform.ClaimOfTriple(m.Name, m.Triple))
		}
		claims = append(claims, platform.ClaimsOfFlags("the command for "+m.Name, m.Flags)...)
	}
	return claims
}
