package bench

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sys/cpu"

	"example.com/sz/internal/bench/manifest"
	"example.com/sz/internal/support/platform"
)

// extendedFlags let clang vectorize with AVX2, and use FMA and BMI.
const extendedFlags = "-O3 -march=x86-64-v3"

// canRunExtended reports whether the programs are for x86, and this machine can run them with extendedFlags.
func canRunExtended(r *Report) bool {
	isX86 := func(p *Program) bool { return p.Target == platform.X8664.Name || p.Target == platform.X8632.Name }
	return slices.ContainsFunc(r.Programs, isX86) && cpu.X86.HasAVX2 && cpu.X86.HasFMA && cpu.X86.HasBMI2
}

// addExtended measures the programs again with extendedFlags, at -O2 alone, and adds the figures of their run time.
func (s *Session) addExtended(ctx context.Context, r *Report, programs []*manifest.Program) {
	s.events.Notef("with %s", extendedFlags)
	again := *s
	again.peers, again.subjects = defaultPeers[1:], levels[1:]
	again.options.Figures = false
	again.options.Scaling = false
	again.options.Out = ""
	again.options.Build.CFlags += " " + extendedFlags
	extended := again.Run(ctx, programs)

	const suffix = "_v3"
	comparisons := extended.comparisons(runTime)
	if extended.Failed() || len(comparisons) == 0 {
		reason := fmt.Sprintf("with %s:\n%s", extendedFlags, extended.Text())
		r.Figures = append(r.Figures, Figure{Name: runTime.name + suffix, Side: again.subjects[0], Reason: reason})
		return
	}
	for _, f := range []Figure{meanFigure(runTime, comparisons[0]), worstRunTime(extended.Programs, comparisons[0])} {
		f.Name += suffix
		r.Figures = append(r.Figures, f)
	}
}
