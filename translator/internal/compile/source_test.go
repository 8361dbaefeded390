package compile

import (
	"bytes"
	"os"
	"testing"

	"example.com/sz/internal/testutil/pexetest"
	"example.com/sz/translator/internal/data"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/target"
	"example.com/sz/translator/internal/x86"
)

// readPexe opens a job that only reads.
func readPexe(t *testing.T, source string) *job {
	options := &Options{Targets: []*target.Target{x86.Target32()}, ReadOnly: true}
	j := &job{ctx: t.Context(), options: options}
	if _, _, err := j.run(pexetest.Assemble(source)); err != nil {
		t.Fatal(err)
	}
	return j
}

func TestWarmWorkerReadsAPexeWithoutAllocating(t *testing.T) {
	for _, name := range []string{"arithmetic", "control", "memory"} {
		var source []byte
		for _, file := range []string{name + ".pasm", "check.txt"} {
			text, err := os.ReadFile("../../testdata/pexe/" + file)
			if err != nil {
				t.Fatal(err)
			}
			source = append(source, text...)
		}
		j := readPexe(t, string(source)+"abbreviate")
		for i := range j.functions {
			f := &j.functions[i]
			n := testing.AllocsPerRun(20, func() { j.workers[0].compile(f) })
			if n != 0 || f.failure != nil {
				t.Errorf("%s: %v allocations, failure %v", j.sourceName(f.id), n, f.failure)
			}
		}
	}
}

func TestPexeInitializerHasNoPadding(t *testing.T) {
	j := readPexe(t, `var first 1 "a" @second-3 2 "bc" 5`+"\n var second 1 1")
	var f ir.Func
	value := j.workers[0].decoder.Initializer(0, &f)
	image := new(data.Flattener).Flatten(&f, value)
	if size := j.module.SizeOf(f.Global().Type); size != 14 {
		t.Errorf("the size is %d", size)
	}
	if len(image.Pieces) != 1 || !bytes.Equal(image.Pieces[0].Bytes, []byte("a\x00\x00\x00\x00\x00\x00bc")) {
		t.Errorf("the bytes are %v", image.Pieces)
	}
	fixups := image.Fixups
	if len(fixups) != 1 || fixups[0].Offset != 1 || fixups[0].Plus.Global != 1 || fixups[0].Addend != -3 {
		t.Errorf("the fixups are %+v", fixups)
	}
}
