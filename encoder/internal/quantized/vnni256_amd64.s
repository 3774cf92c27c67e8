//go:build goexperiment.simd

#include "go_asm.h"
#include "textflag.h"

// Go's assembler writes VPDPBUSD only in its AVX-512 form. This is the VEX form, on the numbers of Y registers.
#define DOT(weights, inputs, sums) \
	BYTE $0xc4; BYTE $(0xe2 ^ (sums>>3)<<7 ^ (weights>>3)<<5); BYTE $((15-inputs)<<3 | 5); BYTE $0x50; BYTE $(0xc0 | (sums&7)<<3 | weights&7)

// A round takes up to six rows and half a panel. DI is the sums, SI the rows, CX their number, DX the half's
// place in the tile, and AX the offset of a step in a row. Y12 and Y13 hold a step's weights, and the frame
// what the sums start from.

#define FOUR(DO) DO(0, Y0, Y1, 0, 1); DO(1, Y2, Y3, 2, 3); DO(2, Y4, Y5, 4, 5); DO(3, Y6, Y7, 6, 7)
#define SIX(DO) FOUR(DO); DO(4, Y8, Y9, 8, 9); DO(5, Y10, Y11, 10, 11)

#define START(row, a, b, i, j) VMOVDQU (SP), a; VMOVDQU 32(SP), b

#define MULTIPLY(row, a, b, i, j) VPBROADCASTD (row*inputChunk__size)(SI)(AX*1), Y14; DOT(12, 14, i); DOT(13, 14, j)

#define ADD_SCALED(row, offset, products) \
	VCVTDQ2PS products, products; \
	VMULPS (tile_scale+offset)(DX), products, products; \
	VFMADD213PS (row*4*const_Panel+offset)(DI), Y14, products; \
	VMOVUPS products, (row*4*const_Panel+offset)(DI)

#define FINISH(row, a, b, i, j) VMOVUPS (row*inputChunk__size+inputChunk_scale)(SI), Y14; ADD_SCALED(row, 0, a); ADD_SCALED(row, 32, b)

#define STEPS(label, body) \
	XORQ AX, AX; \
	LEAQ tile_weights(DX), R8; \
label: \
	VMOVDQU (R8), Y12; \
	VMOVDQU 32(R8), Y13; \
	body; \
	ADDQ $(4*const_Panel), R8; \
	ADDQ $4, AX; \
	CMPQ AX, $const_Chunk; \
	JNE label

#define ADD_OFFSETS DOT(12, 14, 0); DOT(13, 14, 1)
#define MULTIPLY_FOUR FOUR(MULTIPLY)
#define MULTIPLY_SIX SIX(MULTIPLY)
#define ADVANCE(rows) ADDQ $(rows*inputChunk__size), SI; ADDQ $(rows*4*const_Panel), DI; SUBQ $rows, CX

// func multiplyNarrowVNNI(sums [][Panel]float32, x []inputChunk, t *tile)
TEXT ·multiplyNarrowVNNI(SB), NOSPLIT, $64-56
	XORQ BX, BX // the half's offset in a panel

half:
	MOVQ sums_base+0(FP), DI
	MOVQ x_base+24(FP), SI
	MOVQ x_len+32(FP), CX
	MOVQ t+48(FP), DX
	ADDQ BX, DI
	ADDQ BX, DX

	MOVL $0x80808080, AX
	VMOVD AX, X14
	VPBROADCASTD X14, Y14
	VPXOR Y0, Y0, Y0
	VPXOR Y1, Y1, Y1
	VPXOR Y2, Y2, Y2
	STEPS(offsets, ADD_OFFSETS)
	VPSUBD Y0, Y2, Y0
	VPSUBD Y1, Y2, Y1
	VMOVDQU Y0, (SP)
	VMOVDQU Y1, 32(SP)

six:
	// Sixes are taken in pairs, so that fours can finish.
	CMPQ CX, $12
	JLT four

round:
	SIX(START)
	STEPS(steps6, MULTIPLY_SIX)
	SIX(FINISH)
	ADVANCE(6)
	TESTQ $2, CX
	JNZ round
	JMP six

four:
	TESTQ CX, CX
	JZ next
	FOUR(START)
	STEPS(steps4, MULTIPLY_FOUR)
	FOUR(FINISH)
	ADVANCE(4)
	JMP four

next:
	ADDQ $64, BX
	CMPQ BX, $(4*const_Panel)
	JNE half
	VZEROUPPER
	RET
