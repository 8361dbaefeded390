package szcheck

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"encoding/hex"
	"flag"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var naclCases = flag.String("nacl-cases", "testdata/nacl", "a directory of cases in the format of Native Client's")

// assemble386 puts text at the start of a bundle, in the function f.
func assemble386(t testing.TB, text string) []byte {
	t.Helper()
	cmd := exec.Command("llvm-mc-19", "-triple=i686-linux-gnu", "-filetype=obj")
	cmd.Stdin = strings.NewReader(".balign 32; .type f,@function; f: " + text + "\n")
	object, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return object
}

var sandboxRules = map[string]string{
	"pop %ecx; and $-32,%ecx; jmp *%ecx; hlt":                   "",
	".skip 27,0x90; call g; .skip 27,0x90; call f":              "",
	"mov %gs:0,%eax; mov %gs:4,%edi; lock incw (%eax)":          "",
	"vfmadd231ps 4(%eax),%ymm1,%ymm2; fldpi; pfadd (%eax),%mm0": "",
	"ret; ret $4":                                     "return",
	"int $0x80; pop %ds; mov %eax,%ss":                "forbidden, forbidden ds, forbidden ss",
	"bt %eax,%ecx; shlx %eax,%eax,%eax":               "forbidden",
	"jmp *%edx":                                       "mask edx",
	"and $-16,%edx; jmp *%edx":                        "mask edx",
	"and $-32,%edx; nop; jmp *%edx":                   "mask edx",
	"and $-32,%eax; jmp *(%eax)":                      "mask",
	"call *%esi":                                      "mask esi, call",
	"call g":                                          "call",
	".skip 28,0x90; mov $1,%eax":                      "bundle",
	".skip 29,0x90; and $-32,%eax; jmp *%eax":         "bundle",
	"mov %gs:8,%eax; mov %fs:0,%eax; mov %eax,%gs:0":  "segment gs, segment fs, segment gs",
	"mov %gs:x@ntpoff,%eax":                           "relocation",
	".long g; nop":                                    "relocation",
	".byte 0xf0; inc %eax; mov (%bx),%eax; rep movsw": "prefix",
	".byte 0xc4,0xe1,0xf8,0x58,0xc0":                  "encoding",
	"jmp 1f+1; 1: mov $1,%eax":                        "target",
	"jz 1f; and $-32,%eax; 1: jmp *%eax":              "target",
	"jmp f+0x1001":                                    "target",
	"jmp f+0x1000":                                    "",
	"jmp 1f+1; .section .text.b,\"ax\"; .balign 32; 1: mov $1,%eax": "target",
	"jmp 1f; .data; .byte 0; 1:":                                    "target",
	"jmp g+3":                                                       "unknown",
	"vaddps %zmm0,%zmm0,%zmm0; ret; .balign 32; ret":                "unknown, return",
	"jmp 1f; .byte 0x0f,0x04; 1: nop":                               "unknown",
	"nop; .byte 0xb8,0":                                             "truncated",
	"hlt; .type t,@object; t: .long 1; .size t,4; nop":              "data",
	"movntps %xmm0,(%eax)":                                          "non-temporal",
	"nop; .type h,@function; h: nop":                                "alignment",
	"nop; 1: nop; .section .rodata; .long 1b":                       "alignment",
	".section .text.b,\"ax\"; nop":                                  "alignment",
}

func TestEachRuleOfTheSandboxIsNamed(t *testing.T) {
	for text, want := range sandboxRules {
		if got := summary(mustCheck(t, assemble386(t, text), Options{}).Findings); got != want {
			t.Errorf("%s breaks %q, want %q", text, got, want)
		}
	}
}

// executable386 is an executable with one segment, and no sections.
func executable386(code []byte) []byte {
	header := elf.Header32{Type: uint16(elf.ET_EXEC), Machine: uint16(elf.EM_386), Version: 1, Phnum: 1}
	copy(header.Ident[:], elf.ELFMAG+"\x01\x01\x01")
	header.Phoff, header.Phentsize = uint32(binary.Size(header)), uint16(binary.Size(elf.Prog32{}))
	segment := elf.Prog32{
		Type: uint32(elf.PT_LOAD), Flags: uint32(elf.PF_X), Vaddr: 0x20000,
		Off: header.Phoff + uint32(header.Phentsize), Filesz: uint32(len(code)), Memsz: uint32(len(code)),
	}
	file, _ := binary.Append(nil, binary.LittleEndian, header)
	file, _ = binary.Append(file, binary.LittleEndian, segment)
	return append(file, code...)
}

var (
	caseSeparator = regexp.MustCompile(`(?m)^-{20,}$`)
	caseSection   = regexp.MustCompile(`(?m)^@(\w+):\n((?:[ #].*\n|\n)*)`)
	caseComment   = regexp.MustCompile(`#.*`)
	caseMessage   = regexp.MustCompile(`(?m)^ *([0-9a-f]+): `)
)

// TestCasesGetNativeClientsVerdicts also holds us to an error at each place where its validator has one. That stops
// at the first in a bundle, and only warns of a call that ends none, so we may have more.
func TestCasesGetNativeClientsVerdicts(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(*naclCases, "*.test"))
	if len(paths) == 0 {
		t.Fatalf("%s has no cases", *naclCases)
	}
	total, invalid := 0, 0
	for _, path := range paths {
		for _, text := range caseSeparator.Split(string(readFile(t, path)), -1) {
			sections := map[string]string{}
			for _, match := range caseSection.FindAllStringSubmatch(text, -1) {
				sections[match[1]] = caseComment.ReplaceAllString(match[2], "")
			}
			code, err := hex.DecodeString(strings.Join(strings.Fields(sections["hex"]), ""))
			if err != nil {
				t.Fatalf("%s: %v", path, err)
			}
			code = append(code, bytes.Repeat([]byte{0x90}, -len(code)&31)...)
			ours, theirs := mustCheck(t, executable386(code), Options{}).Findings, sections["rdfa_output"]
			isInvalid := !strings.Contains(theirs, "return code: 0")
			if has(ours, Error) != isInvalid || has(ours, Unchecked) || !hasAllPlaces(ours, theirs) {
				t.Errorf("%s: % x\nNative Client:\n%sszcheck: %v", path, code[:32], theirs, ours)
			}
			total++
			if isInvalid {
				invalid++
			}
		}
	}
	t.Logf("%d files, %d cases, %d invalid", len(paths), total, invalid)
}

func hasAllPlaces(ours []Finding, theirs string) bool {
	for _, match := range caseMessage.FindAllStringSubmatch(theirs, -1) {
		offset, _ := strconv.ParseUint(match[1], 16, 64)
		// We report a pair that crosses a bundle at its mask.
		isThere := func(f Finding) bool {
			return f.Severity == Error && (f.Offset == offset || len(f.Instructions) == 2 && f.Offset+3 == offset)
		}
		if !slices.ContainsFunc(ours, isThere) {
			return false
		}
	}
	return true
}

func TestDamagedInputFor386(t *testing.T) {
	object := assemble386(t, "call g")
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		t.Fatal(err)
	}
	entry := file.Section(".rel.text").Offset
	changed := func(at uint64, to byte) string {
		return string(object[:at]) + string([]byte{to}) + string(object[at+1:])
	}
	executable := string(executable386(make([]byte, 32)))
	for text, want := range map[string]string{
		changed(entry, 0x70):           "damaged section .rel.text: relocation 0 is outside its section",
		changed(entry+5, 0x70):         "names no symbol",
		executable[:len(executable)-1]: "segment 0 is cut short",
		string(object[:60]):            "cut short",
	} {
		if _, err := Check([]byte(text), Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzELF386(f *testing.F) {
	f.Add(assemble386(f, "jz 1f; call g; 1: and $-32,%eax; jmp *%eax; .size f,9; int3; int3; .data; .long 1b"))
	f.Add(assemble386(f, "jmp 1f; .section .text.b,\"ax\"; .type t,@object; t: .long f; .size t,4; 1: ret"))
	f.Add(executable386([]byte("\xeb\x01\xc5\xfc\x58\x04\x88\x65\xa1\x00\x00\x00\x00\x0f\x0f\xc1\x9e\xc3")))
	f.Fuzz(checkAnything)
}

func FuzzCode386(f *testing.F) {
	f.Add([]byte("\x83\xe0\xe0\xff\xd0\x67\x66\x8b\x06\x01\x02\xc4\xe3\x7d\x4a\xc1\x20\x9a\x01\x02\x03\x04\x05\x06"))
	f.Add(append(bytes.Repeat([]byte{0x66}, 14), "\x0f\x3a\x0f\x84\x24\x01\x02\x03\x04\x05"...))
	f.Fuzz(func(t *testing.T, code []byte) { checkAnything(t, executable386(code)) })
}
