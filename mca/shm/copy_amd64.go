package shm

import "golang.org/x/sys/cpu"

// zen5 is the first of AMD's families on which string copies were measured to win.
const zen5 = 0x1a

var (
	spoils = cpu.X86.HasAVX2 && isAMD()
	// wide means that a register holds a line, and that a string copy overwrites
	// lines without fetching them from the processor that has them.
	wide = spoils && cpu.X86.HasAVX512BW && cpu.X86.HasERMS && family() >= zen5
)

func isAMD() bool

// family is that of an AMD processor.
func family() uint32

// copyString copies with the string instruction.
//
//go:noescape
func copyString(dst, src *byte, n int)

// copyLines copies a line or more with AVX-512.
//
//go:noescape
func copyLines(dst, src *byte, n int)

// drainLines is drain with AVX-512.
//
//go:noescape
func drainLines(dst, src *byte, n int)

// drain does [Drain] for a positive multiple of two lines.
//
//go:noescape
func drain(dst, src *byte, n int)

// Prefetch begins to bring mem into this processor's cache.
//
//go:noescape
func Prefetch(mem []byte)

// PrefetchToWrite begins to take mem from the caches of other processors.
//
//go:noescape
func PrefetchToWrite(mem []byte)
