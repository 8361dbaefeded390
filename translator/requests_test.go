package translator

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A request is a C file in testdata/requests, which asks for something by clang's flags or by attributes. Its
// comments are directives, of the form "// KEY: VALUE", or "// KEY on TARGETS: VALUE":
//
//	targets   those to try, by default all
//	flags     clang's, beside -O2
//	want      a pattern that the assembly has, as one line; unwanted is one that it lacks
//	warning   a pattern for the warnings, which are otherwise none
//	error     a pattern for the error
//	prints    a pattern for all that the program prints; without this it is not run
//	peer      flags with which clang compiles the file again, for the link
//	link      flags for the link
type request struct{ path, source, target string }

func (r request) all(key string) (values []string) {
	for line := range strings.Lines(r.source) {
		head, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
		name, targets, isLimited := strings.Cut(head, " on ")
		if name == "// "+key && (!isLimited || strings.Contains(targets, r.target)) {
			values = append(values, value)
		}
	}
	return values
}

func (r request) words(key string) []string { return strings.Fields(strings.Join(r.all(key), " ")) }

func (r request) compile(t *testing.T, flags ...string) []byte {
	t.Helper()
	clang := []string{"clang-22", "--target=" + triples[r.target], "-O2", "-c", "-o", "-", r.path}
	return command(t, nil, slices.Concat(clang, r.words("flags"), flags)...)
}

func (r request) match(t *testing.T, key, text string, want bool) {
	t.Helper()
	for _, pattern := range r.all(key) {
		if regexp.MustCompile(pattern).MatchString(text) != want {
			t.Errorf("%s: %s, but got:\n%s", key, pattern, text)
		}
	}
}

func TestRequests(t *testing.T) {
	for _, path := range glob(t, "testdata/requests/*.c") {
		for target := range triples {
			r := request{path, readText(t, path), target}
			if only := r.words("targets"); len(only) > 0 && !slices.Contains(only, target) {
				continue
			}
			t.Run(filepath.Base(path)+"/"+target, func(t *testing.T) {
				t.Parallel()
				module := r.compile(t, "-emit-llvm")
				linkFlags := r.words("link")
				if flags := r.words("peer"); len(flags) > 0 {
					peer := filepath.Join(t.TempDir(), "peer.o")
					if err := os.WriteFile(peer, r.compile(t, flags...), 0o666); err != nil {
						t.Fatal(err)
					}
					linkFlags = append([]string{peer}, linkFlags...)
				}
				for _, options := range waysToTranslate(module) {
					t.Run(nameOf(options), func(t *testing.T) { r.check(t, module, options, linkFlags) })
				}
				if target == "x8664" {
					raw := r.compile(t, "-emit-llvm", "-Xclang", "-disable-llvm-passes")
					t.Run("optimiser", func(t *testing.T) { r.check(t, raw, Options{Passes: "default"}, linkFlags) })
				}
			})
		}
	}
}

var sectionLabel = regexp.MustCompile(`\.L__sz_section_\d+:`)

func (r request) check(t *testing.T, module []byte, options Options, linkFlags []string) {
	options.Verify = true
	result, err := Translate(t.Context(), module, options)
	if len(r.all("error")) > 0 {
		r.match(t, "error", fmt.Sprint(err), true)
		return
	}
	if err != nil {
		t.Fatal(err)
	}
	r.match(t, "warning", strings.Join(result.Warnings, "\n"), true)
	if len(result.Warnings) != len(r.all("warning")) {
		t.Errorf("got the warnings %q", result.Warnings)
	}
	if len(r.all("want")) > 0 {
		options.FileType = Assembly
		text := translate(t, module, options)
		line := strings.Join(strings.Fields(sectionLabel.ReplaceAllString(string(text), "")), " ")
		r.match(t, "want", line, true)
		r.match(t, "unwanted", line, false)
		assembled := command(t, text, "llvm-mc-22", "-triple="+triples[r.target], "-filetype=obj")
		if len(codeOf(t, assembled)) != len(codeOf(t, result.Output)) {
			t.Errorf("the text assembles to code of another size:\n%s", text)
		}
	}
	if len(r.all("prints")) > 0 {
		r.match(t, "prints", strings.TrimSpace(string(linkAndRun(t, r.target, result.Output, linkFlags...))), true)
	}
}

// Whatever clang can be made to write, a rule knows it.
func TestNoFlagOfClangGivesAnUnknownRequest(t *testing.T) {
	for _, flags := range []string{
		"-ffast-math -g -gdwarf64 -fPIC -fsemantic-interposition -fno-builtin-memcpy -fms-hotpatch -fxray-instrument",
		"-flto -fsanitize=cfi -fno-sanitize-ignorelist -fvisibility=hidden -fwhole-program-vtables -mrecip=all",
		"-fsanitize=address,undefined,fuzzer -fopenmp -fprofile-instr-generate -fcoverage-mapping -mseses -Oz",
		"-fsanitize=thread -flto=thin -fprofile-generate -fpseudo-probe-for-profiling -mskip-rax-setup -fno-pic",
		"-fsanitize=memory -frounding-math -fdenormal-fp-math=preserve-sign -mno-tls-direct-seg-refs -fno-builtin",
		"--target=aarch64-linux-gnu -mbranch-protection=standard -mcpu=neoverse-v1 -fsanitize=hwaddress -Og",
	} {
		for _, clang := range []string{"clang-14", "clang-22"} {
			args := []string{clang, "-O1", "-w", "-c", "-emit-llvm", "-o", "-", "testdata/requests/branch-tracking.c"}
			module := command(t, nil, append(args, strings.Fields(flags)...)...)
			result, err := Translate(t.Context(), module, Options{NoTranslate: true})
			if err != nil || strings.Contains(strings.Join(result.Warnings, " "), "unknown") {
				t.Errorf("%s %s: got %v, %v", clang, flags, result, err)
			}
		}
	}
}

func TestOtherConventionsAreRefused(t *testing.T) {
	const conventions = 128
	var source strings.Builder
	for n := range conventions {
		source.WriteString(render(t, "convention", fields{"N": n}))
	}
	module := command(t, []byte(source.String()), "llvm-as-22", "-disable-verify")
	for target, want := range map[string]string{
		"x8664": "[0 8 9 14 15 78]", "x8632": "[0 8 9 64 65 70]", "aarch64": "[0 8 9 14 15]", "mips32": "[0 8 9]",
		"arm32": "[0 8 9 67 68]",
	} {
		result, err := Translate(t.Context(), module, Options{Target: target, SkipUnimplemented: true})
		if err != nil {
			t.Fatal(err)
		}
		for _, role := range []string{"callee", "caller"} {
			var accepted []int
			for n := range conventions {
				isIt := func(s Skipped) bool { return s.Symbol == fmt.Sprint(role, n) }
				if !slices.ContainsFunc(result.Skipped, isIt) {
					accepted = append(accepted, n)
				}
			}
			if fmt.Sprint(accepted) != want {
				t.Errorf("%s: a %s may have the conventions %v, want %s", target, role, accepted, want)
			}
		}
	}
}

// Work that is quadratic in n would pass the limit on a function's growth, or take minutes.
func TestLongChainsOfAliasesAndInsertions(t *testing.T) {
	const aliases, members = 50_000, 3000
	type link struct{ This, Last int }
	links := make([]link, aliases)
	for i := range links {
		links[i] = link{i + 1, i}
	}
	module := assemble(t, 19, render(t, "insertions", fields{"N": members, "Links": links[:members]}))
	for _, options := range levelsAndTargets {
		linkAndRun(t, options.Target, translate(t, module, options))
	}
	source := render(t, "aliases", fields{"N": aliases, "Links": links})
	module = command(t, []byte(source), "llvm-as-19", "-disable-verify")
	linkAndRun(t, "x8664", translate(t, module, Options{Target: "x8664"}), "-fuse-ld=lld")
}
