package cpu

import (
	"slices"
	"strings"

	"example.com/sz/internal/support/words"
)

// otherFeatures has x86's features in LLVM 14 to 22 that have no bit in Features, but for those of tuningPrefixes.
const otherFeatures = `16bit-mode 32bit-mode 3dnow 3dnowa 64bit 64bit-mode allow-light-256-bit amx-avx512 amx-bf16
	amx-complex amx-fp16 amx-fp8 amx-int8 amx-movrs amx-tf32 amx-tile amx-transpose avx10.1 avx10.1-256 avx10.1-512
	avx10.2 avx10.2-256 avx10.2-512 avx512bf16 avx512bitalg avx512cd avx512dq avx512er avx512fp16 avx512ifma avx512pf
	avx512vbmi avx512vbmi2 avx512vl avx512vnni avx512vp2intersect avx512vpopcntdq avxifma avxneconvert avxvnniint16
	avxvnniint8 branch-hint branchfusion ccmp cf cldemote clflushopt clwb clzero cmov cmpccxadd cx8 egpr enqcmd ermsb
	evex512 fsgsbase fsrm fxsr harden-sls-ijmp harden-sls-ret hreset inline-asm-use-gpr32 invpcid kl lvi-cfi
	lvi-load-hardening lwp macrofusion mmx movdir64b movdiri movrs mwaitx ndd nf nopl pad-short-functions pconfig pku
	ppx prefetchi prefetchwt1 prfchw ptwrite push2pop2 raoint rdpid rdpru retpoline retpoline-external-thunk
	retpoline-indirect-branches retpoline-indirect-calls rtm sahf sbb-dep-breaking serialize seses sgx sha512 shstk sm3
	sm4 soft-float sse sse-unaligned-mem sse2 tagged-globals tbm tsxldtrk uintr usermsr vzeroupper waitpkg wbnoinvd
	widekl x32 x87 xsavec xsaveopt xsaves zu`

// tuningPrefixes lists how the features start that only guide LLVM's choice among instructions.
var tuningPrefixes = []string{
	"false-deps-", "fast-", "faster-", "idiv", "lea-", "no-bypass-", "prefer-", "slow-", "tuning-", "use-",
}

// IsFeature reports whether LLVM has a feature of that name on x86.
func IsFeature(name string) bool {
	return Named(name) != 0 || words.HasAnyPrefix(name, tuningPrefixes...) ||
		slices.Contains(strings.Fields(otherFeatures), name)
}
