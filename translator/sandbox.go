package translator

import (
	"fmt"
	"slices"
	"sync"

	"example.com/sz/translator/internal/compile"
	"example.com/sz/translator/internal/target"
	"example.com/sz/translator/internal/x86"
)

var sandboxTarget = sync.OnceValue(x86.TargetSandbox)

// resolveSandbox narrows the targets and the features, which are resolved already, to those of the sandbox.
func resolveSandbox(resolved *compile.Options) error {
	sandbox := sandboxTarget()
	if !slices.ContainsFunc(resolved.Targets, func(t *target.Target) bool { return t.Name == sandbox.Name }) {
		return fmt.Errorf("the sandbox is only for %s, and not for %s", sandbox.Name, resolved.Targets[0].Name)
	}
	resolved.Sandbox = true
	resolved.Targets = []*target.Target{sandbox}
	resolved.CPU.Features += "," + x86.OutsideSandbox
	return nil
}
