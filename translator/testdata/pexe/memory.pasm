declare void llvm.memcpy.p0i8.p0i8.i32 i32 i32 i32 i32 i1
declare void llvm.memmove.p0i8.p0i8.i32 i32 i32 i32 i32 i1
declare void llvm.memset.p0i8.i32 i32 i8 i32 i32 i1
declare i32 llvm.nacl.read.tp
declare i8 llvm.nacl.atomic.load.i8 i32 i32
declare i64 llvm.nacl.atomic.load.i64 i32 i32
declare void llvm.nacl.atomic.store.i16 i16 i32 i32
declare void llvm.nacl.atomic.store.i64 i64 i32 i32
declare i32 llvm.nacl.atomic.rmw.i32 i32 i32 i32 i32
declare i64 llvm.nacl.atomic.rmw.i64 i32 i32 i64 i32
declare i64 llvm.nacl.atomic.cmpxchg.i64 i32 i64 i64 i32 i32
declare void llvm.nacl.atomic.fence i32
declare void llvm.nacl.atomic.fence.all
declare i1 llvm.nacl.atomic.is.lock.free i32 i32

; Nothing pads a compound, so its addresses can be at odd places.
const table 1 "\x01" @text+2 3 @table-4 @square
var text 1 "ab\"\\\xff\x00"
var empty 0 0
var cell 256 8
var Global0 1 1000
var .Lcopy 1 1000

func i32 square n
  product = mul n n
  ret product

; A code generator's own calls of memcpy and __udivdi3 must not come here.
func void memcpy to from size
  call @llvm.memcpy.p0i8.p0i8.i32 to from size 1 0:i1
  ret

func i64 __udivdi3 a:i64 b:i64
  quotient:i64 = udiv a b
  ret quotient

func void variables
  first = add @table 1
  address = load first
  bytes = load address
  call @check bytes 0xff5c22
  second = add @table 8
  before = load second
  distance = sub @table before
  call @check distance 4
  third = add @table 12
  function = load third
  nine = icall function 3
  call @check nine 9
  low = and @cell 255
  call @check low 0
  ret

func void blocks size
  call @llvm.memset.p0i8.i32 @Global0 7:i8 size 1 0:i1
  call @memcpy @Global0 @text 2
  shifted = add @Global0 1
  call @llvm.memmove.p0i8.p0i8.i32 shifted @Global0 3 1 0:i1
  call @memcpy @.Lcopy @Global0 size
  copied:i64 = load @.Lcopy
  call @check64 copied 0x0707070707626161:i64
  quotient:i64 = call @__udivdi3 0x600000000:i64 0x200000000:i64
  call @check64 quotient 3:i64
  ret

func void atomics
  call @llvm.nacl.atomic.store.i16 12:i16 @cell 4
  added = call @llvm.nacl.atomic.rmw.i32 1 @cell 5 6
  call @check added 12
  subtracted = call @llvm.nacl.atomic.rmw.i32 2 @cell 7 6
  call @check subtracted 17
  ored = call @llvm.nacl.atomic.rmw.i32 3 @cell 6 6
  call @check ored 10
  anded = call @llvm.nacl.atomic.rmw.i32 4 @cell 7 6
  call @check anded 14
  xored = call @llvm.nacl.atomic.rmw.i32 5 @cell 3 6
  call @check xored 6
  exchanged = call @llvm.nacl.atomic.rmw.i32 6 @cell 9 6
  call @check exchanged 5
  call @llvm.nacl.atomic.fence 3
  byte:i8 = call @llvm.nacl.atomic.load.i8 @cell 3
  widened = zext byte
  call @check widened 9
  call @llvm.nacl.atomic.fence.all
  call @llvm.nacl.atomic.store.i64 0xffffffff:i64 @cell 6
  carried:i64 = call @llvm.nacl.atomic.rmw.i64 1 @cell 1:i64 6
  failed:i64 = call @llvm.nacl.atomic.cmpxchg.i64 @cell 0:i64 1:i64 6 6
  call @check64 failed 0x100000000:i64
  swapped:i64 = call @llvm.nacl.atomic.cmpxchg.i64 @cell failed -2:i64 6 6
  last:i64 = call @llvm.nacl.atomic.load.i64 @cell 6
  call @check64 last -2:i64
  four:i1 = call @llvm.nacl.atomic.is.lock.free 4 @cell
  sixteen:i1 = call @llvm.nacl.atomic.is.lock.free 16 @cell
  onlyFour:i1 = ugt four sixteen
  flag = zext onlyFour
  call @check flag 1
  ret

func void test
  call @variables
  call @blocks 1000
  call @atomics
  pointer = call @llvm.nacl.read.tp
  call @check pointer 0
  ret
