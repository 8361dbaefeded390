package compile

import (
	"bytes"
	"debug/elf"
	"encoding/hex"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/object"
	"example.com/sz/translator/internal/target"
	"example.com/sz/translator/internal/unwind"
	"example.com/sz/translator/internal/x86"
)

func tool(t *testing.T, stdin []byte, command ...string) []byte {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil || stderr.Len() > 0 {
		t.Fatalf("%s: %v\n%s", command, err, &stderr)
	}
	return out
}

// narrowJob opens a module for x86-32's output layers. No function goes through the back end.
func narrowJob(t *testing.T, text []byte) *job {
	t.Helper()
	narrow := x86.Target64()
	narrow.Name, narrow.Triple, narrow.Accepts = "x8632", "i686-unknown-linux-gnu", func(string) bool { return true }
	narrow.Layout = ir.Layout{Word: ir.I32, I64Align: 4, WideIntAlign: 16, F80Align: 4}
	narrow.Object, narrow.Frames = object.I386(), unwind.I386
	j := &job{ctx: t.Context(), options: &Options{
		Targets: []*target.Target{narrow},
		Assemble: func(text []byte, triple string, _ int) ([]byte, error) {
			return tool(t, text, "llvm-mc-19", "-triple="+triple, "-filetype=obj", "-o", "-"), nil
		},
	}}
	j.open(tool(t, text, "llvm-as-19", "-o", "-"))
	j.workers = []*worker{j.newWorker()}
	return j
}

// catcherCode adds up a value from each way of addressing, and then the selector of what it catches.
func catcherCode(f *ir.Func) *target.Code {
	code := &target.Code{Align: 16, Exceptions: &unwind.Exceptions{}}
	emit := func(text string) uint32 {
		encoded, _ := hex.DecodeString(text)
		code.Bytes = append(code.Bytes, encoded...)
		return uint32(len(code.Bytes))
	}
	refer := func(opcode string, kind elf.R_386, name string, addend int64) uint32 {
		id := slices.IndexFunc(f.Module.Globals, func(g ir.Global) bool { return strings.TrimPrefix(g.Name, privatePrefix) == name })
		code.Relocs = append(code.Relocs, object.Reloc{Offset: uint64(emit(opcode)), Type: uint32(kind), Symbol: object.SymbolID(id), Addend: addend})
		return emit("00000000")
	}
	const ebx, ebp, esi = 3, 5, 6
	var frame unwind.Program
	frame.At(int(emit("5589e55356"))) // push %ebp; mov %esp, %ebp; push %ebx; push %esi
	frame.FrameAt(ebp, 8)
	frame.Saved(ebp, 2)
	frame.Saved(ebx, 3)
	frame.Saved(esi, 4)
	refer("e8000000005b81c3", elf.R_386_GOTPC, "_GLOBAL_OFFSET_TABLE_", 3) // call next; pop %ebx; add $, %ebx
	refer("8bb3", elf.R_386_GOTOFF, "table", 4)                            // mov (%ebx), %esi
	refer("8b83", elf.R_386_GOT32X, "outside", 0)                          // mov (%ebx), %eax
	refer("0330650335", elf.R_386_TLS_LE, "own", 0)                        // add (%eax), %esi; add %gs:, %esi
	refer("8b83", elf.R_386_TLS_GOTIE, "theirs", 0)                        // mov (%ebx), %eax
	refer("6503308d041d", elf.R_386_TLS_GD, "theirs", 0)                   // add %gs:(%eax), %esi; lea (,%ebx), %eax
	refer("e8", elf.R_386_PLT32, "___tls_get_addr", -4)
	refer("03308d83", elf.R_386_TLS_LDM, "own", 0) // add (%eax), %esi; lea (%ebx), %eax
	refer("e8", elf.R_386_PLT32, "___tls_get_addr", -4)
	refer("03b0", elf.R_386_TLS_LDO_32, "own", 0) // add (%eax), %esi
	refer("e8", elf.R_386_PC32, "from_asm", -4)
	start := emit("01c6") // add %eax, %esi
	end := refer("e8", elf.R_386_PLT32, "thrower", -4)
	pad := &f.Insts[slices.IndexFunc(f.Insts, func(in ir.Inst) bool { return in.Op == ir.LandingPad })]
	code.Exceptions.Sites = []unwind.CallSite{{Start: start, End: end, Pad: emit("0f0b"), Action: code.Exceptions.AddPad(f, pad)}}
	code.Size, code.Frame = emit("8d04165e5b5dc3"), frame.Bytes // lea (%esi,%edx), %eax; three pops; ret
	return code
}

func narrowObject(t *testing.T) *object.Object {
	t.Helper()
	text, err := os.ReadFile("testdata/narrow.ll")
	if err != nil {
		t.Fatal(err)
	}
	j := narrowJob(t, text)
	w, f := j.workers[0], &j.functions[0]
	w.decoder.Function(f.id, &w.ir)
	w.keep(f, catcherCode(&w.ir))
	assembly, err := j.assembleSnippets()
	if err != nil {
		t.Fatal(err)
	}
	o, err := j.merge(assembly)
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func TestNarrowOutputLinksAndRuns(t *testing.T) {
	o, dir := narrowObject(t), t.TempDir()
	objects := map[string][]byte{"bfd": o.ELF(), "lld": o.ELF()}
	for _, assembler := range []string{"llvm-mc-14", "llvm-mc-19", "llvm-mc-22"} {
		objects[assembler] = tool(t, o.Text(), assembler, "-triple=i686-linux-gnu", "-filetype=obj", "-o", "-")
	}
	clang := []string{"clang++-19", "--target=i686-linux-gnu"}
	harness, path, exe := filepath.Join(dir, "main.o"), filepath.Join(dir, "narrow.o"), filepath.Join(dir, "exe")
	tool(t, nil, append(clang, "-c", "testdata/narrow.cpp", "-o", harness)...)
	for name, data := range objects {
		if err := os.WriteFile(path, data, 0o666); err != nil {
			t.Fatal(err)
		}
		linker := "-fuse-ld=lld"
		if name == "bfd" {
			linker = "-fuse-ld=bfd"
		}
		tool(t, nil, append(clang, "-static", linker, harness, path, "-o", exe)...)
		if got, want := string(tool(t, nil, exe)), "7010422 1 4000000 3000000 1 5 20 1 20"; got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
		listing := strings.Join(strings.Fields(string(tool(t, nil, "readelf", "--all", "--wide", "--debug-dump=frames", path))), " ")
		for _, want := range []string{
			"Class: ELF32", ".eh_frame PROGBITS", ".rel.text REL", `Augmentation: "zPLR"`, "Data alignment factor: -4",
			"Return address column: 8", "DW_CFA_def_cfa: r4 (esp) ofs 4", "r6 (esi) at cfa-16", "4 OBJECT WEAK HIDDEN",
		} {
			if !strings.Contains(listing, want) {
				t.Errorf("%s: readelf does not show %q", name, want)
			}
		}
	}
}

func TestNarrowLimits(t *testing.T) {
	for module, want := range map[string]string{
		"@a = global [4294967296 x i8] zeroinitializer":                                                "does not fit in 32 bits",
		"@a = global [3000000000 x i8] zeroinitializer\n@b = global [3000000000 x i8] zeroinitializer": "does not fit in 32 bits",
		"@a = global i64 ptrtoint (ptr @a to i64)":                                                     "no relocation",
	} {
		j := narrowJob(t, []byte(module))
		var err error
		if failure := ir.Catch(func() {
			var o *object.Object
			if o, err = j.merge(nil); err == nil {
				o.ELF()
			}
		}); failure != nil {
			err = failure
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", module, err, want)
		}
	}
}
