package explain

import (
	"context"
	_ "embed"
	"regexp"
	"slices"
	"strings"
)

var pipelineElement = regexp.MustCompile(`[\w-]+(?:<[^>]*>)?\(?`)

// spellings lists what opt might call a pass, the likeliest first. Before LLVM 22 a log has the name
// of its class, such as ConstraintEliminationPass for constraint-elimination.
func spellings(ctx context.Context, opt, pass string) []string {
	var likely, others []string
	for _, name := range pipelinePasses(ctx, opt) {
		bare, _, _ := strings.Cut(name, "<")
		if abbreviates(bare, pass) {
			likely = append(likely, bare, name)
		} else {
			others = append(others, name)
		}
	}
	// Another pass may happen to make the same change, so check that each logs itself under this name.
	isOther := func(name string) bool {
		_, log, _ := runTool(ctx, opt, anyLoop, "-passes="+name, limitOption(-1), "-disable-output")
		return !slices.Contains(passesIn(log), pass)
	}
	likely = slices.DeleteFunc(slices.Compact(likely), isOther)
	if len(likely) > 0 {
		return likely
	}
	return slices.DeleteFunc(others, isOther)
}

var classLine = regexp.MustCompile(`BISECT: running pass .*\n(?: *Running analysis.*\n)* *Running pass: (\w+)`)

// useClassName has the report call a pass of LLVM's optimiser as all versions before 22 do.
func (d *diagnosis) useClassName(ctx context.Context) {
	pass := d.guilty.name
	opt, _, err := d.tool("opt")
	if err != nil || pass != strings.ToLower(pass) {
		return
	}
	// If opt does not know the pass, the name stays.
	_, log, _ := runTool(ctx, opt, anyLoop, "-passes="+pass, limitOption(-1), "-debug-pass-manager", "-disable-output")
	if matches := classLine.FindAllStringSubmatch(log, -1); len(matches) > 0 {
		d.result.Pass = matches[len(matches)-1][1] // a pass on loops follows those that prepare them
		d.sumUp(d.result.Pass + " (" + pass + ")")
	}
}

// pipelinePasses returns the sorted names of the passes in -O3, with their parameters.
func pipelinePasses(ctx context.Context, opt string) []string {
	pipeline, _, _ := runTool(ctx, opt, nil, "-passes=default<O3>", "-print-pipeline-passes", "-disable-output")
	isAdaptor := func(name string) bool { return strings.HasSuffix(name, "(") }
	names := slices.DeleteFunc(pipelineElement.FindAllString(string(pipeline), -1), isAdaptor)
	slices.Sort(names)
	return slices.Compact(names)
}

// abbreviates reports whether a class name starts as a pass name does, and has its letters in order.
func abbreviates(name, class string) bool {
	letters := strings.Split(strings.ReplaceAll(name, "-", ""), "")
	return regexp.MustCompile("(?i)^" + strings.Join(letters, ".*")).MatchString(class)
}

// anyLoop is a module that gives every kind of pass something to run on.
//
//go:embed any_loop.ll
var anyLoop []byte
