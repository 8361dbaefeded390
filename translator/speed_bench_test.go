package translator_test

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"example.com/sz/translator"
)

var modulesDir = flag.String("modules", "", "a `glob` of directories of bitcode, as szspec -modules writes them")

// BenchmarkModules translates each module in a warm process, which is what a profile for the compiler should see.
func BenchmarkModules(b *testing.B) {
	paths, err := filepath.Glob(filepath.Join(*modulesDir, "*.bc"))
	if err != nil || len(paths) == 0 {
		b.Fatal("give -modules a directory with bitcode")
	}
	for _, path := range paths {
		module, err := os.ReadFile(path)
		if err != nil {
			b.Fatal(err)
		}
		for name, level := range map[string]translator.Level{"Om1": translator.Om1, "O2": translator.O2} {
			b.Run(filepath.Base(path)+"/"+name, func(b *testing.B) {
				options := translator.Options{Level: level, Threads: 1}
				for b.Loop() {
					if _, err := translator.Translate(b.Context(), module, options); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
