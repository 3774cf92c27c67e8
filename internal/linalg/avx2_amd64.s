//go:build goexperiment.simd

#include "textflag.h"

// SI and R8 point at rows 0 and 3 of a, which are DX bytes apart. Y12 and Y13 hold a row of the panel.

#define ROWS(DO) \
	DO((SI), Y0, Y1); DO((SI)(DX*1), Y2, Y3); DO((SI)(DX*2), Y4, Y5); \
	DO((R8), Y6, Y7); DO((R8)(DX*1), Y8, Y9); DO((R8)(DX*2), Y10, Y11)

#define CLEAR(a, left, right) VPXOR left, left, left; VPXOR right, right, right; PREFETCHT0 (R12); ADDQ R10, R12

#define MULTIPLY(a, left, right) BROADCAST a, Y14; ADD_PRODUCT Y12, Y14, left; ADD_PRODUCT Y13, Y14, right

#define STORE(a, left, right) \
	SCALE_AND_ADD (DI), Y14, left; VMOVUPS left, (DI); \
	SCALE_AND_ADD 32(DI), Y14, right; VMOVUPS right, 32(DI); \
	ADDQ R10, DI

#define ADD_TILE(logSize) \
	MOVQ c+0(FP), DI; \
	MOVQ stride+8(FP), R10; \
	MOVQ alpha+16(FP), R11; \
	MOVQ a+24(FP), SI; \
	MOVQ down+32(FP), DX; \
	MOVQ across+40(FP), R9; \
	MOVQ panel+48(FP), AX; \
	MOVQ depth+56(FP), CX; \
	SHLQ $logSize, R10; \
	SHLQ $logSize, DX; \
	SHLQ $logSize, R9; \
	LEAQ (SI)(DX*2), R8; \
	ADDQ DX, R8; \
	MOVQ DI, R12; \
	ROWS(CLEAR); \
	PCALIGN $32; \
term: \
	VMOVUPS (AX), Y12; \
	VMOVUPS 32(AX), Y13; \
	ROWS(MULTIPLY); \
	ADDQ $64, AX; \
	ADDQ R9, SI; \
	ADDQ R9, R8; \
	DECQ CX; \
	JNZ term; \
	BROADCAST (R11), Y14; \
	ROWS(STORE); \
	VZEROUPPER; \
	RET

#define BROADCAST VBROADCASTSS
#define ADD_PRODUCT VFMADD231PS
#define SCALE_AND_ADD VFMADD213PS

TEXT ·addAVX2Tile32(SB), NOSPLIT, $0-64
	ADD_TILE(2)

#undef BROADCAST
#undef ADD_PRODUCT
#undef SCALE_AND_ADD
#define BROADCAST VBROADCASTSD
#define ADD_PRODUCT VFMADD231PD
#define SCALE_AND_ADD VFMADD213PD

TEXT ·addAVX2Tile64(SB), NOSPLIT, $0-64
	ADD_TILE(3)
