// Encodings that the test's programs lack.
	.text
#ifdef __x86_64__
	movabs 0x1122334455667788, %al
	movabs $0x1122334455667788, %r9
	addr32 mov 0x11223344, %eax
	movw $1, 8(%rip)
	vpternlogd $1, 64(%rip), %zmm20, %zmm31{%k1}
	vaddph 8(%r13), %zmm1, %zmm2
	vpgatherdd %ymm1, 8(,%ymm4,4), %ymm2
	.byte 0x66, 0x66, 0x48, 0xe8, 0, 0, 0, 0
#define A %rax
#else
	les (%eax), %ecx
	lds (%eax), %ecx
	bound %ecx, (%eax)
	mov 0x1234(%bx,%si), %ecx
	addr16 mov 0x1234, %eax
	lcall $1, $2
	aam
#define A %eax
#endif
	enter $8, $0
	ret $8
	xbegin 1f
1:	xabort $1
	testb $1, (A)
	testw $1, (A)
	notl (A)
	imul $1000, 4(A,A,2), %ecx
	push $1000
	pop (A)
	fldt 1000(A)
	pfadd (A), %mm0
	extrq $1, $2, %xmm0
	insertq $1, $2, %xmm0, %xmm1
	shld $1, %eax, (A)
	pshufb (A), %xmm0
	palignr $1, (A), %xmm0
	vzeroupper
	vpshufd $1, (A), %ymm0
	vcmpps $1, (A), %zmm0, %k1
	vcvttps2udq (A), %zmm0
	vfmaddps (A), %xmm1, %xmm2, %xmm3
	vpcmov (A), %xmm1, %xmm2, %xmm3
	vprotb %xmm0, (A), %xmm1
	bextr $0x1234, (A), %ecx
	rorx $1, (A), %ecx
	kmovw (A), %k1
	endbr64
	ud1 2(%eax), %eax
