//go:build goexperiment.simd

#include "textflag.h"

// SI and R8 point at rows 0 and 4 of a, which are DX bytes apart (BX is three times that). Z16 and Z17 hold a row of the panel.

#define ROWS(DO) \
	DO((SI), Z0, Z1); DO((SI)(DX*1), Z2, Z3); DO((SI)(DX*2), Z4, Z5); DO((SI)(BX*1), Z6, Z7); \
	DO((R8), Z8, Z9); DO((R8)(DX*1), Z10, Z11); DO((R8)(DX*2), Z12, Z13); DO((R8)(BX*1), Z14, Z15)

#define CLEAR(a, left, right) VPXORD left, left, left; VPXORD right, right, right; PREFETCHT0 (R12); PREFETCHT0 64(R12); ADDQ R10, R12

#define MULTIPLY(a, left, right) BROADCAST a, Z18; ADD_PRODUCT Z16, Z18, left; ADD_PRODUCT Z17, Z18, right

#define STORE(a, left, right) \
	SCALE_AND_ADD (DI), Z18, left; VMOVUPS left, (DI); \
	SCALE_AND_ADD 64(DI), Z18, right; VMOVUPS right, 64(DI); \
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
	LEAQ (DX)(DX*2), BX; \
	LEAQ (SI)(DX*4), R8; \
	MOVQ DI, R12; \
	ROWS(CLEAR); \
term: \
	VMOVUPS (AX), Z16; \
	VMOVUPS 64(AX), Z17; \
	ROWS(MULTIPLY); \
	ADDQ $128, AX; \
	ADDQ R9, SI; \
	ADDQ R9, R8; \
	DECQ CX; \
	JNZ term; \
	BROADCAST (R11), Z18; \
	ROWS(STORE); \
	VZEROUPPER; \
	RET

#define BROADCAST VBROADCASTSS
#define ADD_PRODUCT VFMADD231PS
#define SCALE_AND_ADD VFMADD213PS

TEXT ·addAVX512Tile32(SB), NOSPLIT, $0-64
	ADD_TILE(2)

#undef BROADCAST
#undef ADD_PRODUCT
#undef SCALE_AND_ADD
#define BROADCAST VBROADCASTSD
#define ADD_PRODUCT VFMADD231PD
#define SCALE_AND_ADD VFMADD213PD

TEXT ·addAVX512Tile64(SB), NOSPLIT, $0-64
	ADD_TILE(3)
