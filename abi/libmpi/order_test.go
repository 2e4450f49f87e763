package main

import (
	"strings"
	"testing"
)

func TestCreationsAmongCollectives(t *testing.T) {
	t.Parallel()
	in := install(t)
	program := in.compile(t, "testdata/order.c")
	t.Run("in order", func(t *testing.T) {
		t.Parallel()
		expect(t, in.run(t, 3, program), "ok\n")
	})
	for calls, ranks := range map[string]int{
		"Barrier Dup": 2, "Allreduce Split warm": 2, "Idup Barrier warm": 4, "Bcast Dup warm": 2,
	} {
		t.Run(calls, func(t *testing.T) {
			t.Parallel()
			names := strings.Fields(calls)
			result := in.run(t, ranks, append([]string{program}, names...)...)
			result.Failed(t, "called "+names[0], "called "+names[1], "in the same order")
		})
	}
}
