//go:build !race

package window

func noteGuard() {}
