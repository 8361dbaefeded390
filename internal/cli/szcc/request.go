package szcc

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"example.com/sz/internal/cli/szflags"
	"example.com/sz/internal/support/driverargs"
	"example.com/sz/internal/support/words"
	"example.com/sz/translator"
)

// A request is what can be told from the command line without clang.
type request struct {
	// args is clang's part of it.
	args []string
	// translatorFlags holds each -fsz-NAME as szc's -NAME.
	translatorFlags []string
	// usesLLVMPasses has clang's optimiser run in place of ours. fallsBack gives clang the files that we refuse.
	usesLLVMPasses, fallsBack bool

	asksForLTO, asksForVersion, isVerbose, isQuiet bool
	// mayCompile is false if clang would surely generate no code.
	mayCompile bool
	// single is set if it surely compiles one source to one object, and does nothing else.
	single *single
}

const ownPrefix = driverargs.SzccPrefix + "-"

var (
	// stopsEarly lists the flags with which clang generates no code.
	stopsEarly = []string{"-E", "-M", "-MM", "-fsyntax-only", "-emit-llvm", "-###", "--help", "-help"}
	// notSources lists the extensions of what clang assembles, links or precompiles.
	notSources = []string{".o", ".a", ".so", ".s", ".S", ".h", ".hpp"}
)

func parse(args []string) (*request, error) {
	r := &request{}
	var options [][]string
	stops := false
	args, unlisted := inlineResponseFiles(args)
	for _, option := range driverargs.Split(unlisted) {
		r.note(driverargs.Respell(option)[0])
	}
	for _, option := range driverargs.Split(args) {
		if strings.HasPrefix(option[0], ownPrefix) {
			r.takeOwn(strings.TrimPrefix(option[0], ownPrefix))
			continue
		}
		r.args = append(r.args, option...)
		option = driverargs.Respell(option)
		options = append(options, option)
		r.note(option[0])
		stops = stops || slices.Contains(stopsEarly, option[0])
	}
	if _, err := r.options(translator.Options{}); err != nil {
		return nil, err
	}
	r.mayCompile = r.mayCompile && !stops
	if r.mayCompile && r.asksForLTO {
		r.args = append(r.args, "-fno-lto")
		options = append(options, []string{"-fno-lto"})
	}
	r.single = asSingle(options)
	return r, nil
}

// inlineResponseFiles puts the words of each @FILE in its place. One that may be too long for a command line stays
// unless it has flags of ours, and its words are unlisted. So does one that cannot be read, for clang to judge.
func inlineResponseFiles(args []string) (inlined, unlisted []string) {
	const maxBytes = 1 << 16
	for _, arg := range args {
		inner, err := driverargs.ExpandResponseFiles([]string{arg}, "")
		if err != nil || len(strings.Join(inner, " ")) > maxBytes && !words.AnyHasPrefix(inner, ownPrefix) {
			inlined, unlisted = append(inlined, arg), append(unlisted, inner...)
		} else {
			inlined = append(inlined, inner...)
		}
	}
	return inlined, unlisted
}

func (r *request) takeOwn(flag string) {
	switch flag {
	case "fallback":
		r.fallsBack = true
	case "passes=llvm":
		r.usesLLVMPasses = true
	default:
		r.translatorFlags = append(r.translatorFlags, "-"+flag)
	}
}

// note takes the first word of one of clang's options.
func (r *request) note(word string) {
	switch {
	case word == "--version":
		r.asksForVersion = true
	case word == "-v" || word == "--verbose":
		r.isVerbose = true
	case word == "-w":
		r.isQuiet = true
	case word == "-flto" || strings.HasPrefix(word, "-flto="):
		r.asksForLTO = true
	case word == "-fno-lto":
		r.asksForLTO = false
	case strings.HasPrefix(word, "-x"):
		r.mayCompile = true
	case isOperand(word):
		isLibrary := strings.Contains(filepath.Base(word), ".so.")
		r.mayCompile = r.mayCompile || !isLibrary && !slices.Contains(notSources, filepath.Ext(word))
	}
}

func isOperand(word string) bool { return word == "-" || !strings.HasPrefix(word, "-") }

// options applies the user's flags for the translator to those that follow from clang's.
func (r *request) options(o translator.Options) (translator.Options, error) {
	set := szflags.NewSet(&o)
	for _, flag := range r.translatorFlags {
		if err := cmp.Or(set.Parse([]string{flag}), o.Validate()); err != nil {
			return o, fmt.Errorf("%s%s: %w", ownPrefix, flag[1:], err)
		}
	}
	if words.AnyHasPrefix(r.translatorFlags, "-filetype") {
		return o, fmt.Errorf("%sfiletype: use -c or -S", ownPrefix)
	}
	return o, nil
}
