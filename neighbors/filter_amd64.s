//go:build goexperiment.simd

#include "go_asm.h"
#include "textflag.h"

// R8 to R11 are the rows' codes, DI the panel, SI its words, and AX the offset of a word in a code.
// Even and odd words have sums of their own, so that no product waits for the one before.

#define MULTIPLY(offset, a, b, c, d) \
	VMOVDQU32 (8*offset)(SI)(AX*8), Z8; \
	VPBROADCASTQ (offset)(R8)(AX*1), Z9; VPDPWSSD Z8, Z9, a; \
	VPBROADCASTQ (offset)(R9)(AX*1), Z10; VPDPWSSD Z8, Z10, b; \
	VPBROADCASTQ (offset)(R10)(AX*1), Z11; VPDPWSSD Z8, Z11, c; \
	VPBROADCASTQ (offset)(R11)(AX*1), Z12; VPDPWSSD Z8, Z12, d

// COMPARE shifts a row's hits into CX.
#define COMPARE(row, even, odd) \
	VPADDD odd, even, even; VPSRLQ $32, even, odd; VPADDD odd, even, even; \
	VPMOVQD even, Y8; VPERMQ $0xd8, Y8, Y8; VPADDD Y8, Y8, Y8; \
	VPADDD.BCST (band_norms+4*row)(BX), Y13, Y9; VPSUBD Y8, Y9, Y9; \
	VPMAXSD.BCST (band_limits+4*row)(BX), Y14, Y10; \
	VPCMPD $2, Y10, Y9, K1; KMOVB K1, AX; SHLL $8, CX; ORL AX, CX

#define CLEAR(a, b) VPXORD a, a, a; VPXORD b, b, b

// func filterVNNI(b *band, panels []panel) (at int, hits uint32)
TEXT ·filterVNNI(SB), NOSPLIT, $0-44
	MOVQ b+0(FP), BX
	MOVQ panels_base+8(FP), DI
	MOVQ band_codes(BX), R8
	MOVQ (band_codes+24)(BX), R9
	MOVQ (band_codes+48)(BX), R10
	MOVQ (band_codes+72)(BX), R11
	MOVQ (band_codes+8)(BX), R12
	LEAQ -8(R12*8), R12 // the offset of the last word
	XORQ DX, DX
	XORL CX, CX

panel:
	CMPQ DX, panels_len+16(FP)
	JGE done
	MOVQ panel_words(DI), SI
	CLEAR(Z0, Z4); CLEAR(Z1, Z5); CLEAR(Z2, Z6); CLEAR(Z3, Z7)
	XORQ AX, AX
	JMP next

pair:
	MULTIPLY(0, Z0, Z1, Z2, Z3)
	MULTIPLY(8, Z4, Z5, Z6, Z7)
	ADDQ $16, AX

next:
	CMPQ AX, R12
	JLT pair
	JGT compare
	MULTIPLY(0, Z0, Z1, Z2, Z3)

compare:
	VMOVDQU panel_norms(DI), Y13
	VMOVDQU panel_limits(DI), Y14
	COMPARE(3, Z3, Z7); COMPARE(2, Z2, Z6); COMPARE(1, Z1, Z5); COMPARE(0, Z0, Z4)
	TESTL CX, CX
	JNZ done
	ADDQ $panel__size, DI
	INCQ DX
	JMP panel

done:
	MOVQ DX, at+32(FP)
	MOVL CX, hits+40(FP)
	VZEROUPPER
	RET
