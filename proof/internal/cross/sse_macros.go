package cross

import (
	"regexp"
	"slices"
	"strings"
)

const (
	shuffleImmediates = "0 27 78 177 228 201 255"
	byteShifts        = "0 1 4 8 15 16 200"
	alignments        = "0 1 8 15 16 17 31 32"
	comparisons       = "0 1 2 3 4 5 6 7"
	avxComparisons    = "1 8 9 10 11 12 13 14 15 17 24 30"
	roundings         = "0 1 2 3 4 8 11"
	halfChoices       = "0 1 19 32 33 49 40 131"
	stringModes       = "0 5 12 24 50 68 122"
	eightBits         = "0 15 90 195 255"
)

// macro describes intrinsics that are macros, and so have no types in the headers.
type macro struct {
	// names are separated by spaces.
	names string
	// types are the result's and the parameters', separated by commas. V is the vector that the name implies,
	// and H is that of 128 bits.
	types string
	// immediates are the values to try for a last, constant argument, separated by spaces.
	immediates string
}

var macros = []macro{
	{"_mm_load_pd1 _mm_loaddup_pd", "__m128d,const double *", ""},
	{"_mm_load_ps1", "__m128,const float *", ""},
	{"_mm_prefetch", "void,const char *", "0 1 2 3"},
	{"_mm_extract_pi16", "int,V", "0 1 2 3"},
	{"_mm_insert_pi16", "V,V,int", "0 1 2 3"},
	{"_mm_extract_epi16 _mm_extract_epi8", "int,V", "0 3 7"},
	{"_mm_insert_epi16 _mm_insert_epi8", "V,V,int", "0 3 7"},
	{"_mm_extract_epi32 _mm_extract_ps", "int,V", "0 3"},
	{"_mm_insert_epi32", "V,V,int", "0 3"},
	{"_mm_extract_epi64", "long long,V", "0 1"},
	{"_mm_insert_epi64", "V,V,long long", "0 1"},
	{"_mm256_extract_epi8 _mm256_extract_epi16", "int,V", "0 7 15"},
	{"_mm256_insert_epi8 _mm256_insert_epi16", "V,V,int", "0 7 15"},
	{"_mm256_extract_epi32", "int,V", "0 3 4 7"},
	{"_mm256_insert_epi32", "V,V,int", "0 3 4 7"},
	{"_mm256_extract_epi64", "long long,V", "0 3"},
	{"_mm256_insert_epi64", "V,V,long long", "0 3"},
	{"_mm256_extractf128_ps _mm256_extractf128_pd _mm256_extractf128_si256 _mm256_extracti128_si256", "H,V", "0 1"},
	{"_mm256_insertf128_ps _mm256_insertf128_pd _mm256_insertf128_si256 _mm256_inserti128_si256", "V,V,H", "0 1"},

	{"_mm_shuffle_pi16 _mm_shuffle_epi32 _mm_shufflelo_epi16 _mm_shufflehi_epi16", "V,V", shuffleImmediates},
	{"_mm256_shuffle_epi32 _mm256_shufflelo_epi16 _mm256_shufflehi_epi16", "V,V", shuffleImmediates},
	{"_mm_permute_ps _mm256_permute_ps _mm256_permute4x64_epi64 _mm256_permute4x64_pd", "V,V", shuffleImmediates},
	{"_mm_shuffle_ps _mm256_shuffle_ps _mm_insert_ps", "V,V,V", shuffleImmediates},
	{"_mm_shuffle_pd _mm_blend_pd _mm_sha1rnds4_epu32", "V,V,V", "0 1 2 3"},
	{"_mm_permute_pd", "V,V", "0 1 2 3"},
	{"_mm256_permute_pd", "V,V", "0 5 6 15"},
	{"_mm256_shuffle_pd _mm256_blend_pd _mm_blend_ps _mm_blend_epi32", "V,V,V", "0 5 6 12 15"},
	{"_mm_blend_epi16 _mm256_blend_epi16 _mm256_blend_epi32 _mm256_blend_ps", "V,V,V", eightBits},
	{"_mm256_permute2f128_ps _mm256_permute2f128_pd _mm256_permute2f128_si256", "V,V,V", halfChoices},
	{"_mm256_permute2x128_si256", "V,V,V", halfChoices},
	{"_mm_slli_si128 _mm_bslli_si128 _mm_srli_si128 _mm_bsrli_si128", "V,V", byteShifts},
	{"_mm256_slli_si256 _mm256_bslli_epi128 _mm256_srli_si256 _mm256_bsrli_epi128", "V,V", byteShifts},
	{"_mm_alignr_pi8 _mm_alignr_epi8 _mm256_alignr_epi8", "V,V,V", alignments},

	{"_mm_cmp_ps _mm_cmp_ss _mm_cmp_pd _mm_cmp_sd", "V,V,V", comparisons},
	{"_mm256_cmp_ps _mm256_cmp_pd", "V,V,V", avxComparisons},
	{"_mm_ceil_ps _mm_ceil_pd _mm_floor_ps _mm_floor_pd", "V,V", ""},
	{"_mm256_ceil_ps _mm256_ceil_pd _mm256_floor_ps _mm256_floor_pd", "V,V", ""},
	{"_mm_ceil_ss _mm_ceil_sd _mm_floor_ss _mm_floor_sd", "V,V,V", ""},
	{"_mm_round_ps _mm_round_pd _mm256_round_ps _mm256_round_pd", "V,V", roundings},
	{"_mm_round_ss _mm_round_sd", "V,V,V", roundings},
	{"_mm_dp_ps _mm_dp_pd _mm256_dp_ps", "V,V,V", "49 195 255"},
	{"_cvtss_sh", "unsigned short,float", "0 3 4"},
	{"_mm_cvtps_ph", "__m128i,__m128", "0 3 4"},
	{"_mm256_cvtps_ph", "__m128i,__m256", "0 3 4"},

	{"_mm_mpsadbw_epu8 _mm256_mpsadbw_epu8", "V,V,V", "0 5 46"},
	{"_mm_test_all_ones", "int,V", ""},
	{"_mm_test_all_zeros _mm_test_mix_ones_zeros", "int,V,V", ""},
	{"_mm_cmpistrm", "V,V,V", stringModes},
	{"_mm_cmpestrm", "V,V,int,V,int", stringModes},
	{"_mm_cmpistri _mm_cmpistra _mm_cmpistrc _mm_cmpistro _mm_cmpistrs _mm_cmpistrz", "int,V,V", stringModes},
	{"_mm_cmpestri _mm_cmpestra _mm_cmpestrc _mm_cmpestro _mm_cmpestrs _mm_cmpestrz", "int,V,int,V,int", stringModes},
	{"_mm_aeskeygenassist_si128", "V,V", "1 54"},
	{"_mm_clmulepi64_si128 _mm256_clmulepi64_epi128", "V,V,V", "0 1 16 17"},
	{"_mm_gf2p8affine_epi64_epi8 _mm_gf2p8affineinv_epi64_epi8", "V,V,V", "99"},
	{"_mm256_gf2p8affine_epi64_epi8 _mm256_gf2p8affineinv_epi64_epi8", "V,V,V", "99"},
	{"__lzcnt16", "unsigned short,unsigned short", ""},
	{"__lzcnt64", "unsigned long long,unsigned long long", ""},
}

var gatherName = regexp.MustCompile(`^_mm(256)?_(mask_)?i(32|64)gather_(\w+)$`)

func findMacro(name string) (macro, bool) {
	if match := gatherName.FindStringSubmatch(name); match != nil {
		hasLongLanes := match[4] == "pd" || match[4] == "epi64"
		return gatherMacro(match[2] != "", match[3] == "64", hasLongLanes, match[1] != ""), true
	}
	i := slices.IndexFunc(macros, func(m macro) bool { return slices.Contains(strings.Fields(m.names), name) })
	if i < 0 {
		return macro{}, false
	}
	return macros[i], true
}

// gatherMacro describes a gather. Of its lanes and its indices, the narrower may fill only half of 256 bits.
func gatherMacro(isMasked, hasLongIndices, hasLongLanes, isWide bool) macro {
	lanes, indices := "V", "__m128i"
	if hasLongIndices && !hasLongLanes {
		lanes = "H"
	}
	if isWide && (hasLongIndices || !hasLongLanes) {
		indices = "__m256i"
	}
	types := []string{lanes, "const void *", indices}
	if isMasked {
		types = []string{lanes, lanes, "const void *", indices, lanes}
	}
	return macro{types: strings.Join(types, ","), immediates: "1 2 4 8"}
}

// prototypes returns one prototype for each immediate, or just one if the macro takes none.
func (m macro) prototypes(name string) []prototype {
	types := strings.Split(strings.NewReplacer("V", impliedVector(name), "H", impliedHalf(name)).Replace(m.types), ",")
	p := prototype{name: name, result: types[0], parameters: types[1:]}
	if m.immediates == "" {
		return []prototype{p}
	}
	var all []prototype
	for immediate := range strings.FieldsSeq(m.immediates) {
		p.immediate = immediate
		all = append(all, p)
	}
	return all
}

func impliedVector(name string) string {
	if strings.HasPrefix(name, "_mm256") {
		return strings.Replace(impliedHalf(name), "128", "256", 1)
	}
	return impliedHalf(name)
}

// impliedHalf is the vector of at most 128 bits that a name's suffix stands for.
func impliedHalf(name string) string {
	switch name[strings.LastIndexByte(name, '_')+1:] {
	case "ps", "ss":
		return "__m128"
	case "pd", "sd":
		return "__m128d"
	case "pi8", "pi16":
		return "__m64"
	}
	return "__m128i"
}
