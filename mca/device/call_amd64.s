#include "textflag.h"

// func callC(function, a, b, c, d, e, f uintptr) int32
TEXT ·callC(SB), NOSPLIT, $0-60
	MOVQ function+0(FP), AX
	MOVQ a+8(FP), DI
	MOVQ b+16(FP), SI
	MOVQ c+24(FP), DX
	MOVQ d+32(FP), CX
	MOVQ e+40(FP), R8
	MOVQ f+48(FP), R9
	MOVQ SP, BX             // which C preserves
	ANDQ $~15, SP
	CALL AX
	MOVQ BX, SP
	MOVL AX, ret+56(FP)
	RET
