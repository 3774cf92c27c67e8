//go:build goexperiment.simd

#include "go_asm.h"
#include "textflag.h"

// SI and R8 point at the inputs of pixels 0 and 3 of a group, which are DX bytes apart.
// Y12 and Y13 hold one term's weights, and later the scale or the shift.

#define PIXELS(DO) \
	DO((SI), Y0, Y1); DO((SI)(DX*1), Y2, Y3); DO((SI)(DX*2), Y4, Y5); \
	DO((R8), Y6, Y7); DO((R8)(DX*1), Y8, Y9); DO((R8)(DX*2), Y10, Y11)

#define CLEAR(input, left, right) VPXOR left, left, left; VPXOR right, right, right

#define MULTIPLY(input, left, right) VBROADCASTSS input, Y14; VFMADD231PS Y12, Y14, left; VFMADD231PS Y13, Y14, right

// With the floor as its first operand, the maximum passes NaN on.
#define STORE(input, left, right) \
	VFMADD213PS (AX), Y12, left; VMAXPS left, Y14, left; VMOVUPS left, (DI); \
	VFMADD213PS 32(AX), Y13, right; VMAXPS right, Y14, right; VMOVUPS right, 32(DI); \
	ADDQ R10, DI

// func convolveAVX2(job *convolution)
TEXT ·convolveAVX2(SB), NOSPLIT, $0-8
	MOVQ job+0(FP), BX
	MOVQ convolution_out(BX), DI
	MOVQ convolution_outputs(BX), R10
	SHLQ $2, R10
	MOVQ convolution_step(BX), DX
	SHLQ $2, DX
	MOVQ convolution_groups(BX), R13
	XORQ R9, R9 // where the group starts in each line

group:
	PIXELS(CLEAR)
	MOVQ convolution_panel(BX), AX
	MOVQ convolution_lines(BX), R11
	MOVQ convolution_height(BX), R12

line:
	MOVQ (R11), SI
	ADDQ R9, SI
	LEAQ (SI)(DX*2), R8
	ADDQ DX, R8
	MOVQ convolution_run(BX), CX
	PCALIGN $32

term:
	VMOVUPS (AX), Y12
	VMOVUPS 32(AX), Y13
	PIXELS(MULTIPLY)
	ADDQ $64, AX
	ADDQ $4, SI
	ADDQ $4, R8
	DECQ CX
	JNZ  term

	ADDQ $24, R11 // the size of a slice's header
	DECQ R12
	JNZ  line

	MOVQ convolution_scale(BX), AX
	VMOVUPS (AX), Y12
	VMOVUPS 32(AX), Y13
	VBROADCASTSS convolution_floor(BX), Y14
	MOVQ convolution_shift(BX), AX
	PIXELS(STORE)

	LEAQ (DX)(DX*2), CX
	LEAQ (R9)(CX*2), R9
	DECQ R13
	JNZ  group

	VZEROUPPER
	RET

// A line's three pixels are DX bytes apart.
#define TAPS(line, left, middle, right, sum) \
	VMULPS (line), left, sum; VFMADD231PS (line)(DX*1), middle, sum; VFMADD231PS (line)(DX*2), right, sum; \
	ADDQ R10, line

#define WEIGHTS(left, middle, right) \
	VMOVUPS (AX), left; VMOVUPS (AX)(DX*1), middle; VMOVUPS (AX)(DX*2), right; \
	LEAQ (AX)(DX*2), AX; ADDQ DX, AX

// START points a register at the present vector of channels, which lies R11 bytes into each pixel.
#define START(field, register) MOVQ field(BX), register; ADDQ R11, register

// func filterAVX2(job *filtering)
TEXT ·filterAVX2(SB), NOSPLIT, $0-8
	MOVQ job+0(FP), BX
	MOVQ filtering_channels(BX), DX
	SHLQ $2, DX
	MOVQ filtering_step(BX), R10
	SHLQ $2, R10
	VBROADCASTSS filtering_floor(BX), Y11
	XORQ R11, R11

vector:
	START(filtering_weights, AX)
	WEIGHTS(Y0, Y1, Y2)
	WEIGHTS(Y3, Y4, Y5)
	WEIGHTS(Y6, Y7, Y8)
	START(filtering_scale, AX)
	VMOVUPS (AX), Y9
	START(filtering_shift, AX)
	VMOVUPS (AX), Y10
	START(filtering_above, SI)
	START(filtering_level, R8)
	START(filtering_below, R9)
	START(filtering_out, DI)
	MOVQ filtering_pixels(BX), CX
	PCALIGN $32

pixel:
	TAPS(SI, Y0, Y1, Y2, Y12)
	TAPS(R8, Y3, Y4, Y5, Y13)
	TAPS(R9, Y6, Y7, Y8, Y14)
	VADDPS Y13, Y12, Y12
	VADDPS Y14, Y12, Y12
	VFMADD213PS Y10, Y9, Y12
	VMAXPS Y12, Y11, Y12
	VMOVUPS Y12, (DI)
	ADDQ DX, DI
	DECQ CX
	JNZ  pixel

	ADDQ $32, R11
	CMPQ R11, DX
	JLT  vector

	VZEROUPPER
	RET
