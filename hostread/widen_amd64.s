#include "textflag.h"

// Interleaves four words with their high halves: copies of the sign bit, masked by X3.
#define FOUR(i) \
	MOVOU      (16*i)(SI), X0; \
	MOVO       X0, X1;         \
	MOVO       X0, X2;         \
	PSRAL      $31, X2;        \
	PAND       X3, X2;         \
	PUNPCKLLQ  X2, X0;         \
	PUNPCKHLQ  X2, X1;         \
	MOVOU      X0, (32*i)(DI); \
	MOVOU      X1, (32*i+16)(DI)

TEXT ·widen(SB), NOSPLIT, $0-18
	MOVQ    to+0(FP), DI
	MOVQ    from+8(FP), SI
	MOVBLZX signed+16(FP), AX
	NEGL    AX
	MOVQ    AX, X3
	PSHUFD  $0, X3, X3
	CMPB    fetchNext+17(FP), $0
	JE      copy
	PREFETCHT0 160(SI)
	PREFETCHT0 224(SI)

copy:
	FOUR(0)
	FOUR(1)
	FOUR(2)
	FOUR(3)
	FOUR(4)
	FOUR(5)
	FOUR(6)
	FOUR(7)
	RET
