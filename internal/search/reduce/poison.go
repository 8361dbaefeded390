package reduce

// A reducer readily gives IR undefined behaviour, say by putting a constant into a multiplication that must not
// overflow. A right pass may then change what the program does, and the reproducer is worthless. So a candidate is
// also run with a trap at each thing that it promises will not happen.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// GuardFlag has szbisect call [Guard] with the rest of its arguments.
const GuardFlag = "-internal-trap-poison"

var (
	// irOperation captures the operator, its flags, the width and the operands, of scalars.
	irOperation = regexp.MustCompile(`^  %\S+ = (add|sub|mul|shl|lshr|ashr|udiv|sdiv|or|zext) ((?:[a-z]+ )*)` +
		`i(\d+) ([^ ,]+)(?:, ([^ ,\n]+)| to \w+)(?:, !.*)?\n`)
	irAssume = regexp.MustCompile(`call void @llvm\.assume\(i1 ([^ ()]+)\)`)
	// irUndefined matches an instruction that computes with an undefined operand, rather than merely passing it on.
	irUndefined = regexp.MustCompile(`(?m)^  .*\b(undef|poison)\b.*`)
	irPassesOn  = regexp.MustCompile(` = (phi|insertelement|insertvalue|shufflevector) |#dbg_|@llvm\.dbg\.`)
)

// promises gives, for a flag, the instructions that set %ok from %a, %b and the plain result %r. They are of
// type N, and W is twice as wide.
var promises = map[string]string{
	"nsw":      strings.ReplaceAll(fitsWhenWidened, "EXTEND", "sext"),
	"nuw":      strings.ReplaceAll(fitsWhenWidened, "EXTEND", "zext"),
	"exact":    "%back = UNDO N %r, %b; %ok = icmp eq N %back, %a",
	"disjoint": "%both = and N %a, %b; %ok = icmp eq N %both, 0",
	"nneg":     "%ok = icmp sge N %a, 0",
	"shift":    "%ok = icmp ult N %b, BITS",
	"assume":   "%ok = icmp ne N %a, 0",
}

const fitsWhenWidened = "%x = EXTEND N %a to W; %y = EXTEND N %b to W; %wide = OP W %x, %y; " +
	"%z = EXTEND N %r to W; %ok = icmp eq W %wide, %z"

// CountUndefined counts the instructions of a module that use undef or poison.
func CountUndefined(module []byte) int {
	return len(slices.DeleteFunc(irUndefined.FindAll(module, -1), irPassesOn.Match))
}

// Guard writes a module that traps where the given one would have undefined behaviour, of the kinds that reducers
// bring in. Its arguments are how often that may use undef or poison, the input and the output.
func Guard(_ context.Context, args []string) error {
	if len(args) != 3 {
		return errors.New(GuardFlag + " takes a count, an input and an output")
	}
	allowed, countErr := strconv.Atoi(args[0])
	module, readErr := os.ReadFile(args[1])
	if err := errors.Join(countErr, readErr); err != nil {
		return err
	}
	if CountUndefined(module) > allowed {
		return errors.New("the candidate uses undef or poison more often than the input")
	}
	return os.WriteFile(args[2], []byte(withTraps(string(module))), 0o666)
}

// withTraps adds only calls that have no result, so that the values keep their numbers.
func withTraps(module string) string {
	var out strings.Builder
	checkers := map[string]string{}
	check := func(flag, operator, bits, a, b string) {
		name := fmt.Sprintf("@sz.%s.%s.i%s", operator, flag, bits)
		checkers[name] = checker(name, flag, operator, bits)
		fmt.Fprintf(&out, "  call void %s(i%s %s, i%[2]s %[4]s)\n", name, bits, a, b)
	}
	for line := range strings.Lines(module) {
		if match := irOperation.FindStringSubmatch(line); match != nil {
			operator, flags := match[1], strings.Fields(match[2])
			if strings.Contains(operator, "sh") {
				flags = slices.Insert(flags, 0, "shift")
			}
			for _, flag := range slices.DeleteFunc(flags, func(flag string) bool { return promises[flag] == "" }) {
				check(flag, strings.Replace(operator, "zext", "or", 1), match[3], match[4], cmp.Or(match[5], "0"))
			}
		} else if match := irAssume.FindStringSubmatch(line); match != nil {
			check("assume", "or", "1", match[1], "0")
		} else if strings.HasPrefix(line, "  unreachable") {
			check("assume", "or", "1", "0", "0")
		}
		out.WriteString(line)
	}
	for _, name := range slices.Sorted(maps.Keys(checkers)) {
		out.WriteString(checkers[name])
	}
	if !strings.Contains(module, "declare void @llvm.trap()") {
		out.WriteString("\ndeclare void @llvm.trap()\n")
	}
	return out.String()
}

// checker defines the function that traps unless a flag's promise holds.
func checker(name, flag, operator, bits string) string {
	width, _ := strconv.Atoi(bits) // the pattern has checked it
	undo := map[string]string{"lshr": "shl", "ashr": "shl", "udiv": "mul", "sdiv": "mul"}[operator]
	body := "%r = OP N %a, %b; " + promises[flag] + "; br i1 %ok, label %holds, label %broken; " +
		"holds:; ret void; broken:; call void @llvm.trap(); unreachable"
	fill := strings.NewReplacer(
		"; ", "\n", "OP", operator, "UNDO", undo, "BITS", bits, "N", "i"+bits, "W", fmt.Sprint("i", 2*width))
	return fmt.Sprintf("\ndefine internal void %s(i%s %%a, i%[2]s %%b) {\n%s\n}\n", name, bits, fill.Replace(body))
}
