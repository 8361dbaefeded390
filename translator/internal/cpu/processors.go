package cpu

import "strings"

// Generations that others build on. What they imply is left out.
const (
	nehalem     = SSE42 | CX16 | POPCNT | CRC32
	level3      = nehalem | AVX2 | F16C | FMA | BMI | BMI2 | LZCNT | MOVBE | XSAVE
	sandyBridge = nehalem | AVX | PCLMUL | XSAVE
	haswell     = level3 | PCLMUL | RDRND
	broadwell   = haswell | ADX | RDSEED
	skylake     = broadwell | AES
	iceLake     = skylake | AVX512BW | SHA | GFNI | VAES | VPCLMULQDQ
	silvermont  = nehalem | MOVBE | PCLMUL | RDRND
	goldmont    = silvermont | AES | SHA | RDSEED | XSAVE
	barcelona   = SSE4A | CX16 | LZCNT | POPCNT
	bulldozer   = barcelona | sandyBridge | AES | XOP
	zen         = skylake | SSE4A | SHA
)

// processors has every name that LLVM 22 takes for an x86 processor.
var processors = [...]struct {
	features Features
	names    string
}{
	{0, "x86-64 generic i386 i486 i586 i686 pentium pentiumpro pentium-mmx pentium2 pentium3 pentium3m pentium-m " +
		"pentium4 pentium4m pentium_4 pentium_ii pentium_iii pentium_iii_no_xmm_regs pentium_m pentium_mmx " +
		"pentium_pro lakemont k6 k6-2 k6-3 athlon athlon-tbird athlon-4 athlon-mp athlon-xp athlon-fx athlon64 k8 " +
		"opteron geode c3 c3-2 winchip-c6 winchip2"},
	{nehalem, "x86-64-v2 nehalem corei7 core_i7_sse4_2"},
	{level3, "x86-64-v3"},
	{level3 | AVX512BW, "x86-64-v4"},

	{SSE3, "prescott yonah pentium_4_sse3 athlon64-sse3 k8-sse3 opteron-sse3"},
	{SSE3 | CX16, "nocona"},
	{SSSE3 | CX16, "core2 core_2_duo_ssse3"},
	{SSE41 | CX16, "penryn core_2_duo_sse4_1"},
	{nehalem | PCLMUL, "westmere core_aes_pclmulqdq"},
	{sandyBridge, "sandybridge corei7-avx core_2nd_gen_avx"},
	{sandyBridge | F16C | RDRND, "ivybridge core-avx-i core_3rd_gen_avx"},
	{haswell, "haswell core-avx2 core_4th_gen_avx core_4th_gen_avx_tsx"},
	{broadwell, "broadwell core_5th_gen_avx core_5th_gen_avx_tsx"},
	{skylake, "skylake"},
	{skylake | AVX512F, "knl knm mic_avx512"},
	{skylake | AVX512BW, "skylake-avx512 skylake_avx512 skx cascadelake cooperlake"},
	{skylake | AVX512BW | SHA, "cannonlake"},
	{iceLake, "icelake-client icelake_client icelake-server icelake_server rocketlake tigerlake"},
	{iceLake | AVXVNNI, "sapphirerapids emeraldrapids graniterapids graniterapids-d graniterapids_d diamondrapids " +
		"novalake"},
	{iceLake&^AVX512BW | AVXVNNI, "alderlake raptorlake meteorlake gracemont arrowlake arrowlake-s arrowlake_s " +
		"lunarlake pantherlake wildcatlake sierraforest grandridge clearwaterforest"},

	{SSSE3 | CX16 | MOVBE, "atom bonnell"},
	{silvermont, "silvermont slm atom_sse4_2"},
	{goldmont, "goldmont goldmont-plus goldmont_plus atom_sse4_2_movbe"},
	{goldmont | GFNI, "tremont"},

	{barcelona, "amdfam10 barcelona"},
	{barcelona | SSSE3, "btver1"},
	{barcelona | sandyBridge | AES | BMI | F16C | MOVBE, "btver2"},
	{bulldozer, "bdver1"},
	{bulldozer | BMI | F16C | FMA, "bdver2 bdver3"},
	{bulldozer | haswell, "bdver4"},
	{zen, "znver1 znver2"},
	{zen | VAES | VPCLMULQDQ, "znver3"},
	{zen | iceLake, "znver4"},
	{zen | iceLake | AVXVNNI, "znver5"},
}

// OfProcessor is the extensions of the processor that LLVM calls name.
func OfProcessor(name string) (features Features, isKnown bool) {
	for _, p := range &processors {
		for known := range strings.SplitSeq(p.names, " ") {
			if known == name {
				return p.features.closed(), true
			}
		}
	}
	return 0, false
}
