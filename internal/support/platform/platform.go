// Package platform names the machines that the commands build programs for.
package platform

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"runtime"
	"slices"
	"strings"
)

// Target is Linux on one architecture.
type Target struct {
	// Name is the value of -target.
	Name string
	// Triple is what clang is told, and the prefix of Debian's cross compilers.
	Triple string
	// Debian is the architecture in the names of the cross libraries' packages.
	Debian string
	// Emulator is the qemu that runs its programs.
	Emulator string
	// ArgumentRegisters is how many 64-bit integers a call passes in registers.
	ArgumentRegisters int

	machine elf.Machine
	goarch  string
	// arches are the words that its triples start with, less a version such as v7a.
	arches []string
	// environment is what its triples must have, where the architecture has several ABIs.
	environment string
	// llvmTriple is set if llc would take Triple for an older processor.
	llvmTriple string
}

// The targets.
var (
	X8664 = &Target{
		Name: "x8664", Triple: "x86_64-linux-gnu", Debian: "amd64", ArgumentRegisters: 6, Emulator: "qemu-x86_64",
		machine: elf.EM_X86_64, goarch: "amd64", arches: []string{"x86_64", "amd64"},
	}
	X8632 = &Target{
		Name: "x8632", Triple: "i686-linux-gnu", Debian: "i386", ArgumentRegisters: 0, Emulator: "qemu-i386",
		machine: elf.EM_386, goarch: "386", arches: []string{"i386", "i486", "i586", "i686"},
	}
	AArch64 = &Target{
		Name: "aarch64", Triple: "aarch64-linux-gnu", Debian: "arm64", ArgumentRegisters: 8, Emulator: "qemu-aarch64",
		machine: elf.EM_AARCH64, goarch: "arm64", arches: []string{"aarch64", "arm64"},
	}
	ARM32 = &Target{
		Name: "arm32", Triple: "arm-linux-gnueabihf", Debian: "armhf", ArgumentRegisters: 2, Emulator: "qemu-arm",
		machine: elf.EM_ARM, goarch: "arm", environment: "eabihf",
		arches: []string{"arm", "thumb"}, llvmTriple: "armv7-unknown-linux-gnueabihf",
	}
	MIPS32 = &Target{
		Name: "mips32", Triple: "mipsel-linux-gnu", Debian: "mipsel", ArgumentRegisters: 2, Emulator: "qemu-mipsel",
		machine: elf.EM_MIPS, goarch: "mipsle", arches: []string{"mipsel"},
	}
	// Hexagon has no libraries in Debian, and no back end in the translator.
	Hexagon = &Target{
		Name: "hexagon", Triple: "hexagon-unknown-linux-musl", ArgumentRegisters: 3, Emulator: "qemu-hexagon",
		machine: elf.EM_QDSP6, arches: []string{"hexagon"},
	}

	all = []*Target{X8664, X8632, AArch64, ARM32, MIPS32, Hexagon}
)

// Names lists the targets for a message.
const Names = "x8664, x8632, aarch64, arm32, mips32 and hexagon"

func find(matches func(*Target) bool) *Target {
	if i := slices.IndexFunc(all, matches); i >= 0 {
		return all[i]
	}
	return nil
}

// Named returns the target that a value of -target stands for.
func Named(name string) (*Target, error) {
	if t := find(func(t *Target) bool { return t.Name == name }); t != nil {
		return t, nil
	}
	return nil, fmt.Errorf("-target %s: the targets are %s", name, Names)
}

// Host returns the target that this program runs on, or nil if that is none of them.
func Host() *Target { return find(func(t *Target) bool { return t.goarch == runtime.GOARCH }) }

// OfTriple returns the target that has a triple's architecture and ABI, or nil.
func OfTriple(triple string) *Target {
	arch, rest, _ := strings.Cut(triple, "-")
	arch, _, _ = strings.Cut(arch, "v")
	return find(func(t *Target) bool {
		return slices.Contains(t.arches, arch) && strings.Contains(rest, t.environment)
	})
}

// MachineOf returns the machine in an ELF file's header, and false for any other file.
func MachineOf(file []byte) (elf.Machine, bool) {
	const offset = elf.EI_NIDENT + 2
	if len(file) < offset+2 || !bytes.HasPrefix(file, []byte(elf.ELFMAG)) {
		return 0, false
	}
	return elf.Machine(binary.LittleEndian.Uint16(file[offset:])), true
}

// OfMachine returns the target of an ELF file, or nil.
func OfMachine(machine elf.Machine) *Target {
	return find(func(t *Target) bool { return t.machine == machine })
}

// LLVMTriple is what a back end is told, for IR that names no target.
func (t *Target) LLVMTriple() string { return cmp.Or(t.llvmTriple, t.Triple) }

// Cross reports whether the host's own compilers and libraries are for another target.
func (t *Target) Cross() bool { return t != Host() }

func (t *Target) String() string { return t.Name }
