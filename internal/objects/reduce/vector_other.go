//go:build !amd64

package reduce

func vectorFor(Kind, Type) vectorKernel { return nil }
