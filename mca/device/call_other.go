//go:build !amd64

package device

const callsC = false

func callC(_, _, _, _, _, _, _ uintptr) int32 { panic("this processor has no direct calls") }
