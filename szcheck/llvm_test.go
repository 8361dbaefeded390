package szcheck

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/sz/szcheck/internal/hexagon/isa"
)

var (
	packets   = flag.Int("packets", 6000, "how many random packets each comparison with llvm-mc takes")
	seed      = flag.Uint64("seed", 1, "the seed of the random packets")
	llvmTests = flag.String("llvm-tests", "testdata/rules", "a directory of llvm-mc's tests, such as PacketRules")
)

// runLLVMMC runs llvm-mc on text. It returns the output and the messages.
func runLLVMMC(t testing.TB, text string, flags ...string) ([]byte, string) {
	t.Helper()
	cmd := exec.Command("llvm-mc-19", append([]string{"-triple=hexagon"}, flags...)...)
	cmd.Stdin = strings.NewReader(text)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != 1) {
		t.Fatalf("llvm-mc: %v\n%s", err, stderr.String()[max(0, stderr.Len()-2000):])
	}
	return output, stderr.String()
}

// llvmMC returns the messages by line.
func llvmMC(t testing.TB, text string, flags ...string) ([]byte, map[int]string) {
	t.Helper()
	output, stderr := runLLVMMC(t, text, flags...)
	messages := map[int]string{}
	for _, match := range llvmMessage.FindAllStringSubmatch(stderr, -1) {
		line, _ := strconv.Atoi(match[1])
		messages[line] += match[2] + "\n"
	}
	return output, messages
}

var llvmMessage = regexp.MustCompile(`(?m)^<stdin>:(\d+):\d+: ((?:error|warning): .*)`)

// flagsFor turns on all that the table has for a version.
func flagsFor(version isa.Version, more ...string) []string {
	features := "-mattr=+hvx" + isa.Versions[version]
	if version >= isa.V67 {
		features += ",+audio"
	}
	if version >= isa.V68 {
		features += ",+hvx-ieee-fp"
	}
	return append([]string{"-mcpu=" + version.String(), features}, more...)
}

func mustCheck(t testing.TB, contents []byte, options Options) *Result {
	t.Helper()
	result, err := Check(contents, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func has(findings []Finding, severity Severity) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return f.Severity == severity })
}

// A tally counts the verdicts of a comparison, and the rules that were broken.
type tally struct {
	legal, illegal, explained, different int
	rules                                map[string]int
}

func (n *tally) add(t *testing.T, packet string, ours []Finding, theirs string, illegal, agree bool) {
	t.Helper()
	for _, f := range ours {
		n.rules[f.Rule]++
	}
	switch {
	case !agree:
		n.different++
		if n.different <= 20 {
			t.Errorf("%s\nllvm-mc: %sszcheck: %v", packet, theirs, ours)
		}
	case illegal:
		n.illegal++
	default:
		n.legal++
	}
}

func (n *tally) conclude(t *testing.T) {
	t.Helper()
	t.Logf("%d legal, %d illegal, %d known differences, %d others; findings: %v",
		n.legal, n.illegal, n.explained, n.different, n.rules)
	if min(n.legal, n.illegal) < *packets/5 || len(n.rules) < 10 {
		t.Error("the packets are not varied enough")
	}
}

// llvm-mc does not see that a copy of a pair of vectors reads them, and so warns of a .cur that it uses.
var pairCopy = regexp.MustCompile(`v\d+:\d+ = v\d+:\d+`)

func TestRandomTextGetsTheAssemblersVerdicts(t *testing.T) {
	n := tally{rules: map[string]int{}}
	for round := range 2 * len(isa.Versions) {
		version := isa.Version(round / 2)
		options := Options{CPU: version.String(), RelaxNewValues: round%2 == 1}
		g := newGenerator(*seed+uint64(round)<<32, version)
		lines := make([]string, (*packets+11)/12)
		for i := range lines {
			lines[i] = g.text()
		}
		text := strings.Join(lines, "\n") + "\n"
		relax := fmt.Sprint("-relax-nv-checks=", options.RelaxNewValues)
		_, theirs := llvmMC(t, text, flagsFor(version, "-filetype=null", relax)...)
		ours := map[int][]Finding{}
		for _, f := range mustCheck(t, []byte(text), options).Findings {
			ours[f.Line] = append(ours[f.Line], f)
		}
		for i, line := range lines {
			found, said := ours[i+1], theirs[i+1]
			illegal := strings.Contains(said, "error: ")
			sameWarning := has(found, Warning) == strings.Contains(said, "but not used") || pairCopy.MatchString(line)
			agree := has(found, Error) == illegal && !has(found, Unchecked) && (illegal || sameWarning)
			n.add(t, fmt.Sprintf("%+v: %s", options, line), found, said, illegal, agree)
		}
	}
	n.conclude(t)
}

// TestEveryFormSurvivesTheAssembler reads each spelling as text, and then as llvm-mc encodes it.
func TestEveryFormSurvivesTheAssembler(t *testing.T) {
	done := map[*isa.Opcode]bool{}
	for _, version := range []isa.Version{isa.V60, isa.V67, isa.V68} {
		g := newGenerator(*seed, version)
		options := Options{CPU: version.String()}
		var source strings.Builder
		for _, form := range g.forms {
			for range 200 {
				packet := "{ " + strings.Join(g.instruction(form), "; ") + " }\n"
				if found := mustCheck(t, []byte(packet), options).Findings; !has(found, Error) {
					source.WriteString(packet)
					done[form.Opcode] = true
					break
				}
			}
		}
		object, messages := llvmMC(t, source.String(), flagsFor(version, "-filetype=obj", "-no-warn")...)
		if len(messages) > 0 {
			t.Fatalf("llvm-mc refuses what szcheck passes: %v", messages)
		}
		for _, f := range mustCheck(t, object, Options{}).Findings {
			// The assembler takes some aliases before their instructions exist.
			if f.Severity != Warning && (f.Rule != "version" || version == isa.V68) {
				t.Errorf("%v: %v", version, f)
			}
		}
	}
	for _, form := range isa.Get().Forms() {
		if op := form.Opcode; !done[op] && op.Kind != isa.Extender {
			t.Errorf("no legal packet was found for %s", op.Name)
		}
	}
}

// disassemblerMisses reports whether a finding is of a kind that LLVM's disassembler lets pass.
func disassemblerMisses(f Finding) bool {
	return missed.MatchString(f.Message)
}

var missed = regexp.MustCompile(`v62 or later|mixes a vector with a scalar|an extender ends the packet`)

func TestRandomWordsGetTheDisassemblersVerdicts(t *testing.T) {
	n := tally{rules: map[string]int{}}
	for v := range isa.Versions {
		version := isa.Version(v)
		g := newGenerator(*seed, version)
		lines := make([]string, (*packets+5)/6)
		var source strings.Builder
		for i := range lines {
			fmt.Fprintf(&source, "f%d:\n", i)
			for _, w := range g.encoded() {
				fmt.Fprintf(&source, ".word %#x\n", w)
				lines[i] += fmt.Sprintf(" %#x %#x %#x %#x", byte(w), byte(w>>8), byte(w>>16), w>>24)
			}
		}
		object, _ := llvmMC(t, source.String(), flagsFor(version, "-filetype=obj")...)
		_, theirs := llvmMC(t, "["+strings.Join(lines, "]\n[")+"]\n", flagsFor(version, "-disassemble")...)
		ours := map[string][]Finding{}
		for _, f := range mustCheck(t, object, Options{}).Findings {
			ours[f.Function] = append(ours[f.Function], f)
		}
		for i, line := range lines {
			found, said := ours[fmt.Sprint("f", i)], theirs[i+1]
			illegal := strings.Contains(said, "invalid instruction encoding")
			agree := illegal == (has(found, Error) || has(found, Unchecked))
			if !agree && !illegal && !has(slices.DeleteFunc(slices.Clone(found), disassemblerMisses), Error) {
				n.explained++
				continue
			}
			n.add(t, fmt.Sprintf("%v:%s", version, line), found, said, illegal, agree)
		}
	}
	n.conclude(t)
}

var (
	versionFlag = regexp.MustCompile(`-m(?:cpu=hexagon)?(v\d+)`)
	closing     = regexp.MustCompile(`(?m)^[ \t]*(?:[^#\s].*)?\}`)
)

// TestFilesGetTheAssemblersVerdicts compares each packet of files whose first line has llvm-mc's flags.
func TestFilesGetTheAssemblersVerdicts(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(*llvmTests, "*.s"))
	if len(paths) == 0 {
		t.Fatalf("%s has no tests", *llvmTests)
	}
	total, illegal := 0, 0
	for _, path := range paths {
		contents, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		text := string(contents)
		version := isa.V60
		if match := versionFlag.FindStringSubmatch(text); match != nil {
			version = isa.Version(slices.Index(isa.Versions[:], match[1]))
		}
		_, theirs := llvmMC(t, text, flagsFor(version, "-filetype=null")...)
		ours := mustCheck(t, contents, Options{CPU: version.String()}).Findings
		first := 1
		for _, match := range closing.FindAllStringIndex(text, -1) {
			last := 1 + strings.Count(text[:match[1]], "\n")
			said := ""
			for line := first; line <= last; line++ {
				said += theirs[line]
			}
			elsewhere := func(f Finding) bool { return f.Line < first || f.Line > last }
			found := slices.DeleteFunc(slices.Clone(ours), elsewhere)
			if has(found, Error) != strings.Contains(said, "error: ") || has(found, Unchecked) {
				t.Errorf("%s:%d:\nllvm-mc: %sszcheck: %v", path, last, said, found)
			}
			total++
			if has(found, Error) {
				illegal++
			}
			first = last + 1
		}
	}
	t.Logf("%d files, %d packets, %d illegal", len(paths), total, illegal)
}
