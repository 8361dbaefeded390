package cpu

import (
	"os"
	"slices"
	"strings"
)

// linuxNames has the extensions that Linux calls otherwise than LLVM does.
var linuxNames = map[string]string{
	"pni": "sse3", "sse4_1": "sse4.1", "sse4_2": "sse4.2,crc32", "avx_vnni": "avxvnni", "pclmulqdq": "pclmul",
	"sha_ni": "sha", "abm": "lzcnt", "bmi1": "bmi", "rdrand": "rdrnd", "atomics": "lse", "uscat": "lse2",
}

// OfHost lists, with commas, the extensions of this machine that matter to the translator.
func OfHost() (string, error) {
	text, err := os.ReadFile("/proc/cpuinfo")
	if err != nil {
		return "", err
	}
	var names []string
	for line := range strings.Lines(string(text)) {
		key, list, _ := strings.Cut(line, ":")
		if slices.Contains([]string{"flags", "Features"}, strings.TrimSpace(key)) {
			for name := range strings.FieldsSeq(list) {
				if renamed := linuxNames[name]; renamed != "" {
					names = append(names, renamed)
				} else if Named(name) != 0 {
					names = append(names, name)
				}
			}
			break
		}
	}
	return strings.Join(names, ","), nil
}
