// This file finds what a Session may use of the processor that it runs on.

package compile

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	syscpu "golang.org/x/sys/cpu"

	"example.com/sz/translator/internal/cpu"
	"example.com/sz/translator/internal/ir"
)

// An extension is one that routines may use, under LLVM's name.
type extension struct {
	name    string
	present *bool
}

// hostExtensions are by GOARCH. GODEBUG=cpu.NAME=off hides one, as it does from Go's own libraries.
var hostExtensions = map[string][]extension{
	"amd64": {
		{"sse3", &syscpu.X86.HasSSE3}, {"ssse3", &syscpu.X86.HasSSSE3}, {"sse4.1", &syscpu.X86.HasSSE41},
		{"sse4.2", &syscpu.X86.HasSSE42}, {"popcnt", &syscpu.X86.HasPOPCNT}, {"cx16", &syscpu.X86.HasCX16},
		{"avx", &syscpu.X86.HasAVX}, {"avx2", &syscpu.X86.HasAVX2}, {"fma", &syscpu.X86.HasFMA},
		{"bmi", &syscpu.X86.HasBMI1}, {"bmi2", &syscpu.X86.HasBMI2},
		// The package does not tell of LZCNT, which no processor with BMI2 lacks.
		{"lzcnt", &syscpu.X86.HasBMI2},
	},
	"arm64": {{"lse", &syscpu.ARM64.HasATOMICS}},
}

// A hostChoice is the host's features, less those that a list has removed.
type hostChoice struct {
	list     string
	isKnown  bool
	features cpu.Features
	attrs    ir.FuncAttrs
}

func (h *hostChoice) choose(list string) error {
	if h.isKnown && h.list == list {
		return nil
	}
	extensions := hostExtensions[runtime.GOARCH]
	var present, absent []string
	for _, e := range extensions {
		if *e.present {
			present = append(present, "+"+e.name)
		} else {
			absent = append(absent, "-"+e.name)
		}
	}
	for item := range strings.FieldsFuncSeq(list, func(c rune) bool { return c == ',' }) {
		switch {
		case item[0] != '+' && item[0] != '-' || !isExtension(item[1:]):
			return fmt.Errorf("unknown feature %q; choose among %s", strings.TrimLeft(item, "+-"), extensionNames())
		case item[0] == '-':
			absent = append(absent, item)
		case !slices.Contains(present, item):
			return fmt.Errorf("this processor lacks the feature %s", item[1:])
		}
	}
	// Removing comes last, as it also removes what implies a feature.
	*h = hostChoice{list: list, isKnown: true}
	h.features = h.features.With(strings.Join(append(present, absent...), ","))
	if runtime.GOARCH == "arm64" {
		h.attrs = ir.ReservesX28
		if !slices.Contains(absent, "-lse") {
			h.attrs |= ir.AtomicInstructions
		}
	}
	return nil
}

// isExtension also takes those of another host, so that one list serves a program everywhere.
func isExtension(name string) bool {
	return slices.Contains(strings.Split(extensionNames(), ", "), name)
}

func extensionNames() string {
	var names []string
	for _, e := range slices.Concat(hostExtensions["amd64"], hostExtensions["arm64"]) {
		names = append(names, e.name)
	}
	return strings.Join(names, ", ")
}

// HostFeatures is backend.Features.
func HostFeatures(list string) (string, error) {
	var h hostChoice
	if err := h.choose(list); err != nil {
		return "", err
	}
	names := strings.FieldsFunc(h.features.String(), func(c rune) bool { return c == ',' })
	if h.attrs&ir.AtomicInstructions != 0 {
		names = append(names, "lse")
	}
	if h.attrs&ir.ReservesX28 != 0 {
		names = append(names, "reserve-x28")
	}
	if len(names) == 0 {
		return "", nil
	}
	return "+" + strings.Join(names, ",+"), nil
}
