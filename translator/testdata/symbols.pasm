declare i32 llvm.nacl.read.tp
var .str 1 1
var Global0 1 1
func void _start
  ret
func void memset
  ret
func void pexe_memset
  ret
func void a"\é
  ret
