package shm

import "golang.org/x/sys/cpu"

var spoils = cpu.X86.HasAVX2 && isAMD()

func isAMD() bool

// drain does [Drain] for a positive multiple of two lines.
//
//go:noescape
func drain(dst, src *byte, n int)

// Prefetch begins to bring mem into this processor's cache.
//
//go:noescape
func Prefetch(mem []byte)
