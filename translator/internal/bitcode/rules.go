package bitcode

import "example.com/sz/translator/internal/ir"

// This file is the one table of all that a module of LLVM 14 to 22 can ask for by name, and of what becomes of each
// request. rule.go explains the columns. A test compares the table with LLVM's own lists.
//
// The verdicts are the code generator's. facts.go has what the optimiser makes of the harmless promises.
//
// An attribute, a module flag or an operand bundle that is not here is a warning. A target feature that is not here
// only allows or forbids instructions, which package cpu sees to. Other metadata may be dropped, by LLVM's own rule.

type names = []string

// The usual reasons why a request is harmless.
const (
	isPromise      = "it is a promise about the program, which code need not rely on"
	isLicence      = "it allows results that we do not make use of"
	isTuning       = "it only trades speed, size and layout"
	isForOptimiser = "it only limits or guides the passes before the code generator"
	isInstrumented = "the passes before the code generator have added the instrumentation already"
	isForLinkTime  = "it is for the passes of link-time optimisation, or for checking that modules agree"
	isForOthers    = "llc reads it only for other machines or object formats"
	isForDebugInfo = "it only picks the form or the detail of debug information"
)

// Requests that come under several names.
const (
	foreignRules   = "reserved registers (-ffixed-xN, -fcall-saved-xN), a streaming mode of SME, or signed pointers"
	returnThunks   = "returning through a thunk (-mfunction-return)"
	kernelCFI      = "the checking of indirect calls (-fsanitize=kcfi)"
	memoryTagging  = "the tagging of memory (-fsanitize=memtag)"
	signingWithPC  = "the signing of return addresses with the program counter (pac-ret+pc)"
	funcSanitizing = "the marking of functions' types (-fsanitize=function)"
)

var rules = [numSubjects][]rule{
	enumAttribute: {
		// How values are passed.
		{names: names{"zeroext"}, attr: ir.AttrZExt},
		{names: names{"signext"}, attr: ir.AttrSExt},
		{names: names{"inreg"}, attr: ir.AttrInReg},
		{names: names{"nest"}, attr: ir.AttrNest},
		{names: names{"sret"}, attr: ir.AttrSRet},
		{names: names{"align"}, read: readAlign},
		{names: names{"alignstack"}, read: readStackAlign},
		{names: names{"byval"}, read: readByVal},
		{names: names{"elementtype"}, read: readElementType},
		{
			names:   names{"inalloca", "preallocated", "swiftself", "swifterror", "swiftasync"},
			verdict: refused, what: foreignArgument, attr: ir.AttrUnsupported,
		},
		{names: names{"byref", "noext", "immarg"}, verdict: harmless, why: "the value is passed as without it"},

		// The code of a function or a call.
		{names: names{"naked"}, funcAttrs: ir.Naked},
		{names: names{"nobuiltin"}, funcAttrs: ir.CallIsNoBuiltin},
		{names: names{"returns_twice"}, funcAttrs: ir.CallReturnsTwice},
		{names: names{"ssp", "sspstrong"}, funcAttrs: ir.ProtectStack},
		{names: names{"sspreq"}, funcAttrs: ir.ProtectStack | ir.ProtectAlways},
		{names: names{"noimplicitfloat"}, funcAttrs: ir.NoImplicitFloat},
		{names: names{"nonlazybind"}, funcAttrs: ir.AvoidsPLT},
		{names: names{"nocf_check"}, funcAttrs: ir.Untracked},
		{names: names{"noredzone"}, why: "no code keeps anything below the stack pointer"},
		{names: names{"uwtable"}, why: "every function has unwind information for each instruction"},
		{names: names{"strictfp"}, why: "no pass moves or folds a constrained operation"},
		{names: names{"null_pointer_is_valid"}, why: "only the optimiser would assume otherwise, and it is told"},
		{names: names{"nomerge"}, why: "no pass merges calls"},
		{names: names{"presplitcoroutine"}, verdict: refused, what: "a coroutine that the optimiser has not split"},
		{names: names{"fn_ret_thunk_extern"}, verdict: dropped, what: returnThunks},
		{names: names{"safestack"}, verdict: dropped, what: "the separate stack of -fsanitize=safe-stack"},
		{names: names{"shadowcallstack"}, verdict: dropped, what: "the stack of -fsanitize=shadow-call-stack"},
		{names: names{"sanitize_memtag"}, verdict: dropped, what: memoryTagging},
		{names: names{"speculative_load_hardening"}, verdict: dropped, what: "speculative load hardening"},
		{verdict: harmless, why: isPromise, names: names{
			"allocalign", "allockind", "allocptr", "allocsize", "argmemonly", "builtin", "captures", "dead_on_return",
			"dead_on_unwind", "dereferenceable", "dereferenceable_or_null", "inaccessiblememonly",
			"inaccessiblemem_or_argmemonly", "initializes", "memory", "mustprogress", "noalias", "nocallback",
			"nocapture", "nocreateundeforpoison", "nodivergencesource", "nofpclass", "nofree", "nonnull", "norecurse",
			"noreturn", "nosync", "noundef", "nounwind", "range", "readnone", "readonly", "returned", "speculatable",
			"vscale_range", "willreturn", "writable", "writeonly",
		}},
		{verdict: harmless, why: isTuning, names: names{"cold", "hot", "minsize", "optsize", "optdebug", "optnone"}},
		{verdict: harmless, why: isForOptimiser, names: names{
			"alwaysinline", "inlinehint", "noinline", "convergent", "noduplicate", "optforfuzzing", "jumptable",
			"coro_elide_safe", "coro_only_destroy_when_complete",
		}},
		{verdict: harmless, why: isInstrumented, names: names{
			"sanitize_address", "sanitize_alloc_token", "sanitize_hwaddress", "sanitize_memory",
			"sanitize_numerical_stability", "sanitize_realtime", "sanitize_realtime_blocking", "sanitize_thread",
			"sanitize_type", "disable_sanitizer_instrumentation", "nosanitize_bounds", "nosanitize_coverage",
			"noprofile", "skipprofile",
		}},
		{verdict: harmless, why: isForOthers, names: names{"hybrid_patchable"}},
	},

	stringAttribute: {
		{names: names{"target-cpu"}, read: func(g *attributeGroup, v value) { g.processor = v.text }},
		{names: names{"target-features"}, read: func(g *attributeGroup, v value) { g.featureList = v.text }},
		{names: names{"bss-section"}, read: func(g *attributeGroup, v value) { g.named().Zeros = v.text }},
		{names: names{"data-section"}, read: func(g *attributeGroup, v value) { g.named().Data = v.text }},
		{names: names{"rodata-section"}, read: func(g *attributeGroup, v value) { g.named().ReadOnly = v.text }},
		{names: names{"relro-section"}, read: func(g *attributeGroup, v value) { g.named().Relocated = v.text }},
		{names: names{"implicit-section-name"}, read: func(g *attributeGroup, v value) { g.named().code = v.text }},
		{names: names{"frame-pointer"}, read: readFramePointer},
		{names: names{"disable-tail-calls"}, funcAttrs: ir.NoTailCalls},
		{names: names{"stackrealign"}, funcAttrs: ir.RealignStack},
		{names: names{"no_caller_saved_registers"}, funcAttrs: ir.SaveEverything},
		{names: names{"use-soft-float"}, funcAttrs: ir.GeneralOnly},
		{names: names{"no-jump-tables"}, funcAttrs: ir.NoJumpTables},
		{names: names{"no-builtins", "no-builtin-*"}, funcAttrs: ir.NoBuiltins},
		{names: names{"trap-func-name"}, read: func(g *attributeGroup, v value) { g.trapFunction = v.text }},
		{names: names{"dontcall-error"}, read: readForbidden},
		{names: names{"dontcall-warn"}, read: readDiscouraged},
		{names: names{"warn-stack-size"}, read: readMaxFrame},
		{names: names{"strictfp"}, why: "it repeats the attribute above, in old versions of clang"},
		{names: names{"indirect-tls-seg-refs"}, why: "code always loads the thread pointer, and adds to it"},
		{names: names{"no_callee_saved_registers"}, verdict: refused, what: "a function that saves no registers"},
		{names: names{"split-stack"}, verdict: refused, what: "a segmented stack (-fsplit-stack)"},
		{verdict: refused, what: foreignRules, names: names{
			"aarch64_pstate_sm_enabled", "aarch64_pstate_sm_compatible", "aarch64_pstate_sm_body", "aarch64_new_*",
			"aarch64_in_*", "aarch64_out_*", "aarch64_inout_*", "aarch64_preserves_*", "ptrauth-calls",
			"ptrauth-returns", "ptrauth-indirect-gotos",
		}},
		{
			names:   names{"aarch64_za_state_agnostic"},
			verdict: refused, what: "a function that keeps SME's state across its calls",
		},

		// Tracing and patching.
		{names: names{"instrument-function-entry", "instrument-function-entry-inlined"}, read: readEntryHook},
		{names: names{"instrument-function-exit", "instrument-function-exit-inlined"}, read: readExitHook},
		{names: names{"fentry-call"}, funcAttrs: ir.CallsFentry},
		{names: names{"patchable-function-entry"}, read: readPatchNops},
		{names: names{"patchable-function-prefix"}, read: readPrefixNops},
		{names: names{"patchable-function-entry-section"}, read: readPatchSection},
		{names: names{"patchable-function"}, verdict: dropped, what: "the padding of -fms-hotpatch"},
		{names: names{"xray-instruction-threshold"}, verdict: dropped, what: xray},
		{names: names{"function-instrument"}, read: readXRay},
		{names: names{"xray-*"}, verdict: harmless, why: "it only refines one of the two above"},

		// Hardening.
		{names: names{"zero-call-used-regs"}, read: readZeroed},
		{names: names{"branch-target-enforcement"}, funcAttrs: ir.BranchTargets},
		{names: names{"sign-return-address"}, read: readSigning},
		{names: names{"sign-return-address-key"}, read: readSigningKey},
		{names: names{"guarded-control-stack"}, funcAttrs: ir.ShadowStack},
		{names: names{"probe-stack"}, why: "every function probes each page by which it grows the stack, inline"},
		{names: names{"stack-probe-size"}, read: readProbeSize},
		{names: names{"stack-protector-buffer-size"}, why: "a function with any variable on the stack is protected"},
		{names: names{"no-stack-arg-probe"}, verdict: harmless, why: "our probes only read, and call nothing"},
		{names: names{"branch-protection-pauth-lr"}, verdict: dropped, what: signingWithPC},
		{names: names{"aarch64-jump-table-hardening"}, verdict: dropped, what: "the hardening of jump tables"},
		{names: names{"ptrauth-auth-traps"}, verdict: harmless, why: "it is about signed pointers, which are refused"},

		{verdict: harmless, why: isLicence, names: names{
			"less-precise-fpmad", "no-infs-fp-math", "no-nans-fp-math", "no-signed-zeros-fp-math", "no-trapping-math",
			"unsafe-fp-math", "approx-func-fp-math", "reciprocal-estimates", "denormal-fp-math", "denormal-fp-math-f32",
			"correctly-rounded-divide-sqrt-fp-math",
		}},
		{verdict: harmless, why: isTuning, names: names{
			"tune-cpu", "prefer-vector-width", "profile-sample-accurate", "use-sample-profile",
			"sample-profile-suffix-elision-policy",
		}},
		{
			names:   names{"min-legal-vector-width"},
			verdict: harmless, why: "it decides only how vectors of 512 bits are passed, which is refused",
		},
		{
			names:   names{"no-realign-stack"},
			verdict: harmless, why: "it lets variables have less alignment than they ask for",
		},
		{verdict: harmless, why: isForOptimiser, names: names{
			"alloc-family", "alloc-variant-zeroed", "inline-max-stacksize", "function-inline-*", "call-inline-cost",
			"call-threshold-bonus", "inline-remark", "modular-format", "fmv-features", "vector-function-abi-variant",
			"_ZGV*", "coroutine.presplit", "cfi-canonical-jump-table", "thinlto-internalize", "memprof", "llvm.assume",
			"gc-leaf-function", "statepoint-*", "deopt-lowering", "thunk", "no-prototype", "flatten",
			"uniform-work-group-size", "omp_*", "kernel",
		}},
		{verdict: harmless, why: isInstrumented, names: names{"sanitize_thread_no_checking_at_run_time", "hwasan-abi"}},
		{names: names{"interrupt"}, verdict: refused, what: "an interrupt handler"},
		{names: names{"mips16", "micromips"}, verdict: refused, what: "the compressed instructions of MIPS"},
		{names: names{"nomips16", "nomicromips"}, why: "no instruction is compressed"},
		{verdict: harmless, why: isForDebugInfo, names: names{"no-inline-line-tables"}},
		{verdict: harmless, why: isForOthers, names: names{
			"loader-replaceable", "marked_for_windows_hot_patching", "allow_direct_access_in_hot_patch_function",
			"guard_nocf", "cmse_nonsecure_*", "mnop-mcount", "mrecord-mcount", "packed-stack", "backchain",
			"long-call", "short-call", "save-reg-params", "toc-data", "target-abi", "wasm-*", "amdgpu-*", "objc_*",
		}},
	},

	targetFeature: {
		{names: names{"-sse", "+soft-float", "-fp-armv8"}, funcAttrs: ir.GeneralOnly},
		{names: names{"-sse2"}, funcAttrs: ir.SoftFloat | ir.NoImplicitFloat},
		{names: names{"-neon"}, funcAttrs: ir.NoImplicitFloat | ir.LacksNEON},
		{names: names{"-d32"}, funcAttrs: ir.LacksNEON},
		{names: names{"+neon"}, clears: ir.LacksNEON},
		{names: names{"+thumb-mode"}, funcAttrs: ir.ThumbMode},
		{names: names{"-thumb-mode"}, clears: ir.ThumbMode},
		{names: names{"+hwdiv-arm"}, funcAttrs: ir.HasDivision},
		{names: names{"-hwdiv-arm"}, clears: ir.HasDivision},
		{names: names{"+vfp4", "+vfp4d16"}, funcAttrs: ir.FusesProducts},
		{names: names{"-vfp4d16", "+slowfpvfmx"}, clears: ir.FusesProducts},
		{names: names{"-fp64", "-vfp3d16sp"}, verdict: refused, what: "an FPU of ARM's that is less than VFPv3-D16"},
		{names: names{"+strict-align"}, funcAttrs: ir.StrictAlign},
		{names: names{"-strict-align"}, clears: ir.StrictAlign},
		{names: names{"+lse", "+v8.1a", "+v8.2a", "+v8.3a"}, funcAttrs: ir.AtomicInstructions},
		{names: names{"-lse"}, clears: ir.AtomicInstructions},
		{names: names{"+lse2"}, funcAttrs: ir.AtomicPairs},
		{names: names{"-lse2"}, clears: ir.AtomicPairs},
		{
			names:     names{"+v8.4a", "+v8.5a", "+v8.6a", "+v8.7a", "+v8.8a", "+v8.9a", "+v9*"},
			funcAttrs: ir.AtomicInstructions | ir.AtomicPairs,
		},
		{names: names{"+outline-atomics"}, funcAttrs: ir.OutlineAtomics},
		{names: names{"-outline-atomics"}, clears: ir.OutlineAtomics},
		{names: names{"+reserve-x18", "+reserve-lr-for-ra"}, why: "no value is ever kept in those registers"},
		{names: names{"+reserve-x28"}, funcAttrs: ir.ReservesX28},
		{names: names{"+reserve-x*", "+call-saved-x*"}, verdict: refused, what: foreignRules},
		{names: names{"+reserve-r*", "+reserve-edi"}, verdict: refused, what: "reserved registers (-ffixed-rN)"},
		{names: names{"+tpidr*"}, verdict: refused, what: "a thread pointer in another register (-mtp)"},
		{names: names{"+execute-only"}, verdict: refused, what: "code that cannot be read (-mexecute-only)"},
		{names: names{"+tagged-globals"}, why: "the GOT has the tag of a declaration, and a definition is refused"},
		{names: names{"+mips32r2", "+mips32r3", "+mips32r5"}, funcAttrs: ir.OddFloatRegisters},
		{names: names{"+nooddspreg"}, clears: ir.OddFloatRegisters},
		{
			names:   names{"+mips1", "+mips2", "+mips3", "+mips4", "+mips5", "+mips32", "+mips32r6", "+mips64*"},
			verdict: refused, what: "a MIPS other than releases 2 to 5 of MIPS32",
		},
		{names: names{"+mips16", "+micromips"}, verdict: refused, what: "the compressed instructions of MIPS"},
		{names: names{"+nan2008", "+single-float", "+nomadd4"}, verdict: refused, what: "another FPU of MIPS"},
		{names: names{"+noabicalls"}, verdict: refused, what: "-mno-abicalls"},
		{names: names{"+xgot"}, funcAttrs: ir.LargeGOT},
		{names: names{"-xgot"}, clears: ir.LargeGOT},
		{names: names{"+use-indirect-jump-hazard"}, verdict: dropped, what: "the hardening of -mindirect-jump=hazard"},
		{names: names{"+retpoline*"}, verdict: dropped, what: "the use of retpolines (-mretpoline)"},
		{names: names{"+harden-sls-*"}, verdict: dropped, what: "the hardening of -mharden-sls"},
		{names: names{"+lvi-*", "+seses"}, verdict: dropped, what: "the fencing of -mlvi-hardening or -mseses"},
		{names: names{"+fix-cortex-a53-835769"}, verdict: dropped, what: "the workaround for Cortex-A53's 835769"},
	},

	// A flag whose value is zero asks for nothing, unless its row has a readFlag.
	moduleFlag: {
		{names: names{"PIC Level"}, readFlag: readPICLevel},
		{names: names{"PIE Level"}, readFlag: readPIELevel},
		{names: names{"Debug Info Version"}, why: "debug information is read if it is there"},
		{names: names{"SemanticInterposition"}, why: "the optimiser then assumes nothing of exported definitions"},
		{names: names{"Code Model"}, readFlag: readCodeModel},
		{names: names{"Large Data Threshold"}, readFlag: readDataThreshold},
		{names: names{"override-stack-alignment"}, readFlag: readModuleStackAlign},
		{names: names{"stack-protector-guard"}, readFlag: readGuard},
		{names: names{"stack-protector-guard-reg"}, readFlag: readGuardRegister},
		{names: names{"stack-protector-guard-symbol"}, readFlag: readGuardSymbol},
		{names: names{"stack-protector-guard-offset"}, readFlag: readGuardOffset},
		{names: names{"NumRegisterParameters"}, readFlag: readLibraryRegisters},
		{names: names{"RtLibUseGOT"}, readFlag: func(m *ir.Module, v value) { m.LibraryAvoidsPLT = v.number != 0 }},
		{names: names{"cf-protection-branch", "branch-target-enforcement"}, funcAttrs: ir.BranchTargets},
		{names: names{"cf-protection-return", "guarded-control-stack"}, funcAttrs: ir.ShadowStack},
		{names: names{"sign-return-address"}, funcAttrs: ir.SignReturnAddress},
		{names: names{"sign-return-address-all"}, funcAttrs: ir.SignLeaves},
		{names: names{"sign-return-address-with-bkey"}, funcAttrs: ir.SignWithBKey},
		{names: names{"branch-protection-pauth-lr"}, verdict: dropped, what: signingWithPC},
		{names: names{"function_return_thunk_extern"}, verdict: dropped, what: returnThunks},
		{names: names{"kcfi"}, verdict: dropped, what: kernelCFI},
		{
			names:   names{"CFI Canonical Jump Tables", "Cross-DSO CFI"},
			verdict: dropped, what: "the checking of types (-fsanitize=cfi)",
		},
		{
			names:   names{"ptrauth-elf-got", "ptrauth-sign-personality", "aarch64-elf-pauthabi-*"},
			verdict: refused, what: "the ABI of signed pointers",
		},
		{verdict: harmless, why: "it only refines a request that is dropped", names: names{
			"indirect_branch_cs_prefix", "kcfi-*", "cfi-normalize-integers",
		}},
		{verdict: harmless, why: "it is for functions that later passes make, and we make none", names: names{
			"uwtable", "frame-pointer", "probe-stack", "stack-probe-size",
		}},
		{verdict: harmless, why: "our way to reach a symbol links under either value", names: names{
			"direct-access-external-data", "MaxTLSAlign",
		}},
		{verdict: harmless, why: isTuning, names: names{
			"SkipRaxSetup", "CG Profile", "ProfileSummary", "CSProfileSummary",
		}},
		{verdict: harmless, why: isForDebugInfo, names: names{
			"Dwarf Version", "DWARF64", "CodeView", "CodeViewGHash", "debug-info-assignment-tracking",
		}},
		{verdict: harmless, why: isInstrumented, names: names{
			"nosanitize_*", "EnableValueProfiling", "MemProfProfileFilename", "alloc-token-*",
		}},
		{verdict: harmless, why: isForLinkTime, names: names{
			"wchar_size", "min_enum_size", "ThinLTO", "UnifiedLTO", "EnableSplitLTOUnit", "LTOPostLink",
			"Virtual Function Elim", "StrictVTablePointers", "StrictVTablePointersRequirement",
			"Unique Source File Identifier", "openmp", "openmp-device",
		}},
		{verdict: harmless, why: isForOthers, names: names{
			"target-abi", "float-abi", "SmallDataLimit", "riscv-isa", "hw-shadow-stack", "cf-branch-label-scheme",
			"cfguard", "ehcontguard", "ms-kernel", "eh-asynch", "import-call-optimization", "winx64-eh-unwindv2",
			"SDK Version", "darwin.*", "Objective-C *", "Swift *", "zos_*", "nvvm-*", "amdhsa_*", "amdgpu_*", "wasm-*",
		}},
	},

	// The bundles of llvm.assume, which may have any name, are promises.
	operandBundle: {
		{names: names{"kcfi"}, verdict: dropped, what: kernelCFI},
		{names: names{"ptrauth"}, verdict: refused, what: "a call through a signed pointer"},
		{names: names{"funclet", "cfguardtarget"}, verdict: refused, what: "an operand bundle of Windows"},
		{names: names{"preallocated"}, verdict: refused, what: foreignArgument},
		{names: names{"deopt", "gc-transition", "gc-live"}, verdict: refused, what: "a call with a stack map"},
		{names: names{"clang.arc.attachedcall"}, verdict: refused, what: "a call attached for Objective-C's ARC"},
		{names: names{"deactivation-symbol"}, verdict: refused, what: "a call that the linker may deactivate"},
		{names: names{"align"}, verdict: harmless, why: isPromise},
		{names: names{"convergencectrl"}, verdict: harmless, why: isForOptimiser},
	},

	// Those that are dropped are looked for on functions and variables, where the first of them stands.
	metadataKindName: {
		{names: names{"dbg"}, why: "it gives source positions"},
		{names: names{"prof"}, why: "it gives the odds of branches"},
		{names: names{"kcfi_type"}, verdict: dropped, what: kernelCFI},
		{names: names{"func_sanitize"}, verdict: dropped, what: funcSanitizing},
		{names: names{"pcsections"}, verdict: dropped, what: "the listing of addresses in sections (!pcsections)"},
		{names: names{"exclude"}, verdict: dropped, what: "the flag that keeps a section out of the link (!exclude)"},
		{names: names{"associated"}, why: "the variable's section is linked to the other global's"},
		{names: names{"absolute_symbol"}, verdict: harmless, why: "an undefined symbol is reached through the GOT"},
		{verdict: harmless, why: isPromise, names: names{
			"tbaa", "tbaa.struct", "range", "invariant.load", "invariant.group", "alias.scope", "noalias",
			"noalias.addrspace", "nonnull", "dereferenceable", "dereferenceable_or_null", "align", "noundef", "callees",
			"callback", "nofree", "captures", "llvm.mem.parallel_loop_access", "llvm.access.group",
		}},
		{verdict: harmless, why: isLicence, names: names{"fpmath", "nontemporal", "make.implicit", "mmra"}},
		{verdict: harmless, why: isTuning, names: names{"unpredictable", "section_prefix", "irr_loop"}},
		{verdict: harmless, why: isForOptimiser, names: names{
			"llvm.loop", "annotation", "memprof", "callsite", "coro.outside.frame", "nosanitize", "alloc_token",
		}},
		{verdict: harmless, why: isForLinkTime, names: names{"type", "vcall_visibility", "callee_type"}},
		{verdict: harmless, why: isForDebugInfo, names: names{"DIAssignID"}},
		{verdict: harmless, why: isForOthers, names: names{"llvm.preserve.access.index", "implicit.ref"}},
	},

	namedMetadata: {
		{names: names{moduleFlagsName}, why: "the rows for module flags are above"},
		{names: names{"llvm.dbg.cu"}, why: "a function's position leads to its unit"},
		{
			names:   names{"llvm.dependent-libraries", "llvm.linker.options"},
			verdict: dropped, what: "what #pragma comment asks of the linker",
		},
		{names: names{"llvm.pseudo_probe_desc"}, verdict: dropped, what: "the table of -fpseudo-probe-for-profiling"},
		{names: names{"llvm.ident", "llvm.commandline"}, verdict: harmless, why: "it is a comment in the object"},
	},
}
