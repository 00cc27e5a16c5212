#include "textflag.h"

// EACH prefetches AX + (index-DI)*BX for the CX indices at SI.
#define EACH(load, size) \
	IMULQ      BX, DI     \
	SUBQ       DI, AX     \
	JMP        check      \
next:                     \
	load       (SI), DX   \
	IMULQ      BX, DX     \
	PREFETCHT0 (AX)(DX*1) \
	ADDQ       $size, SI  \
check:                    \
	DECQ       CX         \
	JGE        next

TEXT ·atInts(SB), NOSPLIT, $0-56
	MOVQ start+0(FP), AX
	MOVQ width+16(FP), BX
	MOVQ indices_base+24(FP), SI
	MOVQ indices_len+32(FP), CX
	MOVQ base+48(FP), DI
	EACH(MOVLQSX, 4)
	RET

TEXT ·atLongs(SB), NOSPLIT, $0-56
	MOVQ start+0(FP), AX
	MOVQ width+16(FP), BX
	MOVQ indices_base+24(FP), SI
	MOVQ indices_len+32(FP), CX
	MOVQ base+48(FP), DI
	EACH(MOVQ, 8)
	RET
