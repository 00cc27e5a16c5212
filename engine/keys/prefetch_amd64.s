#include "textflag.h"

// func prefetch(buckets []bucket, tags []uint32)
TEXT ·prefetch(SB), NOSPLIT, $0-48
	MOVQ buckets_base+0(FP), AX
	MOVQ buckets_len+8(FP), BX
	MOVQ tags_base+24(FP), SI
	MOVQ tags_len+32(FP), CX
	JMP  check

next:
	MOVL       (SI), DX
	IMULQ      BX, DX
	SHRQ       $32, DX
	SHLQ       $6, DX
	PREFETCHT0 (AX)(DX*1)
	ADDQ       $4, SI

check:
	DECQ CX
	JGE  next
	RET
