#include "textflag.h"

// func isAMD() bool
TEXT ·isAMD(SB), NOSPLIT, $0-1
	XORL  AX, AX
	CPUID
	CMPL  BX, $0x68747541 // "Auth", of "AuthenticAMD"
	SETEQ ret+0(FP)
	RET

// func family() uint32
TEXT ·family(SB), NOSPLIT, $0-4
	MOVL $1, AX
	CPUID
	MOVL AX, BX
	SHRL $8, AX
	ANDL $0xf, AX
	SHRL $20, BX
	ANDL $0xff, BX
	ADDL BX, AX
	MOVL AX, ret+0(FP)
	RET

// func copyString(dst, src *byte, n int)
TEXT ·copyString(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), CX
	REP; MOVSB
	RET

// func copyLines(dst, src *byte, n int)
// The first and last stores overlap the others, so that those can be aligned.
// Z16 is out of reach of SSE code, so no VZEROUPPER is needed.
TEXT ·copyLines(SB), NOSPLIT, $0-24
	MOVQ      dst+0(FP), DI
	MOVQ      src+8(FP), SI
	MOVQ      n+16(FP), CX
	SUBQ      $64, CX
	MOVQ      DI, AX
	NEGQ      AX
	ANDQ      $63, AX
	VMOVDQU64 (SI), Z16
	VMOVDQU64 Z16, (DI)
	JMP       test
	PCALIGN   $32

loop:
	VMOVDQU64 (SI)(AX*1), Z16
	VMOVDQU64 Z16, (DI)(AX*1)
	ADDQ      $64, AX

test:
	CMPQ      AX, CX
	JL        loop
	VMOVDQU64 (SI)(CX*1), Z16
	VMOVDQU64 Z16, (DI)(CX*1)
	RET

// func drainLines(dst, src *byte, n int)
TEXT ·drainLines(SB), NOSPLIT, $0-24
	MOVQ    dst+0(FP), DI
	MOVQ    src+8(FP), SI
	MOVQ    n+16(FP), CX
	PCALIGN $64

loop:
	VMOVDQU64 (SI), Z16
	VMOVDQU64 64(SI), Z17
	VMOVDQU64 Z16, (DI)
	VMOVDQU64 Z17, 64(DI)
	MOVB      $0, (SI)
	MOVB      $0, 64(SI)
	ADDQ      $128, SI
	ADDQ      $128, DI
	SUBQ      $128, CX
	JG        loop
	RET

// func drain(dst, src *byte, n int)
TEXT ·drain(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), CX
	PCALIGN $64

loop:
	VMOVDQU (SI), Y0
	VMOVDQU 32(SI), Y1
	VMOVDQU 64(SI), Y2
	VMOVDQU 96(SI), Y3
	VMOVDQU Y0, (DI)
	VMOVDQU Y1, 32(DI)
	VMOVDQU Y2, 64(DI)
	VMOVDQU Y3, 96(DI)
	MOVB    $0, (SI)
	MOVB    $0, 64(SI)
	ADDQ    $128, SI
	ADDQ    $128, DI
	SUBQ    $128, CX
	JG      loop
	VZEROUPPER
	RET

// func Prefetch(mem []byte)
TEXT ·Prefetch(SB), NOSPLIT, $0-24
	MOVQ mem_base+0(FP), AX
	MOVQ mem_len+8(FP), CX

loop:
	PREFETCHT0 (AX)
	ADDQ       $64, AX
	SUBQ       $64, CX
	JG         loop
	RET

// func PrefetchToWrite(mem []byte)
TEXT ·PrefetchToWrite(SB), NOSPLIT, $0-24
	MOVQ mem_base+0(FP), AX
	MOVQ mem_len+8(FP), CX

loop:
	BYTE $0x0f; BYTE $0x0d; BYTE $0x08 // PREFETCHW (AX)
	ADDQ $64, AX
	SUBQ $64, CX
	JG   loop
	RET
