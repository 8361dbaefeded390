package explain

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/sz/internal/build"
	"example.com/sz/internal/support/shell"
)

// gcc has no limit on its passes, but -fdump-passes lists them in order and -fdisable-NAME turns one off. So the
// limit is made of those flags. Turning off just one pass would not do, since most run several times, and a later
// instance repeats the mistake.
//
// Many passes only lower the code, and gcc crashes without them. It does not say which, so those that merely
// optimise are listed here. A newer gcc's are still found through their options (options_gcc.go).

// optionalGCCPasses are named without the number of the instance.
var optionalGCCPasses = strings.Fields(`
	tree-einline tree-ccp tree-forwprop tree-ethread tree-esra tree-fre tree-evrp tree-mergephi tree-dse tree-cddce
	tree-phiopt tree-tailr tree-iftoswitch tree-switchconv tree-local-pure-const tree-modref tree-fnsplit
	ipa-icf ipa-devirt ipa-cp ipa-sra ipa-pure-const ipa-modref ipa-static-var ipa-pta
	tree-cunrolli tree-backprop tree-phiprop tree-retslot tree-threadfull tree-thread tree-vrp tree-dce tree-stdarg
	tree-cdce tree-cselim tree-copyprop tree-ifcombine tree-ch tree-sra tree-dom tree-isolate-paths tree-reassoc
	tree-sincos tree-powcabs tree-bswap tree-laddress tree-lim tree-pre tree-sink tree-unswitch tree-sccp tree-lsplit
	tree-lversion tree-unrolljam tree-ivcanon tree-ldist tree-linterchange tree-graphite tree-ch_vect tree-vect
	tree-pcom tree-cunroll tree-slp tree-aprefetch tree-ivopts tree-recip tree-slsr tree-split-paths tree-tracer
	tree-strlen tree-widening_mul tree-store-merging tree-tailc tree-uncprop tree-nrv tree-sccopy tree-crc
	rtl-subreg rtl-cse rtl-fwprop rtl-cprop rtl-rtl_pre rtl-hoist rtl-store_motion rtl-cse_local rtl-ce
	rtl-loop2_invariant rtl-loop2_unroll rtl-loop2_doloop rtl-web rtl-stv rtl-dse rtl-auto_inc_dec rtl-ud_dce
	rtl-ext_dce rtl-combine rtl-late_combine rtl-bbpart rtl-sms rtl-sched rtl-postreload rtl-gcse rtl-ree rtl-cmpelim
	rtl-csa rtl-compgotos rtl-peephole rtl-rnreg rtl-fold_mem_offsets rtl-cprop_hardreg rtl-rtl_dce rtl-bbro`)

// gccPassLine matches a pass whether it is on or off, since for some that depends on the function.
var gccPassLine = regexp.MustCompile(`(?m)^ *((?:tree|ipa|rtl)-.*?) *: +(?:ON|OFF)`)

// stemOf drops the number of a pass's instance.
func stemOf(pass string) string { return strings.TrimRight(pass, "0123456789") }

// optionalPassesIn lists them from what -fdump-passes prints. One has a space in its name.
func optionalPassesIn(dump string) (passes []string) {
	for _, match := range gccPassLine.FindAllStringSubmatch(dump, -1) {
		if slices.Contains(optionalGCCPasses, strings.ReplaceAll(stemOf(match[1]), " ", "_")) {
			passes = append(passes, match[1])
		}
	}
	return passes
}

// disableFlags turn passes off.
func disableFlags(passes ...string) (flags []string) {
	for _, pass := range passes {
		if pass == "tree-vect" { // this one copies loops for the vectoriser, which alone can remove the copies
			flags = append(flags, "-fdisable-tree-ifcvt")
		}
		flags = append(flags, "-fdisable-"+pass)
	}
	return flags
}

// searchGCC looks for the pass, and then for the narrowest option that cures the failure.
func (d *diagnosis) searchGCC(ctx context.Context) error {
	if err := d.checkBaseline(ctx); err != nil {
		return err
	}
	passErr := d.searchGCCPasses(ctx)
	if err := onlyFatal(ctx, passErr); err != nil {
		return err
	}
	options, err := d.searchGCCOptions(ctx)
	switch {
	case err != nil || d.guilty != nil:
		return err
	case len(options) > 0:
		d.result.Summary = fmt.Sprintf("No one pass of %s is named, but %s cures it.",
			d.compilerName(), strings.Join(options, " "))
		d.isOptimisation = true
	case passErr == nil:
		d.result.Summary = fmt.Sprintf("No pass is named: none that %s can turn off cures it, as happens with a wrong "+
			"fold, or a fault in the front end or in a pass that always runs.", d.compilerName())
	}
	return passErr
}

func (d *diagnosis) searchGCCPasses(ctx context.Context) error {
	dump, err := d.workbench.Query(ctx, "-w", "-fno-lto", "-fdump-passes", "-S", "-o", "-", "-x", d.gccLanguage(), "-")
	if err != nil {
		return err
	}
	passes := optionalPassesIn(dump.Log)
	limit, err := firstFailing(len(passes), func(limit int) (bool, error) {
		what := fmt.Sprintf("%d of gcc's %d optional passes", limit, len(passes))
		return d.variantFails(ctx, what, build.Variant{Flags: disableFlags(passes[limit:]...)})
	})
	if err != nil || limit == 0 {
		return err
	}
	name := passes[limit-1]
	stage := optimiser
	if strings.HasPrefix(name, "rtl-") {
		stage = backEnd
	}
	with, without := disableFlags(passes[limit:]...), disableFlags(passes[limit-1:]...)
	d.blame(stage, &guiltyPass{kind: gccPass, name: name, with: with, without: without, link: d.linkWithFlags})
	d.guilty.snapshots = func(ctx context.Context) (before, after snapshot, err error) {
		before, err = d.gccDump(ctx, stage, without)
		if err == nil {
			after, err = d.gccDump(ctx, stage, with)
		}
		return before, after, err
	}
	return d.narrowGCCPass(ctx, passes[limit-1:])
}

// narrowGCCPass tries to cure the failure by turning off the first of the passes alone, or else all its instances.
func (d *diagnosis) narrowGCCPass(ctx context.Context, passes []string) error {
	instances := slices.DeleteFunc(slices.Clone(passes), func(p string) bool { return stemOf(p) != stemOf(passes[0]) })
	for _, some := range [][]string{instances[:1], instances} {
		flags := disableFlags(some...)
		cured, err := d.cures(ctx, flags...)
		if err != nil {
			return err
		}
		if cured {
			d.guilty.with = nil
			d.guilty.without = flags
			d.note("It passes with %s.", shell.Join(flags...))
			return nil
		}
	}
	d.note("Without that pass alone it still fails, so a later one can do the same.")
	return nil
}

// gccDump returns the code at the end of a stage. With the later passes off, that is much as the last one left it.
func (d *diagnosis) gccDump(ctx context.Context, stage string, switches []string) (snapshot, error) {
	dump := "-fdump-tree-optimized-lineno=stderr"
	if stage == backEnd {
		dump = "-fdump-rtl-final=stderr"
	}
	log, err := d.logOf(ctx, build.Variant{Flags: append(slices.Clone(switches), dump)}, d.workbench.UsesLTO())
	return snapshot{data: disableNote.ReplaceAll([]byte(log), nil)}, err
}

var disableNote = regexp.MustCompile(`(?m)^\S+: note: disable pass .*\n`)
