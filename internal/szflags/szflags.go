// Package szflags parses the translator's flags, for szc and for the plugin.
package szflags

import (
	"fmt"

	"example.com/sz/translator"
)

// ParseOptions parses the words that follow "sz" in a SPEC.
func ParseOptions(args []string) (translator.Options, error) {
	var o translator.Options
	for _, arg := range args {
		switch arg {
		case "-Om1":
			o.Level = translator.Om1
		case "-O2":
			o.Level = translator.O2
		case "-ffunction-sections":
			o.FunctionSections = true
		case "-fdata-sections":
			o.DataSections = true
		default:
			return o, fmt.Errorf("unknown flag %s", arg)
		}
	}
	return o, nil
}
