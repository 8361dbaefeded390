package translator

import (
	"fmt"
	"slices"
	"strings"

	"example.com/sz/translator/internal/bitcode"
	"example.com/sz/translator/internal/compile"
	"example.com/sz/translator/internal/cpu"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/target"
)

// resolveMachine resolves the options that llc has too. resolved.Targets is set already.
func (o *Options) resolveMachine(resolved *compile.Options) error {
	if o.Triple != "" {
		index := slices.IndexFunc(resolved.Targets, func(t *target.Target) bool { return t.Accepts(o.Triple) })
		switch {
		case index >= 0:
		case o.Target != "":
			return fmt.Errorf("the triple %q is not of the target %s", o.Triple, o.Target)
		default:
			return fmt.Errorf("unsupported triple %q; there are x86, AArch64, ARM32 and MIPS32, with ELF", o.Triple)
		}
		resolved.Targets = resolved.Targets[index : index+1]
		resolved.Triple = o.Triple
	}
	resolved.CPU = cpu.Defaults{Processor: o.CPU, Features: signedFeatures(o.Features)}
	if o.CPU == "native" {
		host, err := cpu.OfHost()
		if err != nil {
			return fmt.Errorf("cannot tell the features of this processor: %w", err)
		}
		resolved.CPU = cpu.Defaults{Features: signedFeatures(host + "," + o.Features)}
	}
	var err error
	resolved.Overrides, err = o.overrides()
	return err
}

// signedFeatures gives a plus to each item of a list that has no sign. Like llc, it takes capitals too.
func signedFeatures(list string) string {
	items := strings.FieldsFunc(strings.ToLower(list), func(c rune) bool { return c == ',' })
	for i, item := range items {
		if item[0] != '+' && item[0] != '-' {
			items[i] = "+" + item
		}
	}
	return strings.Join(items, ",")
}

func (o *Options) overrides() (overrides compile.Overrides, err error) {
	overrides.HasCodeModel = o.CodeModel != ""
	switch o.CodeModel {
	case "", "tiny", "small":
	case "kernel":
		overrides.CodeModel = ir.KernelModel
	case "medium":
		overrides.CodeModel = ir.MediumModel
	case "large":
		overrides.CodeModel = ir.LargeModel
	default:
		return overrides, fmt.Errorf("unknown code model %q; choose tiny, small, kernel, medium or large", o.CodeModel)
	}
	switch o.FramePointer {
	case "":
	case "all", "non-leaf", "non-leaf-no-reserve", "reserved", "none":
		overrides.FramePointer = bitcode.FramePointerAttrs(o.FramePointer)
	default:
		return overrides, fmt.Errorf("unknown frame pointer %q; choose all, non-leaf or none", o.FramePointer)
	}
	if o.NoTailCalls {
		overrides.Attrs |= ir.NoTailCalls
	}
	if o.RealignStack {
		overrides.Attrs |= ir.RealignStack
	}
	return overrides, nil
}
