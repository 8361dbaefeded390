declare i16 llvm.bswap.i16 i16
declare i64 llvm.bswap.i64 i64
declare i32 llvm.ctlz.i32 i32 i1
declare i64 llvm.cttz.i64 i64 i1
declare i64 llvm.ctpop.i64 i64
declare f32 llvm.fabs.f32 f32
declare f64 llvm.sqrt.f64 f64
declare v4f32 llvm.fabs.v4f32 v4f32
declare void llvm.never.called

func void integers a b
  sum = add a b
  call @check sum -14
  difference = sub a b
  call @check difference -20
  product = mul a b
  call @check product -51
  unsignedQuotient = udiv a b
  call @check unsignedQuotient 1431655759
  quotient = sdiv a b
  call @check quotient -5
  unsignedRest = urem a b
  call @check unsignedRest 2
  rest = srem a b
  call @check rest -2
  left = shl a b
  call @check left -136
  right = lshr a b
  call @check right 0x1ffffffd
  signedRight = ashr a b
  call @check signedRight -3
  both = and a 0x1f
  call @check both 15
  either = or a 0x11
  call @check either -1
  one = xor a b
  call @check one -20
  below:i1 = slt a b
  above:i1 = ugt a b
  agree:i1 = and below above
  chosen = select agree a b
  call @check chosen -17
  mask = sext agree
  call @check mask -1
  short:i16 = trunc a
  swapped:i16 = call @llvm.bswap.i16 short
  widened = zext swapped
  call @check widened 0xefff
  leading = call @llvm.ctlz.i32 b 1:i1
  call @check leading 30
  ret

func i64 wide pad x:i64 zero:i64
  quotient:i64 = sdiv x -7:i64
  call @check64 quotient -0x100000000:i64
  swapped:i64 = call @llvm.bswap.i64 x
  call @check64 swapped 0x7000000:i64
  trailing:i64 = call @llvm.cttz.i64 zero 0:i1
  call @check64 trailing 64:i64
  ones:i64 = call @llvm.ctpop.i64 -0x8000000000000000:i64
  call @check64 ones 1:i64
  less:i64 = sub x 1:i64
  ret less

func f32 floats x:f32 y:f64
  ; The x87 would keep the 1.
  large:f32 = fadd x 1e10:f32
  lost:f32 = fsub large 1e10:f32
  lostWide:f64 = fpext lost
  call @checkFloat lostWide 0:f64
  root:f64 = call @llvm.sqrt.f64 y
  call @checkFloat root 2.5:f64
  rest:f64 = frem y 4:f64
  call @checkFloat rest 2.25:f64
  scaled:f64 = fmul y -4e9:f64
  whole:i64 = fptosi scaled
  call @check64 whole -25000000000:i64
  unsigned:f64 = uitofp -1
  call @checkFloat unsigned 4294967295:f64
  back = fptoui unsigned
  call @check back -1
  signed:f64 = sitofp -1:i8
  call @checkFloat signed -1:f64
  none:f64 = fdiv lostWide lostWide
  unordered:i1 = fune none none
  flag = zext unordered
  call @check flag 1
  bits = bitcast -0.1:f32
  call @check bits 0xbdcccccd
  narrow:f32 = fptrunc signed
  size:f32 = call @llvm.fabs.f32 narrow
  ret size

func v4f32 pick mask:v4i1 pad a:v4f32
  sizes:v4f32 = call @llvm.fabs.v4f32 a
  chosen:v4f32 = select mask sizes a
  ret chosen

func void vectors n
  first:v4i32 = insertelement undef:v4i32 n 1
  second:v4i32 = insertelement first -3 2
  sum:v4i32 = add second second
  mask:v4i1 = slt sum second
  low:v4i1 = insertelement mask 0:i1 1
  floats:v4f32 = sitofp sum
  chosen:v4f32 = call @pick low 0 floats
  ints:v4i32 = fptosi chosen
  kept = extractelement ints 1
  call @check kept -10
  turned = extractelement ints 2
  call @check turned 6
  room = alloca 17 4
  odd = add room 1
  store sum odd
  bytes:v16i8 = load odd
  shorts:v8i16 = bitcast bytes
  lane:i16 = extractelement shorts 4
  widened = sext lane
  call @check widened -6
  ret

func void test
  call @integers -17 3
  less:i64 = call @wide 0 0x700000000:i64 0:i64
  call @check64 less 0x6ffffffff:i64
  size:f32 = call @floats 1:f32 6.25:f64
  sizeWide:f64 = fpext size
  call @checkFloat sizeWide 1:f64
  call @vectors -5
  ret
