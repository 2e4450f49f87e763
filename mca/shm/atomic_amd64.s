#include "textflag.h"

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
