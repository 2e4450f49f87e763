#include "go_asm.h"
#include "textflag.h"

// func goroutine() uintptr
TEXT ·goroutine(SB), NOSPLIT, $0-8
	MOVD g, R0
	MOVD R0, ret+0(FP)
	RET

// See stack_amd64.s.
//
// func returnAddresses(into *[maxDepth]uintptr) int
TEXT ·returnAddresses(SB), NOSPLIT|NOFRAME, $0-16
	MOVD into+0(FP), R1
	LDP  (g), (R2, R3)
	MOVD R29, R4
	MOVD $0, R5

next:
	CMP  R2, R4
	BLO  done
	CMP  R3, R4
	BHS  done
	MOVD 8(R4), R0
	MOVD R0, (R1)(R5<<3)
	MOVD (R4), R4
	ADD  $1, R5
	CMP  $const_maxDepth, R5
	BLT  next

done:
	MOVD R5, ret+8(FP)
	RET
