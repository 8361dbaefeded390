package explain

// Under link-time optimisation a source has no code until it is linked. So a candidate is a whole file, and its
// recipe leaves the objects of all the files that are optimised together, with the flags for their link.

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"example.com/sz/internal/program"
	"example.com/sz/internal/search/reduce"
	"example.com/sz/internal/support/shell"
)

// linkPlans take the narrowest flags first that may cure the failure.
func (d *diagnosis) linkPlans(ctx context.Context) planList {
	return func(yield func(plan, error) bool) {
		sources := d.reproducer.linked
		own := slices.IndexFunc(sources, func(s linkedSource) bool { return s.file == d.Functions[0].File })
		if own < 0 {
			return
		}
		isGCCPass := d.guilty != nil && d.guilty.kind == gccPass
		var with []string
		withouts := [][]string{{"-O0"}, {"-fno-lto"}, nil}
		switch {
		case isGCCPass:
			with, withouts = d.guilty.with, [][]string{d.guilty.without}
		case len(d.remedies) > 0:
			withouts = slices.Insert(withouts, 0, d.remedies[:1])
		}
		bad := func(s linkedSource) []string { return s.command }
		for _, without := range withouts {
			command := bad
			p := plan{name: sources[own].name, input: d.reproducer.files[sources[own].name]}
			p.Recipe = otherCompiler(nil, nil)
			switch {
			case isGCCPass:
				p.Recipe = titled(d.guilty.name)
			case without != nil:
				p.WithoutTitle = "With " + shell.Join(without...) + "."
			default:
				command = func(s linkedSource) []string { return append(s.workbench.GoodCompiler(ctx), "-fno-lto") }
			}
			p.IsWhole = true
			p.Helper = d.besideHelper()
			p.Without = d.linkRecipe(own, command, without, "-w")
			p.With = d.linkRecipe(own, bad, with, "-w")
			// gcc would give its warnings only in the link.
			p.Guard = d.linkRecipe(own, command, without, append(d.guardFlags(), "-fno-lto")...)
			if !yield(p, nil) {
				return
			}
		}
	}
}

// besideHelper lets a reducer work on all the files at once.
func (d *diagnosis) besideHelper() string {
	return "# beside NAME: prints the path of another source, which may be a cut-down one beside the candidate.\n" +
		"beside() {\n  " + `realpath -qe -- "${input%/*}/$1" || printf '%s/%s\n' ` +
		shell.Join(d.inReproducer("")) + ` "$1"` + "\n}"
}

// linkRecipe compiles each source by its command. All get the switches, as the link does, and the candidate gets
// flags of its own too.
func (d *diagnosis) linkRecipe(at int, command func(linkedSource) []string, switches []string, own ...string) string {
	lines := []string{`file=$1 objects=$2`, strings.TrimSpace("set -- " + shell.Join(switches...)), `mkdir "$objects"`}
	for i, s := range d.reproducer.linked {
		flags, input := own, `"$file"`
		if i != at {
			flags, input = []string{"-w"}, `"$(beside `+s.name+`)"`
		}
		const format = `%s "$@" %s -c %s -o "$objects/%d.o"`
		line := fmt.Sprintf(format, commandText(command(s)), commandText(flags), input, i+1)
		if s.workbench.Language() == program.Fortran {
			line = d.withCompanions(line)
		}
		lines = append(lines, line)
	}
	return strings.Join(append(lines, `printf '%s\n' "$@" >"$objects/`+reduce.LinkFlagsName+`"`), "\n  ")
}
