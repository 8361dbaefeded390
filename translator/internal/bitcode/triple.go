package bitcode

import "example.com/sz/translator/internal/bitstream"

// Triple reads no more of a file than its first module's target triple, which is where it has been
// in every version of LLVM. Like Open, it raises an *ir.Error.
func Triple(data []byte) string {
	var f File
	r := f.reader(bitstream.NewCursor(unwrap(data), len(magic)), 0)
	for nextTopLevelBlock(r) {
		if r.Code != blockModule {
			continue
		}
		for r = f.reader(r.Body, blockModule); r.NextRecord(); {
			if r.Code == moduleTriple {
				return text(r.Operands)
			}
		}
		break
	}
	return ""
}
