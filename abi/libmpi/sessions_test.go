package main

import (
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
)

func TestSessionsAreLocalAndOutliveFinalize(t *testing.T) {
	t.Parallel()
	in := install(t)
	program := in.compile(t, "testdata/sessions.c")
	expect(t, in.run(t, 3, program, t.TempDir()), "ok\n")
	expect(t, in.run(t, 2, program, "only-the-first", t.TempDir()), "ok\n")
	expect(t, jobtest.Run(t, program, t.TempDir()), "ok\n")
}
