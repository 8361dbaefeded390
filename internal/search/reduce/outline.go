package reduce

// An interpreter's loop must keep every case that the test uses, however innocent, so no reducer gets it small. But
// the host can have those. The blocks around the pass's change become a function of their own, which the rest of the
// culprit calls, and only that function is the candidate.

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// An Outliner is what it takes to make a new host.
type Outliner struct {
	// Module is the whole file, of which the input is a part. Pass is opt's name for the guilty one.
	Module []byte
	Pass   string
	// Host compiles a changed module, from bitcode.
	Host func(ctx context.Context, bitcode []byte) ([]byte, error)
}

// A part is blocks of a function that are entered only through the first.
type part struct {
	function string
	labels   []string
}

// outline tries the smallest parts that hold a change. unexecuted has the blocks that cannot matter.
func (r *reduction) outline(ctx context.Context, unexecuted map[blockName]bool) bool {
	const mostTries = 24
	named, err := r.filter(ctx, "opt", r.Outliner.Module, "-strip-debug", "-passes=instnamer", "-S")
	if err != nil {
		return false
	}
	changed, err := r.filter(ctx, "opt", named, "-passes="+r.Outliner.Pass, "-S")
	if err != nil {
		return false
	}
	var parts []part
	before, after := parseModule(named), parseModule(changed)
	input := parseModule(r.text)
	for _, f := range before.functions {
		if input.find(f.name).name == "" {
			continue
		}
		isIdle := func(label string) bool { return unexecuted[blockName{f.name, label}] }
		sites := slices.DeleteFunc(f.changedIn(after.find(f.name)), isIdle)
		parts = append(parts, f.partsAround(sites)...)
		for i := 0; len(sites) > 1 && i < len(sites); i++ {
			parts = append(parts, f.partsAround(sites[i:i+1])...)
		}
	}
	slices.SortStableFunc(parts, func(a, b part) int {
		return cmp.Or(cmp.Compare(len(a.labels), len(b.labels)), slices.Compare(a.labels, b.labels))
	})
	parts = slices.CompactFunc(parts, func(a, b part) bool {
		return a.function == b.function && slices.Equal(a.labels, b.labels)
	})
	return slices.ContainsFunc(parts[:min(len(parts), mostTries)], func(p part) bool {
		return r.tryPart(ctx, named, p) == nil
	})
}

// tryPart makes a part the text, and the rest of the module the host, if that counts.
func (r *reduction) tryPart(ctx context.Context, named []byte, p part) error {
	list := filepath.Join(r.session.dir, "blocks")
	entry := strings.ReplaceAll(p.function+" "+strings.Join(p.labels, ";")+"\n", `"`, "")
	if err := os.WriteFile(list, []byte(entry), 0o666); err != nil {
		return err
	}
	bitcode, err := r.filter(ctx, "opt", named, "-passes=extract-blocks", "-extract-blocks-file="+list)
	if err != nil {
		return err
	}
	// The new function's name is the old one's and its first block's.
	pattern := "^" + regexp.QuoteMeta(strings.ReplaceAll(p.function+"."+p.labels[0], `"`, "")) + `(\.split)?$`
	candidate, err := r.filter(ctx, "llvm-extract", bitcode, "--rfunc="+pattern, "--keep-const-init", "-S", "-o", "-")
	if err != nil {
		return err
	}
	host, err := r.Outliner.Host(ctx, bitcode)
	if err != nil {
		return err
	}
	if err := r.Check.tryHost(ctx, host, candidate); err != nil {
		return err
	}
	r.text = candidate
	return keepIfSmaller(r.Output, candidate)
}

func (m *module) find(name string) function {
	if i := slices.IndexFunc(m.functions, func(f function) bool { return f.name == name }); i >= 0 {
		return m.functions[i]
	}
	return function{}
}

// irNumbering matches the numbers of attributes and metadata, which a change elsewhere shifts.
var irNumbering = regexp.MustCompile(`[#!]\d+`)

// changedIn returns the labels of the blocks that another version of the function lacks, or has otherwise.
func (f function) changedIn(other function) (labels []string) {
	text := func(b block) string { return irNumbering.ReplaceAllString(strings.Join(b.lines, ""), "") }
	others := map[string]string{}
	for _, b := range other.blocks {
		others[b.label] = text(b)
	}
	for _, b := range f.blocks {
		if text(b) != others[b.label] {
			labels = append(labels, b.label)
		}
	}
	return labels
}

// partsAround returns parts of growing size, each with all the paths to some blocks from one of their dominators.
// A pass draws on what comes before, such as the conditions that lead to a block.
func (f function) partsAround(sites []string) (parts []part) {
	if len(sites) == 0 {
		return nil
	}
	entry := f.blocks[0].label
	predecessors := predecessorsIn(f.blocks)
	dominators := 0
	// The first predecessors lead to the entry, and so through every dominator.
	for root := sites[0]; root != entry && len(predecessors[root]) > 0; root = predecessors[root][0] {
		inside := map[string]bool{root: true}
		for work := slices.Clone(sites); len(work) > 0; work = work[1:] {
			if !inside[work[0]] {
				inside[work[0]] = true
				work = append(work, predecessors[work[0]]...)
			}
		}
		if len(inside) > len(f.blocks)/2 || inside[entry] {
			continue
		}
		dominators++
		if isPowerOfTwo := dominators&(dominators-1) == 0; isPowerOfTwo || dominators == 3 {
			delete(inside, root)
			parts = append(parts, part{f.name, append([]string{root}, slices.Sorted(maps.Keys(inside))...)})
		}
	}
	return parts
}
