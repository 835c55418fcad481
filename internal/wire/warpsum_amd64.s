#include "go_asm.h"
#include "textflag.h"

// Each 64-bit element is one lane's sum. VPMULUDQ takes the low word of each element, so
// eight lanes need two registers: the even lanes, and the odd ones shifted down.

#define ADD_WORD(offset, even, odd) \
	VMOVDQU  offset(SI), Y9; \
	VPSRLQ   $32, Y9, Y10;   \
	VPMULUDQ Y8, Y9, Y9;     \
	VPMULUDQ Y8, Y10, Y10;   \
	VPADDQ   Y9, even, even; \
	VPADDQ   Y10, odd, odd

// Leaves fold(x) in the low words of x.
#define FOLD(x) \
	VPMULUDQ Y8, x, x;     \
	VPSRLQ   $32, x, Y10;  \
	VPXOR    Y10, x, x

#define ADD_SCRAMBLED(sum) \
	VPSRLQ $32, sum, Y9;  \
	FOLD(sum);            \
	VPXOR  Y9, sum, sum;  \
	FOLD(sum);            \
	VPADDD sum, Y11, Y11

TEXT ·warpSum(SB), NOSPLIT, $0-60
	MOVQ payload_base+0(FP), SI
	MOVQ keys_base+24(FP), DI
	MOVQ keys_len+32(FP), CX
	MOVQ start+48(FP), AX

	VMOVDQU 0(AX), Y0
	VMOVDQU 32(AX), Y1
	VMOVDQU 64(AX), Y2
	VMOVDQU 96(AX), Y3
	VMOVDQU 128(AX), Y4
	VMOVDQU 160(AX), Y5
	VMOVDQU 192(AX), Y6
	VMOVDQU 224(AX), Y7

word:
	VPBROADCASTD (DI), Y8
	ADD_WORD(0, Y0, Y1)
	ADD_WORD(32, Y2, Y3)
	ADD_WORD(64, Y4, Y5)
	ADD_WORD(96, Y6, Y7)
	ADDQ $128, SI
	ADDQ $4, DI
	DECQ CX
	JNZ  word

	MOVQ         $const_FoldFactor, AX
	VMOVQ        AX, X8
	VPBROADCASTD X8, Y8
	VPXOR        Y11, Y11, Y11
	ADD_SCRAMBLED(Y0)
	ADD_SCRAMBLED(Y1)
	ADD_SCRAMBLED(Y2)
	ADD_SCRAMBLED(Y3)
	ADD_SCRAMBLED(Y4)
	ADD_SCRAMBLED(Y5)
	ADD_SCRAMBLED(Y6)
	ADD_SCRAMBLED(Y7)

	VEXTRACTI128 $1, Y11, X9
	VPADDD       X9, X11, X11
	VPSRLDQ      $8, X11, X9
	VPADDD       X9, X11, X11
	VMOVD        X11, AX
	VZEROUPPER
	MOVL         AX, ret+56(FP)
	RET
