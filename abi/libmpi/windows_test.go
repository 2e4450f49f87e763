package main

import "testing"

func TestWindows(t *testing.T) {
	t.Parallel()
	in := install(t)
	program := in.compile(t, "testdata/windows.c")
	bothWays(t, func(t *testing.T, setting ...string) {
		expect(t, in.run(t, 2, append(setting, program)...), "ok\n")
	})
	expect(t, in.run(t, 3, "--mca", "btl", "self,tcp", program), "ok\n")
}
