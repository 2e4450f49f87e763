package main

import "testing"

func TestAReductionKeepsItsCallersRounding(t *testing.T) {
	t.Parallel()
	in := install(t)
	expect(t, in.run(t, 2, in.compile(t, "testdata/rounding.c", "-lm")), "ok\n")
}
