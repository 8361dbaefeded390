// Package driverargs knows which words of a command for gcc or clang belong together.
package driverargs

import (
	"slices"
	"strings"

	"example.com/sz/internal/support/words"
)

// withValues lists, for one to three values, the flags that take them as separate words. They are those
// that the drivers of gcc 12 and clang 14 to 22 treat so.
var withValues = [...][]string{
	strings.Fields(`
		-A -B -D -F -G -Hd -Hf -I -J -L -MF -MJ -MQ -MT -R -T -Tbss -Tdata -Ttext -U -V -b -e -h -l -o -u -x -z
		-Xanalyzer -Xassembler -Xclang -Xclangas -Xcuda-fatbinary -Xcuda-ptxas -Xf -Xflang -Xlinker -Xpreprocessor
		-Xmicrosoft-visualc-tools-root -Xmicrosoft-visualc-tools-version -Xmicrosoft-windows-sdk-root
		-Xmicrosoft-windows-sdk-version -Xmicrosoft-windows-sys-root -Zlinker-input
		-cxx-isystem -iapinotes-modules -iapinotes-path -idirafter -iframework -iframeworkwithsysroot -imacros
		-imultiarch -imultilib -include -include-pch -iprefix -iquote -isysroot -isystem -isystem-after
		-ivfsoverlay -iwithprefix -iwithprefixbefore -iwithsysroot -stdlib++-isystem -vfsoverlay
		-arch -arcmt-migrate-report-output -aux-info -ccc-arcmt-migrate -ccc-gcc-name -ccc-install-dir
		-ccc-objcmt-migrate -darwin-target-variant -darwin-target-variant-triple -dependency-dot -dependency-file
		-dsym-dir -dumpbase -dumpbase-ext -dumpdir -fdebug-compilation-dir -fexperimental-openacc-macro-override
		-fintrinsic-modules-path -fmodule-implementation-of -fmodules-user-build-path -fnew-alignment
		-ftrapv-handler -fxray-instruction-threshold -gcc-toolchain -gen-cdb-fragment-path -hlsl-entry
		-interface-stub-version= -meabi -mllvm -mmlir -module-dependency-dir -mthread-model -object-file-name
		-resource-dir -rpath -serialize-diagnostics -specs -target -working-directory -wrapper
		-alias_list -allowable_client -arch_only -bundle_loader -client_name -compatibility_version
		-current_version -dylib_file -dylinker_install_name -exported_symbols_list -filelist -force_load -framework
		-image_base -init -install_name -lazy_framework -lazy_library -multiply_defined -multiply_defined_unused
		-pagezero_size -read_only_relocs -reexport_framework -reexport_library -seg1addr -seg_addr_table
		-seg_addr_table_filename -segs_read_only_addr -segs_read_write_addr -sub_library -sub_umbrella -umbrella
		-undefined -unexported_symbols_list -weak_framework -weak_library -weak_reference_mismatches
		--CLASSPATH --analyzer-output --assert --bootclasspath --classpath --config --define-macro --dump
		--dumpbase --dumpbase-ext --dumpdir --dyld-prefix --encoding --entry --extdirs --for-assembler --for-linker
		--force-link --imacros --include --include-directory --include-directory-after --include-prefix
		--include-with-prefix --include-with-prefix-after --include-with-prefix-before --language
		--library-directory --machine --mhwdiv --no-system-header-prefix --output --output-class-directory --param
		--prefix --print-file-name --print-prog-name --resource --rtlib --serialize-diagnostics --specs --std
		--stdlib --sysroot --system-header-prefix --undefine-macro --vfsoverlay`),
	{"-sectobjectsymbols", "-segaddr"},
	{"-sectalign", "-sectcreate", "-sectorder", "-segcreate", "-segprot"},
}

// forwarders pass their value on to another program, where it may be a flag with a value of its own.
var forwarders = []string{"-Xclang", "-Xassembler", "-Xpreprocessor", "-mllvm"}

// Split cuts a compiler's arguments into options: each a flag with its values, or an operand.
func Split(args []string) (options [][]string) {
	for len(args) > 0 {
		length := min(optionLength(args), len(args))
		options = append(options, args[:length:length])
		args = args[length:]
	}
	return options
}

func optionLength(args []string) int {
	flag := args[0]
	if slices.Contains(forwarders, flag) {
		length := 2
		for length+1 < len(args) && args[length] == flag && !strings.HasPrefix(args[length+1], "-") {
			length += 2 // as in -Xclang -load -Xclang plugin.so
		}
		return length
	}
	if words.HasAnyPrefix(flag, "-Xarch_", "-Xopenmp-target", "-Xoffload-") {
		return 2
	}
	return 2 + slices.IndexFunc(withValues[:], func(flags []string) bool { return slices.Contains(flags, flag) })
}

// usualSpellings gives the forms that the rest of the code looks for. One that ends in = is joined to its value.
var usualSpellings = map[string]string{
	"--define-macro":      "-D",
	"--for-linker":        "-Xlinker",
	"--imacros":           "-imacros",
	"--include":           "-include",
	"--include-directory": "-I",
	"--language":          "-x",
	"--library-directory": "-L",
	"--output":            "-o",
	"--std":               "-std=",
	"--stdlib":            "-stdlib=",
	"--sysroot":           "--sysroot=",
	"--undefine-macro":    "-U",
	"-target":             "--target=",
}

// Respell writes an option in its usual form.
func Respell(option []string) []string {
	name, value, hasValue := strings.Cut(option[0], "=")
	if len(option) == 2 {
		value, hasValue = option[1], true
	}
	usual := usualSpellings[name]
	switch {
	case name == "--compile":
		return []string{"-c"}
	case usual == "" || !hasValue:
		return option
	case strings.HasSuffix(usual, "="):
		return []string{usual + value}
	}
	return []string{usual, value}
}

// IsOutput reports whether an option is -o.
func IsOutput(option []string) bool {
	return strings.HasPrefix(option[0], "-o") && !strings.HasPrefix(option[0], "-obj")
}
