package hybrid

// gcc and clang take different locks for one of OpenMP's critical sections:
//
//	                  gcc                       clang
//	critical          GOMP_critical_start       .gomp_critical_user_.var
//	critical (name)   .gomp_critical_user_name  .gomp_critical_user_name.var
//	a wide atomic     GOMP_atomic_start         a loop of compare and exchange
//
// So all who take a lock that the other side does not know must come from one side.

import "strings"

// isOpenMPLock reports whether a symbol stands for a lock.
func isOpenMPLock(name string) bool {
	isInLibrary := name == "GOMP_critical_start" || name == "GOMP_atomic_start"
	return isInLibrary || strings.HasPrefix(name, ".gomp_critical_user_")
}

// joinLockUsers joins the users of each lock that only one side takes.
func (g *grouping) joinLockUsers() {
	var users [2]map[string][]*entity
	for s := range users {
		users[s] = map[string][]*entity{}
	}
	for a := range g.atoms {
		for _, r := range a.refs {
			name := a.in.Symbols[a.header().Relocs[r.reloc].Symbol].Name
			if a.kind == code && isOpenMPLock(name) {
				users[a.in.side][name] = append(users[a.in.side][name], a.entity)
			}
		}
	}
	for s := range users {
		for lock, entities := range users[s] {
			if users[side(s).other()][lock] == nil {
				g.joinAll(entities)
			}
		}
	}
}
