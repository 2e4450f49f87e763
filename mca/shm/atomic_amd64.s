#include "textflag.h"

TEXT ·CompareExchange(SB), NOSPLIT, $0-32
	MOVQ word+0(FP), BX
	MOVQ expected+8(FP), AX
	MOVQ v+16(FP), CX
	LOCK
	CMPXCHGQ CX, (BX)
	MOVQ AX, ret+24(FP)
	RET

TEXT ·CompareExchange32(SB), NOSPLIT, $0-20
	MOVQ word+0(FP), BX
	MOVL expected+8(FP), AX
	MOVL v+12(FP), CX
	LOCK
	CMPXCHGL CX, (BX)
	MOVL AX, ret+16(FP)
	RET

TEXT ·Xor(SB), NOSPLIT, $0-16
	MOVQ word+0(FP), BX
	MOVQ mask+8(FP), AX
	LOCK
	XORQ AX, (BX)
	RET

TEXT ·Xor32(SB), NOSPLIT, $0-12
	MOVQ word+0(FP), BX
	MOVL mask+8(FP), AX
	LOCK
	XORL AX, (BX)
	RET
