package translator

import (
	"bytes"
	"debug/elf"
	"path/filepath"
	"strings"
	"testing"

	"example.com/sz/internal/testutil/pexetest"
	"example.com/sz/szcheck"
)

func validate(t *testing.T, object []byte) {
	t.Helper()
	result, err := szcheck.Check(object, szcheck.Options{})
	if err != nil || len(result.Findings) > 0 || result.Instructions == 0 {
		t.Fatalf("the code is not valid: %+v, %v", result, err)
	}
}

func codeSize(t *testing.T, object []byte) (size uint64) {
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		t.Fatal(err)
	}
	for _, section := range file.Sections {
		if section.Flags&elf.SHF_EXECINSTR != 0 {
			size += section.Size
		}
	}
	return size
}

// sandboxed gives a module's valid objects: with sections for its functions, and from both kinds of text.
func sandboxed(t *testing.T, module []byte, level Level) [][]byte {
	t.Helper()
	objects := [][]byte{translate(t, module, Options{Sandbox: true, Level: level, FunctionSections: true})}
	for _, fileType := range []FileType{Assembly, ByteAssembly} {
		text := translate(t, module, Options{Sandbox: true, Level: level, FileType: fileType})
		objects = append(objects, assembleText(t, "x8632", text))
	}
	for _, object := range objects {
		validate(t, object)
		if got, want := codeSize(t, object), codeSize(t, objects[0]); got != want {
			t.Errorf("the text has %d bytes of code, and the object %d", got, want)
		}
	}
	return objects
}

var gateFlags = []string{"testdata/sandbox/gate.s", "-Wl,--wrap=main", "-lstdc++"}

func TestSandboxedProgram(t *testing.T) {
	for _, flags := range []string{"-O0 -fPIC -fstack-protector-all", "-O2 -g -fPIE -fcf-protection", "-O2 -fPIC"} {
		compile := "clang-19 --target=i686-linux-gnu -msse2 -c -emit-llvm -o - testdata/sandbox/program.cpp " + flags
		module := command(t, nil, strings.Fields(compile)...)
		for _, level := range []Level{Om1, O2} {
			for _, object := range sandboxed(t, module, level)[:2] {
				linkAndRun(t, "x8632", object, gateFlags...)
			}
			validate(t, translate(t, module, Options{Sandbox: true, Level: level, Features: "+avx2,+bmi,+bmi2,+fma"}))
		}
	}
}

func TestSandboxedControlFlow(t *testing.T) {
	for _, name := range []string{"indirectbr", "foreign-block", "asm-goto-outputs-x86", "branch-under-pressure"} {
		module := assemble(t, 22, readText(t, filepath.Join("testdata/run", name+".ll")))
		for _, level := range []Level{Om1, O2} {
			object := translate(t, module, Options{Sandbox: true, Level: level})
			validate(t, object)
			linkAndRun(t, "x8632", object, gateFlags[:2]...)
		}
	}
}

func TestSandboxedPexes(t *testing.T) {
	run := pexeRunner(t, "x8632")
	for name, source := range pexeSources(t) {
		for _, level := range []Level{Om1, O2} {
			output, err := run(sandboxed(t, pexetest.Assemble(source), level)[0])
			if err != nil || string(output) != "passed\n" {
				t.Errorf("%s: %q, %v", name, output, err)
			}
		}
	}
}

func TestSandboxRefusals(t *testing.T) {
	for want, source := range readArchive(t, "testdata/sandbox/refusals.txtar") {
		_, err := Translate(t.Context(), assemble(t, 19, source), Options{Sandbox: true})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	for _, options := range []Options{{Target: "x8664"}, {Target: "arm32"}, {Triple: "mipsel-linux-gnu"}} {
		options.Sandbox = true
		if err := options.Validate(); err == nil || !strings.Contains(err.Error(), "only for x8632") {
			t.Errorf("%+v: got %v", options, err)
		}
	}
}
