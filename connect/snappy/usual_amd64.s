#include "go_asm.h"
#include "textflag.h"

// SI  two bytes past the next tag         R8  its limit
// DI  the window's position in dst        R9  its limit
// R10 dst                                 R11 the tables
// AX  the next tag                        X0  the window: the last bytes written

#define FROM_MEMORY (tables_shift+const_window*2*const_window*const_window)

// SHIFT moves the window by a shuffle, takes the bytes that it lacks from memory, and stores it.
#define SHIFT(shuffle, memory) \
	VMOVDQU   shuffle, X1;         \
	VPSHUFB   X1, X0, X0;          \
	VPBLENDVB X1, memory, X0, X0;  \
	VMOVDQU   X0, (R10)(DI*1)

TEXT ·decodePairs(SB), NOSPLIT, $0-72
	MOVQ    t+0(FP), R11
	MOVQ    dst+8(FP), R10
	MOVQ    src+16(FP), SI
	MOVQ    inLimit+40(FP), R8
	ADDQ    SI, R8
	ADDQ    in+24(FP), SI
	MOVQ    start+32(FP), DI
	MOVQ    startLimit+48(FP), R9
	MOVQ    $-2, R12
	MOVL    $const_window, R13
	VMOVDQU (R10)(DI*1), X0
	MOVL    $(6<<8|2), R15 // a tag's upper six bits
	MOVBLZX (SI), AX
	ADDQ    $2, SI

	PCALIGN $64

pair:
	// CX is the literal's size, or 0, and the copy starts at (SI)(BX*1).
	BEXTRL  R15, AX, BX
	TESTB   $3, AX
	CMOVQNE R12, BX
	MOVBLZX AX, AX
	MOVQ    tables_literalSize(R11)(AX*8), CX
	CMPQ    CX, R13
	JA      longLiteral

literal:
	MOVL (SI)(BX*1), DX
	ADDQ BX, SI
	ADDQ CX, DI
	SHLL $4, CX
	SHIFT(FROM_MEMORY(R11)(CX*1), -const_window(SI))

	// DX has the copy and the tag after it, which spares a load. BX is the distance less one, and CX the size.
	MOVBLZX DX, CX
	MOVL    DX, BX
	SHRL    $8, BX
	MOVL    DX, AX
	SHLL    $3, AX
	SHRXL   AX, BX, AX
	ANDQ    tables_mask(R11)(CX*8), BX
	ADDQ    tables_bias(R11)(CX*8), BX
	CMPQ    BX, DI
	JAE     stop
	ANDL    $3, DX
	ADDQ    $3, SI
	ADDQ    DX, SI
	MOVQ    tables_copySize(R11)(CX*8), CX

	// A near copy loads from the tables, in vain, since a load of what was just stored would stall.
	LEAQ    -1(R10)(DI*1), DX
	SUBQ    BX, DX
	CMPQ    BX, R13
	CMOVQCS R11, DX
	CMOVQCC R13, BX
	SHLL    $9, BX
	ADDQ    R11, BX
	CMPQ    CX, R13
	JA      longCopy

copy:
	ADDQ CX, DI
	LEAL (CX)(CX*1), R14
	SHIFT(tables_shift(BX)(R14*8), (DX)(CX*1))
	CMPQ SI, R8
	JAE  done
	CMPQ DI, R9
	JB   pair

done:
	SUBQ $2, SI

stop:
	SUBQ src+16(FP), SI
	MOVQ SI, nextIn+56(FP)
	MOVQ DI, nextStart+64(FP)
	RET

longLiteral:
	CMPQ CX, $const_longestShort
	JA   done
	LEAQ -1(SI), DX

literalPiece:
	VMOVDQU (DX), X0
	ADDQ    R13, DX
	ADDQ    R13, DI
	VMOVDQU X0, (R10)(DI*1)
	SUBQ    R13, CX
	CMPQ    CX, R13
	JA      literalPiece
	JMP     literal

longCopy:
	ADDQ R13, DX
	ADDQ R13, DI
	SHIFT((tables_shift+const_window*const_window)(BX), (DX))
	SUBQ R13, CX
	CMPQ CX, R13
	JA   longCopy
	JMP  copy
