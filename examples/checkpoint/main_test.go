package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
)

func TestResumingOnOtherRanksChangesNothing(t *testing.T) {
	mcarun, program, dir := jobtest.Mcarun(t), jobtest.Build(t, "examples/checkpoint"), t.TempDir()
	whole, resumed := filepath.Join(dir, "whole"), filepath.Join(dir, "resumed")
	run := func(ranks, steps, path string) jobtest.Result {
		return jobtest.Run(t, mcarun, "-n", ranks, program, "-cells", "1001", "-every", "20", "-steps", steps, "-o", path)
	}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	run("1", "50", whole).Succeeded(t)
	run("4", "30", resumed).Succeeded(t)

	// Neither a save that fails nor one that was cut short harms the checkpoint.
	must(os.Mkdir(resumed+".new", 0o777))
	run("2", "50", resumed).Failed(t, "resumed.new: is a directory")
	must(os.Remove(resumed + ".new"))
	must(os.WriteFile(resumed+".new", make([]byte, 20000), 0o666))

	if out := run("3", "50", resumed).Succeeded(t); !strings.Contains(out, "starting at step 30 on 3 ranks") {
		t.Errorf("it did not resume:\n%s", out)
	}
	want, err := os.ReadFile(whole)
	must(err)
	if got, err := os.ReadFile(resumed); err != nil || !bytes.Equal(got, want) {
		t.Errorf("the resumed run ended in another state (%v)", err)
	}
	if left, _ := os.ReadDir(dir); len(left) != 2 {
		t.Errorf("the directory holds %v", left)
	}
	must(os.Truncate(resumed, 100))
	run("2", "60", resumed).Failed(t, "it has 100 bytes")
}
