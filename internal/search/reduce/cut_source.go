package reduce

import (
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
)

// lineMarker matches what the preprocessor leaves besides code, and blank lines.
var lineMarker = regexp.MustCompile(`(?m)^(# \d+ ".*|[ \t\r]*)\n`)

// notC matches the name of a file of Rust or Fortran.
var notC = regexp.MustCompile(`\.(rs|[fF]\w*)$`)

// reduceSource cuts what is plainly not needed, and hands the rest to C-Vise.
func (r *reduction) reduceSource(ctx context.Context) error {
	args := []string{fmt.Sprint("--n=", runtime.GOMAXPROCS(0)), "--tidy", "--skip-key-off", "--shaddap"}
	if isPreprocessedC(r.Check.Name) {
		r.try(ctx, lineMarker.ReplaceAll(r.text, nil))
		r.cutOtherFunctions(ctx)
		r.cutDeclarations(ctx) // which makes each later try faster
		r.cutUnexecuted(ctx)
		r.cutDeclarations(ctx)
	} else if notC.MatchString(r.Check.Name) {
		args = append(args, "--not-c")
	}
	cvise, err := exec.LookPath("cvise")
	if err != nil {
		return fmt.Errorf("%w; Debian has it in the package cvise", err)
	}
	return r.runReducer(ctx, cvise, append(args, r.Check.Script, r.Check.Name)...)
}

// An edit replaces the bytes of a text from one offset to another.
type edit struct {
	from, to    int
	replacement string
}

// apply makes the marked edits, which are in order. One that lies within another is left out.
func apply(text []byte, edits []edit, made []bool) (result []byte) {
	done := 0
	for i, e := range edits {
		if (made == nil || made[i]) && e.from >= done {
			result = append(append(result, text[done:e.from]...), e.replacement...)
			done = e.to
		}
	}
	return append(result, text[done:]...)
}

// tryEdits makes what it can of some edits. It gives up on single ones where they are many, and leaves them to C-Vise.
func (r *reduction) tryEdits(ctx context.Context, edits []edit) {
	const mostParts = 128
	text, made := r.text, make([]bool, len(edits))
	all := make([]int, len(edits))
	for i := range all {
		all[i] = i
	}
	r.tryCuts(ctx, all, made, 1+len(edits)/mostParts, func() []byte { return apply(text, edits, made) })
}

// cutOtherFunctions leaves only declarations of them, since the host has their definitions.
func (r *reduction) cutOtherFunctions(ctx context.Context) {
	r.try(ctx, markUsed(r.text, r.Symbols))
	var bodies []edit
	for _, d := range parseSource(r.text).declarations() {
		switch {
		case d.body == 0 || d.defines(r.Symbols):
		case d.isMember:
			bodies = append(bodies, edit{d.from, d.to, ""})
		default:
			bodies = append(bodies, edit{d.body, d.to, ";"})
		}
	}
	r.tryEdits(ctx, bodies)
}

// markUsed keeps the static ones of some functions, which would go with their last caller.
func markUsed(text []byte, symbols []string) []byte {
	var marks []edit
	for _, d := range parseSource(text).declarations() {
		if d.isStatic && d.defines(symbols) {
			marks = append(marks, edit{d.from, d.from, "__attribute__((used)) "})
		}
	}
	return apply(text, marks, nil)
}

// defines goes by the function's plain name, which a C++ symbol has after its length.
func (d declaration) defines(symbols []string) bool {
	if d.body == 0 || d.function == "" {
		return false
	}
	name := regexp.QuoteMeta(d.function)
	pattern := regexp.MustCompile(fmt.Sprintf(`^%s($|\.)|^_Z.*%d%[1]s`, name, len(d.function)))
	return slices.ContainsFunc(symbols, pattern.MatchString)
}

// cutDeclarations removes those that the culprit does not reach by any name.
func (r *reduction) cutDeclarations(ctx context.Context) {
	r.tryEdits(ctx, unreached(r.text, r.Symbols))
	r.try(ctx, lineMarker.ReplaceAll(r.text, nil))
}

// deallocator matches the form of an attribute that glibc's headers have only for gcc.
var deallocator = regexp.MustCompile(`\b__malloc__ *\([^()]*\)`)

// Prune returns the part of a preprocessed file that some functions reach, unchecked. It returns nil unless the
// file's name is that of C or C++.
func Prune(name string, text []byte, symbols []string) []byte {
	if !isPreprocessedC(name) {
		return nil
	}
	text = markUsed(deallocator.ReplaceAll(text, []byte("__malloc__")), symbols)
	return lineMarker.ReplaceAll(apply(text, unreached(text, symbols), nil), nil)
}

// unreached returns edits that remove the declarations which some functions do not reach.
func unreached(text []byte, symbols []string) (unused []edit) {
	all := parseSource(text).declarations()
	declaring := map[string][]int{}
	var work []int
	for i, d := range all {
		for _, name := range d.declares {
			declaring[name] = append(declaring[name], i)
		}
		if d.defines(symbols) {
			work = append(work, i)
		}
	}
	isNeeded := make([]bool, len(all))
	for len(work) > 0 {
		next := work[0]
		work = work[1:]
		isNeeded[next] = true
		for _, name := range all[next].uses {
			work = append(work, declaring[name]...)
			delete(declaring, name)
		}
	}
	for i, d := range all {
		if !isNeeded[i] {
			unused = append(unused, edit{d.from, d.to, ""})
		}
	}
	return unused
}

// cutUnexecuted empties the braces, and removes the cases, that the test never enters.
func (r *reduction) cutUnexecuted(ctx context.Context) {
	regions := parseSource(r.text).regions()
	var calls []edit
	for i, region := range regions {
		calls = append(calls, edit{region.entry, region.entry, fmt.Sprintf(" sz_cover(%d);", i)})
	}
	const prototype = `void sz_cover(int) __asm__("sz_cover");` + "\n"
	var cuts []edit
	for _, i := range r.unexecuted(ctx, append([]byte(prototype), apply(r.text, calls, nil)...), len(regions)) {
		region := regions[i]
		if len(cuts) == 0 || region.from >= cuts[len(cuts)-1].to {
			cuts = append(cuts, edit{region.from, region.to, ""})
		}
	}
	r.tryEdits(ctx, cuts)
}
