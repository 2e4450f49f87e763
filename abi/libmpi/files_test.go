package main

import "testing"

func TestFiles(t *testing.T) {
	t.Parallel()
	in := install(t)
	expect(t, in.run(t, 3, in.compile(t, "testdata/files.c"), t.TempDir()), "ok\n")
}
