//go:build !amd64

package reduce

func vectorFor(Kind, Type, bool) vectorKernel { return nil }
