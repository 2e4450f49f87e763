//go:build !amd64

package shm

const spoils, wide = false, false

func drain(_, _ *byte, _ int)      { panic("unreachable") }
func drainLines(_, _ *byte, _ int) { panic("unreachable") }
func copyLines(_, _ *byte, _ int)  { panic("unreachable") }
func copyString(_, _ *byte, _ int) { panic("unreachable") }

// Prefetch does nothing on this processor.
func Prefetch([]byte) {}

// PrefetchToWrite does nothing on this processor.
func PrefetchToWrite([]byte) {}
