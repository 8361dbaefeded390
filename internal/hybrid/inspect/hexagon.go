package inspect

// GNU objdump does not know Hexagon, so llvm-objdump lists its code.

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"example.com/sz/internal/hybrid/hexcode"
	"example.com/sz/internal/support/mangled"
)

var (
	// wordLine captures a word's offset, its value and its text, after the bytes that also show it.
	wordLine = regexp.MustCompile(`^ *([0-9a-f]+):\s+(?:[0-9a-f]{2}\s+){4}([0-9a-f]{8}) (.*)$`)
	// wordRelocation captures the type, the symbol and the addend. Before LLVM 22 it shares the word's line.
	wordRelocation = regexp.MustCompile(`\t+[0-9a-f]+: +(R_HEX_\w+)\t(?:\.text\.)?(.*?)([+-]0x[0-9a-f]+)?$`)
	// packetTarget captures a branch, and then its target.
	packetTarget = regexp.MustCompile(`((?:call|jump|jump:n?t) |loop\d\()#*(?:0x([0-9a-f]+)|0)(?: <.*?>)?`)
	unfilled     = regexp.MustCompile(`##(0x)?0\b`)
)

// llvmObjdump takes the newest that Debian has installed, which knows the most instructions.
func llvmObjdump() string {
	if paths, _ := filepath.Glob("/usr/lib/llvm-*/bin/llvm-objdump"); len(paths) > 0 {
		return paths[len(paths)-1]
	}
	return "llvm-objdump"
}

// listPackets lists a function of the object at a path, a word to a line.
func listPackets(ctx context.Context, path, symbol string) ([]Instruction, error) {
	// An object need not say that it uses HVX.
	args := []string{"--reloc", "--mattr=+hvx", "--disassemble-zeroes", "--disassemble-symbols=" + symbol, path}
	listing, err := exec.CommandContext(ctx, llvmObjdump(), args...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, fmt.Errorf("llvm-objdump: %w: %s", err, exit.Stderr)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; install llvm", err)
	}
	return parsePackets(string(listing)), nil
}

func parsePackets(listing string) (code []Instruction) {
	var offsetInPacket int64
	for line := range strings.SplitSeq(listing, "\n") {
		relocation := wordRelocation.FindStringSubmatch(line)
		if m := wordLine.FindStringSubmatch(wordRelocation.ReplaceAllString(line, "")); m != nil {
			text := strings.Join(strings.Fields(strings.Replace(m[3], "<unknown>", ".word 0x"+m[2], 1)), " ")
			offsetInPacket += hexcode.WordSize
			if strings.HasPrefix(text, "{") {
				offsetInPacket = 0
			} else {
				text = "  " + text
			}
			code = append(code, Instruction{Offset: m[1], Text: text})
		}
		if relocation != nil && len(code) > 0 {
			last := &code[len(code)-1]
			last.Text = withPacketTarget(last.Text, relocation[1:], offsetInPacket)
		}
	}
	for i := range code {
		code[i].Shape = localLabel.ReplaceAllString(packetTarget.ReplaceAllString(code[i].Text, "$1"), "")
		code[i].Text = packetTarget.ReplaceAllString(code[i].Text, "$1$2")
	}
	return code
}

// withPacketTarget puts a relocation's target in place of the operand that it has yet to fill in.
func withPacketTarget(text string, relocation []string, offsetInPacket int64) string {
	kind, target := relocation[0], mangled.Demangle(strings.TrimSuffix(relocation[1], "$local"))
	addend, _ := strconv.ParseInt(relocation[2], 0, 64) // without one it is 0
	if strings.Contains(kind, "PCREL") {
		addend -= offsetInPacket
	}
	if addend != 0 {
		target += fmt.Sprintf("%+#x", addend)
	}
	if strings.Contains(text, "immext(") { // the next word shows the target
		return text
	}
	if at := packetTarget.FindStringSubmatchIndex(text); at != nil {
		return text[:at[3]] + target + text[at[1]:]
	}
	if unfilled.MatchString(text) {
		return unfilled.ReplaceAllLiteralString(text, "##"+target)
	}
	return text + "  # " + target
}
