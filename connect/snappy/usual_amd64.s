#include "go_asm.h"
#include "textflag.h"

// SI  the next tag            R8  its limit
// DI  the bytes written       R9  their limit
// R10 dst                     R11 the tables
// X0  the last window of bytes written
TEXT ·decodeShort(SB), NOSPLIT, $0-72
	MOVQ    t+0(FP), R11
	MOVQ    dst+8(FP), R10
	MOVQ    src+16(FP), SI
	MOVQ    inLimit+40(FP), R8
	ADDQ    SI, R8
	ADDQ    in+24(FP), SI
	MOVQ    out+32(FP), DI
	MOVQ    outLimit+48(FP), R9
	LEAQ    tables_zeros(R11), R12
	MOVL    $const_window, R13
	VMOVDQU -const_window(R10)(DI*1), X0

	PCALIGN $32

element:
	// BX is the distance less one, and CX the size.
	MOVBLZX (SI), AX
	MOVWLZX 1(SI), BX
	ANDQ    tables_mask(R11)(AX*8), BX
	ADDQ    tables_bias(R11)(AX*8), BX
	CMPQ    BX, DI
	JAE     done
	MOVQ    tables_size(R11)(AX*8), CX

	// The bytes are those at DX, joined with a shuffle of the window. One of the two is zeros.
	LEAQ    -1(R10)(DI*1), DX
	SUBQ    BX, DX
	CMPQ    BX, R13
	CMOVQCS R12, DX
	CMOVQCC R13, BX
	SHLL    $4, BX
	INCQ    SI
	MOVL    AX, R15
	SHRL    $2, R15
	LEAQ    1(SI)(R15*1), R15
	ANDL    $3, AX
	CMOVQEQ SI, DX
	LEAQ    (SI)(AX*1), SI
	CMOVQEQ R15, SI

piece:
	VPSHUFB tables_repeat(R11)(BX*1), X0, X1
	VPOR    (DX), X1, X1
	VMOVDQU X1, (R10)(DI*1)
	CMPQ    CX, R13
	JA      more
	ADDQ    CX, DI
	SHLL    $4, CX
	VPSHUFB tables_down(R11)(CX*1), X0, X0
	VPSHUFB tables_up(R11)(CX*1), X1, X1
	VPOR    X1, X0, X0
	CMPQ    SI, R8
	JAE     done
	CMPQ    DI, R9
	JB      element

done:
	SUBQ src+16(FP), SI
	MOVQ SI, nextIn+56(FP)
	MOVQ DI, nextOut+64(FP)
	RET

more:
	VMOVDQA X1, X0
	ADDQ    R13, DX
	ADDQ    R13, DI
	SUBQ    R13, CX
	JMP     piece
