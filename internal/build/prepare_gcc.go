package build

import (
	"bytes"
	"context"
	"regexp"
	"slices"
	"strings"

	"example.com/sz/internal/build/toolchain"
	"example.com/sz/internal/hybrid"
	"example.com/sz/internal/support/platform"
)

var (
	// gccMixing keeps the calling convention, every static variable, and each function fit for
	// callers that gcc has not seen.
	gccMixing = []string{
		"-fno-ipa-ra", "-fno-ipa-stack-alignment", "-fno-ipa-reference-addressable",
		"-fno-ipa-vrp", "-fno-ipa-bit-cp", "-fno-ipa-icf", "-fno-ipa-pta",
		"-fmerge-constants", // which is on from -O1, and gives each literal bounds by which it can be paired
	}
	gccPreparation = map[hybrid.Split][]string{
		hybrid.Inlined: gccMixing,
		hybrid.Functions: append([]string{
			"-fno-inline", "-fno-partial-inlining", "-fno-ipa-cp", "-fno-ipa-sra",
			"-fno-ipa-modref", "-fno-ipa-pure-const", "-fno-ipa-reference",
		}, gccMixing...),
	}
)

func compilePreparedByGCC(ctx context.Context, c toolchain.Compilation, split hybrid.Split) (object, error) {
	c.Added = slices.Concat(sectionFlags, gccPreparation[split])
	if c.Toolchain.Target != platform.X8632 {
		data, err := c.Run(ctx, "-w", "-c")
		return object{data: data}, err
	}
	// On x86-32, gcc passes arguments in registers to each function whose callers it sees all of, and
	// no flag turns that off. -fkeep-static-functions makes it expect other callers of a static
	// function, unless that is inline or a template. The dump of its call graph names the rest.
	if split == hybrid.Functions {
		c.Added = append(c.Added, "-fkeep-static-functions")
	}
	c.Dump = &toolchain.Dump{Flag: "-fdump-ipa-cgraph=", Digest: localFunctions}
	output, err := c.Run(ctx, "-w", "-c")
	locals, data, _ := bytes.Cut(output, []byte("\n"))
	return object{data: data, private: strings.Fields(string(locals))}, err
}

var (
	dumpedSymbol = regexp.MustCompile(`^\*?(\S+)/\d+ \(`)
	dumpedLocal  = regexp.MustCompile(`^  Function flags:.* local\s`)
)

// localFunctions returns, on one line, the functions that a dump of gcc's call graph calls local.
func localFunctions(dump []byte) (line []byte) {
	_, table, _ := bytes.Cut(dump, []byte("\nFinal Symbol table:"))
	var symbol []byte
	for entry := range bytes.Lines(table) {
		if match := dumpedSymbol.FindSubmatch(entry); match != nil {
			symbol = match[1]
		} else if dumpedLocal.Match(entry) {
			line = append(line, symbol...)
			line = append(line, ' ')
		}
	}
	return append(line, '\n')
}
