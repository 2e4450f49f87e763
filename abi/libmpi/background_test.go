package main

import (
	"path/filepath"
	"testing"
)

func TestWhileTheProgramComputes(t *testing.T) {
	in := install(t)
	program := in.compile(t, "testdata/background.c")
	t.Run("our threads seldom wake", func(t *testing.T) { expect(t, in.run(t, 1, program), "ok\n") })
	t.Run("a transfer advances", func(t *testing.T) {
		arrived := filepath.Join(t.TempDir(), "arrived")
		expect(t, in.run(t, 2, "--mca", "btl", "self,tcp", "--mca", "btl_tcp_if_include", "lo", program, arrived), "ok\n")
	})
}
