#include "textflag.h"

// A mode is MXCSR without its six status flags, and above that the x87 control
// word, which governs long doubles.

TEXT ·readMode(SB), NOSPLIT, $8-8
	STMXCSR 0(SP)
	FSTCW   4(SP)
	MOVL    0(SP), AX
	ANDL    $~0x3f, AX
	MOVWLZX 4(SP), BX
	SHLQ    $32, BX
	ORQ     BX, AX
	MOVQ    AX, ret+0(FP)
	RET

TEXT ·writeMode(SB), NOSPLIT, $8-8
	MOVQ    mode+0(FP), AX
	STMXCSR 0(SP)
	ANDL    $0x3f, 0(SP)
	ORL     AX, 0(SP)
	LDMXCSR 0(SP)
	SHRQ    $32, AX
	MOVW    AX, 4(SP)
	FLDCW   4(SP)
	RET
