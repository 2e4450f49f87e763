#include "go_asm.h"
#include "textflag.h"

// func goroutine() uintptr
TEXT ·goroutine(SB), NOSPLIT, $0-8
	MOVQ (TLS), AX
	MOVQ AX, ret+0(FP)
	RET

// A goroutine begins with the bounds of its stack. A frame pointer points to that
// of the caller, which the return address follows.
//
// func returnAddresses(into *[maxDepth]uintptr) int
TEXT ·returnAddresses(SB), NOSPLIT|NOFRAME, $0-16
	MOVQ into+0(FP), DI
	MOVQ (TLS), AX
	MOVQ 0(AX), R8
	MOVQ 8(AX), R9
	MOVQ BP, SI
	XORQ CX, CX

next:
	CMPQ SI, R8
	JCS  done
	CMPQ SI, R9
	JCC  done
	MOVQ 8(SI), AX
	MOVQ AX, (DI)(CX*8)
	MOVQ (SI), SI
	INCQ CX
	CMPQ CX, $const_maxDepth
	JLT  next

done:
	MOVQ CX, ret+8(FP)
	RET
