//go:build goexperiment.simd

#include "go_asm.h"
#include "textflag.h"

// Go's assembler has no names for these instructions. Their operands are the numbers of vector registers.
#define SDOT(d, n, m, lane) WORD $(0x4f80e000 | (lane&1)<<21 | (lane>>1)<<11 | m<<16 | n<<5 | d)
#define SCVTF(d) WORD $(0x4e21d800 | d<<5 | d)
#define FMUL(d, m) WORD $(0x6e20dc00 | m<<16 | d<<5 | d)

// A round takes four rows and half a panel. V0 to V15 are the products, V16 to V19 a step's
// weights, V20 to V23 four steps of each row, V24 to V27 the weights' scales, and V31 is 128s.

#define ROW(first, x, lane) SDOT((first), 16, x, lane); SDOT((first+1), 17, x, lane); SDOT((first+2), 18, x, lane); SDOT((first+3), 19, x, lane)

#define STEP(lane) \
	VLD1 (R8), [V16.B16, V17.B16, V18.B16, V19.B16]; \
	ADD $(4*const_Panel), R8; \
	ROW(0, 20, lane); ROW(4, 21, lane); ROW(8, 22, lane); ROW(12, 23, lane)

// SIGNED loads four steps of a row, less the 128 that they are stored with.
#define SIGNED(row, F, V) FMOVQ (row*inputChunk__size)(R9), F; VEOR V31.B16, V.B16, V.B16

#define CLEAR(a, b, c, d) VMOVI $0, a.B16; VMOVI $0, b.B16; VMOVI $0, c.B16; VMOVI $0, d.B16

#define SCALE(d, m) SCVTF(d); FMUL(d, m)

#define FINISH(row, first, a, b, c, d) \
	SCALE((first), 24); SCALE((first+1), 25); SCALE((first+2), 26); SCALE((first+3), 27); \
	FMOVQ (row*inputChunk__size+inputChunk_scale)(R1), F20; \
	VLD1 (R9), [V16.S4, V17.S4, V18.S4, V19.S4]; \
	VFMLA V20.S4, a.S4, V16.S4; VFMLA V20.S4, b.S4, V17.S4; VFMLA V20.S4, c.S4, V18.S4; VFMLA V20.S4, d.S4, V19.S4; \
	VST1 [V16.S4, V17.S4, V18.S4, V19.S4], (R9); \
	ADD $(4*const_Panel), R9

// func multiplyNEON(sums [][Panel]float32, x []inputChunk, t *tile)
TEXT ·multiplyNEON(SB), NOSPLIT, $0-56
	MOVD sums_base+0(FP), R0
	MOVD x_base+24(FP), R1
	MOVD x_len+32(FP), R2
	MOVD t+48(FP), R3
	VMOVI $128, V31.B16
	CBZ R2, done

rows:
	MOVD $0, R4 // the half's offset in a panel

half:
	ADD R4, R3, R8
	ADD $tile_scale, R8, R9
	VLD1 (R9), [V24.S4, V25.S4, V26.S4, V27.S4]
	ADD $tile_weights, R8
	CLEAR(V0, V1, V2, V3); CLEAR(V4, V5, V6, V7); CLEAR(V8, V9, V10, V11); CLEAR(V12, V13, V14, V15)
	MOVD R1, R9
	ADD $const_Chunk, R1, R10

steps:
	SIGNED(0, F20, V20); SIGNED(1, F21, V21); SIGNED(2, F22, V22); SIGNED(3, F23, V23)
	STEP(0); STEP(1); STEP(2); STEP(3)
	ADD $16, R9
	CMP R9, R10
	BNE steps

	ADD R4, R0, R9
	FINISH(0, 0, V0, V1, V2, V3); FINISH(1, 4, V4, V5, V6, V7); FINISH(2, 8, V8, V9, V10, V11); FINISH(3, 12, V12, V13, V14, V15)
	ADD $64, R4
	CMP $(4*const_Panel), R4
	BNE half

	ADD $(4*4*const_Panel), R0
	ADD $(4*inputChunk__size), R1
	SUBS $4, R2
	BNE rows

done:
	RET
