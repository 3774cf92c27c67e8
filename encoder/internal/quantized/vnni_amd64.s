//go:build goexperiment.simd

#include "go_asm.h"
#include "textflag.h"

// DI is the sums, SI the rows, CX their number, DX the tile, and AX the offset of a step in a row.
// Z16 and Z17 hold a step's weights, Z28 and Z29 what the sums start from, and Z30 and Z31 the weights' scales.

#define FOUR(DO) DO(0, Z0, Z1); DO(1, Z2, Z3); DO(2, Z4, Z5); DO(3, Z6, Z7)
#define EIGHT(DO) FOUR(DO); DO(4, Z8, Z9); DO(5, Z10, Z11); DO(6, Z12, Z13); DO(7, Z14, Z15)

#define START(row, a, b) VMOVDQA64 Z28, a; VMOVDQA64 Z29, b

#define MULTIPLY(row, a, b) \
	VPBROADCASTD (row*inputChunk__size)(SI)(AX*1), Z18; \
	VPDPBUSD Z16, Z18, a; \
	VPDPBUSD Z17, Z18, b

#define ADD_SCALED(offset, products, scale) \
	VCVTDQ2PS products, products; \
	VMULPS scale, products, products; \
	VFMADD213PS (offset)(DI), Z18, products; \
	VMOVUPS products, (offset)(DI)

#define FINISH(row, a, b) \
	VBROADCASTSS (row*inputChunk__size+inputChunk_scale)(SI), Z18; \
	ADD_SCALED(row*4*const_Panel, a, Z30); \
	ADD_SCALED(row*4*const_Panel+64, b, Z31)

// STEPS runs its body once for each step of the tile.
#define STEPS(label, body) \
	XORQ AX, AX; \
	LEAQ tile_weights(DX), R8; \
label: \
	VMOVDQU32 (R8), Z16; \
	VMOVDQU32 64(R8), Z17; \
	body; \
	ADDQ $(4*const_Panel), R8; \
	ADDQ $4, AX; \
	CMPQ AX, $const_Chunk; \
	JNE label

#define ADD_OFFSETS VPDPBUSD Z16, Z18, Z0; VPDPBUSD Z17, Z18, Z1
#define MULTIPLY_FOUR FOUR(MULTIPLY)
#define MULTIPLY_EIGHT EIGHT(MULTIPLY)

// func multiplyVNNI(sums [][Panel]float32, x []inputChunk, t *tile)
TEXT ·multiplyVNNI(SB), NOSPLIT, $0-56
	MOVQ sums_base+0(FP), DI
	MOVQ x_base+24(FP), SI
	MOVQ x_len+32(FP), CX
	MOVQ t+48(FP), DX
	VMOVUPS tile_scale(DX), Z30
	VMOVUPS (tile_scale+64)(DX), Z31
	LEAQ tile__size(DX), R9

	// Each input is stored with 128 added. The tile's own start has wrapped around in 16 bits, so it is summed anew.
	MOVL $0x80808080, AX
	VPBROADCASTD AX, Z18
	VPXORD Z0, Z0, Z0
	VPXORD Z1, Z1, Z1
	VPXORD Z2, Z2, Z2
	STEPS(offsets, ADD_OFFSETS)
	VPSUBD Z0, Z2, Z28
	VPSUBD Z1, Z2, Z29

eight:
	CMPQ CX, $8
	JLT four
	PREFETCHT1 (R9) // the next tile, a little in each round
	PREFETCHT1 64(R9)
	PREFETCHT1 128(R9)
	ADDQ $192, R9
	EIGHT(START)
	STEPS(steps8, MULTIPLY_EIGHT)
	EIGHT(FINISH)
	ADDQ $(8*inputChunk__size), SI
	ADDQ $(8*4*const_Panel), DI
	SUBQ $8, CX
	JMP eight

four:
	TESTQ CX, CX
	JZ done
	FOUR(START)
	STEPS(steps4, MULTIPLY_FOUR)
	FOUR(FINISH)

done:
	VZEROUPPER
	RET
