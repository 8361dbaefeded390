; Vectors of 256 bits keep their upper halves through phis, calls and inline asm.

@left = global <4 x double> <double 1.0, double 2.0, double 3.0, double 4.0>
@right = global <4 x double> <double 50.0, double 60.0, double 70.0, double 80.0>
@three = global i32 3

; Its callers clear the upper halves first.
define void @narrow() noinline {
  call void asm sideeffect "xorps %xmm0, %xmm0", "~{xmm0}"()
  ret void
}

; The phis are a cycle, and the call on one path leaves a copy to be made on the other.
define <4 x double> @swapped(<4 x double> %a, <4 x double> %b, i32 %times) noinline #0 {
entry:
  br label %loop
loop:
  %x = phi <4 x double> [ %a, %entry ], [ %y, %next ]
  %y = phi <4 x double> [ %b, %entry ], [ %x, %next ]
  %left = phi i32 [ %times, %entry ], [ %fewer, %next ]
  switch i32 %left, label %next [ i32 0, label %done
                                  i32 2, label %calls ]
calls:
  call void @narrow()
  br label %next
next:
  %fewer = sub i32 %left, 1
  br label %loop
done:
  %difference = fsub <4 x double> %x, %y
  ret <4 x double> %difference
}

define i32 @differs(<4 x double> %got, <4 x double> %want) noinline #0 {
  %lanes = fcmp une <4 x double> %got, %want
  %bits = bitcast <4 x i1> %lanes to i4
  %status = zext i4 %bits to i32
  ret i32 %status
}

define i32 @main() #0 {
  %a = load volatile <4 x double>, ptr @left
  %b = load volatile <4 x double>, ptr @right
  %times = load volatile i32, ptr @three
  %difference = call <4 x double> @swapped(<4 x double> %a, <4 x double> %b, i32 %times)
  %first = call i32 @differs(<4 x double> %difference, <4 x double> <double 49.0, double 58.0, double 67.0, double 76.0>)

  ; One instruction is selected as itself, and two go to the assembler.
  %less = call <4 x double> asm "vsubpd $1, $2, $0", "=x,x,x"(<4 x double> %a, <4 x double> %b)
  %second = call i32 @differs(<4 x double> %less, <4 x double> %difference)
  %fused = call <4 x double> asm "vfmadd213pd $1, $2, $0", "=x,x,x,0"(<4 x double> %b, <4 x double> %a, <4 x double> %a)
  %third = call i32 @differs(<4 x double> %fused, <4 x double> <double 51.0, double 64.0, double 79.0, double 96.0>)
  %twice = call <4 x double> asm "vaddpd $1, $1, $0; vaddpd $2, $0, $0", "=&x,x,x"(<4 x double> %a, <4 x double> %b)
  %fourth = call i32 @differs(<4 x double> %twice, <4 x double> <double 52.0, double 64.0, double 76.0, double 88.0>)

  %some = or i32 %first, %second
  %others = or i32 %third, %fourth
  %status = or i32 %some, %others
  ret i32 %status
}

attributes #0 = { "target-cpu"="x86-64-v3" }
