package sme

import (
	"os"
	"syscall"
)

func init() {
	const getVectorLength, lengthMask, assumedBytes = 64, 0xffff, 64 // PR_SME_GET_VL, PR_SME_VL_LEN_MASK
	if length, _, failure := syscall.RawSyscall(syscall.SYS_PRCTL, getVectorLength, 0, 0); failure != 0 || length&lengthMask != assumedBytes {
		_ = os.Setenv("GOMLX_GO_SIMD_SME", "false") // the name is valid
	}
}
