//go:build !amd64

package shm

const spoils = false

func drain(_, _ *byte, _ int) { panic("unreachable") }

// Prefetch does nothing on this processor.
func Prefetch([]byte) {}
