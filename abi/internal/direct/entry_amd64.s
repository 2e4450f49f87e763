//go:build linux && gc && go1.26 && !go1.27

#include "textflag.h"

// The offset in the runtime's g of the limit that each function checks its stack against.
#define STACK_GUARD 16

// entry is a C function that calls target by Go's register convention.
//
// Since the thread's first cgo call its g has been that of its own system stack, as in any C
// code that Go knows of, so a signal finds nothing unusual. A fiber's stack may be anywhere,
// and so the limit is lifted for the call. The test of the call graph bounds its depth.
TEXT entry<>(SB), NOSPLIT, $64-0
	// 0(SP) and 8(SP) are for the callee to spill its arguments. The assembler saves BP.
	MOVQ  BX, 16(SP)
	MOVQ  R12, 24(SP)
	MOVQ  R13, 32(SP)
	MOVQ  R14, 40(SP)
	MOVQ  R15, 48(SP)
	XORL  AX, AX
	MOVQ  (TLS), R14
	TESTQ R14, R14
	JZ    leave            // the thread is ending, and Go has let go of it

	MOVQ  STACK_GUARD(R14), CX
	MOVQ  CX, 56(SP)
	MOVQ  AX, STACK_GUARD(R14)
	XORPS X15, X15
	MOVQ  DI, AX
	MOVQ  SI, BX
	MOVQ  ·target(SB), DX
	MOVQ  (DX), CX
	CALL  CX
	MOVQ  56(SP), CX
	MOVQ  CX, STACK_GUARD(R14)

leave:
	MOVQ 16(SP), BX
	MOVQ 24(SP), R12
	MOVQ 32(SP), R13
	MOVQ 40(SP), R14
	MOVQ 48(SP), R15
	RET

// func entryAddress() uintptr
TEXT ·entryAddress(SB), NOSPLIT, $0-8
	LEAQ entry<>(SB), AX
	MOVQ AX, ret+0(FP)
	RET
